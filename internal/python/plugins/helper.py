"""Runs filter, test, lookup, vars and inventory plugins for fixpoint's controller.

Each line on stdin is JSON: a call, or the answer to a question that a call has asked. Each line on
stdout is a call's result, its error, its question, or a warning. All but warnings carry the call's id.
"""

import base64
import contextlib
import datetime
import functools
import importlib
import importlib.util
import json
import os
import pkgutil
import queue
import re
import sys
import threading
from collections import abc
from typing import Any, Callable, Dict, Iterator, List, Optional

Message = Dict[str, Any]
TAG = "__fixpoint"  # marks what JSON cannot say


def encode(item: Any, trusted: Optional[Callable[[str], bool]] = None) -> Any:
    if isinstance(item, str):
        return {TAG: "template", "is": item} if trusted and trusted(item) else item
    if item is None or isinstance(item, (bool, int, float)):
        return item
    if isinstance(item, bytes):
        return {TAG: "bytes", "is": base64.b64encode(item).decode()}
    if isinstance(item, datetime.date):
        return {TAG: "time" if isinstance(item, datetime.datetime) else "date", "is": item.isoformat()}
    if isinstance(item, abc.Mapping):
        if all(isinstance(key, str) and key != TAG for key in item):
            return {key: encode(member, trusted) for key, member in item.items()}
        return {TAG: "dict", "is": [encode(part, trusted) for pair in item.items() for part in pair]}
    if isinstance(item, abc.Iterable) and "Undefined" not in type(item).__name__:
        members = [encode(member, trusted) for member in item]
        return {TAG: "tuple", "is": members} if isinstance(item, tuple) else members
    if isinstance(item, os.PathLike) or type(item).__name__ == "EncryptedString":
        return str(item)
    raise TypeError(f"Type '{type(item).__name__}' is unsupported for variable storage.")


def decode(item: Message) -> Any:
    kind = item.get(TAG)
    if kind is None:
        return item
    content = item["is"]
    if kind == "time":
        *fields, offset = content
        zone = None if offset is None else datetime.timezone(datetime.timedelta(seconds=offset))
        return datetime.datetime(*fields).replace(tzinfo=zone)
    makers: Dict[str, Callable[[], Any]] = {
        "tuple": lambda: tuple(content),
        "bytes": lambda: base64.b64decode(content),
        "date": lambda: datetime.date(*content),
        "dict": lambda: dict(zip(content[::2], content[1::2])),
    }
    return makers[kind]()


class Channel:
    """The way to the controller. Whatever a plugin prints goes to stderr instead."""

    def __init__(self) -> None:
        self.input, self.output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.writing = threading.Lock()
        self.answers: Dict[int, Any] = {}
        self.warn = functools.lru_cache(maxsize=None)(lambda text: self.send(warning=text))  # each text once

    def send(self, **message: Any) -> None:
        line = json.dumps(message, ensure_ascii=False).encode("utf-8", "surrogateescape")
        with self.writing:
            self.output.write(line + b"\n")
            self.output.flush()

    def ask(self, call: int, question: str, about: str = "") -> Any:
        self.send(id=call, question=question, about=about)
        answer = self.answers[call].get()
        if "error" in answer:
            raise importlib.import_module("ansible.errors").AnsibleError(answer["error"])
        return answer["answer"]


class Variables(abc.MutableMapping):
    """A task's variables, each rendered by the controller when it is first read."""

    def __init__(self, channel: Channel, call: Message) -> None:
        self.channel, self.call = channel, call
        self.known: Message = {"ansible_search_path": call["search_path"]}

    def __getitem__(self, name: str) -> Any:
        if name not in self.known:
            found = self.channel.ask(self.call["id"], "variable", name)
            if not found:
                raise KeyError(name)
            self.known[name] = found[0]
        return self.known[name]

    def __setitem__(self, name: str, item: Any) -> None:
        self.known[name] = item

    def __delitem__(self, name: str) -> None:
        del self.known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.channel.ask(self.call["id"], "names"), *self.known]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def copy(self) -> "Variables":
        twin = Variables(self.channel, self.call)
        twin.known = dict(self.known)
        return twin

    def __deepcopy__(self, _: Any) -> "Variables":
        return self.copy()


