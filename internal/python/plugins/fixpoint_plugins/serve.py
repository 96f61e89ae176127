"""The main loop of each kind of process."""

import contextlib
import gc
import importlib
import json
import os
import queue
import signal
import threading
import warnings
from typing import Any, Iterator, Set, Tuple

from . import errors, standalone, values, world
from .channel import Call, Channel, Message

CONTROLLER = 3  # the descriptor of the socket

children: Set[int] = set()


def main(role: str) -> None:
    warnings.filterwarnings("ignore", ".*multi-threaded, use of fork")  # the other thread only reads the socket
    channel = Channel(CONTROLLER)
    lines = channel.lines()
    world.set_up(next(lines)[1], channel, has_terminal=role == "callbacks")
    if role != "shared":
        world.complete()
    if role == "forker":
        fork_on_request(channel, lines)
    else:
        serve(channel, lines)


def take_notice(text: str) -> None:
    notice = json.loads(text)
    if "forget" in notice:
        values.objects.pop(notice["forget"], None)
    else:
        world.add_folders(notice["playbook_dirs"], notice["dirs"])


def perform(call: Call, text: str) -> None:
    """Run the function that a call names, as MODULE.FUNCTION of this package."""
    message: Message = {}
    call.running = True
    try:
        with world.loading:
            call.standalone = bool(world.current.put_off) and standalone.suffices(text)
            if not call.standalone:
                world.complete()
        message = values.decode(text)
        module, _, function = message["do"].partition(".")
        with world.loading:
            body = getattr(importlib.import_module("fixpoint_plugins." + module), function)
        outcome = {"result": body(call, message)}
    except BaseException as error:
        if isinstance(error, SystemExit) and message["do"].startswith("callbacks."):
            raise  # which is how one ends the run
        world.complete()
        outcome = errors.describe(error)
    del call.channel.calls[call.number]
    try:
        call.channel.send(call.number, outcome)
    except (TypeError, ValueError) as error:
        call.channel.send(call.number, errors.describe(error))
    if message.get("last"):
        os._exit(0)


def serve(channel: Channel, lines: Iterator[Tuple[int, str]]) -> None:
    """Give each call a thread, since what it asks for may need another plugin.

    Inventory, action and connection plugins may use signals or asyncio, so they ask for the main thread.
    """
    on_main: Any = queue.Queue()

    def listen() -> None:
        try:
            for number, text in lines:
                if number == 0:
                    take_notice(text)
                elif number in channel.calls:
                    channel.calls[number].answers.put(text)
                else:
                    call = channel.calls[number] = Call(channel, number)
                    if '"on_main_thread": true' in text[:80]:
                        on_main.put((call, text))
                    else:
                        threading.Thread(target=perform, args=(call, text), daemon=True).start()
        finally:
            os.killpg(0, signal.SIGKILL)  # the controller has gone

    threading.Thread(target=listen, daemon=True).start()
    while True:
        perform(*on_main.get())


def fork_on_request(channel: Channel, lines: Iterator[Tuple[int, str]]) -> None:
    """Serve nothing but forks, with no thread that a child could miss."""
    for number, text in lines:
        if number == 0:
            take_notice(text)
        else:
            fork(Call(channel, number), values.decode(text))


def fork(call: Call, request: Message) -> None:
    """Load a plugin, and serve the socket that came with the request in a child."""
    descriptor = call.channel.files.pop(0)
    with contextlib.suppress(Exception):  # the child meets it again, and reports it
        importlib.import_module(f"fixpoint_plugins.{request['kind']}s").preload(request["name"])
    gc.freeze()  # or each child's collector would touch, and so copy, all of our pages
    with world.loading:
        child = os.fork()
    if child == 0:
        try:
            os.close(call.channel.socket.detach())
            for waiting in call.channel.files:
                os.close(waiting)
            serve_in_child(Channel(descriptor))
        finally:
            os._exit(1)
    os.close(descriptor)
    children.add(child)
    children.difference_update([pid for pid in children if has_ended(pid)])


def has_ended(pid: int) -> bool:
    try:
        return os.waitpid(pid, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True


def serve_in_child(channel: Channel) -> None:
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:
        os.dup2(nowhere, stream)
    world.current.channel = channel
    world.relay_display()
    channel.send(0, {"pid": os.getpid()})
    serve(channel, channel.lines())
