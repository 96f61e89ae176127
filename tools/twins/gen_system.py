"""Trials of the modules for services, mounts, kernel settings and facts."""

from trial import DIR, Trial, generator

UNITS = r"""
cd /lib/systemd/system
service='[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep 999\nExecReload=/bin/true\n'
printf "$service[Install]\nWantedBy=multi-user.target\n" | tee plain.service >many@.service
printf "$service" >fixed.service
printf "$service[Install]\nAlso=plain.service\n" >also.service
printf '[Unit]\nStartLimitIntervalSec=0\n[Service]\nType=oneshot\nExecStart=/bin/false\n' >broken.service
ln -sf plain.service other.service
cp plain.service both.service
printf '#!/bin/sh\n### BEGIN INIT INFO\n# Provides: both\n# Default-Start: 2\n# Default-Stop: 0\n### END INIT INFO\n' >/etc/init.d/both
chmod +x /etc/init.d/both
"""


def units(t: Trial) -> str:
    """Put a unit into some state, and return its name."""
    every = "plain fixed also broken many@one both"
    t.sh(f"systemctl stop {every}", "systemctl reset-failed")
    for name in every.split():
        t.sh(f"rm -f /etc/systemd/system/{name}.service /etc/systemd/system/*/{name}.service /run/systemd/system/*/{name}.service")
    t.sh("rm -f /etc/rc?.d/???both", t.pick("update-rc.d both defaults", "update-rc.d both defaults-disabled"))
    t.sh("systemctl daemon-reload")
    name = t.pick("both", "both", "plain", "plain", "plain.service", "fixed", "also", "other", "broken", "many@one", "missing")
    for verb in t.some("start", "enable", "show", "show", "enable --runtime", "mask", most=2):
        t.sh(f"systemctl {verb} {name}")
    t.probes.append(f"for unit in {every}; do echo $unit $(systemctl is-enabled $unit) $(systemctl is-active $unit); done")
    t.probes.append("ls /etc/rc2.d | grep both")
    return name


@generator("systemd_service", "service", prepare=UNITS)
def service(t: Trial) -> None:
    t.args["name"] = units(t)
    t.maybe(0.6, state=["started", "stopped", "restarted", "reloaded"])
    t.flags(0.6, "enabled")
    if t.module == "service":
        t.maybe(0.1, sleep=[1], pattern=["x"])
    else:
        t.flags(0.2, "masked", "daemon_reload", "force")


@generator("service_facts", prepare=UNITS)
def service_facts(t: Trial) -> None:
    units(t)
    t.sh("systemctl stop systemd-timedated systemd-hostnamed systemd-localed")  # or they would, whenever they have idled long enough
    t.runs = 1


@generator("hostname")
def hostname(t: Trial) -> None:
    t.sh(f"hostnamectl set-hostname {t.pick('one', 'two')}")
    t.give(name=["one", "two", "one.example.org"])
    t.maybe(0.3, use=["systemd", "debian"])
    t.probes.append("hostname; cat /etc/hostname")


@generator("mount")
def mount(t: Trial) -> None:
    point = f"{DIR}/point"
    entries = [f"tmpfs {point} tmpfs defaults 0 0", f"tmpfs\t{point}  tmpfs size=1m", f"none {DIR}/else tmpfs ro 0 0", "# note", ""]
    t.write("/etc/fstab", t.text(*entries, most=3).replace("\r", ""))
    t.sh(t.pick(":", "mkdir point", f"mkdir point; mount -t tmpfs tmpfs {point}"))
    states = ["mounted", "mounted", "present", "absent", "absent_from_fstab", "unmounted", "remounted", "ephemeral"]
    t.give(path=[point, point, point, f"{DIR}/a b"], state=states, src=["tmpfs", "tmpfs", "none"], fstype=["tmpfs"])
    t.maybe(0.3, opts=["size=1m", "ro,noauto", "defaults"])
    t.maybe(0.12, dump=[1], passno=["2"], boot=[False], fstab=[f"{DIR}/fstab"])
    t.probes += [f"cat /etc/fstab; grep {DIR} /proc/mounts", f"while umount {point} || umount '{DIR}/a b'; do :; done 2>/dev/null"]


