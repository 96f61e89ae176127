"""Scripted devices: four command lines, two HTTP APIs and NETCONF. Each notes what it receives, and applies nothing."""

import json
import re
import runpy
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import paramiko

ios = runpy.run_path(str(Path(__file__).resolve().parent.parent / "network"))
PASSWORD, SECRET = ios["PASSWORD"], ios["SECRET"]
Terminal: Any = ios["Device"]

CONFIGURATIONS = {
    "ios": "hostname r1\nusername bob privilege 1 nopassword\ninterface GigabitEthernet0/1\n description old\nntp server 192.0.2.1",
    "nxos": "hostname r1\nfeature lacp\nvlan 10\n  name STAFF\ninterface Ethernet1/1\n  description old\n  mtu 9216\nntp server 192.0.2.1",
    "eos": "hostname r1\nvlan 10\n   name STAFF\ninterface Ethernet1\n   description old\n   mtu 9000\nntp server 192.0.2.1",
    "vyos": "set system host-name 'r1'\nset interfaces ethernet eth0 description 'old'\nset service ntp server 192.0.2.1",
}
VERSIONS = {
    "ios": ios["VERSION"].format("r1"),
    "nxos": "NXOS: version 9.3(8)\n  Device name: r1",
    "eos": "vEOS",
    "vyos": "Version: VyOS 1.4.0",
}
AS_JSON = {
    "version": "4.30.1F",
    "modelName": "vEOS",
    "hostname": "r1",
    "serialNumber": "1",
    "sessions": {},
    "memTotal": 2048,
    "memFree": 1024,
}


def shown(kind: str, command: str) -> str:
    """Return the output of a command that only reads."""
    typed, _, pipe = command.replace("'", "").replace("grep", "include").partition("|")
    if "nonsense" in command:
        return "% Invalid input detected" if kind != "vyos" else "\n  Invalid command: [nonsense]"
    if pipe.strip() == "json":
        return json.dumps(AS_JSON)
    if typed.startswith("show version"):
        return VERSIONS[kind]
    if command in ("compare", "show session-config diffs"):
        return "+changed"
    if typed.startswith(("show run", "show configuration commands", "show start")):
        return ios["piped"](CONFIGURATIONS[kind], pipe) if pipe else CONFIGURATIONS[kind]
    return ""


class CommandLine(Terminal):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.received: list[str] = []

    def prompt(self, mode: str, enabled: bool) -> str:
        if self.kind == "vyos":
            return "vyos@r1# " if mode else "vyos@r1:~$ "
        return f"r1{mode}{'#' if enabled else '>'}"

    def serve(self, channel: paramiko.Channel) -> None:
        self.channel, self.last_key, self.paging = channel, b"", False
        mode, enabled = "", self.kind == "nxos"
        self.received.append("(login)")
        self.say("\n")
        while True:
            line = self.ask(self.prompt(mode, enabled)).strip()
            self.received.append(re.sub(r"ansible_\d+", "SESSION", line))
            if line == "enable":
                enabled = self.ask("Password: ", echo=False) == SECRET
            elif line == "disable":
                enabled = False
            elif line == "show privilege":
                self.say(f"Current privilege level is {15 if enabled else 1}")
            elif line == "clear counters":
                self.received.append(self.ask("Clear all counters [confirm]"))
            elif line == "show silence":
                self.ask("")
            elif line.startswith("configure"):
                mode = "(config)"
            elif re.match({"vyos": "exit", "eos": "end|abort|commit", "nxos": "end|exit"}.get(self.kind, "end"), line):
                mode = ""
            else:
                self.say(shown(self.kind, line))