def member(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def with_named_variables(render: Any) -> Any:
    """Wrap a method of Templar, which takes only a real dict, to fetch the variables that its text names."""

    def wrapper(templar: Any, *args: Any, **keywords: Any) -> Any:
        variables = templar.available_variables
        if not isinstance(variables, Variables):
            return render(templar, *args, **keywords)
        named = {}
        for name in set(re.findall(r"\w+", " ".join(map(str, [*args, *keywords.values()])))) & set(variables):
            with contextlib.suppress(member("ansible.errors.AnsibleError")):  # it stays undefined
                named[name] = variables[name]
        templar.available_variables = named
        try:
            return render(templar, *args, **keywords)
        finally:
            templar.available_variables = variables

    return wrapper


class Plugins:
    """Finds and runs plugins: through Ansible's loader if it is installed, else by plain imports."""

    def __init__(self, channel: Channel, installed: bool, deprecations: bool, roots: List[str]) -> None:
        self.channel, self.installed = channel, installed
        self.loading = threading.RLock()
        self.files: Message = {}
        display = member("ansible.utils.display.Display")
        display.warning = display.display = lambda _, msg, *__, **___: channel.warn(str(msg))
        display.deprecated = lambda _, msg, *__, **___: channel.warn(str(msg)) if deprecations else None
        if not installed:
            sys.path += roots
            return
        self.loaders: Any = importlib.import_module("ansible.plugins.loader")
        if hasattr(self.loaders, "init_plugin_loader"):
            self.loaders.init_plugin_loader(roots)
        templar = member("ansible.template.Templar")
        for method in ("template", "evaluate_expression", "evaluate_conditional", "resolve_variable_expression"):
            if hasattr(templar, method):
                setattr(templar, method, with_named_variables(getattr(templar, method)))

    def load_file(self, path: str) -> Any:
        if path not in self.files:
            name = f"fixpoint_plugin_{len(self.files)}"
            spec: Any = importlib.util.spec_from_file_location(name, path)
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
            self.files[path] = sys.modules[name]
        return self.files[path]

    def from_ansible(self, call: Message, kind: str, name: str, **options: Any) -> Any:
        loader = getattr(self.loaders, kind + "_loader")
        for path in call["files"]:
            loader.add_directory(os.path.dirname(path))
        try:
            return loader.get(name, **options)
        except KeyError:  # its collection is missing
            return None

    def function(self, call: Message) -> Any:
        kind, name = call["kind"], call["name"]
        sources: List[Any] = [lambda path=path: self.load_file(path) for path in call["files"]]
        if not sources and self.installed:
            plugin = self.from_ansible(call, kind, name)
            return getattr(plugin, "j2_function", plugin)
        if not sources:
            *collection, name = name.split(".", 2)
            package = ".".join(["ansible_collections", *collection, "plugins", kind])
            if importlib.util.find_spec(package):
                found = pkgutil.iter_modules(importlib.import_module(package).__path__, package + ".")
                sources = [lambda module=module: importlib.import_module(module.name) for module in found]
        failure = None
        for source in sources:
            try:
                provider = getattr(source(), kind.title() + "Module", None)
                functions = getattr(provider(), kind + "s")() if provider else {}
            except Exception as error:  # matters only if no other file has the name
                failure = error
                continue
            if name in functions:
                return functions[name]
        if failure:
            self.channel.warn(f"Skipping a {kind} plugin that cannot be loaded: {failure!r}")
        return None

    def data_loader(self, call: Message) -> Any:
        loader = member("ansible.parsing.dataloader.DataLoader")()
        loader.set_basedir(call["base_dir"] or ".")
        return loader

    def lookup(self, call: Message, variables: Variables) -> Any:
        if self.installed:
            loader = self.data_loader(call)
            templar = member("ansible.template.Templar")(loader=loader, variables=variables)
            return self.from_ansible(call, "lookup", call["name"], loader=loader, templar=templar)
        if call["files"]:
            plugin = self.load_file(call["files"][0]).LookupModule()
        else:
            plugin = member("ansible_collections.{}.{}.plugins.lookup.{}.LookupModule".format(*call["name"].split(".", 2)))()
        plugin._declared = call["options"] or {}
        return plugin

    def find(self, call: Message) -> Any:
        with self.loading:
            return self.lookup(call, Variables(self.channel, call)) if call["kind"] == "lookup" else self.function(call)

    def do_find(self, call: Message) -> Any:
        return self.find(call) is not None

    def do_call(self, call: Message) -> Any:
        plugin, args, variables = self.find(call), call["args"], Variables(self.channel, call)
        if call["kind"] == "lookup":
            return encode(plugin.run(args, variables=variables, **call["keywords"]))
        wanted = getattr(getattr(plugin, "jinja_pass_arg", None), "name", None)
        if wanted:
            environment = member("jinja2.Environment")()
            context = environment.from_string("").new_context(variables, shared=True)
            args.insert(0, {"environment": environment, "context": context, "eval_context": context.eval_ctx}[wanted])
        return encode(plugin(*args, **call["keywords"]))

    def do_vars(self, call: Message) -> Any:
        entity = member("ansible.inventory.host.Host" if call["is_host"] else "ansible.inventory.group.Group")(call["name"])
        own = [os.path.splitext(os.path.basename(path))[0] for path in call["files"]]
        trusted = getattr(importlib.import_module("ansible.template"), "is_trusted_as_template", None)
        found = []
        for name in dict.fromkeys([*own, *call["enabled"]]):
            with self.loading:
                plugin = self.from_ansible(call, "vars", name)
            if plugin is None:
                raise LookupError(f"the vars plugin {name} was not found")
            if name in call["enabled"] or not getattr(plugin, "REQUIRES_ENABLED", False):
                found.append(encode(plugin.get_vars(self.data_loader(call), call["base_dir"], [entity]) or {}, trusted))
        return found

    def do_inventory(self, call: Message) -> Any:
        with self.loading:
            plugin = self.from_ansible(call, "inventory", call["name"])
        if plugin is None:
            raise LookupError(f"inventory config '{call['path']}' specifies unknown plugin '{call['name']}'")
        if not plugin.verify_file(call["path"]):
            raise ValueError(f"inventory source '{call['path']}' could not be verified by inventory plugin '{call['name']}'")
        inventory = member("ansible.inventory.data.InventoryData")()
        plugin.parse(inventory, self.data_loader(call), call["path"], cache=True)
        if getattr(plugin, "_cache", None) is not None:
            plugin.update_cache_if_changed()
        automatic = ("inventory_file", "inventory_dir")
        hosts = {name: {k: v for k, v in host.vars.items() if k not in automatic} for name, host in inventory.hosts.items()}
        listing: Message = {"_meta": {"hostvars": hosts}}
        for name, group in inventory.groups.items():
            listing[name] = {
                "hosts": list(hosts) if name == "all" else [host.name for host in group.hosts],
                "children": [child.name for child in group.child_groups],
                "vars": {**group.vars, **({"ansible_group_priority": group.priority} if group.priority != 1 else {})},
            }
        return encode(listing)

    def answer(self, call: Message) -> None:
        try:
            self.channel.send(id=call["id"], result=getattr(self, "do_" + call["do"])(call))
        except BaseException as error:
            text = str(error) or type(error).__name__
            if isinstance(error, ImportError) and not self.installed and "ansible" in text:
                text += " (the plugin needs ansible-core to be installed)"
            self.channel.send(id=call["id"], error=text)
        del self.channel.answers[call["id"]]


def main() -> None:
    channel = Channel()
    plugins = Plugins(channel, sys.argv[1] == "true", sys.argv[2] == "true", sys.argv[3:])
    # Inventory plugins may use signals or asyncio, so they get the main thread. Any other call has
    # a thread to itself, since the variable that it asks for may need another plugin.
    on_main: Any = queue.Queue()

    def listen() -> None:
        try:
            for line in channel.input:
                message = json.loads(line.decode("utf-8", "surrogateescape"), object_hook=decode)
                if "do" not in message:
                    channel.answers[message["id"]].put(message)
                    continue
                channel.answers[message["id"]] = queue.Queue()
                if message["do"] == "inventory":
                    on_main.put(message)
                else:
                    threading.Thread(target=plugins.answer, args=(message,), daemon=True).start()
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        plugins.answer(on_main.get())


if __name__ == "__main__":
    main()
