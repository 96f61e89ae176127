"""Runs cisco.ios's modules in this process, for the cases on standard input, and prints their results.

It needs the Python of an installed Ansible. A case's `replies` stand in for the device.
"""

import contextlib
import importlib
import io
import json
import sys
from collections.abc import Iterable
from typing import Any

basic: Any = importlib.import_module("ansible.module_utils.basic")
connection: Any = importlib.import_module("ansible.module_utils.connection")
utils: Any = importlib.import_module("ansible_collections.ansible.netcommon.plugins.module_utils.network.common.utils")

DEVICE = {"network_os": "ios", "network_os_type": "L2"}


class OrderedSet(dict[Any, None]):
    """Stands in for the sets by which cisco.ios merges, so that what has no fixed order keeps the task's."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__(dict.fromkeys(items))

    def difference(self, other: Iterable[Any]) -> list[Any]:
        return [item for item in self if item not in other]


def run(case: dict[str, Any]) -> Any:
    def answer(_: object, method: str, *args: Any, **options: Any) -> Any:
        if method == "get":
            return case["replies"][args[0]]
        return {
            "get_capabilities": json.dumps({"network_api": "cliconf", "device_info": DEVICE}),
            "get_device_info": DEVICE,
            "edit_config": {},
        }[method]

    connection.Connection.__rpc__ = answer
    basic._ANSIBLE_ARGS = json.dumps(
        {"ANSIBLE_MODULE_ARGS": case["args"] | {"_ansible_socket": "unused", "_ansible_no_log": True}}
    ).encode()
    basic._ANSIBLE_PROFILE = "legacy"
    module = importlib.import_module("ansible_collections.cisco.ios.plugins.modules." + case["module"])
    printed = io.StringIO()
    try:
        with contextlib.suppress(SystemExit), contextlib.redirect_stdout(printed):
            module.main()
    except Exception as error:
        return {"failed": True, "crashed": True, "msg": repr(error)}
    return json.loads(printed.getvalue())


utils.set = OrderedSet
for line in sys.stdin:
    print(json.dumps(run(json.loads(line))))