class API(ThreadingHTTPServer):
    """EOS's eAPI, and RESTCONF."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), APIRequest)
        self.received: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class APIRequest(BaseHTTPRequestHandler):
    server: API

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode()
        reply: Any = {"example:system": {"hostname": "r1"}}
        if self.path == "/command-api":
            asked = json.loads(body)["params"]
            commands = [command["cmd"] if isinstance(command, dict) else command for command in asked["cmds"]]
            body = re.sub(r"ansible_\d+", "SESSION", json.dumps(asked))
            reply = {"result": [{"output": shown("eos", command)} if asked["format"] == "text" else AS_JSON for command in commands]}
        self.server.received.append(f"{self.command} {self.path} {self.headers.get('Authorization')} {body}")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_: Any) -> None:
        pass


class Netconf:
    """NETCONF 1.0 with a running configuration that can be written, and that keeps one host name."""

    NAMESPACE, END = "urn:ietf:params:xml:ns:netconf:base:1.0", "]]>]]>"

    def __init__(self) -> None:
        self.received: list[str] = []
        self.hostname = "r1"
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        key = paramiko.ECDSAKey.generate()
        while True:
            threading.Thread(target=self.session, args=(self.listener.accept()[0], key), daemon=True).start()

    def session(self, client: socket.socket, key: paramiko.PKey) -> None:
        login = ios["Login"]()
        asked = threading.Event()

        def allow(*_: object) -> bool:
            asked.set()
            return True

        login.check_channel_subsystem_request = allow
        with suppress(EOFError, OSError, paramiko.SSHException), paramiko.Transport(client) as transport:
            transport.add_server_key(key)
            transport.start_server(server=login)
            if (channel := transport.accept(60)) and asked.wait(60):
                self.serve(channel)

    def serve(self, channel: paramiko.Channel) -> None:
        features = ["base:1.0", "capability:writable-running:1.0"]
        offered = "".join(f"<capability>urn:ietf:params:netconf:{feature}</capability>" for feature in features)
        hello = f"<capabilities>{offered}</capabilities><session-id>1</session-id>"
        channel.sendall(f'<hello xmlns="{self.NAMESPACE}">{hello}</hello>{self.END}')
        heard = ""
        while data := channel.recv(1 << 16):
            *messages, heard = (heard + data.decode()).split(self.END)
            for message in messages:
                if call := re.search(r'message-id="([^"]+)"[^>]*>(.*)</', message, re.DOTALL):
                    reply = self.reply(call[2])
                    channel.sendall(f'<rpc-reply xmlns="{self.NAMESPACE}" message-id="{call[1]}">{reply}</rpc-reply>{self.END}')

    def reply(self, request: str) -> str:
        self.received.append(request)
        if name := re.search("edit-config.*<hostname>(.*)</hostname>", request, re.DOTALL):
            self.hostname = name[1]
        data = f'<data><system xmlns="urn:example"><hostname>{self.hostname}</hostname></system></data>'
        return data if re.match(r"<(\w+:)?get", request) else "<ok/>"


def start(kind: str, count: int) -> tuple[list[Any], dict[str, Any]]:
    """Start devices of one kind, and return them and their inventory."""
    platforms = {"ios": "cisco.ios.ios", "nxos": "cisco.nxos.nxos", "eos": "arista.eos.eos", "vyos": "vyos.vyos.vyos"}
    settings: dict[str, Any] = {"ansible_host": "127.0.0.1", "ansible_password": PASSWORD, "ansible_become_password": SECRET}
    devices: list[Any]
    if kind in platforms:
        devices = [CommandLine(kind) for _ in range(count)]
        port = ios["start_server"]({f"d{n}": device for n, device in enumerate(devices)})
        connection, platform = "network_cli", platforms[kind]
    elif kind == "netconf":
        devices = [Netconf()]
        port, connection, platform = devices[0].listener.getsockname()[1], "netconf", "ansible.netcommon.default"
    else:
        devices = [API()]
        port, connection, platform = (
            devices[0].server_port,
            "httpapi",
            {"eapi": "arista.eos.eos", "restconf": "ansible.netcommon.restconf"}[kind],
        )
    settings |= {"ansible_connection": "ansible.netcommon." + connection, "ansible_network_os": platform, "ansible_port": port}
    if connection == "httpapi":
        settings |= {"ansible_httpapi_port": port, "ansible_httpapi_use_proxy": False}
    if kind in ("ios", "eos", "eapi"):
        settings |= {"ansible_become": True, "ansible_become_method": "enable"}
    return devices, {"all": {"hosts": {f"d{n}": {"ansible_user": f"d{n}"} for n in range(len(devices))}, "vars": settings}}
