"""The parts of six that modules use, for Python 3."""

import importlib
import io
import sys
import types
from typing import Any, Callable, Iterator, Mapping, Optional

PY2, PY3 = False, True
string_types, integer_types, class_types = (str,), (int,), (type,)
text_type, binary_type, unichr = str, bytes, chr
StringIO, BytesIO = io.StringIO, io.BytesIO
MAXSIZE = sys.maxsize
print_ = print


def iteritems(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.items())


def iterkeys(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.keys())


def itervalues(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.values())


def b(text: str) -> bytes:
    return text.encode("latin-1")


def u(text: str) -> str:
    return text


def ensure_text(s: Any, encoding: str = "utf-8", errors: str = "strict") -> Any:
    return s.decode(encoding, errors) if isinstance(s, bytes) else s


def ensure_binary(s: Any, encoding: str = "utf-8", errors: str = "strict") -> Any:
    return s.encode(encoding, errors) if isinstance(s, str) else s


ensure_str = ensure_text


def raise_from(value: BaseException, from_value: Optional[BaseException]) -> None:
    raise value from from_value


def reraise(tp: Any, value: Any, tb: Any = None) -> None:
    raise (tp() if value is None else value).with_traceback(tb)


def with_metaclass(meta: Any, *bases: type) -> Any:
    return meta("Base", bases or (object,), {})


def add_metaclass(meta: Any) -> Callable[[type], Any]:
    internal = ("__dict__", "__weakref__")
    return lambda cls: meta(cls.__name__, cls.__bases__, {k: v for k, v in vars(cls).items() if k not in internal})


class _Moved(types.ModuleType):
    """A module whose members are looked up, when first used, in the modules that now hold them."""

    def __init__(self, name: str, *homes: str, **renamed: str) -> None:
        super().__init__(f"{__name__}.{name}")
        self.__path__ = []
        self._homes, self._renamed = homes, renamed
        sys.modules[self.__name__] = self

    def __getattr__(self, name: str) -> Any:
        if f"{self.__name__}.{name}" in sys.modules:
            return sys.modules[f"{self.__name__}.{name}"]
        if name in self._renamed:
            home, _, member = self._renamed[name].partition(":")
            return getattr(importlib.import_module(home), member)
        for home in () if name.startswith("__") else self._homes:
            if hasattr(importlib.import_module(home), name):
                return getattr(sys.modules[home], name)
        raise AttributeError(name)


moves = _Moved(
    "moves",
    "builtins",
    "itertools",
    "functools",
    xrange="builtins:range",
    shlex_quote="shlex:quote",
    StringIO="io:StringIO",
    cStringIO="io:StringIO",
)
_Moved("moves.urllib")
_Moved("moves.urllib.request", "urllib.request")
for _name, _home in {
    "urllib.parse": "urllib.parse",
    "urllib_parse": "urllib.parse",
    "urllib.error": "urllib.error",
    "urllib_error": "urllib.error",
    "builtins": "builtins",
    "configparser": "configparser",
    "cPickle": "pickle",
    "collections_abc": "collections.abc",
    "http_client": "http.client",
    "http_cookiejar": "http.cookiejar",
    "queue": "queue",
    "xmlrpc_client": "xmlrpc.client",
}.items():
    _Moved("moves." + _name, _home)