@generator("sysctl")
def sysctl(t: Trial) -> None:
    name = "net.ipv4.ip_forward"  # of the host's own network namespace
    t.sh(f"sysctl -w {name}={t.pick(0, 1)}")
    content = t.text(f"{name}=1", f"{name} = 0", f"#{name}=1", "net.ipv4.tcp_syncookies = 1", "", "; note", most=4)
    t.give(name=[name, name, name, "net.ipv4.none"], sysctl_file=[t.entry("it", content, "file", "file", "absent", "link")])
    t.maybe(0.95, value=[1, 0, "1", True, "off"])
    t.maybe(0.2, state=["absent"])
    t.flags(0.4, "reload", "sysctl_set", "ignoreerrors")
    t.probes.append(f"sysctl {name}")


RELEASES = [
    'NAME="Debian GNU/Linux"\nID=debian\nVERSION_ID="12"\nVERSION="12 (bookworm)"\nVERSION_CODENAME=bookworm',
    'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION="24.04.1 LTS (Noble Numbat)"\nVERSION_CODENAME=noble',
    'NAME="Linux Mint"\nID=linuxmint\nID_LIKE=ubuntu\nVERSION_ID="21.3"\nVERSION="21.3 (Virginia)"\nVERSION_CODENAME=virginia',
    'NAME="Pop!_OS"\nID=pop\nID_LIKE="ubuntu debian"\nVERSION_ID="22.04"\nVERSION_CODENAME=jammy',
    'NAME="KDE neon"\nID=neon\nID_LIKE="ubuntu debian"\nVERSION_ID="22.04"\nVERSION_CODENAME=jammy',
    'NAME="Raspbian GNU/Linux"\nID=raspbian\nID_LIKE=debian\nVERSION_ID="11"\nVERSION="11 (bullseye)"',
    'NAME="Devuan GNU/Linux"\nID=devuan\nID_LIKE=debian\nVERSION_ID="5"\nVERSION_CODENAME=daedalus',
    'NAME="Kali GNU/Linux"\nID=kali\nID_LIKE=debian\nVERSION_ID="2024.1"\nVERSION_CODENAME=kali-rolling',
    'NAME="Deepin"\nID=Deepin\nVERSION_ID="20.4"',
    'NAME="openEuler"\nID="openEuler"\nVERSION_ID="22.03"\nVERSION="22.03 (LTS-SP1)"',
    'NAME="Kylin Linux Advanced Server"\nID="kylin"\nVERSION_ID="V10"',
    'NAME="Flatcar Container Linux by Kinvolk"\nID=flatcar\nID_LIKE=coreos\nVERSION_ID=3975.2.0',
    'NAME="Amazon Linux"\nID="amzn"\nID_LIKE="fedora"\nVERSION_ID="2023"\nPLATFORM_ID="platform:al2023"',
    'NAME="openSUSE Leap"\nID="opensuse-leap"\nID_LIKE="suse opensuse"\nVERSION_ID="15.6"',
    'NAME="SLES"\nID="sles"\nID_LIKE="suse"\nVERSION_ID="15.5"\nPRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"',
    'NAME="Arch Linux"\nID=arch',
    'NAME="Void"\nID="void"',
    'NAME="NixOS"\nID=nixos\nVERSION_ID="24.05"\nVERSION_CODENAME=uakari',
]


@generator("setup", prepare="cp -n /usr/lib/os-release /etc/debian_version /srv")
def setup(t: Trial) -> None:
    t.runs = 1
    subsets = ["distribution", "platform", "user", "pkg_mgr", "service_mgr", "local", "dns", "lsb", "selinux", "virtual", "cmdline", "caps"]
    t.args["gather_subset"] = ["!all", "!min", *t.some(*subsets)]
    if t.chance(0.6):
        t.args["gather_subset"] = ["!all", "!min", "distribution"]
        t.write("/usr/lib/os-release", t.pick(*RELEASES) + "\n")
        t.sh("rm /etc/debian_version")
        t.probes.append("cp /srv/os-release /usr/lib; cp /srv/debian_version /etc")
    t.write("a.fact", t.pick('{"a": [1]}', "[main]\nKey = 1\n", "junk"))
    t.maybe(0.5, fact_path=[DIR])
    t.maybe(0.2, filter=["ansible_dist*", ["os_family", "user_*"]])
