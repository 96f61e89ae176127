"""Trials of the modules that make, edit and inspect files."""

from trial import DIR, Trial, generator

ANYTHING = ("absent", "absent", "file", "file", "hard", "link", "dangling", "empty folder", "folder", "folder link")
EDITABLE = ("file",) * 9 + ("absent", "absent", "link", "link", "link", "hard", "empty folder")
LINES = ("port=22", "port=80", "#port=22", "host a", "host b", "", "  indented", "café", "# end")


@generator("file")
def file(t: Trial) -> None:
    t.args["path"] = t.entry("it", "text\n", *ANYTHING) + t.pick("", "", "", "", "", "", "/deep/er")
    t.maybe(0.9, state=["absent", "directory", "directory", "file", "hard", "link", "link", "touch"])
    if t.args.get("state") in ("link", "hard"):
        t.maybe(0.9, src=[t.entry("source", "source\n", "file", "file", "file", "absent", "folder", "link"), "source"])
        t.flags(0.6, "force")
    if t.args.get("state") == "directory":
        t.flags(0.5, "recurse")
    t.flags(0.3, "follow")
    t.maybe(0.15, modification_time=["preserve", "now", "202001021530.45"], access_time=["preserve", "201901021530.45"])
    t.attributes(0.35)
    t.unprivileged()


def placement(t: Trial) -> None:
    t.args["dest"] = t.entry("it", t.pick("new\n", "old\n"), "file", "absent", *ANYTHING) + t.pick("", "", "", "", "", "/", "/deep/er")
    t.flags(0.2, "force", "backup", "follow")
    t.maybe(0.1, validate=["grep -q new %s", "false %s"], directory_mode=["0750"])
    t.attributes()
    t.maybe(0.08, mode=["preserve"])


@generator("copy")
def copy(t: Trial) -> None:
    placement(t)
    source = t.pick("content", "file", "tree", "remote", "remote")
    if source == "content":
        t.give(content=["new\n", "new\n", "", "no end", {"a": [1, "é"]}, 5])
    elif source == "file":
        t.args["src"] = t.project_file("one", "new\n")
    elif source == "tree":
        for name in t.some("one", "sub/two", "sub/three"):
            t.project_file(f"tree/{name}", t.pick("one\n", "new\n"))
        t.args["src"] = f"{t.name}/tree" + t.pick("", "/")
        if t.chance(0.3):
            t.sh("rm -rf it; mkdir -p it/tree; echo old >aside; ln -s ../aside it/one; ln -s ../../aside it/tree/one")
            t.args |= {"dest": f"{DIR}/it", "follow": True}
    else:
        t.args["remote_src"] = True
        t.args["src"] = t.entry("source", "new\n", "file", "file", "link", "folder", "folder", "absent")
        if "mkdir -p source/sub" in t.setup:
            t.args["src"] += t.pick("", "/")
            t.sh("echo changed >source/one; chmod 600 source/one; echo more >source/sub/three")
    t.unprivileged()


@generator("template")
def template(t: Trial) -> None:
    placement(t)
    t.args["src"] = t.project_file("t.j2", t.pick("{{ 'new' }}\n", "  {% if true %}\nnew é\n  {% endif %}\nend", "[% 1 %]\n\n"))
    t.flags(0.2, "trim_blocks", "lstrip_blocks")
    t.maybe(0.1, newline_sequence=["\r\n"], output_encoding=["latin-1", "utf-16", "ascii", "euc_jp"])


@generator("assemble")
def assemble(t: Trial) -> None:
    t.args["dest"] = t.entry("it", t.pick("a\n", "old\n"), "file", "absent", "link")
    local = t.chance(0.3)
    t.sh("mkdir parts")
    for name in t.some("10-a.conf", "2-b.conf", ".hidden", "c.txt", most=4):
        content = t.pick("a\n", "b", "")
        t.write(f"parts/{name}", content)
        t.project_file(f"parts/{name}", content)
    t.args |= {"src": f"{t.name}/parts", "remote_src": False} if local else {"src": f"{DIR}/parts"}
    t.maybe(0.3, regexp=[r"\.conf$", "^z"], delimiter=["# ---", "--\\n", "x\n"])
    t.maybe(0.1, validate=["true %s", "false %s"])
    t.flags(0.3, "ignore_hidden", "backup")
    t.attributes()


