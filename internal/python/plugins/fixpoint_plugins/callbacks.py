"""Callback plugins. Ansible's own queue manager loads them and hands them each event, made of its real objects.

Each function here that takes a call is an event, in the words of internal/report/callbacks.
"""

import functools
import os
import sys
from collections import abc
from typing import Any, Dict, Iterator, List, Optional

from . import inventory, playbook, world
from .channel import Call, Message
from .values import Encoder, ask
from .world import current, member, module


class Run:
    manager: Any
    queue: Any
    play: Any = None
    inventory_generation = -1

    def __init__(self) -> None:
        self.tasks: Dict[str, Any] = {}


run = Run()


def this_call() -> Call:
    return next(call for call in list(current.channel.calls.values()) if call.running)  # events come one at a time


class HostVars(abc.Mapping):
    """hostvars, for a callback that keeps it from one event to the next."""

    def __getitem__(self, name: str) -> Any:
        return variables_of("")["hostvars"][name]

    def __iter__(self) -> Iterator[str]:
        return iter(variables_of("")["hostvars"])

    def __len__(self) -> int:
        return len(variables_of("")["hostvars"])


def variables_of(host_name: str) -> Any:
    return ask(this_call(), "variables", host=host_name)


def get_vars(play: Any = None, host: Any = None, *_: Any, **__: Any) -> Any:
    """Return a plain dict, since callbacks keep it. Nothing in it is rendered."""
    variables = variables_of(getattr(host, "name", host) or "")
    found = {**variables, "hostvars": HostVars()}
    return {**found, "vars": found}


def send(method: str, *args: Any, **keywords: Any) -> None:
    run.queue.send_callback(method, *args, **keywords)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except BrokenPipeError:  # the run goes on when nobody reads it
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def load(_: Call, message: Message) -> None:
    loader = world.data_loader(".")
    run.manager = playbook.make_manager(loader, get_vars)
    run.manager._hostvars = HostVars()
    module("ansible.constants").CALLBACKS_ENABLED = message["enabled"]
    # The controller has shown a result's warnings already.
    member("ansible.plugins.callback.CallbackBase")._handle_warnings = drop_warnings
    manager_class = member("ansible.executor.task_queue_manager.TaskQueueManager")
    stdout = message["stdout"] or "ansible.builtin.minimal"
    run.queue = manager_class(run.manager._inventory, run.manager, loader, {}, stdout)
    run.queue.load_callbacks()
    if not message["stdout"]:
        loaded()[0].disabled = True


def loaded() -> List[Any]:
    """Return the callbacks, the stdout one first."""
    apart = [run.queue._stdout_callback] if hasattr(run.queue, "_stdout_callback") else []
    return apart + run.queue._callback_plugins


def drop_warnings(_: Any, result: Message) -> None:
    result.pop("warnings", None)
    result.pop("deprecations", None)


def finish(*_: Any) -> None:
    sys.exit(0)


def host(name: str) -> Any:
    known = run.manager._inventory._inventory.hosts
    return known.get(name) or other_host(name)


@functools.lru_cache(maxsize=None)
def other_host(name: str) -> Any:
    return member("ansible.inventory.host.Host")(name)


def make_play(about: Message) -> Any:
    play = playbook.make_play(about, run.manager, run.manager._loader)
    play._uuid = playbook.identifier(about["id"])
    return play


def read_inventory(call: Call, message: Message) -> None:
    if message["inventory_generation"] == run.inventory_generation:
        return
    run.inventory_generation = message["inventory_generation"]
    hosts = run.manager._inventory
    hosts._inventory = member("ansible.inventory.data.InventoryData")()
    inventory.fill(hosts._inventory, ask(call, "inventory"))
    hosts._sources = list(module("ansible.context").CLIARGS["inventory"])
    hosts.clear_caches()
    hosts.subset(module("ansible.context").CLIARGS["subset"])


def settable() -> Dict[str, Dict[str, Message]]:
    """Return the variables that a callback may set when a play starts."""
    hosts = run.manager._inventory
    return {
        "hosts": {name: dict(found.vars) for name, found in hosts.hosts.items()},
        "groups": {name: {**group.vars, inventory.PRIORITY: group.priority} for name, group in hosts.groups.items()},
        "play": {"vars": dict(run.play.vars)},
    }


def changes_since(before: Dict[str, Dict[str, Message]]) -> Any:
    changes: Message = {}
    for kind, owners in settable().items():
        for owner, now in owners.items():
            earlier = before[kind].get(owner, {})
            changed = {name: item for name, item in now.items() if name not in earlier or earlier[name] is not item}
            if changed:
                changes.setdefault(kind, {})[owner] = changed
    return Encoder(keep_trust=True).encode(changes or None)


