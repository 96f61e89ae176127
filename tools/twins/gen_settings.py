"""Trials of the modules for firewalls, access lists, limits, locales and the like."""

from trial import DIR, Trial, generator


@generator("iptables", packages="iptables")
def iptables(t: Trial) -> None:
    for program in "iptables", "ip6tables":
        t.sh(f"{program} -P FORWARD ACCEPT; {program} -F; {program} -X; {program} -t nat -F; {program} -t mangle -F")
        t.probes.append(f"{program} -S; {program} -t nat -S; {program} -t mangle -S")
    t.sh(*t.some(":", "iptables -N OWN", "iptables -A FORWARD -p tcp -j ACCEPT", "iptables -A FORWARD -j DROP", "iptables -P FORWARD DROP"))
    t.give(chain=["FORWARD", "FORWARD", "FORWARD", "OWN"])  # no packet of the login passes these
    t.maybe(0.2, state=["absent"], action=["insert"], rule_num=["1"], ip_version=["ipv6", "both"], wait=["5"])
    kind = t.pick("rule", "rule", "rule", "rule", "other target", "chain", "policy", "flush")
    if kind == "rule":
        t.give(protocol=["tcp"], jump=["ACCEPT", "ACCEPT", "DROP"])
        t.maybe(0.1, source=["10.0.0.0/8", "!10.1.1.1"], destination_port=[22, "80:90"], source_port=["!53"], destination_ports=[[80, 443]])
        t.maybe(0.1, ctstate=["NEW", ["ESTABLISHED", "RELATED"]], match=["state", "conntrack", "tcp"], syn=["match", "negate"])
        t.maybe(0.1, comment=["two words"], limit=["5/minute"], limit_burst=[9], in_interface=["!lo"], src_range=["10.0.0.1-10.0.0.9"])
        t.maybe(0.1, tcp_flags=[{"flags": "ALL", "flags_set": ["ACK", "RST"]}])
    elif kind == "other target":
        t.args |= t.pick(
            {"reject_with": "tcp-reset", "protocol": "tcp"},
            {"log_prefix": "seen: ", "log_level": "info", "source": "10.0.0.1"},
            {"protocol": "icmp", "icmp_type": "echo-request", "goto": "OWN"},
            {"table": "nat", "chain": "OUTPUT", "protocol": "udp", "uid_owner": "!root", "jump": "REDIRECT", "to_ports": 53},
            {"table": "mangle", "chain": "FORWARD", "jump": "DSCP", "set_dscp_mark": 8},
        )
    elif kind == "chain":
        t.flags(0.8, "chain_management")
    else:
        t.args |= {"policy": t.pick("ACCEPT", "DROP")} if kind == "policy" else {"flush": True}


UFW = """
sed -i 's/^DEFAULT_INPUT_POLICY=.*/DEFAULT_INPUT_POLICY="ACCEPT"/; s/^IPT_MODULES=.*//; s/^IPT_SYSCTL=.*//' /etc/default/ufw
printf '[Web]\\ntitle=Web\\ndescription=Web\\nports=80,443/tcp\\n' >/etc/ufw/applications.d/web
ufw logging off; ufw allow 22/tcp; ufw allow 80/tcp; ufw deny from 10.0.0.1
mkdir /srv/ufw; cp -a /etc/ufw/user*.rules /etc/ufw/ufw.conf /etc/default/ufw /srv/ufw
"""


@generator("ufw", packages="ufw", prepare=UFW)
def ufw(t: Trial) -> None:
    t.sh("cp /srv/ufw/*.* /etc/ufw; cp /srv/ufw/ufw /etc/default", t.pick(":", "ufw -f enable"))
    t.probes += ["ufw status verbose; grep -h tuple /etc/ufw/user*.rules; grep -h '^[A-Z]' /etc/ufw/ufw.conf /etc/default/ufw; ufw disable"]
    kind = t.pick("rule", "rule", "rule", "state", "default", "logging")
    if kind == "rule":
        t.give(rule=["allow", "allow", "deny", "limit"])
        t.args |= t.pick({"port": 80, "proto": "tcp"}, {"port": "8000:8010", "proto": "udp"}, {"name": "Web"}, {"from_ip": "10.0.0.1"})
        t.maybe(0.15, delete=[True], route=[True], log=[True], comment=["two words"], interface_in=["lo"], insert=[0, 1, -1])
        t.maybe(0.4, insert_relative_to=["first-ipv4", "last-ipv4", "first-ipv6", "last-ipv6"])
    elif kind == "default":
        t.give(default=["allow", "deny", "reject"])
        t.maybe(0.7, direction=["incoming", "routed", "in"])
    elif kind == "logging":
        t.give(logging=["on", "off", "low", "high"])
    t.maybe(1 if kind == "state" else 0.15, state=["enabled", "enabled", "disabled", "reloaded"])


# The kernel is this machine's, so the trials have a list of modules of their own, and a modprobe that edits it.
MODPROBE = r"""
mkdir -p /lib/modules/$(uname -r) /etc/modules-load.d /etc/modprobe.d
cat >/usr/local/sbin/modprobe <<'END'
#!/bin/sh
list=/lib/modules/$(uname -r)/modules.builtin
case " $* " in
*" missing "*) echo not found >&2; exit 1 ;;
*" -n "*|*" alias "*) ;;
" -r "*) sed -i "\,/$2.ko,d" $list ;;
*) echo "kernel/$1.ko" >>$list ;;
esac
END
chmod +x /usr/local/sbin/modprobe
"""