def editing(t: Trial, *lines: str) -> None:
    t.args["path"] = t.entry("it", t.text(*lines), *EDITABLE)
    t.flags(0.15, "backup")
    t.attributes(0.2)
    t.unprivileged()


def anchor(t: Trial) -> None:
    t.maybe(0.5, **{t.pick("insertafter", "insertbefore"): ["^host", "port", "EOF", "BOF", "missing", "^$", "(?m)a\nhost"]})
    t.flags(0.5, "create")
    t.maybe(0.08, validate=["true %s", "false %s"])


@generator("lineinfile")
def lineinfile(t: Trial) -> None:
    editing(t, *LINES)
    anchor(t)
    t.maybe(0.35, state=["absent", "present"])
    t.maybe(0.95, line=[*LINES, "new", 8080])
    t.maybe(0.6, **t.pick({"regexp": ["^port=", "^#?port", "host (.)", "nothing", "22$"]}, {"search_string": ["port", "host a", "."]}))
    t.flags(0.5, "firstmatch")
    if "regexp" in t.args and t.chance(0.3):
        t.args |= {"backrefs": True, "line": t.pick(r"was \g<0>", r"x\1", "plain")}


@generator("blockinfile")
def blockinfile(t: Trial) -> None:
    begin, end = "# BEGIN ANSIBLE MANAGED BLOCK", "# END ANSIBLE MANAGED BLOCK"
    editing(t, *LINES, f"{begin}\none\n{end}", f"{begin}\none\n{end}", begin, end)
    anchor(t)
    t.maybe(0.3, state=["absent", "present"])
    t.maybe(0.9, block=["one", "one\n", "one\n\ntwo\n\n", "", "a\r\nb"])
    t.maybe(0.12, marker=["<!-- {mark} -->", "# same"], marker_begin=["START"])
    t.flags(0.25, "append_newline", "prepend_newline")


@generator("replace")
def replace(t: Trial) -> None:
    editing(t, *LINES)
    t.give(regexp=["port", "^host (.)$", r"(\d+)", "^(#?)", "nothing", r"\s+$"])
    t.maybe(0.85, replace=["x", r"[\g<0>]", r"\1", "port", r"a\nb"])
    t.maybe(0.2, after=["host a", "^#", "none"], before=["# end", "host"])
    t.maybe(0.08, validate=["true %s", "false %s"], encoding=["latin-1", "ascii"])


@generator("ini_file")
def ini_file(t: Trial) -> None:
    editing(t, "[main]", "[main]", "[other]", "a = 1", "a=2", "#a = 1", "; a=3", "b = 1", "a", "", "  a = 4", "ab = 5", "# note")
    t.maybe(0.85, section=["main", "main", "other", "new"])
    t.maybe(0.9, option=["a", "a", "b", "c"])
    t.maybe(0.9, **t.pick({"value": ["1", "2", "", 7]}, {"value": ["1", "x y"]}, {"values": [["1", "2"], ["9"], []]}))
    t.maybe(0.4, state=["absent", "present"])
    t.maybe(0.1, section_has_values=[[{"option": "b", "value": "1"}], [{"option": "a"}], [{"option": "a", "values": ["1", "2"]}]])
    t.flags(0.25, "exclusive", "no_extra_spaces", "ignore_spaces", "allow_no_value", "modify_inactive_option", "create", "follow")


@generator("stat", packages="file")
def stat(t: Trial) -> None:
    t.args["path"] = t.entry("it", t.text(*LINES), *ANYTHING) + t.pick("", "", "", "/", "/one")
    t.flags(0.3, "follow", "get_checksum", "get_mime", "get_attributes", "get_selinux_context")
    t.maybe(0.3, checksum_algorithm=["md5", "sha256", "sha512"])
    t.unprivileged()