def playbook_start(call: Call, message: Message) -> None:
    read_inventory(call, message)
    book = member("ansible.playbook.Playbook")(run.manager._loader)
    book._file_name, book._basedir = message["name"], os.path.dirname(message["path"])
    book._entries = [make_play(play) for play in message["plays"]]
    run.manager._loader.set_basedir(book._basedir)
    send("v2_playbook_on_start", book)


def play_start(call: Call, message: Message) -> Any:
    read_inventory(call, message)
    run.play, run.tasks = make_play(message["play"]), {}
    playbook.playing.uuid = run.play._uuid
    before = settable()
    context = member("ansible.playbook.play_context.PlayContext")(run.play)
    for callback in loaded():
        if hasattr(callback, "set_play_context"):
            callback.set_play_context(context)
    send("v2_playbook_on_play_start", run.play)
    return changes_since(before)


def plain(_: Call, message: Message) -> None:
    """An event whose arguments are data."""
    send(message["method"], *message["args"])


def task_start(_: Call, message: Message) -> None:
    task = run.tasks[message["task"]["use"]] = playbook.make_task(message["task"], run.play)
    if message["task"]["handler"]:
        send("v2_playbook_on_handler_task_start", task)
    else:
        send("v2_playbook_on_task_start", task, is_conditional=False)


def hidden_meta(_: Call, message: Message) -> None:
    if any(callback.wants_implicit_tasks for callback in loaded()):
        task = playbook.make_task(message["task"], run.play)
        for _host in range(message["hosts"]):
            send("v2_playbook_on_task_start", task, is_conditional=False)


def host_start(_: Call, message: Message) -> None:
    send("v2_runner_on_start", host(message["host"]), run.tasks[message["use"]])


def notify(_: Call, message: Message) -> None:
    send("v2_playbook_on_notify", playbook.make_task(message["handler"], run.play), host(message["host"]))


def include(_: Call, message: Message) -> None:
    task = run.tasks[message["use"]]
    included = member("ansible.playbook.included_file.IncludedFile")(message["name"], {}, message["vars"], task, message["is_role"])
    included._hosts = [host(name) for name in message["hosts"]]
    send("v2_playbook_on_include", included)


def summary(kind: str, text: Any, task: Optional[Any] = None) -> Any:
    """Make an error or a warning in a result what it is since 2.19."""
    messages = module("ansible.module_utils._internal._messages")
    origin = getattr(task, "_origin", None)
    context = origin and str(member("ansible._internal._errors._error_utils.SourceContext").from_origin(origin))
    return getattr(messages, kind)(event=messages.Event(msg=str(text), formatted_source_context=context))


def deprecation(about: Message) -> Any:
    messages = module("ansible.module_utils._internal._messages")
    by = about.get("deprecator") or {"resolved_name": about.get("collection_name")}
    kind = messages.PluginType(by["type"]) if by.get("type") else None
    deprecator = messages.PluginInfo(resolved_name=by.get("resolved_name"), type=kind)
    when = {key: str(about[key]) for key in ("version", "date") if about.get(key) is not None}
    return messages.DeprecationSummary(event=messages.Event(msg=str(about.get("msg"))), deprecator=deprecator, **when)


def modernize(data: Message, task: Any) -> None:
    if "exception" in data:
        said = str(data.get("msg", "Unknown error."))
        data["exception"] = summary("ErrorSummary", said if said.startswith("Task failed") else "Task failed: " + said, task)
    if isinstance(data.get("warnings"), list):
        data["warnings"] = [summary("WarningSummary", text) for text in data["warnings"]]
    if isinstance(data.get("deprecations"), list):
        data["deprecations"] = [deprecation(about if isinstance(about, dict) else {"msg": about}) for about in data["deprecations"]]


def result(_: Call, message: Message) -> None:
    task, data = run.tasks[message["use"]], message["data"]
    if message["keywords"]:
        task = task.copy(exclude_parent=True, exclude_tasks=True)
        task._parent = run.tasks[message["use"]]._parent
        for name, item in message["keywords"].items():
            setattr(task, name, item)
    results = module("ansible.executor.task_result")
    if current.modern:
        modernize(data, task)
    fields = {name: getattr(task, name) for name in task.fattributes}
    made = getattr(results, "_RawTaskResult", results.TaskResult)(host(message["host"]), task, data, fields)
    if message["may_show_diff"] and task.diff:
        send("v2_on_file_diff", made)
    send(message["method"], made, **message["arguments"])


def stats(_: Call, message: Message) -> None:
    totals = member("ansible.executor.stats.AggregateStats")()
    for name, counts in message["hosts"].items():
        totals.processed[name] = 1
        for kind, count in counts.items():
            if count:
                getattr(totals, kind)[name] = count
    totals.custom = message["custom"]
    send("v2_playbook_on_stats", totals)
