"""Variables that stay with the controller until they are read, and what Ansible's templar needs to take them."""

import contextlib
import functools
from collections import abc
from typing import Any, Dict, Iterator, Optional, Set

from . import values
from .values import Handle
from .world import current, data_loader, member, module

TEMPLATING = "ansible._internal._templating."
# What a task has although the controller does not list it.
IMPLIED = "ansible_search_path", "ansible_host", "ansible_connection", "ansible_user", "ansible_port", "ansible_delegated_vars", "omit"


class Variables(abc.MutableMapping):
    """The variables of a task or a host. As in Ansible they come as written; without Ansible, rendered."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.known: Dict[str, Any] = {}  # read or set by the plugin
        self.missing: Set[str] = set()
        self.changed = False

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """Satisfy isinstance(task_vars, dict). A subclass of dict would look empty to code in C."""
        return dict

    def __getitem__(self, name: str) -> Any:
        if name not in self.known and name not in self.missing and isinstance(name, str):
            found = self.handle.ask("written" if current.installed else "rendered", name=name)
            if found:
                self.known[name] = found[0] if current.installed else values.settled(found[0])
            elif name == "vars" and current.installed:
                self.known[name] = self.copy()
            elif name == "omit" and not current.modern:
                self.known[name] = values.OLD_OMIT
            else:
                self.missing.add(name)
        return self.known[name]

    def __setitem__(self, name: str, item: Any) -> None:
        self.known[name] = item
        self.changed = True

    def __delitem__(self, name: str) -> None:
        self[name]  # raises KeyError
        del self.known[name]
        self.missing.add(name)
        self.changed = True

    def __iter__(self) -> Iterator[str]:
        names = [name for name in self.handle.ask("names") if name not in self.missing]
        return iter(dict.fromkeys([*names, *filter(self.__contains__, IMPLIED), *self.known]))

    def __len__(self) -> int:
        return sum(1 for _ in iter(self))

    def __bool__(self) -> bool:
        return True

    def copy(self) -> "Variables":
        twin = Variables(self.handle)
        twin.known, twin.missing, twin.changed = dict(self.known), set(self.missing), self.changed
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> "Variables":
        twin = self.copy()
        twin.known = member("copy.deepcopy")(self.known, memo)
        return twin

    def __or__(self, other: Any) -> "Variables":
        twin = self.copy()
        twin.update(other)
        return twin

    def __ior__(self, other: Any) -> "Variables":
        self.update(other)
        return self

    def __ror__(self, other: Any) -> "Variables":
        twin = self.copy()
        twin.update({name: item for name, item in other.items() if name not in self})
        return twin

    def for_rendering(self, name: str) -> Any:
        """Return a variable that is about to be rendered. The controller does that, unless the plugin may have altered it."""
        if self.changed or name in self.known or name in self.missing or name == "vars":
            return self[name]
        found = self.handle.ask("rendered", name=name)
        if not found:
            self.missing.add(name)
            raise KeyError(name)
        return found[0]


class Rendered(abc.Mapping):
    """Variables as a template sees them, from ansible-core 2.19 on."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self.engine = member(TEMPLATING + "_utils.TemplateContext").current().templar
        self.known: Dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self.known:
            self.known[name] = self.engine.template(self.variables.for_rendering(name))
        return self.known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def __bool__(self) -> bool:
        return True

    def copy(self) -> "Rendered":
        return self


class Hosts:
    """Stands for both the inventory and the variable manager behind Ansible's HostVars."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.views = Variables(handle)

    @property
    def hosts(self) -> Variables:
        return self.views

    def get_host(self, name: str) -> Optional[str]:
        return name if name in self.views else None

    def get_vars(self, host: str, **_: Any) -> Any:
        return self.views[host]._vars


def host_view(handle: Handle) -> Any:
    if not current.installed:
        return Variables(handle)
    return member("ansible.vars.hostvars.HostVarsVars")(Variables(handle), shared_loader(), *([""] if current.modern else []))


def hosts_view(handle: Handle) -> Any:
    if not current.installed:
        return Variables(handle)
    hosts = Hosts(handle)
    return member("ansible.vars.hostvars.HostVars")(hosts, hosts, shared_loader())


def handle_of(item: Any) -> Optional[Handle]:
    """Return the handle behind hostvars, or behind one host's variables."""
    if type(item).__name__ in ("HostVars", "HostVarsVars"):
        item = vars(item).get("_inventory") or vars(item).get("_vars")
    if isinstance(item, Hosts) or isinstance(item, Variables) and not item.changed:
        return item.handle
    return None


@functools.lru_cache(maxsize=None)
def shared_loader() -> Any:
    return data_loader(".")


def adapt_templar() -> None:
    """Let Ansible's templar take our variables, and our deferred members."""
    if not current.modern:
        return
    bits = module(TEMPLATING + "_jinja_bits")
    flatten = bits._flatten_and_lazify_vars

    def flatten_ours(mapping: Any) -> Any:
        if isinstance(mapping, Variables):
            return [Rendered(mapping)]
        return [mapping] if isinstance(mapping, Rendered) else flatten(mapping)

    bits._flatten_and_lazify_vars = flatten_ours
    member(TEMPLATING + "_transform._type_transform_mapping")[values.Deferred] = values.Deferred.resolve

    view = member("ansible.vars.hostvars.HostVarsVars")
    read = view.__getitem__

    def read_ours(self: Any, name: str) -> Any:
        return self._templar.template(self._vars.for_rendering(name)) if isinstance(self._vars, Variables) else read(self, name)

    view.__getitem__ = read_ours


@contextlib.contextmanager
def templating(templar: Any, takes_undefined: bool = True) -> Iterator[None]:
    """Enter the contexts in which Ansible calls a filter or a lookup."""
    if not current.modern:
        yield
        return
    engine = (templar or member("ansible.template.Templar")())._engine
    options = member(TEMPLATING + "_engine.TemplateOptions").DEFAULT
    template_context = member(TEMPLATING + "_utils.TemplateContext")(template_value="", templar=engine, options=options)
    with template_context, member(TEMPLATING + "_jinja_common.JinjaCallContext")(accept_lazy_markers=takes_undefined):
        yield


def as_argument(item: Any) -> Any:
    """Make a value from the middle of a template fit for a plugin. It must be called while templating."""
    if not current.modern:
        return values.settled(item)
    return member(TEMPLATING + "_lazy_containers.lazify_container")(item)
