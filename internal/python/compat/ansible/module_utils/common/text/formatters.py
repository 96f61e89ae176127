"""Sizes as people write them."""

import re
from typing import Any, List, Optional

SIZE_RANGES = {letter: 1 << (10 * power) for power, letter in enumerate("BKMGTPEZY")}


def human_to_bytes(number: Any, default_unit: Optional[str] = None, isbits: bool = False) -> int:
    found = re.fullmatch(r"\s*(\d*\.?\d+)\s*([A-Za-z]*)\s*", str(number))
    if not found:
        raise ValueError(f"human_to_bytes() can't interpret following string: {number}")
    unit = found.group(2) or default_unit or "B"
    letter, word = ("b", "bit") if isbits else ("B", "byte")
    if unit[0].upper() not in SIZE_RANGES or not (unit[1:] in ("", letter) or word in unit.lower()):
        raise ValueError(f"human_to_bytes() failed to convert {number}. Value is not a valid string")
    return round(float(found.group(1)) * SIZE_RANGES[unit[0].upper()])


def bytes_to_human(size: float, isbits: bool = False, unit: Optional[str] = None) -> str:
    fitting = [letter for letter, limit in SIZE_RANGES.items() if size >= limit]
    letter = unit.upper() if unit else (fitting or ["B"])[-1]
    word = "bits" if isbits else "Bytes"
    return "{:.2f} {}".format(size / SIZE_RANGES[letter], word if letter == "B" else letter + word[0])


def lenient_lowercase(lst: List[Any]) -> List[Any]:
    return [item.lower() if isinstance(item, (str, bytes)) else item for item in lst]
