"""Action plugins. They run with Ansible's own classes, and what those would do on a host goes to the controller."""

import base64
import contextlib
import functools
import os
import threading
from typing import Any, Iterator, Optional, Tuple

from . import devices, errors, playbook, reach, values, world
from .channel import Call, Message
from .values import Encoder, ask
from .world import current, member, module

ActionBase = member("ansible.plugins.action.ActionBase")
ConnectionBase = member("ansible.plugins.connection.ConnectionBase")

# The methods of ActionBase that only keep its temporary folder.
UPKEEP = "_make_tmp_path", "_remove_tmp_path", "_fixup_perms2", "_remote_expand_user"


class Become:
    """Stands in for a become plugin. The controller does the becoming."""

    pipelining, prompt, success = True, "", ""

    def __init__(self, login: Message) -> None:
        self.login = login
        self.name = self._load_name = login["become_method"].rpartition(".")[2]

    def get_option(self, option: str, **_: Any) -> Any:
        return self.login[option]

    def build_become_command(self, command: str, _: Any) -> str:
        return command


class Connection(ConnectionBase):  # type: ignore[valid-type, misc]
    """Stands in for the task's connection plugin."""

    has_pipelining = True
    transport = ""

    def __init__(self, context: Any, call: Call, message: Message) -> None:
        super().__init__(context, None)
        self.call, self.login = call, message["login"]
        self._load_name = self.ansible_name = context.connection
        self.transport = context.connection
        self.become = Become(self.login) if self.login["become"] else None
        self.upkeep = threading.local()
        self._options = {**{name: item or None for name, item in self.login.items()}, "host": context.remote_addr, "pipelining": False}

    def get_option(self, option: str, hostvars: Any = None) -> Any:
        return self._options[option]

    def set_option(self, option: str, item: Any) -> None:
        self._options[option] = item

    def has_option(self, option: str) -> bool:
        return option in self._options

    def _connect(self) -> "Connection":
        self._connected = True
        return self

    def in_upkeep(self) -> bool:
        return getattr(self.upkeep, "active", False)

    @contextlib.contextmanager
    def keeping_up(self) -> Iterator[None]:
        before, self.upkeep.active = self.in_upkeep(), True
        try:
            yield
        finally:
            self.upkeep.active = before

    def exec_command(self, cmd: str, in_data: Optional[bytes] = None, sudoable: bool = True) -> Tuple[int, bytes, bytes]:
        data = in_data.encode() if isinstance(in_data, str) else in_data or b""
        given = values.tagged("bytes", base64.b64encode(data).decode())
        status, out, err = ask(self.call, "exec", command=cmd, input=given, become=sudoable, scratch=self.in_upkeep())
        return status, out, err

    def put_file(self, in_path: str, out_path: str) -> None:
        folder, remote = self._shell.tmpdir, os.fsdecode(out_path)
        scratch = bool(folder) and os.path.normpath(remote).startswith(os.path.normpath(folder) + "/")
        ask(self.call, "put", local=os.path.abspath(os.fsdecode(in_path)), remote=remote, scratch=scratch)

    def fetch_file(self, in_path: str, out_path: str) -> None:
        reach.note_write(out_path)
        ask(self.call, "fetch", remote=os.fsdecode(in_path), local=os.path.abspath(os.fsdecode(out_path)))

    def reset(self) -> None:
        ask(self.call, "reset")

    def close(self) -> None:
        self._connected = False


def run_module(action: Any, name: str, args: Any, **how: Any) -> Message:
    task = action._task
    (call,) = current.channel.calls.values()  # the process has one
    return ask(call, "module", name=name, args=Encoder().encode(args), check=bool(task.check_mode), diff=bool(task.diff), **how)


def execute_module(
    self: Any,
    module_name: Optional[str] = None,
    module_args: Any = None,
    tmp: Any = None,
    task_vars: Any = None,
    persist_files: bool = False,
    delete_remote_tmp: Any = None,
    wrap_async: bool = False,
    ignore_unknown_opts: bool = False,
) -> Message:
    name = module_name or self._task.action
    args = dict(self._task.args if module_args is None else module_args)
    if current.native_copy and name.rpartition(".")[2] in ("copy", "file") and "_original_basename" in args:
        name_in_folder(self, args)
    result = run_module(self, name, args, background=bool(wrap_async), lenient=ignore_unknown_opts)
    for stream in "stdout", "stderr":
        if isinstance(result.get(stream), str):
            result.setdefault(stream + "_lines", result[stream].splitlines())
    return result


