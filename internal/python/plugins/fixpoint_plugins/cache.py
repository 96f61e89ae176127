"""The fact cache, through a cache plugin."""

import functools
import threading
from typing import Any

from . import world
from .channel import Call, Message
from .values import Encoder

# Ansible calls a cache from one thread.
in_use = threading.Lock()


@functools.lru_cache(maxsize=None)
def plugin(name: str) -> Any:
    return world.load("cache", name)


def load(_: Call, message: Message) -> None:
    with in_use:
        plugin(message["name"])


def read(_: Call, message: Message) -> Any:
    with in_use:
        try:
            return Encoder().encode(plugin(message["name"]).get(message["host"]))
        except KeyError:
            return None


def write(_: Call, message: Message) -> None:
    with in_use:
        plugin(message["name"]).set(message["host"], message["facts"])


def remove(_: Call, message: Message) -> None:
    with in_use:
        if plugin(message["name"]).contains(message["host"]):
            plugin(message["name"]).delete(message["host"])
