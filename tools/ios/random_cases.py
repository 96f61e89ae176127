"""Seeded random configurations and wants for the IOS resource modules.

A maker draws one configuration, both as the device shows it and as a task's `config`. A case takes the
text of one draw and the data of another. Values come from small sets, so that the two often overlap.
"""

from collections.abc import Callable
from random import Random
from typing import Any

Data = dict[str, Any]
Drawn = tuple[list[str], Any]
PORTS = ["GigabitEthernet0/1", "GigabitEthernet0/2", "Loopback5", "Port-channel3", "TenGigabitEthernet1/0/1"]


class Block:
    """Lines under a header, and the same as data."""

    def __init__(self, r: Random, header: str, **data: Any) -> None:
        self.r, self.lines, self.data = r, [header], data

    def put(self, path: str, value: Any) -> None:
        holder = self.data
        *parents, name = path.split(".")
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value

    def maybe(self, line: str, path: str, *values: Any, chance: float = 0.35) -> bool:
        if self.r.random() >= chance:
            return False
        value = self.r.choice(values or (True,))
        self.lines.append(" " + line.format(value))
        self.put(path, value)
        return True

    def rare(self, line: str, path: str, *values: Any) -> None:
        """Something that only cisco.ios models."""
        self.maybe(line, path, *values, chance=0.01)

    def noise(self, *lines: str) -> None:
        """Lines that belong to other modules."""
        self.lines += [" " + line for line in lines if self.r.random() < 0.2]


def some(r: Random, items: list[Any], most: int = 3) -> list[Any]:
    return r.sample(items, r.randint(1, min(most, len(items))))


def joined(blocks: list[Block]) -> Drawn:
    return [line for block in blocks for line in block.lines], [block.data for block in blocks]


def hostname(r: Random) -> Drawn:
    name = r.choice(["r1", "edge-2"])
    return ["hostname " + name], {"hostname": name}


def interfaces(r: Random) -> Drawn:
    blocks = [Block(r, "interface " + name, name=name) for name in some(r, PORTS)]
    for b in blocks:
        b.maybe("description {}", "description", "uplink", "to the core, port 2")
        b.maybe("mtu {}", "mtu", 1600, 9000)
        b.maybe("speed {}", "speed", "100", "1000")
        b.maybe("duplex {}", "duplex", "full", "half")
        b.maybe("shutdown", "enabled", False)
        b.maybe("no switchport", "mode", "layer3", chance=0.15)
        b.maybe("source template {}", "template", "ACCESS", "PHONE", chance=0.1)
        b.maybe("mac-address {}", "mac_address", "0000.5e00.5301", chance=0.1)
        b.maybe("service-policy input {}", "service_policy.input", "IN", "MARK", chance=0.1)
        b.maybe("service-policy output {}", "service_policy.output", "OUT", chance=0.1)
        b.maybe("logging event link-status", "logging.link_status", chance=0.1)
        b.maybe("logging event trunk-status", "logging.trunk_status", chance=0.1)
        b.rare("service-policy type epbr input {}", "service_policy.type_options.epbr.input", "STEER")
        b.noise("negotiation auto", "ip address 192.0.2.1 255.255.255.0", "switchport mode access")
        if "enabled" not in b.data and r.random() < 0.3:
            b.put("enabled", True)
    return joined(blocks)


def l2_interfaces(r: Random) -> Drawn:
    blocks = [Block(r, "interface " + name, name=name) for name in some(r, PORTS)]
    for b in blocks:
        b.maybe("switchport access vlan {}", "access.vlan", 10, 20)
        b.maybe("switchport voice vlan {}", "voice.vlan", 30, 40, chance=0.2)
        b.maybe("switchport trunk encapsulation {}", "trunk.encapsulation", "dot1q", "dot1q", "isl")
        b.maybe("switchport trunk native vlan {}", "trunk.native_vlan", 5, 99)
        for kind, chance in [("allowed", 0.5), ("pruning", 0.1)]:
            if r.random() < chance:
                spans = sorted(some(r, ["10", "20", "30-35", "40", "50-52"]))
                b.lines.append(f" switchport trunk {kind} vlan " + ",".join(spans))
                b.put(f"trunk.{kind}_vlans", spans)
        b.maybe("switchport mode {}", "mode", "access", "trunk", "trunk", chance=0.7)
        b.maybe("switchport nonegotiate", "nonegotiate", chance=0.15)
        b.maybe("switchport protected", "protected", chance=0.1)
        b.maybe("switchport block unicast", "block_options.unicast", chance=0.1)
        b.rare("spanning-tree guard root", "spanning_tree.guard.root")
        b.rare("spanning-tree cost {}", "spanning_tree.cost", 4, 19)
        b.noise("description desk", "storm-control broadcast level 5.00", "switchport port-security")
    return joined(blocks)