def name_in_folder(action: Any, args: Message) -> None:
    """Apply _original_basename, which Ansible's actions give to modules for when dest is a folder."""
    name, key = args.pop("_original_basename"), "dest" if "dest" in args else "path"
    if not name or args.get("state") in ("directory", "link", "absent"):
        return
    probe = {"path": args[key], "follow": True, "get_checksum": False, "get_mime": False, "get_attributes": False}
    if args[key].endswith("/") or run_module(action, "ansible.builtin.stat", probe).get("stat", {}).get("isdir"):
        args[key] = os.path.join(args[key], name)


def as_upkeep(method: Any) -> Any:
    @functools.wraps(method)
    def wrapper(self: Any, *args: Any, **keywords: Any) -> Any:
        with self._connection.keeping_up() if isinstance(self._connection, Connection) else contextlib.nullcontext():
            return method(self, *args, **keywords)

    return wrapper


def use_native_copy(copy: Any) -> None:
    """Have the copy action run natively, unless a subclass has changed one of its steps."""
    original = copy.run

    def run(self: Any, tmp: Any = None, task_vars: Any = None) -> Message:
        steps = {name for name in dir(copy) if name != "run" and not name.startswith("__") and callable(getattr(copy, name))}
        if any(steps & set(vars(base)) for base in type(self).__mro__ if base not in copy.__mro__) or self._task.async_val:
            return original(self, tmp, task_vars)
        return run_module(self, "ansible.builtin.copy", self._task.args, with_action=True)

    copy.run = run


@functools.lru_cache(maxsize=None)
def adapt_ansible() -> None:
    ActionBase._execute_module = execute_module
    for name in UPKEEP:
        setattr(ActionBase, name, as_upkeep(getattr(ActionBase, name)))
    for name in "plugins.action.copy", "playbook.play", "playbook.role", "playbook.play_context", "inventory.manager", "vars.manager":
        module("ansible." + name)
    world.load("shell", "sh")


@functools.lru_cache(maxsize=None)
def preload(name: str) -> None:
    """Do before the fork what each task would otherwise do after it."""
    adapt_ansible()
    action, _, network_module = name.partition(" ")
    world.load("action", action, class_only=True)
    if network_module:
        module(world.loader("module").find_plugin_with_context(network_module).plugin_resolved_name)


def make_context(task: Any, login: Message) -> Any:
    context = member("ansible.playbook.play_context.PlayContext")()
    for name, item in {**login, "check_mode": task.check_mode, "diff": task.diff, "no_log": task.no_log}.items():
        if name in context.fattributes and item not in ("", None) and (item != 0 or item is False):
            setattr(context, name, item)
    return context


def make_action(call: Call, message: Message) -> Any:
    variables, loader = message["variables"], world.data_loader(message["base_dir"])
    manager = playbook.make_manager(loader, lambda *_, **__: variables.copy())
    task = playbook.make_task(message["task"], playbook.make_play(message["task"]["play"], manager, loader))
    task.args = message["args"]
    play = task._parent._play
    if isinstance(play.hosts, str):
        play.hosts = [pattern.strip() for pattern in play.hosts.split(",")]
    play._uuid = playbook.playing.uuid
    context = make_context(task, message["login"])
    templar = member("ansible.template.Templar")(loader=loader, variables=variables)
    connection = devices.for_action(context, message["socket"]) if message["socket"] else Connection(context, call, message)
    names = module("ansible.constants").config.get_plugin_vars("shell", connection._shell._load_name)
    connection._shell.set_options(var_options={name: templar.template(variables[name]) for name in names if name in variables})
    shared = module("ansible.plugins.loader")
    parts = {"task": task, "connection": connection, "play_context": context, "loader": loader, "templar": templar}
    return world.load("action", message["name"], **parts, shared_loader_obj=shared)


def failure(error: Exception) -> Message:
    """Return the result of an action that has raised an error."""
    if errors.is_a(error, "AnsibleConnectionFailure"):
        raise error
    if isinstance(error, member("ansible.errors.AnsibleAction")):
        skipped = isinstance(error, member("ansible.errors.AnsibleActionSkip"))
        return {**({} if skipped else {"failed": True, "msg": errors.text(error)}), **error.result}
    return {"failed": True, "msg": "Task failed: " + errors.text(error)}


def run(call: Call, message: Message) -> Any:
    adapt_ansible()
    current.native_copy = message["native_copy"]
    if current.native_copy:
        use_native_copy(member("ansible.plugins.action.copy.ActionModule"))
    action = make_action(call, message)
    if message["watched"]:
        reach.watch(call)
    try:
        result = action.run(task_vars=message["variables"])
    except Exception as error:
        result = failure(error)
    finally:
        action.cleanup()
        action._loader.cleanup_all_tmp_files()
    if current.modern and isinstance(result, dict) and not isinstance(result.get("exception", ""), str):
        result["exception"] = "(traceback unavailable)"
    return Encoder(keep_trust=current.modern).encode(result)
