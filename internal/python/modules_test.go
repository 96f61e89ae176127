package python_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/python"
	"fixpoint/internal/remote"
)

// doer runs the Python in its argument, and returns what that leaves in r.
const doer = `#!/usr/bin/python
from ansible.module_utils.basic import *
from ansible.module_utils.six.moves.urllib.parse import quote
from ansible.module_utils.six.moves import configparser, urllib
from ansible.module_utils.urls import fetch_url
m = AnsibleModule(dict(do={}, path={}, token=dict(no_log=True)), add_file_common_args=True)
r = None
exec(m.params["do"])
m.exit_json(r=r)
`

func (p *project) do(code, want string) {
	p.Helper()
	request := p.request("doer", fmt.Sprintf(`{"do": %q, "token": "hush"}`, code))
	request.Env = map[string]string{"HERE": p.dir}
	p.expect(request, want)
}

func TestStyles(t *testing.T) {
	p := newProject(t, map[string]string{
		"library/pairs":  "#!/bin/sh\n. \"$1\"; echo noise; echo \"{\\\"got\\\": \\\"$a/$_ansible_check_mode\\\"}\"; echo after",
		"library/wanted": "#!/bin/sh\n# WANT_JSON\ncat \"$1\"",
		"library/inline": "#!/bin/sh\necho '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>'",
		"library/rude":   "#!/no/such/rudesh\necho not JSON; echo why >&2; exit 3",
	})
	p.expect(p.request("pairs", `{"a": "x y"}`), `{"got": "x y/False", "warnings": ["Module invocation had junk after the JSON data: after"]}`)
	p.expect(p.request("wanted", `{"a": [1], "stdout": "x\ny", "add_host": 1}`), `{"a": [1], "stdout_lines": ["x", "y"], "add_host": null, "_ansible_diff": null}`)
	p.expect(p.request("inline", `{"a": 1}`), `{"a": 1, "changed": false}`)
	p.expect(p.request("rude", `{}`), `{"failed": true, "msg": "The module interpreter '/no/such/rudesh' was not found."}`)
	p.vars.Set("ansible_rudesh_interpreter", "/usr/bin/env sh")
	p.expect(p.request("rude", `{}`), `{"failed": true, "rc": 3, "module_stdout": "not JSON\n", "module_stderr": "why\n"}`)
	planned := p.request("pairs", `{}`)
	planned.Mode = wire.Plan
	p.expect(planned, `{"skipped": true, "got": null}`)
}

func TestAnsibleModule(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "reached") }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer server.Close()
	p := newProject(t, map[string]string{"library/doer.py": doer, "old": "old"})
	p.do(`r = [quote("a b"), urllib.parse.unquote("%41"), bool(configparser.ConfigParser), "a hush b"]`, `{"r": ["a%20b", "A", true, "a ******** b"]}`)
	p.do(`r = m.run_command("cat; echo $X >&2; exit 2", data="x" * 99999, use_unsafe_shell=True, environ_update={"X": "y"}); r = r[0], len(r[1]), r[2]`, `{"r": [2, 100000, "y\n"]}`)
	p.do(`m.run_command(["sh", "-c", "echo no >&2; exit 1"], check_rc=True)`, `{"failed": true, "msg": "no", "rc": 1}`)
	p.do(`os.chdir(os.environ["HERE"]); open("new", "w").write("new"); m.atomic_move(os.path.abspath("new"), os.path.abspath("old"))
r = [m.set_mode_if_different("old", "g=u,o-rx", False), m.set_mode_if_different("old", "0770", False), m.sha1("old")[:6]]`, `{"r": [true, false, "c2a6b0"]}`)
	p.do(`m.warn("careful"); m.exit_json(path=os.environ["HERE"] + "/old")`, `{"warnings": ["careful"], "mode": "0770", "size": 3}`)
	p.do(fmt.Sprintf(`a, i = fetch_url(m, %q); r = [i["status"], a.read()]`, server.URL), `{"r": [200, "reached"]}`)
	p.do(fmt.Sprintf(`r = fetch_url(m, %q, method="PUT")[1]["status"]`, server.URL), `{"r": 302}`)
	checked := p.request("doer", `{"do": "1/0"}`)
	checked.Mode = wire.Check
	p.expect(checked, `{"skipped": true, "msg": "remote module (doer) does not support check mode"}`)
}

