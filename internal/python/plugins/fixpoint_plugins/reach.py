"""Tells the controller before an action plugin acts by other ways than its connection.

Python's audit events show programs that start, connections that open, and files that change. What
an extension module does in C is not seen.
"""

import os
import sys
import tempfile
from typing import Any, List, Tuple

from .channel import Call
from .values import ask

PROGRAMS = "subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"
CONNECTIONS = "socket.connect", "socket.sendto"
# By event, the positions of the paths that it changes.
CHANGES = {
    "os.remove": [0],
    "os.rmdir": [0],
    "os.mkdir": [0],
    "os.chmod": [0],
    "os.chown": [0],
    "os.truncate": [0],
    "os.rename": [0, 1],
    "os.link": [1],
    "os.symlink": [1],
    "shutil.rmtree": [0],
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

watching: List[Call] = []
temporary = [os.path.dirname(os.path.dirname(__file__)), os.devnull]  # these paths, and all below them


def tell(what: str) -> None:
    if watching:
        ask(watching[0], "reach", what=what)


def note_write(path: Any) -> None:
    if isinstance(path, int):
        return
    path = os.path.abspath(os.fsdecode(path))
    if not any((path + "/").startswith(folder + "/") for folder in temporary) and "/__pycache__" not in path:
        tell("write " + path)


def audit(event: str, args: Tuple[Any, ...]) -> None:
    if event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
        temporary.append(os.path.abspath(os.fsdecode(args[0])))
    elif event in PROGRAMS:
        tell("start a program")
    elif event in CONNECTIONS and not is_device(args[1]):
        tell("open a connection")
    elif event == "open" and args[2] & WRITING and not os.path.isdir(args[0]):
        note_write(args[0])
    elif event in CHANGES and not is_relative_to_folder(event, args):
        for position in CHANGES[event]:
            note_write(args[position])


def is_device(address: Any) -> bool:
    """The controller sees for itself what passes through a persistent connection's socket."""
    return isinstance(address, str) and os.path.dirname(address) == temporary[0]


def is_relative_to_folder(event: str, args: Tuple[Any, ...]) -> bool:
    """shutil.rmtree names its tree first, and then removes each entry by its folder's descriptor."""
    return event in ("os.remove", "os.rmdir") and args[1] >= 0


def watch(call: Call) -> None:
    tempfile.gettempdir()  # which writes a file to try the folder
    watching.append(call)
    sys.addaudithook(audit)
