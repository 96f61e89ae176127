"""Conversions to the types of an argument spec. Each raises TypeError or ValueError."""

import ast
import decimal
import json
import os
import re
import shlex
from typing import Any, Dict, List

from ansible.module_utils.common.text.converters import jsonify, to_text
from ansible.module_utils.common.text.formatters import human_to_bytes
from ansible.module_utils.parsing.convert_bool import boolean


def check_type_str(value: Any, allow_conversion: bool = True) -> Any:
    if not isinstance(value, str) and not allow_conversion:
        raise TypeError(f"'{value!r}' is not a string and conversion is not allowed")
    return "" if value is None else to_text(value)


def check_type_list(value: Any) -> List[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, (str, int, float)):
        return str(value).split(",")
    raise TypeError(f"{type(value)} cannot be converted to a list")


def check_type_dict(value: Any) -> Dict[Any, Any]:
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except ValueError:
            try:
                value = ast.literal_eval(value)
            except (ValueError, SyntaxError):
                raise TypeError("unable to evaluate string as dictionary") from None
    elif isinstance(value, str):
        words = shlex.shlex(value, posix=True)
        words.whitespace, words.whitespace_split, words.commenters = ", ", True, ""
        pairs = [word.split("=", 1) for word in words]
        if not pairs or any(len(pair) != 2 for pair in pairs):
            raise TypeError("dictionary requested, could not parse JSON or key=value")
        value = dict(pairs)
    if not isinstance(value, dict):
        raise TypeError(f"{type(value)} cannot be converted to a dict")
    return value


def check_type_bool(value: Any) -> bool:
    if not isinstance(value, (str, int, float)):
        raise TypeError(f"{type(value)} cannot be converted to a bool")
    return boolean(value)


def check_type_int(value: Any) -> int:
    if isinstance(value, int):
        return value
    if isinstance(value, (str, float)) and re.fullmatch(r"\s*[-+]?[\d_]+\.?\d*([eE][-+]?\d{1,3})?\s*", str(value)):
        number = decimal.Decimal(value)
        if number == int(number):
            return int(number)
    raise TypeError(f'"{value!r}" cannot be converted to an int')


def check_type_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{type(value)} cannot be converted to a float") from None


def check_type_path(value: Any) -> Any:
    return os.path.expanduser(os.path.expandvars(check_type_str(value)))


def check_type_raw(value: Any) -> Any:
    return value


def check_type_bytes(value: Any) -> int:
    return human_to_bytes(value)


def check_type_bits(value: Any) -> int:
    return human_to_bytes(value, isbits=True)


def check_type_jsonarg(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, (list, tuple, dict)):
        return jsonify(value)
    raise TypeError(f"{type(value)} cannot be converted to a json string")


check_type_json = check_type_jsonarg
