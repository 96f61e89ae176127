"""Trials of the modules for package managers and their sources."""

from trial import DIR, Trial, generator

DEBS = r"""
mkdir -p /srv/debs && cd /srv/debs
deb() {
  rm -rf /tmp/deb; mkdir -p /tmp/deb/DEBIAN /tmp/deb/etc
  printf "Package: $1\nVersion: $2\nArchitecture: all\nMaintainer: lab\nSection: misc\nDescription: x\n$3" >/tmp/deb/DEBIAN/control
  echo $2 >/tmp/deb/etc/$1.conf; echo /etc/$1.conf >/tmp/deb/DEBIAN/conffiles
  SOURCE_DATE_EPOCH=1500000000 dpkg-deb -Zgzip -b /tmp/deb $1_$2.deb
  dpkg-deb -f $1_$2.deb
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $1_$2.deb $(stat -c %s $1_$2.deb) $(sha256sum <$1_$2.deb | cut -c1-64)
}
{
  deb lab-lib 1; deb lab-lib 2; deb lab-extra 1
  deb lab-app 1 'Depends: lab-lib\nRecommends: lab-extra\nSuggests: lab-mentioned\nProvides: lab-virtual\n'
} | grep -v '^dpkg-deb' >Packages
"""
APT_SOURCES = "rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list"


def debs(t: Trial) -> None:
    t.sh(APT_SOURCES, "apt-get update", "dpkg --force-all --purge lab-app lab-lib lab-extra", ": >/var/lib/apt/extended_states")
    lib, app = "dpkg -i /srv/debs/lab-lib_1.deb", "apt-get install -y lab-app"
    t.sh(t.pick(":", ":", lib, lib, app, app, f"{lib}; dpkg -r lab-lib", f"{lib}; apt-mark hold lab-lib", f"{app}; dpkg -r lab-app"))
    t.probes.append("dpkg-query -W -f '${Package} ${Version} ${Status}\\n' 'lab-*' | grep -v not-installed; apt-mark showauto")


@generator("apt", "package", prepare=DEBS)
def apt(t: Trial) -> None:
    debs(t)
    names = ["lab-app", "lab-lib", "lab-lib", "lab-*", "lab-virtual", "lab-mentioned", "lab-none"]
    names += ["lab-lib=1", "lab-lib=2*", "lab-lib=*", "lab-lib>=1", "lab-lib>=2"]
    files = ["/srv/debs/lab-lib_1.deb", "/srv/debs/lab-app_1.deb", "/srv/debs/lab-app_1.deb,/srv/debs/lab-extra_1.deb"]
    if t.module == "package" or t.chance(0.75):
        t.give(name=[t.pick(*names), t.some(*names, most=2)], state=["present", "present", "latest", "absent"])
    else:
        t.give(**t.pick({"deb": files}, {"upgrade": ["dist", "safe"]}, {"autoremove": [True]}, {"name": ["*"]}))
    t.flags(0.15, "purge", "autoremove", "install_recommends", "only_upgrade", "allow_downgrade", "allow_change_held_packages")
    t.maybe(0.06, cache_valid_time=[10**9], fail_on_autoremove=[True], clean=[True], autoclean=[True])


@generator("dpkg_selections", prepare=DEBS)
def dpkg_selections(t: Trial) -> None:
    debs(t)
    t.give(name=["lab-lib", "lab-lib", "lab-app"], selection=["hold", "install", "deinstall", "purge"])


@generator("package_facts", prepare=DEBS)
def package_facts(t: Trial) -> None:
    debs(t)
    t.runs = 1
    t.maybe(0.5, manager=["apt", ["auto"]], strategy=["first"])


@generator("debconf")
def debconf(t: Trial) -> None:
    t.sh("echo PURGE | debconf-communicate lab")
    kind, values = t.pick(("string", ["one", "a: b", 5]), ("boolean", [True, "false"]), ("multiselect", [["b", "a"], "a, b"]))
    if t.chance(0.6):
        t.sh(f"echo 'lab lab/answer {kind} {t.pick('one', 'true', 'a, b', 'b, a')}' | debconf-set-selections")
    t.args["name"] = "lab"
    if t.chance(0.85):
        t.give(question=["lab/answer"], vtype=[kind], value=values)
    t.flags(0.3, "unseen")
    t.probes.append("debconf-show lab")


