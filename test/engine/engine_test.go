//go:build lab

// Package engine compares ways of running the same playbook on lab hosts, in process.
package engine

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/project"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
	"fixpoint/test/lab"
)

// A transcript holds each result's status, item, message and changed lines.
type transcript []string

func (lines *transcript) Handle(envelope event.Envelope) {
	result, ok := envelope.Event.(*event.Result)
	if !ok {
		return
	}
	line := fmt.Sprint(result.Task.Name, " ", value.Str(result.Label), " ", result.Status, " ", result.Data.Text("stdout"))
	for _, diff := range report.DiffLinesOf(result.Diff, 0) {
		if !strings.HasPrefix(diff, "--- before") && !strings.HasPrefix(diff, "+++ after") {
			line += "\n\t" + diff
		}
	}
	*lines = append(*lines, line)
}

func play(t *testing.T, hosts *lab.Lab, host int, tasks string, spec run.Spec) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "site.yml")
	if err := os.WriteFile(path, []byte("- hosts: "+hosts.Host(host)+"\n  become: true\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n"+tasks), 0o644); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.LoadFile(config.World{Environ: os.Environ(), WorkDir: dir}, "")
	if err != nil {
		t.Fatal(err)
	}
	cfg.Inventory.Sources = []string{hosts.Inventory}
	var lines transcript
	spec.Inputs = project.Inputs{Config: cfg, Diff: true}
	r, err := run.Open(t.Context(), spec, &lines)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	book, err := r.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if status, err := r.Playbook(t.Context(), book); status != 0 || err != nil {
		t.Fatalf("status %d, %v\n%s", status, err, strings.Join(lines, "\n"))
	}
	return strings.Join(lines, "\n")
}

func expectSame(t *testing.T, tasks, got, want string) {
	t.Helper()
	if got != want {
		diff := report.DiffLinesOf([]*value.Dict{value.NewDict("before", want, "after", got)}, 3)
		t.Errorf("%s\n%s", tasks, strings.Join(diff, "\n"))
	}
}

func TestLoopItemsTogetherAndSingly(t *testing.T) {
	const tasks = `
  - {name: In order, shell: "echo {{ item }} >>/srv/log; wc -l </srv/log", loop: "{{ range(270) | list }}"}
  - {name: Some skip and fail, command: "test {{ 6 // item }} != 3", loop: [1, 2, 0, 4, 6], when: item != 4}
  - {name: Own result, command: "echo {{ r.stdout | default('') }}{{ item }}", loop: [a, b, c], register: r}
  - {name: Overridden, command: "echo {{ item }}", loop: [a, b], register: s, changed_when: s.stdout == 'b'}
  - {name: Each other's files, lineinfile: {path: /srv/f, line: "{{ item }}", create: true}, loop: [a, b, a]}
  - {name: Other users, shell: "echo {{ item }} >>/tmp/users; chmod 666 /tmp/users; id -un; cat /tmp/users", become_user: "{{ item }}", loop: [alice, root, alice]}
`
	hosts := lab.Up(t, 2, "--light")
	together := play(t, hosts, 1, tasks, run.Spec{Kind: run.Live})
	expectSame(t, tasks, together, play(t, hosts, 2, tasks, run.Spec{Kind: run.Live, NoBatching: true}))
	if !strings.Contains(together, "In order 269 changed 270") || !strings.Contains(together, "Own result c changed abc") {
		t.Error(together)
	}
}

// randomTasks makes file, account and line tasks over a few names, so that they meet often.
func randomTasks(random *rand.Rand, seed int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var out strings.Builder
	fmt.Fprintf(&out, "  - file: {path: /srv/s%d, state: directory}\n", seed)
	for i := range 30 {
		dir := fmt.Sprintf("/srv/s%d/%s", seed, pick("d", "e"))
		file, user, group := pick(dir+"/a", dir+"/b", dir+".txt"), fmt.Sprint(pick("u", "v"), seed), fmt.Sprint("g", seed)
		fmt.Fprintf(&out, "  - {name: task %d, %s}\n", i, pick(
			"file: {path: "+dir+", state: "+pick("directory", "directory", "absent")+"}, diff: false",
			"file: {path: "+file+", state: absent}",
			"file: {path: "+file+", mode: '"+pick("0600", "0644")+"', owner: "+pick("root", user)+"}, diff: false",
			"copy: {dest: "+file+", content: \""+pick(`k=1\n`, `k=2\nx\n`)+"\"}",
			"lineinfile: {path: "+file+", regexp: ^k=, line: k="+pick("1", "2")+", create: "+pick("true", "false")+"}",
			"blockinfile: {path: "+file+", block: "+pick("one", "two")+"}",
			"replace: {path: "+file+", regexp: '1', replace: '2'}",
			"group: {name: "+group+", state: "+pick("present", "present", "absent")+"}",
			"user: {name: "+user+", groups: '"+pick("", group)+"', shell: "+pick("/bin/sh", "/bin/bash")+"}",
			"user: {name: "+user+", state: absent}",
		))
	}
	return out.String()
}

func TestPlanEqualsTheRunThatFollows(t *testing.T) {
	hosts := lab.Up(t, 1, "--light")
	for seed := range 12 {
		tasks := randomTasks(rand.New(rand.NewPCG(uint64(seed), 1)), seed)
		planned := play(t, hosts, 1, tasks, run.Spec{Kind: run.Plan})
		expectSame(t, tasks, planned, play(t, hosts, 1, tasks, run.Spec{Kind: run.Live}))
	}
}

func TestPlanWaitsForTheUserToBecome(t *testing.T) {
	const tasks = `
  - {name: Too early, ping: , become_user: worker}
  - {name: Account, user: {name: worker}}
  - {name: In time, ping: , become_user: worker}
  - {name: Afterwards, ping: }
`
	planned := play(t, lab.Up(t, 1, "--light"), 1, tasks, run.Spec{Kind: run.Plan})
	expectSame(t, tasks, planned, "Too early None failed \nAccount None changed \nIn time None unknown \nAfterwards None ok ")
}