@generator("find")
def find(t: Trial) -> None:
    t.sh("mkdir -p top/in")
    for name in t.some("top/a.log", "top/b.txt", "top/.c", "top/in/d.log", "top/in/E", most=5):
        t.entry(name, t.text(*LINES), "file", "file", *ANYTHING)
    t.give(paths=[f"{DIR}/top", f"{DIR}/top/", [f"{DIR}/top/in", f"{DIR}/none"]])
    t.maybe(0.6, recurse=[True], file_type=["any", "any", "directory", "link", "file"])
    if t.chance(0.2):
        t.args |= {"use_regex": True, "patterns": t.pick(r".*\.log", "[a-b]", ["o", "E"])}
    else:
        t.maybe(0.3, patterns=["*.log", "*.log,*.txt", ["?"]], excludes=["a*", ["*.txt"]])
    t.maybe(0.12, contains=["port", ".*22", "host.*\nhost"], age=["1d", "-1d"], size=["10", "-10", "1k"], depth=[1, 2])
    t.maybe(0.1, mode=["0644", "u=x", "0111"], encoding=["ascii", "latin-1"], checksum_algorithm=["md5"])
    t.flags(0.25, "hidden", "follow", "get_checksum", "read_whole_file", "exact_mode")


@generator("slurp")
def slurp(t: Trial) -> None:
    t.args[t.pick("src", "path")] = t.entry("it", t.text(*LINES), *ANYTHING)
    t.unprivileged()


@generator("fetch")
def fetch(t: Trial) -> None:
    t.args["src"] = t.entry("it", t.text(*LINES), "file", "file", *ANYTHING)
    t.args["dest"] = f"{{{{ fetched }}}}/{t.name}" + t.pick("", "/", "/deep/er")
    t.flags(0.4, "flat", "fail_on_missing", "validate_checksum")
    t.unprivileged()


@generator("tempfile")
def tempfile(t: Trial) -> None:
    t.args["path"] = t.entry("it", "", "empty folder", "empty folder", "folder link", "absent")
    t.maybe(0.5, state=["file", "directory"], suffix=[".tmp"], prefix=["ansible.", "my.ansible."])
    t.runs = 1
    t.unprivileged()


ARCHIVES = """
mkdir -p /srv/archives/app/bin && cd /srv/archives
echo one >app/one; echo run >app/bin/run; echo top >top; chmod 755 app/bin/run; chown alice app/one; ln -s one app/link
find . -exec touch -h -d @1500000000 {} +
tar --sort=name -cf a.tar app top; gzip -nk a.tar; tar --sort=name -czf dot.tgz -C app .
zip -qX a.zip app app/bin app/bin/run app/one top; echo junk >bad.tar
"""


@generator("unarchive", packages="zip unzip", prepare=ARCHIVES)
def unarchive(t: Trial) -> None:
    archive = t.pick("a.tar", "a.tar.gz", "a.tar.gz", "dot.tgz", "a.zip", "a.zip", "bad.tar")
    t.args |= {"src": f"/srv/archives/{archive}", "remote_src": True, "dest": f"{DIR}/it" + t.pick("", "/")}
    t.sh("mkdir it", t.pick(":", ":", "tar -xf /srv/archives/a.tar -C it", "mkdir it/app; echo older >it/app/one", "rmdir it"))
    t.maybe(0.25, **t.pick({"exclude": [["top"], ["app/bin/*"]]}, {"include": [["top"], ["app/one"]]}))
    t.maybe(0.1, creates=[f"{DIR}/it/top"])
    if archive != "a.zip":
        t.maybe(0.15, extra_opts=[["--strip-components=1"], ["--no-same-owner"], ["--xattrs"]])
    t.flags(0.3, "list_files", "keep_newer")
    t.attributes(0.15)
    t.unprivileged()


@generator("synchronize", packages="rsync")
def synchronize(t: Trial) -> None:
    t.keywords["delegate_to"] = "{{ inventory_hostname }}"
    t.args["src"] = t.entry("source", "new\n", "folder", "folder", "file") + t.pick("", "", "/")
    t.args["dest"] = t.entry("it", "", "absent", "folder", "empty folder")
    t.flags(0.2, "archive", "recursive", "links", "perms", "times", "checksum", "compress", "copy_links", "delete", "dirs", "existing_only")
    t.maybe(0.2, rsync_opts=[["--exclude=one"]], rsync_timeout=[5], partial=[True], delay_updates=[False])
