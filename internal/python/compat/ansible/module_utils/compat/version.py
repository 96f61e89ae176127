"""Version numbers that compare as distutils' did."""

import functools
import re
from typing import Any, List


@functools.total_ordering
class LooseVersion:
    def __init__(self, vstring: str = "") -> None:
        self.vstring = vstring
        pieces = [piece for piece in re.split(r"(\d+|[a-z]+|\.)", vstring) if piece not in ("", ".")]
        self.version: List[Any] = [int(piece) if piece.isdigit() else piece for piece in pieces]

    def __str__(self) -> str:
        return self.vstring

    def __eq__(self, other: object) -> bool:
        return self.version == LooseVersion(str(other)).version

    def __lt__(self, other: object) -> bool:
        return self.version < LooseVersion(str(other)).version
