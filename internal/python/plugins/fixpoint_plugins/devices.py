"""Persistent connections, such as network_cli. Each device has a process, which holds the collection's plugins.

While a task lasts, the process answers modules on a socket, in Ansible's JSON-RPC.
"""

import contextlib
import functools
import os
import signal
import socket
from typing import Any, Dict, List, Optional

from . import terminal, world
from .channel import Call, Message
from .values import ask
from .world import member, module

FOLDER = os.path.dirname(os.path.dirname(__file__))  # which only this user can enter


def make_connection(context: Any) -> Any:
    connection = world.load("connection", context.connection, context, "/dev/null")
    if hasattr(connection, "_ssh_type_conn"):
        terminal.replace_ssh(connection)
    return connection


def make_context(login: Message) -> Any:
    context = member("ansible.playbook.play_context.PlayContext")()
    set_login(context, login)
    return context


def set_login(context: Any, login: Message) -> None:
    for name in "connection", "network_os", "remote_addr", "port", "remote_user", "password", "private_key_file", "become_pass":
        setattr(context, name, login[name] or None)
    context.become = login["become"]


def with_parts(connection: Any) -> List[Any]:
    """Return a connection, and the platform's plugin that it passes calls on to."""
    part = getattr(connection, "_sub_plugin", {})
    return [connection, part["obj"]] if part.get("obj") and part.get("type") != "external" else [connection]


def variable_names(connection: Any) -> List[str]:
    config, kind = module("ansible.constants").config, member("ansible.plugins.get_plugin_class")
    return [name for plugin in with_parts(connection) for name in config.get_plugin_vars(kind(plugin), plugin._load_name)]


@functools.lru_cache(maxsize=None)
def preload(name: str) -> None:
    """Load a connection and a platform before the fork, so that all such devices share the memory."""
    connection, _, platform = name.partition(" ")
    context = member("ansible.playbook.play_context.PlayContext")()
    context.connection, context.network_os = connection, platform or None
    module("ansible.utils.jsonrpc")
    make_connection(context).set_options()


def for_action(context: Any, path: str) -> Any:
    """Return the connection as an action plugin has it: with the options of the device's own, and its socket."""
    context.network_os, options = member("ansible.module_utils.connection.Connection")(path).describe_to_action()
    connection = make_connection(context)
    for plugin, own in zip(with_parts(connection), options):
        plugin._options = own
    connection._socket_path = path
    return connection