def l3_interfaces(r: Random) -> Drawn:
    blocks = [Block(r, "interface " + name, name=name) for name in some(r, [*PORTS, "Vlan10"])]
    for b in blocks:
        v4: list[Data] = []
        if r.random() < 0.1:
            b.lines.append(" ip address dhcp")
            v4.append({"dhcp": {"enable": True}})
        elif r.random() < 0.7:
            secondaries = some(r, [7, 8], 2) if r.random() < 0.3 else []
            for net in [*secondaries, r.choice([1, 2])]:
                b.lines.append(f" ip address 10.0.{net}.1 255.255.255.0" + " secondary" * (net > 2))
                v4.append({"address": f"10.0.{net}.1/24"} | ({"secondary": True} if net > 2 else {}))
        if r.random() < 0.02:
            b.lines.append(" ip mtu 1400")
            v4.append({"mtu": 1400})
        if v4:
            b.put("ipv4", v4)
        if r.random() < 0.25:
            helpers = some(r, ["192.0.2.10", "192.0.2.11", "192.0.2.12"], 2)
            b.lines += [" ip helper-address " + address for address in helpers]
            b.put("helper_addresses.ipv4", [{"destination_ip": address} for address in helpers])
        b.maybe("no ip redirects", "redirects", False, chance=0.1)
        b.maybe("no ip unreachables", "unreachables", False, chance=0.1)
        if r.random() < 0.35:
            prefixes = some(r, ["2001:DB8:1::1/64", "2001:DB8:2::1/64", "2001:DB8:A::1/64"], 2)
            b.lines += [" ipv6 address " + prefix for prefix in prefixes]
            b.put("ipv6", [{"address": prefix} for prefix in prefixes])
        b.noise("description routed", "ip ospf cost 10", "ip nat inside")
    return joined(blocks)


def vlans(r: Random) -> Drawn:
    names, types, data = [], [], []
    for number in sorted(some(r, [10, 20, 30, 110])):
        b = Block(r, "", vlan_id=number)
        b.maybe("", "name", "STAFF", "VOICE", chance=0.7)
        b.maybe("", "state", "active", "suspend")
        status = "suspended" if b.data.get("state") == "suspend" else "active"
        names.append(f"{number:<5}{b.data.get('name', f'VLAN{number:04}'):<33}{status}")
        types.append(f"{number:<5}enet  {100000 + number}     1500  -      -      -        -    -        0      0")
        data.append(b.data)
    return [
        "VLAN Name                             Status    Ports",
        "---- -------------------------------- --------- -----",
        *names,
        "",
        "VLAN Type  SAID       MTU   Parent RingNo BridgeNo Stp  BrdgMode Trans1 Trans2",
        "---- ----- ---------- ----- ------",
        *types,
    ], data


def static_routes(r: Random) -> Drawn:
    lines, tables = [], []
    places = {
        "ipv4": {"10.1.0.0/16": "10.1.0.0 255.255.0.0", "0.0.0.0/0": "0.0.0.0 0.0.0.0"},
        "ipv6": {"2001:DB8:5::/48": "2001:DB8:5::/48"},
    }
    hops = {"ipv4": ["192.0.2.1", "192.0.2.2", "Null0"], "ipv6": ["2001:DB8::1", "2001:DB8::2"]}
    for vrf in some(r, ["", "", "BLUE"], 1) if r.random() < 0.7 else r.sample(["", "BLUE"], 2):
        families = []
        for afi in some(r, ["ipv4", "ipv6"]):
            routes = []
            for dest in some(r, list(places[afi])):
                drawn = []
                for hop in some(r, hops[afi], 2):
                    b = Block(r, " ".join([afi.removesuffix("v4"), "route", *(["vrf", vrf] if vrf else []), places[afi][dest], hop]))
                    b.put("interface" if hop == "Null0" else "forward_router_address", hop)
                    b.maybe("{}", "distance_metric", 5, 200, chance=0.2)
                    b.maybe("tag {}", "tag", 7, chance=0.1)
                    for option in ("name", "track") if afi == "ipv4" else ("track", "name"):
                        values: list[Any] = ["dc", "backup"] if option == "name" else [3]
                        b.maybe(option + " {}", option, *values, chance=0.15)
                    lines.append("".join(b.lines))
                    drawn.append(b.data)
                routes.append({"dest": dest, "next_hops": drawn})
            families.append({"afi": afi, "routes": routes})
        tables.append(({"vrf": vrf} if vrf else {}) | {"address_families": families})
    return lines, tables


