"""Connection and become plugins."""

import functools
import os
import shlex
from typing import Any, List

from . import world
from .channel import Call, Message
from .world import member, module

# Input beyond this goes through put_file, even where the plugin could take it on a command's input.
MAX_PIPED = 1 << 20

opened: List[Any] = []  # the connection of this process


def variables(_: Call, message: Message) -> List[str]:
    """Return the names of the variables that a plugin's options, and those of its shell, are read from."""
    config, plugin = module("ansible.constants").config, world.load(message["kind"], message["name"], class_only=True)
    if getattr(plugin, "force_persistence", False):
        raise NotImplementedError(f"the connection {message['name']} is a persistent one, which cannot run here")
    names = list(config.get_plugin_vars(message["kind"], plugin._load_name))
    if message["kind"] == "connection":
        names += config.get_plugin_vars("shell", world.load("shell", "sh")._load_name)
    return names


def make_become(about: Message) -> Any:
    plugin = world.load("become", about["name"])
    keywords = {name: item for name, item in about["keywords"].items() if item}
    plugin.set_options(task_keys=keywords, var_options=about["vars"])
    return plugin


def wrap(_: Call, message: Message) -> Message:
    plugin, shell = make_become(message["become"]), world.load("shell", "sh")
    shell.executable = message["shell"]
    line = plugin.build_become_command(message["command"], shell)
    prompt = plugin.prompt if isinstance(plugin.prompt, str) else ""
    return {"line": line, "prompt": prompt, "terminal": bool(plugin.require_tty)}


@functools.lru_cache(maxsize=None)
def preload(name: str) -> None:
    module("ansible.playbook.play_context")
    module("ansible.playbook.task")
    world.load("connection", name, class_only=True)


@functools.lru_cache(maxsize=None)
def bare_action() -> Any:
    """Return a class for reaching ActionBase's ways of running commands and keeping temporary files."""
    return type("BareAction", (member("ansible.plugins.action.ActionBase"),), {"run": None})


def open_connection(message: Message) -> Any:
    login = {name: item for name, item in message["login"].items() if item}
    context = member("ansible.playbook.play_context.PlayContext")()
    for name in set(login) & set(context.fattributes):
        setattr(context, name, login[name])
    connection = world.load("connection", message["name"], context, "/dev/null", task_uuid="", ansible_playbook_pid=str(os.getppid()))
    if getattr(connection._shell, "_IS_WINDOWS", False):
        raise NotImplementedError("Windows hosts are not supported: run this play with Ansible")
    connection.set_options(task_keys=login, var_options=message["vars"])
    connection._shell.set_options(task_keys=login, var_options=message["vars"])
    context.set_attributes_from_plugin(connection)
    return connection


def run(_: Call, message: Message) -> Message:
    if not opened:
        opened.append(open_connection(message))
    connection, data = opened[0], message["input"]
    connection.set_become_plugin(make_become(message["become"]) if message["become"] else None)
    if connection.become:
        connection._play_context.set_become_plugin(connection.become.name)
    task, loader = member("ansible.playbook.task.Task")(), world.data_loader(".")
    action = bare_action()(task, connection, connection._play_context, loader, None, None)

    def execute(command: str, piped: Any = None) -> Message:
        quoted = f"{connection._play_context.executable} -c {shlex.quote(command)}"
        done = action._low_level_execute_command(quoted, in_data=piped, encoding_errors="surrogateescape")
        return {key: done[key] for key in ("rc", "stdout", "stderr")}

    if not data or len(data) <= MAX_PIPED and action._is_pipelining_enabled("new"):
        return execute(message["command"], data or None)
    folder = action._make_tmp_path()
    try:
        path = action._transfer_data(connection._shell.join_path(folder, "input"), data)
        action._fixup_perms2((folder, path), execute=bool(connection.become))
        return execute(f"exec <{shlex.quote(path)}; {message['command']}")
    finally:
        action._remove_tmp_path(folder)


def close(*_: Any) -> None:
    for connection in opened:
        connection.close()
