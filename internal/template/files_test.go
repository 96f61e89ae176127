package template

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
)

// project writes files into a new folder, and returns the site of a task in its role.
func project(t *testing.T, files map[string]string) (string, Site) {
	dir := t.TempDir()
	for name, text := range files {
		write(t, dir, name, text)
	}
	return dir, Site{BaseDir: dir, SearchPath: []string{dir + "/role", dir + "/role/tasks", dir}, Folder: "vars"}
}

func TestRenderFile(t *testing.T) {
	dir, site := project(t, map[string]string{
		"role/templates/lib.j2": `{% macro m() %}{{ n | default("hidden") }}{% endmacro %}{% set top = 5 %}text` + "\n",
		"templates/base.j2":     "A{% block a %}base {{ t }}{% endblock %}\n{% block b %}B{% endblock %}\n",
		"templates/middle.j2":   "{% extends 'base.j2' %}{% block a %}({{ super() }}){% endblock %}",
		"templates/inc.j2":      "inc {{ x | default('-') }}\n",
		"templates/broken.j2":   "a\n\n{{ nope }}",
		"templates/latin1.j2":   "Z\xfcrich",
		"templates/self.j2":     "{% include 'self.j2' %}",
	})
	r := New(Options{}).Bind(t.Context(), load(t, "n: 7"), site)
	for _, c := range []struct {
		text    string
		options FileOptions
		want    string
	}{
		{`{% import "lib.j2" as l %}{% from "lib.j2" import m with context %}{{ l.m() }}|{{ m() }}|{{ l.top }}|{{ l }}`, FileOptions{}, "'hidden|7|5|text'"},
		{`pre {% extends "middle.j2" %}{% set t = 1 %}lost{% block a %}[{{ super() }}]{% endblock %}` + "\n", FileOptions{}, `'pre A[(base 1)]B\n'`},
		{`{% for x in [1, 2] %}{% include "inc.j2" %}{% endfor %}|{% include ["no", "inc.j2"] %}{% include "no" ignore missing %}`, FileOptions{}, "'inc 1inc 2|inc -'"},
		{"{% include 'broken.j2' %}", FileOptions{}, "…templates/broken.j2:3: 'nope' is undefined"},
		{"#jinja2: trim_blocks: False\na\n{{ 1 +* }}", FileOptions{}, "…case.j2:3: Syntax error"},
		{"a\n{{ n }}\n{{ n | first }}", FileOptions{}, "…case.j2:3: The filter plugin"},
		{"{% include 'self.j2' %}", FileOptions{}, "…self.j2:1: limit exceeded"},
		{"{% include '../templates/inc.j2' %}", FileOptions{}, "…template not found"},
		{"{% include 'latin1.j2' %}", FileOptions{}, "…must be utf-8"},
		{"a\n<< n >>{{ n }}\n", FileOptions{VariableStart: "<<", VariableEnd: ">>", NewlineSequence: `\r\n`}, `'a\r\n7{{ n }}\r\n'`},
		{" {% if n %}\na{% endif %}", FileOptions{TrimBlocks: new(false), LstripBlocks: true}, `'\na'`},
		{"{{ ansible_managed }} {{ template_path }} {{ template_destpath }} {{ n }}", FileOptions{Name: "s", Dest: "d", Vars: value.NewDict("n", 1)}, "'Ansible managed s d 1'"},
	} {
		write(t, dir, "case.j2", c.text)
		check(t, c.text, outcome(r.RenderFile(filepath.Join(dir, "case.j2"), c.options)), c.want)
	}
}

func TestFileLookups(t *testing.T) {
	dir, site := project(t, map[string]string{
		"role/files/a.txt": " role\n", "files/a.txt": "play", "files/b.txt": "b", "files/.c.txt": "", "role/vars/a.txt": "",
		"role/files/tree/d/f": "x", "templates/list.j2": "{{ [x, n] }}\n",
		"files/i.ini": "[s]\r\nA = 1\r\nb: x%%y\r\n  more\r\nc=%(a)s2\r\n", "files/c.csv": "\ufeffk,\"v,1\",z\nk2,v2\n", "files/p": "a.b=1\n",
	})
	effects := 0
	site.BeforeEffect = func() { effects++ }
	r := New(Options{WorkDir: dir, Environ: []string{"HOME=" + dir, "A=1"}}).Bind(t.Context(), load(t, "n: 7"), site)
	cases := map[string]string{
		"{{ query('file', 'a.txt', 'b.txt', '~/files/a.txt') }}":                                             "[' role', 'b', 'play']",
		"{{ lookup('file', 'a.txt', lstrip=true, rstrip=false) }}":                                           `'role\n'`,
		"{{ lookup('template', 'list.j2', template_vars={'x': 1}) }}":                                        "[1, 7]",
		"{{ query('fileglob', '*.txt') | map('relpath') }}":                                                  "['role/files/a.txt']",
		"{{ 'files/*.txt' | fileglob | sort }}":                                                              "['files/a.txt', 'files/b.txt']",
		"{{ lookup('first_found', ['no', 'files/a.txt']) | relpath }}":                                       "'role/files/a.txt'",
		"{{ query('ini', 'a', 'b', 'c', 'zz', section='s', file='i.ini') }}":                                 `['1', 'x%y\nmore', '12', '']`,
		"{{ lookup('ini', 'a.b type=properties file=p') }}":                                                  "'1'",
		"{{ query('csvfile', 'k file=c.csv delimiter=,', 'no file=c.csv delimiter=, default=d') }}":          "['v,1', 'd']",
		"{% for e in query('community.general.filetree', 'tree') %}{{ e.path }} {{ e.state }}; {% endfor %}": "'d directory; d/f file; '",
		"{{ lookup('pipe', 'echo $A; pwd') }}":                                                               value.Repr("1\n" + dir),
		"{{ lookup('pipe', 'echo oh >&2; exit 3') }}":                                                        "…returned 3. oh",
		"{{ 'files/b.txt' is file }}":                                                                        "True",
	}
	expect(t, r, cases)
	if effects < len(cases) {
		t.Errorf("%d effects were announced by %d cases", effects, len(cases))
	}
	terms := load(t, "terms: [{files: ['{{ nope }}.yml', a.txt], skip: true}]").Get("terms")
	items, err := r.Lookup("first_found", terms, fault.Pos{})
	check(t, "with_first_found", outcome(value.NewList(items...), err), "['"+dir+"/role/vars/a.txt']")
	if _, err := FindFile(site, "files", "nope"); !strings.Contains(fmt.Sprint(err), dir+"/role/tasks/files/nope") {
		t.Errorf("the places searched are not listed: %v", err)
	}
}

