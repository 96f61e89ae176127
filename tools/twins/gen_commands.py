"""Trials of the modules that run programs or fetch things."""

from trial import DIR, Trial, generator


@generator("ping")
def ping(t: Trial) -> None:
    t.maybe(0.7, data=["hello", "", 5, "crash"])


def guards(t: Trial) -> None:
    t.entry("it", "", "file", "absent", "dangling")
    t.maybe(0.2, creates=[f"{DIR}/it", f"{DIR}/i*", "it"], removes=[f"{DIR}/it", f"{DIR}/x*"])
    t.maybe(0.35, chdir=[DIR, DIR, DIR, f"{DIR}/none"])


@generator("command", "shell")
def command(t: Trial) -> None:
    lines = ["echo a  'b  c'", "printf 'a\\n\\n'", "cat /dev/null", "false", "ls /none", "no-such-program", "echo $HOME ~ ${NO}", "pwd"]
    lines += [f"touch {DIR}/made", "sh -c 'kill -9 $$'", "echo a | wc -c", "/etc/passwd"]
    if t.chance(0.2):
        t.give(argv=[["echo", "a b", 1], ["echo", "$HOME"]])
    elif t.chance(0.15):
        t.give(cmd=["od -c"], stdin=["text", "two\nlines\n", 0])
    else:
        t.give(cmd=lines)
    guards(t)
    t.flags(0.2, "strip_empty_ends", "stdin_add_newline")
    if t.module == "command":
        t.flags(0.2, "expand_argument_vars")
    t.maybe(0.15, executable=["/bin/bash"])
    t.unprivileged()
    t.maybe(0.1, creates=[""], removes=[""])


@generator("script")
def script(t: Trial) -> None:
    body = t.pick("#!/bin/sh\n", "#!/bin/bash -e\n") + t.pick('echo "$@"', "exit 3", "pwd", f"touch {DIR}/made")
    t.args["cmd"] = t.project_file("run.sh", body + "\n") + t.pick("", " one 'two  words'", " $HOME")
    guards(t)
    t.maybe(0.2, executable=["/bin/bash"])


REPOSITORY = """
export GIT_AUTHOR_DATE=@1500000000 GIT_COMMITTER_DATE=@1500000000
git config --system user.name lab; git config --system user.email lab@example.org
git init -q -b main /srv/origin; cd /srv/origin
for n in 1 2 3; do echo $n >file; git add file; git commit -qm $n; git tag -a -m v$n v$n; done
git branch side v2; git tag light v1
"""


@generator("git", packages="git", prepare=REPOSITORY)
def git(t: Trial) -> None:
    t.args |= {"repo": t.pick("/srv/origin", "file:///srv/origin"), "dest": "/srv/checkout"}
    t.sh("rm -rf /srv/checkout")
    if t.chance(0.65):
        change = t.pick(":", "git reset -q --hard v1", "git checkout -q v2", "git checkout -q side", "echo edit >file", "echo new >other")
        t.sh(f"git clone -q file:///srv/origin /srv/checkout; (cd /srv/checkout; {change})")
    else:
        t.flags(0.15, "bare", "clone")
    t.maybe(0.7, version=["main", "side", "v1", "v2", "light", "HEAD", "none"])
    t.maybe(0.15, depth=[1], archive=[f"{DIR}/tree.tar"], umask=["077"])
    t.flags(0.25, "force", "update", "single_branch")
    t.probes.append("cd /srv/checkout && stat -c %a . && git rev-parse HEAD && git rev-parse --abbrev-ref HEAD && git status --short")
    if len(t.setup) > 1 and t.chance(0.5):
        # The clone follows one branch, or has yet to see the other.
        t.sh("git -C /srv/checkout branch -dr origin/side", t.pick(":", "git -C /srv/checkout remote set-branches origin main"))
        if t.args.get("version") == "side":
            t.args["version"] = "main"
    t.probes.append("git -C /srv/checkout for-each-ref refs/remotes refs/tags")


