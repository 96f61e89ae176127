"""Sets aside the mistakes of cisco.ios that fixpoint corrects, as docs/compatibility.md lists them."""

import ipaddress
import re
from collections.abc import Callable

from random_cases import Data

# Whether a command, under its header, is part of a correction.
Test = Callable[[str, str], bool]
HEADER = re.compile(r"interface |router ospf |vlan \d+$|ip(v6)? access-list ")


def without(commands: list[str], is_corrected: Test) -> list[str]:
    """Return the other commands, and only those headers that still have any."""
    kept: list[str] = []
    header, waiting = "", []
    for command in commands:
        if HEADER.match(command):
            header, waiting = command, [command]
        elif HEADER.match(command.removeprefix("no ")):
            kept.append(command)
        elif not is_corrected(header, command):
            kept, waiting = [*kept, *waiting, command], []
    return kept


def lines_under(case: Data, header: str) -> list[str]:
    found = re.search(rf"(?im)^{re.escape(header)}\n((?: .*\n)*)", case["running_config"])
    return [line.strip() for line in found[1].splitlines()] if found else []


def wanted(case: Data, key: str, header: str) -> Data:
    config = case["args"].get("config", [])
    blocks = config["processes"] if isinstance(config, dict) else config
    return next((block for block in blocks if str(block[key]).lower() == header.split()[-1].lower()), {})


def interfaces(case: Data) -> Test:
    return lambda header, command: command == "shutdown" and command in lines_under(case, header)


def l3_interfaces(case: Data) -> Test:
    def is_corrected(header: str, command: str) -> bool:
        option = {"no ip redirects": "redirects", "no ip unreachables": "unreachables"}.get(command)
        unasked = option is not None and option not in wanted(case, "name", header)
        return unasked or command in ("no ipv6 redirects", "no ipv6 unreachables", "no autostate")

    return is_corrected


def vlans(_: Data) -> Test:
    return lambda _, command: command.endswith("shutdown") or re.fullmatch(r"no name VLAN\d+|no state active", command) is not None


def ospfv2(case: Data) -> Test:
    return lambda header, command: (
        command.startswith("no passive-interface") and "passive_interfaces" not in wanted(case, "process_id", header)
    )


def static_routes(case: Data) -> Test:
    named = []
    for table in case["args"].get("config", []):
        for family in table["address_families"]:
            for route in family["routes"]:
                net = ipaddress.ip_network(route["dest"])
                dest = f"{net.network_address} {net.netmask}" if net.version == 4 else route["dest"]
                start = " ".join(
                    ["no", family["afi"].removesuffix("v4"), "route", *(["vrf", table["vrf"]] if "vrf" in table else []), dest]
                )
                hops = [hop.get("interface") or hop["forward_router_address"] for hop in route["next_hops"]]
                named += [f"{start} {hop} " for hop in hops] if case["args"]["state"] == "deleted" else [start]
    spares_others = named and case["args"]["state"] in ("replaced", "deleted")
    return lambda _, command: bool(spares_others) and command.startswith("no ") and not (command + " ").startswith(tuple(named))


def set_aside(case: Data, expected: Data, got: Data) -> tuple[Data, Data]:
    tests = {"ios_" + make.__name__: make for make in (interfaces, l3_interfaces, vlans, ospfv2, static_routes)}
    # With these options fixpoint runs cisco.ios itself, which merges new items in no fixed order.
    unordered = case["args"]["state"] in ("merged", "rendered") and re.search(
        r"spanning_tree|type_options|pacing|'mtu': 1400", str(case["args"])
    )

    def corrected(result: Data) -> Data:
        result = dict(result)
        for key in result.keys() & {"commands", "rendered"}:
            if case["module"] in tests:
                result[key] = without(result[key], tests[case["module"]](case))
                result.pop("changed", None)
            if unordered:
                result[key] = sorted(result[key])
        return result

    return corrected(expected), corrected(got)
