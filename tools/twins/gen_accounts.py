"""Trials of the modules for users, groups and what belongs to them."""

from trial import DIR, Trial, generator

HASH = "$6$salt$" + "a" * 86
KEYS = [f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{letter * 43}" for letter in "ABC"]
ECDSA = (
    "AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBCLMpUlLc0CesqyB2a"
    "+71S2O3Q3WDnnEkh/ff/lseVqLj0Ixb6Ka4bWTfThpE43guxboa2J6BkKm1byHyonkFnE="
)


def accounts(t: Trial) -> None:
    """Remove the accounts of earlier trials, and have the files that hold them listed. It needs no tool of a distribution."""
    for name in ("passwd", "shadow", "group", "gshadow"):
        t.sh(f"[ ! -e /etc/{name} ] || sed -i -E '/^(ann|red|blue):/d; s/([:,])ann$/\\1/; s/,$//' /etc/{name}")
    t.sh("rm -rf /home/ann /var/mail/ann")
    t.probes.append("grep -E '^(ann|red|blue):|ann$' /etc/passwd /etc/group")
    t.probes.append("grep ^ann: /etc/shadow | cut -d: -f2,4-")
    t.probes.append("[ ! -e /home/ann ] || find /home/ann | sort | xargs stat -c '%n %a %u:%g'")


def add_group(t: Trial, name: str, gid: int, members: str = "") -> None:
    t.sh(f"echo {name}:x:{gid}:{members} >>/etc/group", f"[ ! -e /etc/gshadow ] || echo '{name}:!::{members}' >>/etc/gshadow")


def add_user(t: Trial) -> None:
    password = t.pick("!", HASH, "!" + HASH, "*")
    t.sh("echo ann:x:2000:2000:Ann:/home/ann:/bin/sh >>/etc/passwd")
    t.sh(f"echo 'ann:{password}:19000:0:99999:7::{t.pick('', '', '25000')}:' >>/etc/shadow")
    add_group(t, "ann", 2000)
    if t.chance(0.8):
        t.sh("mkdir /home/ann; touch /home/ann/note; chown -R 2000:2000 /home/ann")


@generator("user")
def user(t: Trial) -> None:
    accounts(t)
    exists = t.chance(0.55)
    if exists:
        add_user(t)
    add_group(t, "red", 3000, "ann" if exists and t.chance(0.5) else "")
    add_group(t, "blue", 3001)
    t.args["name"] = "ann"
    if t.chance(0.15):
        t.args["state"] = "absent"
        t.flags(0.5, "remove", "force")
        return
    t.maybe(0.2, uid=[2000, 2001, 1000], group=["red", "3001", "none"], comment=["Ann", "Ann Lee", ""], shell=["/bin/sh", "/bin/false"])
    t.maybe(0.35, groups=["red", ["red", "blue"], "blue,red", "", [], ["3001"]], password=[HASH, HASH.replace("a", "b"), "!", "*", "plain"])
    t.maybe(0.15, home=["/home/ann", f"{DIR}/ann", f"{DIR}/deep/ann"], expires=[-1, 2160000000, 1900000000.5, 0])
    t.maybe(0.1, update_password=["on_create"], password_expire_max=[90, 99999], password_expire_min=[1], password_expire_warn=[3])
    t.maybe(0.06, umask=["077"], uid_min=[5000], password_expire_account_disable=[10], skeleton=["/etc/apt/apt.conf.d"])
    t.flags(0.2, "append", "create_home", "move_home", "system", "password_lock", "non_unique")
    if t.chance(0.25):
        t.sh("[ ! -e /etc/default/useradd ] || echo EXPIRE=2035-01-01 >>/etc/default/useradd")
        t.probes.append("[ ! -e /etc/default/useradd ] || sed -i /^EXPIRE=/d /etc/default/useradd")
        t.maybe(0.6, expires=[-1])


@generator("group")
def group(t: Trial) -> None:
    accounts(t)
    if t.chance(0.3):
        add_user(t)
    if t.chance(0.5):
        add_group(t, "red", 3000)
    t.give(name=["red", "red", "ann"], state=["present", "present", "absent"])
    t.maybe(0.4, gid=[3000, 3005, 1000])
    t.maybe(0.1, gid_min=[5000], gid_max=[7000])
    t.flags(0.25, "system", "non_unique", "force")


@generator("authorized_key")
def authorized_key(t: Trial) -> None:
    accounts(t)
    add_user(t)
    lines = [*KEYS, KEYS[0] + " ann@desk", 'no-pty,from="a, b" ' + KEYS[1], "# note", "", "junk"]
    path = t.pick("/home/ann/.ssh/authorized_keys", "/home/ann/.ssh/authorized_keys", f"{DIR}/keys/ann")
    if t.chance(0.7):
        t.sh(f"mkdir -p $(dirname {path})")
        t.write(path, t.text(*lines, most=4))
    t.args |= {"user": "ann", "key": "\n".join(t.some(*lines[:6], most=2))}
    if path.startswith(DIR):
        t.args["path"] = path
    t.maybe(0.25, state=["absent"], key_options=["no-pty", 'from="a, b",no-pty'], comment=["new note"])
    t.flags(0.25, "exclusive", "manage_dir")
    if t.chance(0.25):
        t.sh(f"mkdir -p shared $(dirname {path}); touch {path}; mv {path} shared/ann; ln -s {DIR}/shared/ann {path}")
        t.args["follow"] = True
    t.probes.append("cat /home/ann/.ssh/authorized_keys")


@generator("known_hosts")
def known_hosts(t: Trial) -> None:
    # No host has two keys of one type: Ansible then looks at the first alone, and may never settle.
    other_type = "ecdsa-sha2-nistp256 " + ECDSA
    lines = [f"{t.pick('web', 'web,10.0.0.1')} {t.pick(*KEYS[:2])}", f"db {t.pick(*KEYS[:2])}", f"web {other_type}", "# note"]
    content = "".join(line + "\n" for line in t.some(*lines))
    t.give(name=["web", "web", "web", "WEB", "db"], path=[t.entry("it", content, "file", "file", "file", "absent", "link")])
    t.maybe(0.9, key=[f"web {KEYS[0]}", f"web {KEYS[1]}\n", f"web,10.0.0.1 {KEYS[0]}", f"db {KEYS[0]}", f"web {other_type}"])
    t.probes.append(f"rm -f {DIR}/it.old")  # which ssh-keygen leaves
    t.maybe(0.4, state=["absent", "present"])


@generator("cron")
def cron(t: Trial) -> None:
    table = t.text(
        "#Ansible: backup\n* * * * * run", "#Ansible: other\n@daily run", "* * * * * run", 'MAIL="me"', "PATH=/bin", "# note", ""
    )
    t.sh("rm -f /etc/cron.d/lab /var/spool/cron/crontabs/*")
    if t.chance(0.35):
        t.give(cron_file=["lab", f"{DIR}/table"], user=["root", "deploy"])
        if t.chance(0.6):
            t.write("/etc/cron.d/lab", table)
    else:
        t.maybe(0.3, user=["deploy"])
        t.write("table", table.replace("\r", "").rstrip("\n") + "\n")
        t.sh(f"crontab -u {t.args.get('user', 'root')} table" if t.chance(0.7) else ":")
    if t.chance(0.3):
        t.give(env=[True], name=["MAIL", "NEW"], job=["me", "you"])
        t.maybe(0.4, **{t.pick("insertafter", "insertbefore"): ["PATH", "MAIL"]})
    else:
        t.give(name=["backup", "backup", "new"], job=["run", "run", "run >/dev/null", "run\n"])
        t.maybe(0.15, minute=[5, "*/2"], weekday=["1-5"], special_time=["daily", "reboot"])
    t.maybe(0.3, state=["absent"])
    t.flags(0.15, "disabled", "backup")
    if "cron_file" not in t.args and t.chance(0.3):
        twice = 'MAIL="me"\n#Ansible: backup\n* * * * * run\nMAIL=other\n#Ansible: backup\n@daily run\n'
        t.write("table", twice)
        t.sh(f"crontab -u {t.args.get('user', 'root')} table")
    t.probes += ["crontab -l; crontab -u deploy -l", "cat /etc/cron.d/lab && stat -c %a /etc/cron.d/lab"]


@generator("getent")
def getent(t: Trial) -> None:
    database, keys = t.pick(("passwd", ["root", 0, "deploy"]), ("group", ["sudo", "adm"]), ("hosts", ["localhost"]), ("none", ["x"]))
    t.args["database"] = database
    t.maybe(0.8, key=[*keys, "missing"])
    t.maybe(0.15, split=[":", ","], service=["files"])
    t.flags(0.4, "fail_key")
