"""Stands in for network_cli's SSH library. The controller logs in, and passes the device's terminal through a socket."""

import contextlib
import os
import select
import signal
import socket
from typing import Any, Optional, Set

from .channel import Call, Message
from .values import ask

# What netcommon waits after each prompt, in case it was only output.
USUAL_SILENCE = 0.1


class Terminal:
    """It is network_cli's transport, that transport's client, and the client's shell."""

    force_persistence = True
    _load_name = "paramiko"

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.ssh = self
        self.call: Optional[Call] = None
        self.socket: Any = None
        self.timed_out = False
        self.lines_sent = 0  # since the last prompt
        self.candidate = b""  # the last line, when it looked like a prompt
        self.prompts: Set[bytes] = set()  # that silence has followed

    def _set_log_channel(self, _: str) -> None:
        pass

    def set_options(self, **_: Any) -> None:
        pass

    def set_option(self, *_: Any) -> None:
        pass

    def get_options(self, **_: Any) -> Message:
        return {}

    def ask(self, question: str, **details: Any) -> Any:
        """The controller keeps its own time limits, and must get to answer."""
        assert self.call
        left = signal.alarm(0)
        try:
            return ask(self.call, question, **details)
        finally:
            signal.alarm(left)

    def _connect(self) -> "Terminal":
        path = self.connection._socket_path + "t"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            listener.listen()
            try:
                self.ask("terminal", path=path)
            finally:
                os.remove(path)
            self.socket = listener.accept()[0]
        return self

    def invoke_shell(self) -> "Terminal":
        return self

    def settimeout(self, seconds: float) -> None:
        self.socket.settimeout(seconds)

    def gettimeout(self) -> float:
        return self.socket.gettimeout()

    def sendall(self, data: bytes) -> None:
        self.prompts.add(self.candidate)
        self.lines_sent += len(data.splitlines())
        self.socket.sendall(data)

    def recv(self, size: int) -> bytes:
        try:
            data = self.socket.recv(size)
        except socket.timeout:
            self.timed_out = True
            raise
        self.candidate = b""
        return data

    def close(self) -> None:
        self.socket.close()

    def has_more(self) -> bool:
        return bool(select.select([self.socket], [], [], 0)[0])

    def note_prompt(self, window: bytes) -> None:
        """Spare the wait after a prompt that is known, answers the only line sent, and has nothing behind it."""
        self.candidate = window.splitlines()[-1]
        certain = self.candidate in self.prompts and self.lines_sent == 1 and not self.has_more()
        if certain and self.connection._buffer_read_timeout == USUAL_SILENCE:
            self.connection._buffer_read_timeout = 0.0
        self.lines_sent = 0

    def prompt(self) -> str:
        return (self.connection._matched_prompt or b"").decode(errors="replace").strip().rpartition("\n")[2].strip()

    def begin(self, call: Call, prompt: str) -> None:
        """Start a task. A prompt is given if the controller has used the terminal since the last."""
        self.call = call
        if not prompt or not self.socket:
            return
        self.connection._matched_prompt = prompt.encode()
        with contextlib.suppress(OSError):
            while self.has_more() and self.socket.recv(1 << 16):
                pass

    def copy_file(self, source: str, destination: str, proto: str = "scp", timeout: int = 30) -> None:
        self.ask("transfer", local=source, remote=destination, protocol=proto, upload=True)

    def get_file(self, source: str, destination: str, proto: str = "scp", timeout: int = 30) -> None:
        self.ask("transfer", local=destination, remote=source, protocol=proto, upload=False)


def replace_ssh(connection: Any) -> None:
    terminal, find_prompt = Terminal(connection), connection._find_prompt

    def find_and_note(window: bytes) -> bool:
        found = find_prompt(window)
        if found:
            terminal.note_prompt(window)
        return found

    connection._ssh_type, connection._ssh_type_conn = "paramiko", terminal
    connection._find_prompt = find_and_note
    connection.copy_file, connection.get_file = terminal.copy_file, terminal.get_file