LIST_SOURCES = "cd /etc/apt && for f in sources.list sources.list.d/*; do stat -c '%n %a' $f && cat $f; done"


@generator("apt_repository", prepare=DEBS)
def apt_repository(t: Trial) -> None:
    sources = [
        "deb http://example.org/debian stable main",
        "deb [arch=amd64] https://example.org/a-b ./",
        "deb-src http://example.org/x y z",
    ]
    t.sh(APT_SOURCES)
    if t.chance(0.6):
        lines = t.some(*sources, "# " + sources[0], sources[1] + " # why", "# note")
        t.write("/etc/apt/sources.list.d/old.list", "".join(line + "\n" for line in lines))
    t.give(repo=[*sources, *sources, "junk"], update_cache=[False])
    t.maybe(0.3, state=["absent"], filename=["old", "new"], mode=["0600"])
    t.probes.append(LIST_SOURCES)


@generator("deb822_repository", packages="python3-debian", prepare=DEBS)
def deb822_repository(t: Trial) -> None:
    t.sh(APT_SOURCES)
    if t.chance(0.4):
        t.write("/etc/apt/sources.list.d/lab.sources", "Types: deb\n")
    t.give(name=["lab", "lab", "My Lab_2.0"], uris=["http://example.org/a", ["http://example.org/a", "http://example.org/b"]], suites=["x"])
    t.maybe(0.25, state=["absent"], types=[["deb", "deb-src"]], components=[["main", "extra"]], architectures=["amd64"], mode=["0600"])
    t.maybe(
        0.25, signed_by=["/etc/hostname", "ABCD1234", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nabc\n-----END PGP PUBLIC KEY BLOCK-----"]
    )
    t.maybe(0.1, date_max_future=[0, 5], inrelease_path=["x"], languages=[["en", "de"]])
    t.flags(0.12, "enabled", "trusted", "by_hash", "pdiffs", "allow_downgrade_to_insecure", "check_valid_until")
    t.probes.append(LIST_SOURCES)


KEY = "mkdir -p /srv/keys; cp /etc/apt/trusted.gpg.d/debian-archive-bookworm-automatic.asc /srv/keys/key.asc"
FINGERPRINT = "B8B80B5B623EAB6AD8775C45B7C5D7D6350947F8"


@generator("apt_key", packages="gnupg", prepare=KEY)
def apt_key(t: Trial) -> None:
    t.sh("rm -f /etc/apt/trusted.gpg* /etc/apt/trusted.gpg.d/*")
    t.sh(t.pick(":", "gpg --dearmor </srv/keys/key.asc >/etc/apt/trusted.gpg"))
    t.maybe(0.8, file=["/srv/keys/key.asc"])
    t.maybe(0.6, id=[FINGERPRINT, FINGERPRINT[-16:], "0x" + FINGERPRINT[-8:].lower()])
    t.maybe(0.3, state=["absent"])
    t.probes.append("apt-key adv --list-keys --with-colons 2>/dev/null | grep ^fpr")


RPMS = r"""
mkdir -p /srv/rpms /etc/yum.repos.d /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever
build() {
  printf "Name: $1\nVersion: $2\nRelease: 1\nSummary: x\nLicense: MIT\nBuildArch: noarch\n$3%%description\nx\n%%files\n" >/tmp/p.spec
  rpmbuild --quiet -bb --define '_topdir /tmp/build' /tmp/p.spec
}
build lib 1; build lib 2; build extra 1; build app 1 'Requires: lib\nRecommends: extra\nProvides: virtual\n'
cp /tmp/build/RPMS/noarch/*.rpm /srv/rpms
echo '<comps><group><id>tools</id><name>Handy Tools</name><description>x</description><uservisible>true</uservisible>
<packagelist><packagereq type="mandatory">extra</packagereq></packagelist></group>
<environment><id>shop</id><name>Shop</name><description>x</description><grouplist><groupid>tools</groupid></grouplist></environment>
</comps>' >/tmp/comps.xml
createrepo_c -q -g /tmp/comps.xml /srv/rpms
printf '[local]\nname=local\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/local.repo
rpm --initdb
"""


@generator("dnf", packages="dnf python3-dnf rpm createrepo-c", prepare=RPMS)
def dnf(t: Trial) -> None:
    t.sh("for p in app lib extra; do rpm -e --nodeps $p; done", "rm -rf /var/lib/dnf/*")
    t.sh(t.pick(":", "rpm -i /srv/rpms/lib-1-1.noarch.rpm", "rpm -i /srv/rpms/lib-2-1.noarch.rpm", "dnf -y install app"))
    t.sh(t.pick(":", ":", "rpm -i /srv/rpms/extra-1-1.noarch.rpm"))
    names = ["app", "lib", "lib", "lib-1", "lib >= 2", "l*", "*a*", "virtual", "@tools", "none", "/srv/rpms/lib-1-1.noarch.rpm"]
    t.args |= {"use_backend": "dnf4", "disable_gpg_check": True}
    if t.chance(0.1):
        t.give(list=["installed", "updates", "repos", "lib"])
    else:
        t.give(name=[t.pick(*names), t.some(*names, most=2)], state=["present", "present", "latest", "absent"])
    t.flags(0.15, "allow_downgrade", "install_weak_deps", "update_only", "skip_broken")
    t.maybe(0.08, exclude=["lib"], enablerepo=["missing"], disablerepo=["missing", "local"], update_cache=[True])
    if "name" in t.args and t.chance(0.2):
        t.give(name=["@none", "@Handy Tools", "@shop", ["lib", "/srv/rpms/lib-2-1.noarch.rpm"], "/srv/rpms/lib-2-1.noarch.rpm"])
        t.flags(0.5, "update_only")
    t.probes.append("rpm -qa | grep -v gpg-pubkey | sort")


@generator("rpm_key", packages="rpm gnupg", prepare=KEY)
def rpm_key(t: Trial) -> None:
    t.sh("rpm --initdb; rpm -e --allmatches gpg-pubkey", t.pick(":", "rpm --import /srv/keys/key.asc"))
    t.give(key=["/srv/keys/key.asc", "/srv/keys/key.asc", FINGERPRINT[-8:], FINGERPRINT[-16:], "/none"], state=["present", "absent"])
    t.maybe(0.3, fingerprint=[FINGERPRINT, [FINGERPRINT.lower()], "0" * 40])
    t.probes.append("rpm -q gpg-pubkey")


@generator("yum_repository")
def yum_repository(t: Trial) -> None:
    sections = ["[lab]\nbaseurl = http://example.org/a\nname = Lab\n", "[other]\n# note\nName=Other\nenabled=1\n"]
    t.entry("lab.repo", "\n".join(t.some(*sections)), "file", "file", "absent")
    t.give(name=["lab"], reposdir=[DIR], description=["Lab"], baseurl=["http://example.org/a", ["http://example.org/a", "file:///b"]])
    t.maybe(0.2, state=["absent"], file=["else"], exclude=[["a*", "b"]], gpgkey=[["file:///a", "file:///b"]], priority=[5], mode=["0600"])
    t.flags(0.15, "enabled", "gpgcheck", "sslverify", "countme")


WHEELS = r"""
mkdir -p /srv/wheels && cd /srv/wheels
for version in 1.0 2.0; do
  info=lab_tool-$version.dist-info; mkdir $info
  printf 'Metadata-Version: 2.1\nName: lab-tool\nVersion: %s\n' $version >$info/METADATA
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$info/WHEEL
  printf '%s,,\n' $info/METADATA $info/WHEEL $info/RECORD >$info/RECORD
  python3 -m zipfile -c lab_tool-$version-py3-none-any.whl $info; rm -r $info
done
printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
python3 -m venv /srv/venv
"""


@generator("pip", packages="python3-venv python3-packaging", prepare=WHEELS)
def pip(t: Trial) -> None:
    site = "/srv/venv/lib/python3*/site-packages"
    t.sh(f"rm -rf {site}/lab_tool*", t.pick(":", f"python3 -m zipfile -e /srv/wheels/lab_tool-1.0-py3-none-any.whl {site}"))
    t.args["virtualenv"] = "/srv/venv"
    t.runs = 1
    t.write("needs.txt", "lab-tool>=2\n")
    t.give(**t.pick({"name": ["lab-tool", "Lab_Tool", "lab-tool>1,<3", ["lab-tool==1.0"], "none"]}, {"requirements": [f"{DIR}/needs.txt"]}))
    t.maybe(0.5, state=["absent", "latest", "present", "forcereinstall"])
    t.maybe(0.15, version=["1.0", ">=2", "latest"], extra_args=["--no-deps"])
    t.probes.append(f"ls {site} | grep lab")
