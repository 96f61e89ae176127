"""Filters, tests and lookups: through Ansible's loader if it is installed, else by plain imports."""

import functools
import importlib
import importlib.util
import operator
import pkgutil
import sys
from typing import Any, Callable, Dict, List

from . import errors, world
from .channel import Call, Message
from .values import ExpressionEncoder, as_data, make_undefined, omit, settled
from .variables import TEMPLATING, as_argument, templating
from .world import current, member

files: Dict[str, Any] = {}
functions: Dict[Any, Any] = {}


def load_file(path: str) -> Any:
    if path not in files:
        name = f"fixpoint_plugin_{len(files)}"
        spec: Any = importlib.util.spec_from_file_location(name, path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
        files[path] = sys.modules[name]
    return files[path]


def from_ansible(kind: str, name: str, **options: Any) -> Any:
    try:
        return world.loader(kind).get(name, **options)
    except KeyError:  # its collection is missing
        return None


def search_function(kind: str, name: str, paths: List[str]) -> Any:
    sources: List[Any] = [functools.partial(load_file, path) for path in paths]
    if not sources and current.installed:
        plugin = from_ansible(kind, name)
        return getattr(plugin, "j2_function", plugin)
    if not sources:
        *collection, name = name.split(".", 2)
        package = ".".join(["ansible_collections", *collection, "plugins", kind])
        if importlib.util.find_spec(package):
            found = pkgutil.iter_modules(importlib.import_module(package).__path__, package + ".")
            sources = [functools.partial(importlib.import_module, module.name) for module in found]
    failure = None
    for source in sources:
        try:
            provider = getattr(source(), kind.title() + "Module", None)
            provided = getattr(provider(), kind + "s")() if provider else {}
        except Exception as error:  # matters only if no other file has the name
            failure = error
            continue
        if name in provided:
            return provided[name]
    if failure:
        current.channel.send(0, {"warning": f"Skipping a {kind} plugin that cannot be loaded: {failure!r}"})
    return None


def find_lookup(plugin: Message, loader: Any, templar: Any) -> Any:
    if current.installed:
        return from_ansible("lookup", plugin["name"], loader=loader, templar=templar)
    if plugin["files"]:
        lookup = load_file(plugin["files"][0]).LookupModule()
    else:
        lookup = member("ansible_collections.{}.{}.plugins.lookup.{}.LookupModule".format(*plugin["name"].split(".", 2)))()
    lookup._declared = plugin["options"] or {}
    return lookup


def find(plugin: Message, loader: Any = None, templar: Any = None) -> Any:
    key = plugin["kind"], plugin["name"], *plugin["files"]
    with world.loading:
        if plugin["kind"] == "lookup":
            return find_lookup(plugin, loader, templar)
        if functions.get(key) is None:
            functions[key] = search_function(plugin["kind"], plugin["name"], plugin["files"])
        return functions[key]


def describe(_: Call, message: Message) -> Any:
    found = find(message["plugin"])
    if found is None:
        return None
    return {"takes_undefined": getattr(found, "accept_args_markers", False) is True, "takes_context": asks_for(found) == "context"}


def asks_for(function: Any) -> Any:
    """Return what a filter has asked Jinja for with pass_context or the like."""
    return getattr(getattr(function, "jinja_pass_arg", None), "name", None)


@functools.lru_cache(maxsize=None)
def empty_template(base_dir: str, _folders: int) -> Any:
    """Return a template of Ansible's environment, which knows the filters of the folders that there are by now."""
    if not current.installed:
        return member("jinja2.Environment")().from_string("")
    templar = member("ansible.template.Templar")(loader=world.data_loader(base_dir))
    return (templar._engine if current.modern else templar).environment.from_string("")


def first_arguments(function: Any, message: Message, templar: Any) -> List[Any]:
    wanted = asks_for(function)
    if not wanted:
        return []
    template, variables = empty_template(message["base_dir"], len(current.dirs)), message["variables"]
    if current.installed and not current.modern:
        variables = member("ansible.template.vars.AnsibleJ2Vars")(templar, template.globals)
    context = template.new_context(variables, shared=True)
    context.vars.update({name: as_argument(item) for name, item in (message["assigned"] or {}).items()})
    return [{"environment": template.environment, "context": context, "eval_context": context.eval_ctx}[wanted]]


def render(templar: Any, text: str, searchpath: Any = None, **options: Any) -> Any:
    if searchpath:
        templar = templar.copy_with_new_env(searchpath=searchpath)
    try:
        return templar.template(text, **options)
    except Exception as error:  # the rest of the expression, or the task, decides what these two mean
        if errors.is_a(error, "AnsibleValueOmittedError"):
            return omit()
        if errors.is_a(error, "AnsibleUndefinedVariable"):
            return make_undefined(errors.text(error))
        raise


def call(this: Call, message: Message) -> Any:
    if this.standalone:
        return ExpressionEncoder(this).encode(find(message["plugin"])(*message["args"], **message["keywords"]))
    variables, loader, templar = message["variables"], None, None
    variables.known["ansible_search_path"] = message["search_path"]
    if current.installed:
        loader = world.data_loader(message["base_dir"])
        templar = member("ansible.template.Templar")(loader=loader, variables=variables)
    if message["plugin"]["kind"] == "hasher":
        return member("ansible.utils.encrypt.do_encrypt")(*message["args"], **message["keywords"])
    if message["plugin"]["kind"] == "templar":
        with templating(templar):
            return ExpressionEncoder(this).encode(render(templar, message["args"][0], **settled(message["keywords"])))
    plugin = find(message["plugin"], loader, templar)
    with templating(templar, getattr(plugin, "accept_lazy_markers", False) is True):
        args = [as_argument(arg) for arg in message["args"]]
        keywords = {name: as_argument(arg) for name, arg in message["keywords"].items()}
        if message["plugin"]["kind"] != "lookup":
            result = plugin(*first_arguments(plugin, message, templar), *args, **keywords)
        elif current.modern:
            with member(TEMPLATING + "_jinja_plugins._LookupContext")(invoked_as_with=False):
                result = plugin.run(args, variables=variables, **keywords)
        else:
            result = plugin.run(args, variables=variables, **keywords)
        return ExpressionEncoder(this).encode(result)


def attempt(read: Callable[[Any, Any], Any]) -> Callable[[Any, Any], List[Any]]:
    """Make a reader that returns a list of what it found, which may be nothing."""

    def reader(owner: Any, key: Any) -> List[Any]:
        try:
            return [read(owner, key)]
        except (AttributeError, LookupError, TypeError):
            return []

    return reader


def public_attribute(owner: Any, name: str) -> Any:
    if name.startswith("_"):  # as in Ansible's sandbox
        raise AttributeError(name)
    return getattr(owner, name)


OPERATIONS: Dict[str, Callable[..., Any]] = {
    "attribute": attempt(public_attribute),
    "item": attempt(operator.getitem),
    "call": lambda function, args, keywords: function(*args, **keywords),
    "str": str,
    "bool": bool,
    "len": len,
    "list": list,
    "data": as_data,
    "number": attempt(lambda item, kind: {"int": int, "float": float}[kind](item)),
    "contains": operator.contains,
    "==": operator.eq,
    "<": operator.lt,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


def operate(this: Call, message: Message) -> Any:
    """Do for a template what it does with an object that a filter has returned."""
    with templating(None, takes_undefined=False):
        operands = [as_argument(operand) for operand in message["operands"]]
        return ExpressionEncoder(this).encode(OPERATIONS[message["operation"]](*operands))
