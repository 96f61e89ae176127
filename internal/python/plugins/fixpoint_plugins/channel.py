"""The way to the controller.

Each line is a number, a space and a JSON object. The controller opens a call with a new number, and
answers its questions under that number. We send the call's questions, and then its result or its
error. Number 0 is for what belongs to no call: the project's folders, and what plugins say.
"""

import array
import json
import os
import queue
import socket
import threading
from typing import Any, Dict, Iterator, List, Tuple

Message = Dict[str, Any]


class Abort(BaseException):
    """The controller has ended the call. Plugins do not catch this, but their finally blocks run."""


class Channel:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.socket = socket.socket(fileno=descriptor)
        self.socket.setblocking(True)
        self.writing = threading.Lock()
        self.files: List[int] = []  # that have come with the lines
        self.calls: Dict[int, Call] = {}

    def lines(self) -> Iterator[Tuple[int, str]]:
        parts: List[bytes] = []
        while True:
            data, extras, _, _ = self.socket.recvmsg(1 << 18, socket.CMSG_SPACE(64))
            if not data:
                return
            for _, _, descriptors in extras:
                self.files += array.array("i", descriptors)
            *ended, rest = data.split(b"\n")
            for end in ended:
                number, _, text = b"".join([*parts, end]).partition(b" ")
                parts = []
                yield int(number), text.decode("utf-8", "surrogateescape")
            parts.append(rest)

    def send(self, number: int, message: Message) -> None:
        line = f"{number} {json.dumps(message, ensure_ascii=False)}\n".encode("utf-8", "surrogateescape")
        with self.writing:
            self.socket.sendall(line)


class Call:
    def __init__(self, channel: Channel, number: int) -> None:
        self.channel, self.number = channel, number
        self.answers: Any = queue.Queue()
        self.running = False
        self.standalone = False  # it does without Ansible's set-up
        self.asking = threading.Lock()

    def exchange(self, question: Message) -> str:
        with self.asking:
            self.channel.send(self.number, question)
            return self.answers.get()
