"""Ansible's booleans."""

from typing import Any

BOOLEANS_TRUE = frozenset(("y", "yes", "on", "1", "true", "t", 1))
BOOLEANS_FALSE = frozenset(("n", "no", "off", "0", "false", "f", 0))
BOOLEANS = BOOLEANS_TRUE | BOOLEANS_FALSE


def boolean(value: Any, strict: bool = True) -> bool:
    word = value.decode() if isinstance(value, bytes) else value
    word = word.strip().lower() if isinstance(word, str) else word
    if isinstance(word, (str, int, float)) and word in BOOLEANS:
        return word in BOOLEANS_TRUE
    if strict:
        valid = ", ".join(sorted(map(repr, BOOLEANS)))
        raise TypeError(f"The value '{value}' is not a valid boolean. Valid booleans include: {valid}")
    return False
