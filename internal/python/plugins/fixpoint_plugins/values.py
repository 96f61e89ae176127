"""Values as they cross to and from the controller. What JSON cannot say is an object with TAG in it."""

import base64
import datetime
import itertools
import json
import os
from collections import abc
from typing import Any, Callable, Dict, Iterable, Tuple

from .channel import Abort, Call, Message
from .world import current, member, module

TAG = "__fixpoint"
OLD_OMIT = "__omit_place_holder__" + os.urandom(20).hex()  # before 2.19, omit is a string
MICROSECOND = datetime.timedelta(microseconds=1)

# What filters have returned that is not data, until the controller has done with it.
objects: Dict[int, Any] = {}
object_numbers = itertools.count(1)


def ask(call: Call, question: str, **details: Any) -> Any:
    answer = decode(call.exchange({"question": question, **details}))
    if "abort" in answer:
        raise Abort()
    if "error" in answer:
        raise member("ansible.errors." + ("AnsibleConnectionFailure" if answer["unreachable"] else "AnsibleError"))(answer["error"])
    return answer["answer"]


class Handle:
    """Something that the controller holds while a call lasts."""

    def __init__(self, call: int, number: int) -> None:
        self.call, self.number = current.channel.calls[call], number

    def ask(self, question: str, **details: Any) -> Any:
        if self.call.number not in current.channel.calls:
            raise member("ansible.errors.AnsibleError")("a plugin has kept a value from an earlier call")
        return ask(self.call, question, handle=self.number, **details)

    def __deepcopy__(self, _: Any) -> "Handle":
        return self


class Deferred(Handle):
    """A member of a list or dict that has not been rendered. Ansible's lazy containers resolve it when it is read."""

    def resolve(self) -> Any:
        return self.ask("value")


class Unusable:
    """Stands for what is undefined or failed to render, where Ansible has no markers. Any use raises its error."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def _fail(self, *_: Any, **__: Any) -> Any:
        raise self._error

    __getattr__ = __getitem__ = __iter__ = __len__ = __bool__ = __str__ = __int__ = __float__ = _fail
    __eq__ = __ne__ = __lt__ = __gt__ = __add__ = __radd__ = __contains__ = __hash__ = _fail


def settled(item: Any) -> Any:
    """Resolve every deferred member, where Ansible has no lazy containers."""
    if type(item) is Deferred:
        return settled(item.resolve())
    if type(item) is dict:
        return {key: settled(inner) for key, inner in item.items()}
    if type(item) in (list, tuple):
        return type(item)(settled(inner) for inner in item)
    return item


def omit() -> Any:
    return member("ansible._internal._templating._utils.Omit") if current.modern else OLD_OMIT


def has_markup(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text or text.startswith("#jinja2:")


def is_template(text: str) -> bool:
    if not current.installed or not has_markup(text):
        return False
    return member("ansible.template.is_trusted_as_template")(text) if current.modern else not hasattr(text, "__UNSAFE__")


def make_template(text: str) -> Any:
    return member("ansible.template.trust_as_template")(text) if current.modern else Trusted(text)


class Trusted(str):
    """The project's own text, on its way through distrust()."""


def distrust(item: Any) -> Any:
    """Before 2.19 any text is a template, unless it is marked as unsafe."""
    if type(item) is Trusted:
        return str(item)
    if type(item) is str and has_markup(item) and current.installed:
        return member("ansible.utils.unsafe_proxy.AnsibleUnsafeText")(item)
    if type(item) is dict:
        return {distrust(key): distrust(inner) for key, inner in item.items()}
    if type(item) in (list, tuple):
        return type(item)(distrust(inner) for inner in item)
    return item


def make_undefined(reason: str) -> Any:
    if current.modern:
        return member("ansible._internal._templating._jinja_common.UndefinedMarker")(hint=reason, _no_template_source=True)
    error = member("ansible.errors.AnsibleUndefinedVariable")(reason)
    error.from_value = True
    return Unusable(error)


def make_broken(reason: str) -> Any:
    error = member("ansible.errors.AnsibleError")(reason)
    if not current.modern:
        return Unusable(error)
    with module("fixpoint_plugins.variables").templating(None):
        return member("ansible._internal._templating._jinja_common.CapturedExceptionMarker")(error)


def make_vault(ciphertext: str) -> Any:
    if current.modern:
        return member("ansible.parsing.vault.EncryptedString")(ciphertext=ciphertext)
    return make_broken("a vault value cannot be decrypted with the passwords given")


def make_time(*fields: Any) -> datetime.datetime:
    zone = None if fields[-1] is None else datetime.timezone(datetime.timedelta(seconds=fields[-1]))
    return datetime.datetime(*fields[:-1]).replace(tzinfo=zone)


MAKERS: Dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "dict": lambda *items: dict(zip(items[::2], items[1::2])),
    "bytes": base64.b64decode,
    "range": range,
    "date": datetime.date,
    "time": make_time,
    "clock": lambda *fields: make_time(*fields).timetz(),
    "timedelta": lambda count: count * MICROSECOND,
    "template": make_template,
    "vault": make_vault,
    "omit": omit,
    "undefined": make_undefined,
    "broken": make_broken,
    "deferred": Deferred,
    "opaque": Handle,
    "object": objects.__getitem__,
    "variables": lambda *handle: module("fixpoint_plugins.variables").Variables(Handle(*handle)),
    "view": lambda *handle: module("fixpoint_plugins.variables").host_view(Handle(*handle)),
    "hostvars": lambda *handle: module("fixpoint_plugins.variables").hosts_view(Handle(*handle)),
}


