"""Says how two outcomes of a trial differ, leaving out what differs between any two runs, and wording."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from hosts import Outcome
from intended import is_intended
from trial import Trial

# Only the type of these is compared.
VARYING = {"start", "end", "delta", "elapsed", "inode", "dev", "atime", "ctime", "cache_update_time", "ansible_machine_id"}
RANDOM_NAMES = [
    (r"\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~", ".<backup>"),
    (r"ansible\.[a-z0-9_]{8}", "ansible.<random>"),
    (r"ansible-moduletmp-[\w.-]+", "ansible-moduletmp-<random>"),
    (r"/tmp/crontab[a-z0-9_]{8}", "/tmp/crontab<random>"),
]
UNIT_PROPERTIES = ("Id", "Names", "LoadState", "ActiveState", "SubState", "UnitFileState", "FragmentPath", "Description", "Type")
START_OF_RUNS = 1_700_000_000


def without_random_names(text: str) -> str:
    for pattern, name in RANDOM_NAMES:
        text = re.sub(pattern, name, text)
    return text


def steady(key: str, value: Any) -> Any:
    """Return a part of a result without what is bound to vary."""
    if key in VARYING:
        return f"<{type(value).__name__}>"
    if isinstance(value, dict):
        if key == "status" and "Id" in value:
            return {name: value.get(name) for name in UNIT_PROPERTIES}
        if key == "services":  # the others come and go by themselves
            value = {name: unit for name, unit in value.items() if not name.startswith(("systemd-", "user", "run-", "apt-"))}
        if key == "stat" and value.get("version"):
            value = value | {"version": "<generation>"}
        return {name: steady(name, item) for name, item in value.items()}
    if isinstance(value, list):
        items = [steady("", item) for item in value]
        unordered = key in ("files", "directories") or key.startswith("ansible_virtualization_tech")
        return sorted(items, key=lambda item: item["path"] if isinstance(item, dict) else item) if unordered else items
    if isinstance(value, float) and value > START_OF_RUNS:
        return "<now>"
    return without_random_names(value) if isinstance(value, str) else value


def differences(path: str, theirs: Any, ours: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys()):
            yield from differences(f"{path}.{key}".lstrip("."), theirs.get(key, "<absent>"), ours.get(key, "<absent>"))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for a, b in zip(theirs, ours, strict=True):
            yield from differences(path + "[]", a, b)
    elif theirs != ours or type(theirs) is not type(ours):
        yield path, theirs, ours


def without_wording(result: dict[str, Any]) -> dict[str, Any]:
    """Keep of the warnings only whether there are any. Those about Ansible's own workings, and deprecations, do not count."""
    warned = any("remote_tmp" not in warning for warning in result.get("warnings", []))
    kept = {key: value for key, value in result.items() if key != "deprecations"}
    return kept | {"warnings": warned, "failed": bool(result.get("failed"))}


def compare_results(theirs: dict[str, Any], ours: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    if bool(theirs.get("failed")) != bool(ours.get("failed")):
        yield "failed", theirs.get("failed") and theirs.get("msg"), ours.get("failed") and ours.get("msg")
        return
    theirs, ours = without_wording(theirs), without_wording(ours)
    if theirs["failed"]:
        # A failure may be worded otherwise and say more, but has all else that Ansible's has.
        wording = ("msg", "exception", "warnings", "diff", "module_stdout", "module_stderr")
        theirs = {key: value for key, value in theirs.items() if key not in wording}
        ours = {key: value for key, value in ours.items() if key in theirs}
    yield from differences("", steady("", theirs), steady("", ours))


def judge(trial: Trial, theirs: Outcome, ours: Outcome) -> list[tuple[str, str]]:
    """Return each place where the outcomes differ, and how."""
    found: dict[str, str] = {}
    for run, (a, b) in enumerate(zip(theirs.results, ours.results, strict=True), 1):
        for path, left, right in compare_results(a, b):
            if not is_intended(trial, path, a, b):
                found.setdefault(path, f"run {run}: Ansible {json.dumps(left)[:400]}, fixpoint {json.dumps(right)[:400]}")
    states = [without_random_names(outcome.state).splitlines() for outcome in (theirs, ours)]
    if states[0] != states[1] and not is_intended(trial, "state", theirs.results[0], ours.results[0]):
        lines = [line for line in difflib.unified_diff(states[0], states[1], lineterm="", n=0) if not line.startswith(("@@", "---", "+++"))]
        found["state of the host"] = " | ".join(lines[:12])
    return list(found.items())