class Description:
    """What an action plugin asks the device's process for, beside the connection's own methods."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def describe_to_action(self) -> Any:
        return self.connection._play_context.network_os, [getattr(plugin, "_options", {}) for plugin in with_parts(self.connection)]


class Device:
    def __init__(self, login: Message) -> None:
        self.connection = make_connection(make_context(login))
        self.terminal: Optional[terminal.Terminal] = getattr(self.connection, "_ssh_type_conn", None)
        self.path = self.connection._socket_path = os.path.join(FOLDER, str(os.getpid()))
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        self.server = member("ansible.utils.jsonrpc.JsonRpcServer")()
        self.server.register(self.connection)
        self.server.register(Description(self.connection))
        self.settings: Any = None
        self.options: List[Dict[str, Any]] = []
        self.timed_out = False

    def configure(self, login: Message, variables: Message) -> None:
        """Set the options as the task has them, whatever an earlier module has made of them."""
        plugins = with_parts(self.connection)
        if self.settings != (login, variables):
            self.settings = login, variables
            self.connection.set_options(var_options=variables)
            for name in "remote_user", "password", "private_key_file":  # which keywords and flags can give too
                with contextlib.suppress(KeyError):
                    self.connection.set_option(name, self.connection.get_option(name) or login[name] or None)
            self.options = [dict(getattr(plugin, "_options", {})) for plugin in plugins]
        for plugin, options in zip(plugins, self.options):
            plugin._options = dict(options)

    def begin(self, call: Call, message: Message) -> None:
        connection, login = self.connection, message["login"]
        self.configure(login, {**ask(call, "variables", names=variable_names(connection)), "inventory_hostname": message["host"]})
        if self.terminal:
            self.terminal.begin(call, message["prompt"])
        was_raised = login["become"] if message["prompt"] else connection._play_context.become
        set_login(connection._play_context, login)
        if connection._connected and was_raised != login["become"]:
            self.in_time(self.change_privilege, login)
        for name, args in ("reset_history", []), ("disable_response_logging", []), ("set_check_prompt", [message["task"]]):
            if hasattr(connection, name):
                getattr(connection, name)(*args)

    def change_privilege(self, login: Message) -> None:
        connection = self.connection
        if self.terminal and login["become"]:
            connection._on_become(become_pass=login["become_pass"] or None)
        elif self.terminal:
            connection._terminal.on_unbecome()
        elif hasattr(connection, "set_become"):
            connection.set_become(connection._play_context)

    def log_in(self) -> None:
        if not self.terminal and hasattr(self.connection, "transport_test"):  # httpapi's login sends nothing
            self.connection.transport_test(self.connection.get_option("persistent_connect_timeout"))
        else:
            self.connection._connect()

    def in_time(self, work: Any, *args: Any) -> Any:
        seconds = self.connection.get_option("persistent_command_timeout")

        def give_up(*_: object) -> None:
            self.timed_out = True
            raise member("ansible.errors.AnsibleConnectionFailure")(
                f"command timeout triggered, timeout value is {seconds} secs: see ansible_command_timeout"
            )

        # network_cli puts this handler back each time that it has waited for silence.
        self.connection._handle_command_timeout = give_up
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)
        try:
            return work(*args)
        finally:
            signal.alarm(0)

    def configuration(self) -> Optional[str]:
        """Return the running configuration, if the connection has a way to read it."""
        try:
            reply = self.in_time(lambda: self.connection.get_config(source="running"))
        except Exception:
            return None
        if hasattr(self.connection, "netconf"):
            return data_of(str(reply))
        return reply.decode(errors="replace") if isinstance(reply, bytes) else str(reply)

    def serve(self, snapshots: bool) -> Message:
        """Answer requests, until an empty one ends the task."""
        framing = module("ansible.module_utils.connection")
        report: Message = {"used": False, "before": None, "after": None}
        while True:
            with self.listener.accept()[0] as client:
                request = framing.recv_data(client)
                if request == b"":
                    break
                if request is None:
                    continue
                if not report["used"] and b'"describe_to_action"' not in request:
                    report.update(used=True, before=self.configuration() if snapshots else None)
                if b'"method": "exec_command"' in request and not self.connection._connected:
                    with contextlib.suppress(Exception):  # the command meets it again
                        self.in_time(self.connection._connect)
                with contextlib.suppress(OSError):
                    framing.send_data(client, self.in_time(self.server.handle_request, request).encode(errors="surrogateescape"))
        if snapshots and report["used"] and not self.is_over():
            report["after"] = self.configuration()
        return report

    def is_over(self) -> bool:
        return self.timed_out or self.connection._conn_closed or bool(self.terminal and self.terminal.timed_out)


def data_of(reply: str) -> str:
    """Return what a NETCONF reply holds, an element to a line, without the envelope that differs each time."""
    tree = module("xml.etree.ElementTree")
    root = tree.fromstring(reply)
    tree.indent(root)
    return "".join(tree.tostring(child, encoding="unicode") for child in root)


held: List[Device] = []  # the process has one


def attend(call: Call, message: Message) -> Message:
    if not held:
        held.append(Device(message["login"]))
    device = held[0]
    device.begin(call, message)
    if message["log_in"]:
        device.in_time(device.log_in)
    ask(call, "serving", path=device.path)
    report = device.serve(message["snapshots"])
    messages = [[level, str(text)] for level, text in device.connection.pop_messages()]
    prompt = device.terminal.prompt() if device.terminal else ""
    return {**report, "over": device.is_over(), "prompt": prompt, "messages": messages}


def log_out(_: Call, __: Message) -> None:
    for device in held:
        device.in_time(device.connection.close)