@generator("modprobe", prepare=MODPROBE)
def modprobe(t: Trial) -> None:
    t.sh("rm -f /etc/modules-load.d/* /etc/modprobe.d/*")
    t.sh(f"echo kernel/{t.pick('trial', 'other')}.ko >/lib/modules/$(uname -r)/modules.builtin")
    t.write("/etc/modules-load.d/old.conf", t.text("trial", " trial # note", "other", "#trial", most=2))
    t.write("/etc/modprobe.d/old.conf", t.text("options trial a=1", "options trial b=2 # note", "options other a=1", most=3))
    t.give(name=["trial", "trial", "trial", "missing", "alias"])
    t.maybe(0.5, state=["present", "absent"], params=["a=1", "a=1 b=2"], persistent=["present", "present", "absent"])
    t.probes.append("tail -n 20 /etc/modules-load.d/* /etc/modprobe.d/* /lib/modules/*/modules.builtin")


@generator("timezone", packages="tzdata")
def timezone(t: Trial) -> None:
    t.sh(f"timedatectl set-timezone {t.pick('Etc/UTC', 'Europe/Oslo')}")
    t.maybe(0.9, name=["Etc/UTC", "UTC", "Europe/Oslo", "Asia/Tokyo", "Nowhere"])
    t.maybe(0.3, hwclock=["UTC"])  # the hardware clock is this machine's
    t.probes.append("readlink /etc/localtime; cat /etc/timezone; timedatectl set-timezone Etc/UTC")


@generator("locale_gen", packages="locales")
def locale_gen(t: Trial) -> None:
    t.write("/etc/locale.gen", t.pick("#", "# ", "") + "en_GB ISO-8859-1\n# nb_NO ISO-8859-1\n# en_IE@euro ISO-8859-15\n")
    t.sh("locale-gen")
    t.give(name=["en_GB", "en_GB", ["en_GB", "nb_NO"], "C.UTF-8", "de_DE.UTF-8", "xx_XX"])
    t.maybe(0.4, state=["absent"])
    t.probes.append("cat /etc/locale.gen; locale -a")


@generator("alternatives")
def alternatives(t: Trial) -> None:
    t.sh("update-alternatives --remove-all tool", "touch one two one.1 two.1")
    install = f"update-alternatives --install {DIR}/tool tool {DIR}"
    steps = [":", f"{install}/one 10", f"{install}/two 50 --slave {DIR}/tool.1 tool.1 {DIR}/two.1"]
    steps.append(f"update-alternatives --set tool {DIR}/one")
    t.sh(*(step for step in steps if t.chance(0.7)))
    t.give(name=["tool"], path=[f"{DIR}/one", f"{DIR}/one", f"{DIR}/two", f"{DIR}/two", f"{DIR}/none"])
    t.maybe(0.6, link=[f"{DIR}/tool"], state=["present", "selected", "auto", "absent"])
    t.maybe(0.3, priority=[10, 90], subcommands=[[], [{"name": "tool.1", "link": f"{DIR}/tool.1", "path": f"{DIR}/two.1"}]])
    t.probes.append("update-alternatives --query tool; update-alternatives --remove-all tool")


@generator("acl", packages="acl")
def acl(t: Trial) -> None:
    t.args["path"] = t.entry("it", "text", "file", "file", "folder", "folder", "link", "absent")
    t.sh(t.pick(":", "setfacl -m u:alice:rw it", "setfacl -m d:g:adm:rx,u:alice:r it"))
    t.give(state=["present", "present", "absent", "query"])
    if t.args["state"] != "query" and t.chance(0.3):
        entries = {"present": ["u:alice:rw-", "default:group:adm:r-x", "o::r"], "absent": ["user:alice", "d:g:adm"]}
        t.give(entry=entries[t.args["state"]])
    else:
        t.args |= t.pick({"etype": "user", "entity": "alice"}, {"etype": "group", "entity": "adm"}, {"etype": "user", "entity": "nobody2"})
        t.maybe(0.95 if t.args["state"] == "present" else 0.1, permissions=["rw", "rX", "r"])
    t.flags(0.2, "default", "follow", "recursive")
    t.maybe(0.15, recalculate_mask=["mask", "no_mask"])
    t.probes.append(f"find {DIR} | sort | xargs getfacl -p")


@generator("pam_limits")
def pam_limits(t: Trial) -> None:
    lines = ["# note", "", "alice soft nofile 100", "alice\tsoft  nofile unlimited # why", "* hard core 0", "alice - nice -5", "two words"]
    t.give(dest=[t.entry("it", t.text(*lines, most=4), "file", "file", "file", "absent")])
    t.give(domain=["alice"], limit_type=["soft", "soft", "-"])
    t.give(limit_item=["nofile", "nofile", "nice"], value=[100, 10, 2000, "unlimited", -1, "many"])
    t.maybe(0.2, use_max=[True], use_min=[True], comment=["ours"], backup=[True])