func TestEachTaskIsAProcessOfItsOwn(t *testing.T) {
	p := newProject(t, map[string]string{"library/doer.py": doer})
	p.do(`os.environ["LEFT"] = "x"; unclosed = open(os.environ["HERE"] + "/note", "w"); unclosed.write(m.tmpdir)`, `{"failed": null}`)
	p.do(`note = open(os.environ["HERE"] + "/note").read(); r = ["LEFT" in os.environ, bool(note), os.path.exists(note)]`, `{"r": [false, true, false]}`)
	p.do(`sys.stdout.write("rubbish"); sys.stdout.flush(); os.kill(os.getpid(), 9)`, `{"failed": true, "rc": -9, "module_stdout": "rubbish"}`)
	p.do(`os.kill(os.getppid(), 9); time.sleep(0.2); r = "orphan"`, `{"r": "orphan"}`)
	p.do(`while True: print("x" * 99999)`, `{"msg": "The module was stopped: it printed more than 64 MB"}`)
	crash := p.expect(p.request("doer", `{"do": "1/0"}`), `{"msg": "Task failed: Module failed: division by zero"}`)
	if !strings.Contains(crash.Text("exception"), "doer.py") {
		t.Errorf("traceback: %q", crash.Text("exception"))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if hung := p.runner.Run(ctx, p.request("doer", `{"do": "time.sleep(600)"}`)).Result; !strings.Contains(hung.Text("msg"), "stopped") {
		t.Errorf("a hang gave %q", hung.Text("msg"))
	}
	var tasks sync.WaitGroup
	for i := range 8 { // each waits for the next, so they must run at once
		tasks.Go(func() {
			p.do(fmt.Sprintf("h = os.environ['HERE']; os.mkdir(h + '/%d')\nwhile not os.path.exists(h + '/%d'): time.sleep(0.01)", i, (i+1)%8), `{"failed": null}`)
		})
	}
	tasks.Wait()
}

func TestOnlyTheStandardLibraryIsImportedAhead(t *testing.T) {
	const counter = `#!/usr/bin/python
import os, sys
ahead = [name for name in ("fractions", "third", "ansible.module_utils.own") if name in sys.modules]
from ansible.module_utils.basic import AnsibleModule
sys.path.append(os.environ["HERE"])
import fractions, third, ansible.module_utils.own
seen, fractions.seen = hasattr(fractions, "seen"), True
AnsibleModule({}).exit_json(ahead=ahead, seen=seen)
`
	p := newProject(t, map[string]string{"library/counter.py": counter, "library/doer.py": doer, "module_utils/own.py": "", "third.py": ""})
	for _, ahead := range []string{`[]`, `["fractions"]`, `["fractions"]`} {
		request := p.request("counter", `{}`)
		request.Env = map[string]string{"HERE": p.dir}
		p.expect(request, `{"seen": false, "ahead": `+ahead+`}`)
		p.do(`r = "fractions" in sys.modules`, `{"r": false}`)
	}
}

func TestImportsAreFoundAndSentOnce(t *testing.T) {
	p := newProject(t, map[string]string{
		"library/doer.py":                           doer,
		"module_utils/own/inner.py":                 "from . import (  # the one (and only)\n    sibling,\n)\nword = sibling.word",
		"module_utils/own/sibling.py":               "word = 'own'",
		site + "plugins/module_utils/words.py":      "try: from ansible.module_utils.own.inner import word\nexcept ImportError: word = 'lost'",
		site + "plugins/module_utils/never_used.py": "",
		site + "meta/runtime.yml":                   "plugin_routing: {module_utils: {old: {redirect: acme.site.words}}}",
		site + "plugins/modules/greet.py":           "from ..module_utils.old import word\nfrom ansible.module_utils import \\\n basic\nbasic.AnsibleModule({}).exit_json(word=word)",
	})
	p.do("", `{"failed": null}`)
	request := p.request("acme.site.greet", `{}`)
	var sent sync.Map
	for i, file := range request.Files {
		request.Files[i].Open = func() (io.ReadCloser, error) {
			sent.Store(filepath.Base(file.Name), true)
			return io.NopCloser(strings.NewReader(string(file.Content))), nil
		}
	}
	p.expect(request, `{"word": "own"}`)
	for name, want := range map[string]bool{"words.py": true, "basic.py": false, "never_used.py": false} {
		if _, got := sent.Load(name); got != want {
			t.Errorf("%s was sent: %t", name, got)
		}
	}
}

func TestDiscovery(t *testing.T) {
	p := newProject(t, map[string]string{"library/doer.py": doer})
	p.vars.Set("ansible_python_interpreter", "auto_silent")
	result := p.expect(p.request("doer", `{"do": ""}`), `{"failed": null}`)
	p.vars.Update(result.Dict("ansible_facts"))
	if again := p.request("doer", `{}`).Script.Interpreter; len(again) != 1 || !filepath.IsAbs(again[0]) {
		t.Errorf("after discovery the interpreter is %q", again)
	}
}

func TestWithoutAnAgent(t *testing.T) {
	p := newProject(t, map[string]string{"library/doer.py": doer})
	pool := remote.NewPool(remote.Options{Environ: os.Environ()})
	defer pool.Close()
	request := p.request("doer", `{"do": "r = os.environ['X']"}`)
	request.Env = map[string]string{"X": "y"}
	reply, err := python.RunWithoutAgent(t.Context(), pool.Session(remote.Target{Connection: "local"}, remote.Become{}), request)
	if err != nil || reply.Result.Text("r") != "y" {
		t.Errorf("got %v, %v", reply, err)
	}
}
