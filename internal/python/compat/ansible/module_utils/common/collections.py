"""Questions about containers."""

from collections.abc import Iterable, Sequence
from typing import Any


def is_string(seq: Any) -> bool:
    return isinstance(seq, (str, bytes))


def is_iterable(seq: Any, include_strings: bool = False) -> bool:
    return isinstance(seq, Iterable) and (include_strings or not is_string(seq))


def is_sequence(seq: Any, include_strings: bool = False) -> bool:
    return isinstance(seq, Sequence) and (include_strings or not is_string(seq))