SERVER = r"""
cat >/srv/server.py <<'END'
import hashlib, http.server, json

class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, headers, body = 200, {"Content-Type": "text/plain"}, "new\n"
        if self.path == "/echo":
            seen = {name.lower(): text for name, text in self.headers.items()}
            if "if-modified-since" in seen:
                seen["if-modified-since"] = "when the first run was"
            headers, body = {"Content-Type": "application/json"}, json.dumps([self.command, sent, seen], sort_keys=True)
        elif self.path.startswith("/path"):
            body = self.path
        elif self.path == "/to/path":
            status, headers = 302, {"Location": "../path/%2F/{a}", "Set-Cookie": 'quoted="x y"; Path=/'}
        elif self.path.startswith("/to/"):
            status, headers = int(self.path[4:]), {"Location": "/echo", "Set-Cookie": "visit=1"}
        elif self.path.startswith("/status/"):
            status = int(self.path[8:])
        elif self.path == "/private" and self.headers.get("Authorization") != "Basic YW5uOnNlc2FtZQ==":
            status, headers = 401, {"WWW-Authenticate": 'Basic realm="lab"'}
        elif self.path == "/named":
            headers["Content-Disposition"] = 'attachment; filename="given.txt"'
        elif self.path == "/sums":
            body = hashlib.sha256(b"new\n").hexdigest() + "  file.txt\n"
        elif self.path == "/cached" and "If-Modified-Since" in self.headers:
            status, body = 304, ""
        self.send_response_only(status)
        for name, text in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, text)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

http.server.ThreadingHTTPServer(("127.0.0.1", 8099), Handler).serve_forever()
END
systemd-run -q python3 /srv/server.py
until ss -ltn | grep -q :8099; do sleep 0.1; done
"""
SITE = "http://127.0.0.1:8099"
SHA256_OF_NEW = "7aa7a5359173d05b63cfd682e3c38487f3cb4f7f1d60659fe59fab1505977d4c"


def request(t: Trial, *paths: str) -> None:
    common = ["/file.txt", "/echo", "/to/302", "/to/307", "/status/404", "/private", "/named", "/cached"]
    common += ["/path/%2F/a|b", "/path/100%?x=%2F|", "/path/a%20b/", "/to/path"]
    t.args["url"] = "http://127.0.0.1:8098/closed" if t.chance(0.05) else SITE + t.pick(*common, *paths)
    if t.chance(0.3):
        t.give(url_username=["ann"], url_password=["sesame", "sesame", "incorrect"], force_basic_auth=[True, False])
    t.maybe(0.15, headers=[{"X-One": 1}, {"Content-Type": "text/csv", "Accept": "*/*"}], http_agent=["probe"])
    t.flags(0.25, "force", "decompress")


@generator("get_url", prepare=SERVER)
def get_url(t: Trial) -> None:
    request(t, "/file.txt", "/file.txt", "/")
    t.args["dest"] = t.entry("it", t.pick("new\n", "old\n"), "file", "file", "absent", "absent", "empty folder", "link")
    t.maybe(0.35, checksum=[f"sha256:{SHA256_OF_NEW}", f"sha256:{SITE}/sums", "md5:" + "0" * 32])
    t.flags(0.2, "backup")
    t.attributes()


@generator("uri", prepare=SERVER)
def uri(t: Trial) -> None:
    request(t, "/echo", "/echo", "/echo", "/to/301", "/to/303", "/status/201", "/status/500")
    t.maybe(0.5, method=["POST", "POST", "PUT", "HEAD", "DELETE", "get"])
    if t.chance(0.4):
        t.give(body=["text", {"a": 1, "b": ["x y", "é"]}], body_format=["json", "json", "form-urlencoded", "raw"])
    t.maybe(0.25, status_code=[[200, 201, 302], 404, [-1, 304, 401]], follow_redirects=["all", "none", "safe", "urllib2"])
    t.flags(0.5, "return_content")
    path = t.entry("it", t.pick("new\n", "old\n"), "file", "absent", "empty folder")
    t.maybe(0.08, creates=[path], removes=[path])
    if t.chance(0.4):
        t.args["dest"] = path
        t.attributes()


@generator("wait_for", prepare=SERVER)
def wait_for(t: Trial) -> None:
    t.args["timeout"] = 1
    t.runs = 1
    if t.chance(0.6):
        t.args["path"] = t.entry("it", "state: ready 5\n", "file", "file", "absent", "link")
        t.maybe(0.5, search_regex=["ready", r"(\w+): (?P<word>\w+)", "never"], state=["present", "absent", "started"])
    else:
        t.maybe(0.9, port=[8099, 8098], state=["started", "stopped", "present", "absent"])
    t.maybe(0.2, msg=["too late"])