func TestPasswordLookup(t *testing.T) {
	dir, site := project(t, map[string]string{"old": "pw salt=salt\r\n"})
	for _, dryRun := range []bool{true, false} {
		engine, passwords := New(Options{DryRun: dryRun}), make([]string, 8)
		var hosts sync.WaitGroup
		for i := range passwords {
			hosts.Go(func() {
				passwords[i] = outcome(engine.Bind(t.Context(), nil, site).Render(task("{{ lookup('password', 'new/pw length=9') }}")))
			})
		}
		hosts.Wait()
		if strings.Join(passwords, "") != strings.Repeat(passwords[0], 8) || len(passwords[0]) != len("''")+9 {
			t.Errorf("hosts got %q", passwords)
		}
		stored, err := os.ReadFile(dir + "/new/pw")
		if dryRun != errors.Is(err, os.ErrNotExist) || !dryRun && string(stored) != strings.Trim(passwords[0], "'")+"\n" {
			t.Errorf("dry run %v stored %q, %v", dryRun, stored, err)
		}
	}
	if info, err := os.Stat(dir + "/new/pw"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	expect(t, New(Options{}).Bind(t.Context(), nil, site), map[string]string{
		"{{ [lookup('password', 'old'), lookup('password', 'old encrypt=md5_crypt')] }}":                            "['pw', '$1$salt$IXp9zPHZ94CMcVBXaZFPN/']",
		"{{ lookup('password', 'new/pw encrypt=md5_crypt') == lookup('password', 'new/pw', encrypt='md5_crypt') }}": "True",
	})
}

func TestURLLookup(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/private" && user+password != "up":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, "a\nb%s\n", r.Header.Get("X"))
		}
	}))
	defer server.Close()
	engine := New(Options{Environ: []string{"HOME=" + t.TempDir()}})
	expect(t, engine.Bind(t.Context(), value.NewDict("base", server.URL), Site{}), map[string]string{
		"{{ lookup('url', base) }}": "…certificate",
		"{{ query('url', base ~ '/moved', validate_certs=false, headers={'X': 1}) }}":                                 "['a', 'b1']",
		"{{ query('url', base ~ '/moved', validate_certs=false, follow_redirects='none') }}":                          "…HTTP Error 302",
		"{{ lookup('url', base ~ '/private', validate_certs=false) }}":                                                "…HTTP Error 401",
		"{{ lookup('url', base ~ '/private', validate_certs=false, username='u', password='p', split_lines=false) }}": `'a\nb\n'`,
	})

	dir := t.TempDir()
	write(t, dir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, dir, "ansible.cfg", "[url_lookup]\nca_path = ca.pem\nfollow_redirects = none\nunredirected_headers = X\n")
	cfg, err := config.LoadFile(config.World{WorkDir: dir}, filepath.Join(dir, "ansible.cfg"))
	if err != nil {
		t.Fatal(err)
	}
	engine = New(Options{WorkDir: dir, Environ: []string{"HOME=" + dir}, Describe: cfg.Describe})
	expect(t, engine.Bind(t.Context(), value.NewDict("base", server.URL), Site{}), map[string]string{
		"{{ query('url', base ~ '/moved') }}":                                           "…HTTP Error 302",
		"{{ query('url', base ~ '/moved', follow_redirects='all', headers={'X': 1}) }}": "['a', 'b']",
	})
	expect(t, engine.Bind(t.Context(), value.NewDict("base", server.URL, "ansible_lookup_url_follow_redirects", "all"), Site{}),
		map[string]string{"{{ query('url', base ~ '/moved') }}": "['a', 'b']"})
}
