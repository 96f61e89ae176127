package catalog

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// A bench runs modules in a scratch folder, which @ stands for in arguments.
type bench struct {
	t      testing.TB
	runner *Runner
	mode   wire.Mode
	root   string
}

func newBench(t testing.TB, mode wire.Mode) *bench {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &bench{t, NewRunner(), mode, root}
}

func (b *bench) request(name string, pairs ...value.Value) *wire.Request {
	request := &wire.Request{Module: name, Args: value.NewDict(), Mode: b.mode, Diff: true}
	for key, v := range value.NewDict(pairs...).All() {
		if text, ok := v.(string); ok {
			v = strings.ReplaceAll(text, "@", b.root)
		}
		if name == "copy" && key == "content" {
			request.Files = []wire.File{{Content: []byte(v.(string))}}
		} else {
			request.Args.Set(key, v)
		}
	}
	return request
}

func (b *bench) reply(name string, pairs ...value.Value) *wire.Reply {
	return b.runner.Run(b.t.Context(), b.request(name, pairs...))
}

func (b *bench) try(name string, pairs ...value.Value) *value.Dict {
	return b.reply(name, pairs...).Result
}

func (b *bench) run(name string, pairs ...value.Value) *value.Dict {
	b.t.Helper()
	result := b.try(name, pairs...)
	if result.Is("failed") {
		b.t.Fatalf("%s %v: %s", name, pairs, value.Repr(result))
	}
	return result
}

func (b *bench) write(name, content string) {
	b.t.Helper()
	if err := os.WriteFile(filepath.Join(b.root, name), []byte(content), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(b.root, name))
	return string(data)
}

func (b *bench) expect(got, want value.Value) {
	b.t.Helper()
	if !value.Equal(got, want) {
		b.t.Errorf("got %s, want %s", value.Repr(got), value.Repr(want))
	}
}

func TestEveryOptionIsDocumented(t *testing.T) {
	for _, declaration := range All() {
		for _, option := range declaration.Spec().Options {
			if option.Doc == "" {
				t.Errorf("%s: %s has no doc", declaration.Name, option.Name)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for _, name := range []string{"systemd", "ansible.builtin.systemd", "ansible.legacy.systemd_service"} {
		if found, _ := Find(name); found.Name != "systemd_service" {
			t.Errorf("%s is %q", name, found.Name)
		}
	}
	if _, ok := Find("some.collection.copy"); ok {
		t.Error("another collection's module was taken for ours")
	}
}

func TestCommand(t *testing.T) {
	b := newBench(t, wire.Live)
	result := b.try("shell", "_raw_params", `pwd; cat; echo warn >&2; exit 3`, "chdir", "@", "stdin", "fed")
	b.expect(result.Get("stdout_lines"), value.NewList(b.root, "fed"))
	b.expect(value.Tuple{result.Get("rc"), result.Get("stderr"), result.Get("changed"), result.Get("failed")}, value.Tuple{3, "warn", true, true})
	b.expect(b.try("command", "cmd", "no-such-program").Get("rc"), 2)
	b.expect(b.run("command", "cmd", "touch made", "chdir", "@", "creates", "ma*").Get("changed"), true)
	b.expect(b.run("command", "cmd", "touch made", "chdir", "@", "creates", "ma*").Get("changed"), false)

	request := b.request("command", "cmd", "echo $GREETING ${GREETING}s $NOT_SET")
	request.Env = map[string]string{"GREETING": "hi"}
	b.expect(b.runner.Run(t.Context(), request).Result.Get("stdout"), "hi his $NOT_SET")
}

func TestCommandLeavesDaemonBehind(t *testing.T) {
	b := newBench(t, wire.Live)
	// The daemon holds the output open until the test lets it go.
	result := b.run("shell", "cmd", "(while [ -d @ ]; do sleep 0.1; done) & echo started")
	b.expect(result.Get("stdout"), "started")
}

func TestEndlessOutputIsCut(t *testing.T) {
	result := newBench(t, wire.Live).run("command", "cmd", "head -c 100000000 /dev/zero")
	if size := len(result.Text("stdout")); size > 70<<20 || result.List("warnings").Len() != 1 {
		t.Errorf("kept %d bytes, with warnings %s", size, value.Repr(result.Get("warnings")))
	}
}

func TestCancellingKillsTheProcessGroup(t *testing.T) {
	b := newBench(t, wire.Live)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := b.request("shell", "cmd", "(echo running; sleep 0.3; touch @/survived) & wait")
	request.Output = func([]byte) { cancel() }
	b.expect(b.runner.Run(ctx, request).Result.Get("failed"), true)
	time.Sleep(500 * time.Millisecond)
	b.expect(b.run("stat", "path", "@/survived").Dict("stat").Get("exists"), false)
}

func TestSecretsAreMasked(t *testing.T) {
	result := newBench(t, wire.Check).try("user", "name", "x", "password", "hunter2", "state", "a hunter2")
	if text := value.Repr(result); strings.Contains(text, "hunter2") || !strings.Contains(text, "a ********") {
		t.Error(text)
	}
}

func TestOtherManagersFallBack(t *testing.T) {
	b := newBench(t, wire.Check)
	b.expect(b.reply("package", "name", "x", "use", "pacman").Fallback, "pacman")
	b.expect(b.reply("service", "name", "x", "use", "sysvinit").Fallback, "ansible.builtin.sysvinit")
}

func TestSetup(t *testing.T) {
	b := newBench(t, wire.Live)
	b.write("site.fact", "[General]\nRole = web\n")
	facts := b.run("setup", "fact_path", "@", "gather_subset", "!all,!min,local,kernel", "filter", "local,ansible_sys*").Dict("ansible_facts")
	b.expect(value.ListOf(facts.Names()), value.NewList("ansible_system", "ansible_local"))
	b.expect(facts.Get("ansible_local"), value.NewDict("site", value.NewDict("General", value.NewDict("role", "web"))))
	b.expect(b.run("setup").Get("warnings"), nil)
}

func BenchmarkSetup(b *testing.B) {
	for b.Loop() {
		NewRunner().Run(b.Context(), &wire.Request{Module: "setup"})
	}
}
