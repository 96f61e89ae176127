"""Conversions between text and bytes."""

import datetime
import json
from typing import Any, Optional


def _handler(errors: Optional[str]) -> str:
    return "surrogateescape" if errors is None or errors.startswith("surrogate_") else errors


def _non_string(obj: Any, strategy: str) -> Any:
    if strategy == "passthru":
        return obj
    if strategy == "empty":
        return ""
    if strategy == "simplerepr":
        return str(obj)
    raise TypeError("obj must be a string type")


def to_bytes(obj: Any, encoding: str = "utf-8", errors: Optional[str] = None, nonstring: str = "simplerepr") -> Any:
    if not isinstance(obj, (str, bytes)):
        obj = _non_string(obj, nonstring)
    if not isinstance(obj, str):
        return obj
    try:
        return obj.encode(encoding, _handler(errors))
    except UnicodeEncodeError:
        if errors not in (None, "surrogate_then_replace"):
            raise
        return obj.encode(encoding, "replace")


def to_text(obj: Any, encoding: str = "utf-8", errors: Optional[str] = None, nonstring: str = "simplerepr") -> Any:
    if isinstance(obj, bytes):
        return obj.decode(encoding, _handler(errors))
    return obj if isinstance(obj, str) else _non_string(obj, nonstring)


to_native = to_text


def _convert_all(data: Any, convert: Any) -> Any:
    if isinstance(data, dict):
        return {_convert_all(key, convert): _convert_all(item, convert) for key, item in data.items()}
    if isinstance(data, (list, tuple)):
        items = [_convert_all(item, convert) for item in data]
        return items if isinstance(data, list) else tuple(items)
    return convert(data) if isinstance(data, (str, bytes)) else data


def container_to_text(d: Any, encoding: str = "utf-8", errors: str = "surrogate_or_strict") -> Any:
    return _convert_all(d, lambda item: to_text(item, encoding, errors))


def container_to_bytes(d: Any, encoding: str = "utf-8", errors: str = "surrogate_or_strict") -> Any:
    return _convert_all(d, lambda item: to_bytes(item, encoding, errors))


def _plain(item: Any) -> Any:
    if isinstance(item, (datetime.date, datetime.time)):
        return item.isoformat()
    if isinstance(item, (set, frozenset)):
        return container_to_text(list(item))
    raise TypeError(f"Cannot json serialize {item!r}")


def jsonify(data: Any, **kwargs: Any) -> str:
    return json.dumps(container_to_text(data), default=_plain, **kwargs)