def ospfv2(r: Random) -> Drawn:
    blocks = [Block(r, f"router ospf {number}", process_id=number) for number in some(r, [1, 2, 30], 2)]
    for b in blocks:
        b.maybe("router-id {}", "router_id", "10.0.0.1", "10.0.0.2")
        if b.maybe("auto-cost reference-bandwidth {}", "auto_cost.reference_bandwidth", 10000, 40000, chance=0.2):
            b.put("auto_cost.set", True)
        b.maybe("bfd all-interfaces", "bfd", chance=0.1)
        b.maybe("capability vrf-lite", "capability.vrf_lite", chance=0.1)
        b.maybe("default-information originate", "default_information.originate", chance=0.2)
        b.maybe("default-metric {}", "default_metric", 10, 20, chance=0.1)
        b.maybe("maximum-paths {}", "maximum_paths", 2, 8, chance=0.2)
        b.maybe("prefix-suppression", "prefix_suppression", chance=0.1)
        b.rare("timers pacing flood {}", "timers.pacing.flood", 40)
        b.noise("redistribute static subnets")
        areas = [Block(r, "", area_id=name) for name in some(r, ["0", "5", "7"])]
        for area in areas:
            name = area.data["area_id"]
            area.maybe(f"area {name} authentication message-digest", "authentication.message_digest", chance=0.15)
            area.maybe(f"area {name} default-cost {{}}", "default_cost", 10, 30, chance=0.15)
            area.maybe(f"area {name} nssa", "nssa.set", chance=0.1)
            b.lines += area.lines[1:]
        if used := [area.data for area in areas if len(area.data) > 1]:
            b.put("areas", used)
        if r.random() < 0.35:
            ports = some(r, PORTS[:3], 2)
            b.lines += [" passive-interface " + port for port in ports]
            b.put("passive_interfaces.interface", {"set_interface": True, "name": ports})
        if r.random() < 0.7:
            networks = [
                {"address": f"10.{n}.0.0", "wildcard_bits": r.choice(["0.0.0.255", "0.0.0.255", "0.0.255.255"]), "area": r.choice("005")}
                for n in some(r, [1, 2, 3, 4])
            ]
            b.lines += [" network {address} {wildcard_bits} area {area}".format(**network) for network in networks]
            b.put("network", networks)
    lines, processes = joined(blocks)
    return lines, {"processes": processes}


def entry(r: Random, kind: str, sequence: int) -> tuple[str, Data]:
    ends: list[tuple[str, Data]] = [("any", {"any": True})] * 2
    if kind == "ipv6":
        ends.append(("2001:DB8::/32", {"address": "2001:DB8::/32"}))
    else:
        ends.append(("10.1.0.0 0.0.255.255", {"address": "10.1.0.0", "wildcard_bits": "0.0.255.255"}))
    grant, (source, source_data) = r.choice(["permit", "permit", "deny"]), r.choice(ends)
    data = {"sequence": sequence, "grant": grant, "source": source_data}
    if kind == "standard":
        return f"{sequence} {grant} {source}", data
    protocol = r.choice(["tcp", "tcp", "udp", "ipv6" if kind == "ipv6" else "ip"])
    destination, destination_data = r.choice(ends)
    if protocol == "tcp" and r.random() < 0.5:
        port = r.choice(["www", "443"])
        destination += " eq " + port
        destination_data = destination_data | {"port_protocol": {"eq": port}}
    text = f"{'sequence ' * (kind == 'ipv6')}{sequence} {grant} {protocol} {source} {destination}"
    return text, data | {"protocol": protocol, "destination": destination_data}


def acls(r: Random) -> Drawn:
    lines, families = [], []
    known = {"ipv4": [("EDGE", "extended"), ("110", "extended"), ("MGMT", "standard")], "ipv6": [("V6", "ipv6"), ("V6-MGMT", "ipv6")]}
    for afi in some(r, ["ipv4", "ipv4", "ipv6"], 1) if r.random() < 0.7 else r.sample(["ipv4", "ipv6"], 2):
        lists = []
        for name, kind in some(r, known[afi], 2):
            lines.append(f"ipv6 access-list {name}" if kind == "ipv6" else f"ip access-list {kind} {name}")
            aces = []
            for sequence in sorted(some(r, [10, 20, 30, 40])):
                # Most entries are the same in every draw, since merged refuses to change one.
                text, data = entry(Random(f"{name} {sequence}") if r.random() < 0.8 else r, kind, sequence)
                lines.append(" " + text)
                aces.append(data)
            lists.append({"name": name, "aces": aces} | ({} if kind == "ipv6" else {"acl_type": kind}))
        families.append({"afi": afi, "acls": lists})
    return lines, families


def case(seed: int) -> Data:
    r = Random(seed)
    makers: list[Callable[[Random], Drawn]] = [
        hostname,
        *[acls, interfaces, l2_interfaces, l3_interfaces, ospfv2, static_routes, vlans] * 4,
    ]
    maker = r.choice(makers)
    states = ["merged", "replaced", "overridden", "deleted"] * 3 + ["gathered", "parsed", "rendered"]
    state = r.choice(states + ["purged"] * (maker in (interfaces, vlans)))
    lines, same = maker(r)
    text = "\n".join(lines) + "\n" if state == "parsed" or "interfaces" in maker.__name__ or r.random() < 0.9 else ""
    args: Data = {"state": state}
    if state == "parsed":
        args["running_config"] = text
    elif state != "gathered" and (state != "deleted" or r.random() < 0.8):
        args["config"] = same if r.random() < 0.1 else maker(r)[1]
    device = {"running_config": "", "replies": {"show vlan": text}} if maker is vlans else {"running_config": text}
    return {"name": f"seed{seed}", "module": "ios_" + maker.__name__, "args": args} | device