def decode(text: str) -> Any:
    decoded = json.loads(text, object_hook=lambda item: MAKERS[item[TAG]](*item["is"]) if TAG in item else item)
    return decoded if current.modern else distrust(decoded)


def tagged(kind: str, content: Any = None) -> Message:
    return {TAG: kind, "is": content}


class Encoder:
    """Encodes data, as a task's result or a variable is. Text stays a template only if trust is kept."""

    def __init__(self, keep_trust: bool = False) -> None:
        self.keep_trust = keep_trust

    def encode(self, item: Any) -> Any:
        if type(item) is Unusable:
            return self.marker(item)
        if isinstance(item, str):
            if item == OLD_OMIT:
                return tagged("omit")
            return tagged("template", item) if self.keep_trust and is_template(item) else item
        if item is None or isinstance(item, (bool, int, float)):
            return item
        if isinstance(item, datetime.date):
            return tagged("time" if isinstance(item, datetime.datetime) else "date", item.isoformat())
        if isinstance(item, datetime.time):
            return tagged("clock", "1900-01-01T" + item.isoformat())
        if any(base.__name__ == "Undefined" for base in type(item).__mro__):
            return self.marker(item)
        if type(item).__name__ in ("EncryptedString", "AnsibleVaultEncryptedUnicode"):
            return str(item)
        if item is omit():
            return tagged("omit")
        return self.compound(item)

    def marker(self, item: Any) -> Any:
        return str(item)  # which raises its error

    def compound(self, item: Any) -> Any:
        if type(item) is Deferred:
            return self.encode(item.resolve())
        if isinstance(item, bytes):
            return item.decode("utf-8", "surrogateescape")
        if isinstance(item, abc.Mapping):
            return self.pairs(item.items())
        if isinstance(item, abc.Iterable):
            return [self.encode(inner) for inner in item]
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        raise TypeError(f"Type '{type(item).__name__}' is unsupported for variable storage.")

    def pairs(self, items: Iterable[Tuple[Any, Any]]) -> Any:
        pairs = [(key if isinstance(key, str) else self.encode(key), self.encode(inner)) for key, inner in items]
        if all(isinstance(key, str) and key != TAG for key, _ in pairs):
            return dict(pairs)
        return tagged("dict", [part for pair in pairs for part in pair])


class ExpressionEncoder(Encoder):
    """Encodes a value in the middle of a template, where it may be lazy, undefined, or any object."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call = call

    def encode(self, item: Any) -> Any:
        return tagged("object", keep(item)) if has_zone_rules(item) else super().encode(item)

    def marker(self, item: Any) -> Any:
        if type(item) is Unusable:
            error = item._error
        elif hasattr(type(item), "_as_exception"):
            error = item._as_exception()
        else:
            return tagged("undefined", item._undefined_message)
        if not isinstance(error, member("ansible.errors.AnsibleUndefinedVariable")):
            raise error
        return tagged("undefined", str(error))

    def compound(self, item: Any) -> Any:
        handle = item if isinstance(item, Handle) else module("fixpoint_plugins.variables").handle_of(item)
        if handle is not None and handle.call is self.call:
            return tagged("handle", handle.number)
        if isinstance(item, bytes):
            return tagged("bytes", base64.b64encode(item).decode())
        if isinstance(item, datetime.timedelta):
            return tagged("timedelta", item // MICROSECOND)
        if isinstance(item, tuple):
            items = [self.encode(inner) for inner in item]
            is_plain = type(item) is tuple or type(item).__name__.startswith("_Ansible")
            return tagged("tuple", items) if is_plain else tagged("named_tuple", {**keep(item), "items": items})
        if issubclass(type(item), dict):
            return self.pairs((key, unread(item, key, inner)) for key, inner in list(dict.items(item)))
        if isinstance(item, list):
            return [self.encode(unread(item, index, inner)) for index, inner in enumerate(list.__iter__(item))]
        if isinstance(item, (abc.Mapping, abc.Sequence, abc.Iterator, abc.MappingView, Deferred)):
            return super().compound(item)
        return tagged("object", keep(item))


def has_zone_rules(item: Any) -> bool:
    """Report whether it is a moment in a zone such as Europe/Berlin. The controller knows only fixed offsets."""
    return issubclass(type(item), datetime.datetime) and not isinstance(item.tzinfo, (datetime.timezone, type(None)))


def as_data(item: Any) -> Any:
    """Return what a variable holds of a set, or of a moment in a zone."""
    return item.astimezone(datetime.timezone(item.utcoffset())) if has_zone_rules(item) else list(item)


def keep(item: Any) -> Message:
    number = next(object_numbers)
    objects[number] = item
    has_data = isinstance(item, abc.Set) or has_zone_rules(item)
    return {"handle": number, "type": type(item).__name__, "iterable": isinstance(item, abc.Iterable), "has_data": has_data}


def unread(container: Any, key: Any, stored: Any) -> Any:
    """Return a member of one of Ansible's lazy containers, without rendering one that is still deferred."""
    if type(stored).__name__ != "_LazyValue":
        return stored
    return stored.value if type(stored.value) is Deferred else container[key]
