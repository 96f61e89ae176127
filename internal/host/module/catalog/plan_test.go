package catalog

import (
	"bytes"
	"encoding/gob"
	"math/rand/v2"
	"os"
	"testing"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/system"
)

type task struct {
	module string
	args   []value.Value
}

func randomTask(r *rand.Rand) task {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	path := func() string {
		return "@/" + pick("a", "b", "d", "d/a", "d/e", "d/e/b", "a/b", "old", "tree", "tree/leaf")
	}
	mode, word := pick("0700", "0755", "g+w", "u=rwx,go=X"), pick("one", "two")
	tasks := []task{
		{"file", []value.Value{"path", path(), "state", "directory", "mode", mode, "recurse", r.IntN(2) == 0}},
		{"file", []value.Value{"path", path(), "state", "absent"}},
		{"file", []value.Value{"path", path(), "mode", mode}},
		{"file", []value.Value{"path", path(), "state", "link", "src", pick(path(), "a", "e"), "force", r.IntN(2) == 0}},
		{"file", []value.Value{"path", path(), "state", "hard", "src", path()}},
		{"copy", []value.Value{"dest", path(), "content", word + "\n", "follow", r.IntN(2) == 0}},
		{"copy", []value.Value{"dest", path(), "src", path(), "remote_src", true}},
		{"lineinfile", []value.Value{"path", path(), "line", word, "create", r.IntN(2) == 0}},
		{"blockinfile", []value.Value{"path", path(), "block", word, "mode", mode}},
		{"slurp", []value.Value{"src", path()}},
		{"replace", []value.Value{"path", path(), "regexp", word, "replace", "three"}},
		{"ini_file", []value.Value{"path", path(), "section", word, "option", "a", "value", mode}},
		{"assemble", []value.Value{"dest", path(), "src", path(), "mode", mode}},
		{"known_hosts", []value.Value{"path", path(), "name", word, "key", word + " ssh-rsa AAAA"}},
	}
	return tasks[r.IntN(len(tasks))]
}

func outcome(result *value.Dict) string {
	if result.Is("failed") {
		return "failed"
	}
	return value.Repr(value.Tuple{result.Get("changed"), result.Get("diff"), result.Get("content"), result.Get("mode"), result.Get("state")})
}

// carry returns changes as another agent would get them.
func carry(t *testing.T, changes []change.Change) (carried []change.Change) {
	var buffer bytes.Buffer
	if err := gob.NewEncoder(&buffer).Encode(changes); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&buffer).Decode(&carried); err != nil {
		t.Fatal(err)
	}
	return carried
}

// Two agents take turns at a plan, each told the other's changes, and then the tasks really run.
func TestPlanPredictsTheRun(t *testing.T) {
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		b := newBench(t, wire.Live)
		b.write("old", "one\n")
		b.run("lineinfile", "path", "@/tree/leaf", "line", "two", "create", true)
		var tasks []task
		var predicted []string
		var unseen []change.Change
		agents := []*Runner{NewRunner(), NewRunner()}
		b.mode = wire.Plan
		for i := range 25 {
			tasks = append(tasks, randomTask(r))
			request := b.request(tasks[i].module, tasks[i].args...)
			request.Journal = unseen
			reply := agents[i%2].Run(t.Context(), request)
			predicted = append(predicted, outcome(reply.Result))
			unseen = carry(t, reply.Changes)
		}
		b.mode = wire.Live
		for i, task := range tasks {
			if result := b.try(task.module, task.args...); outcome(result) != predicted[i] {
				t.Fatalf("seed %d, after %v:\nplan %s\nrun  %s %s", seed, tasks[:i+1], predicted[i], outcome(result), result.Text("msg"))
			}
		}
	}
}

func TestPlanOfCommands(t *testing.T) {
	b := newBench(t, wire.Plan)
	b.expect(b.reply("slurp", "src", "@/made").Unknown != nil, false)
	b.run("copy", "dest", "@/marker", "content", "")
	b.expect(b.run("command", "cmd", "touch @/made", "creates", "@/mark*").Get("changed"), false)
	result := b.run("command", "cmd", "touch @/made")
	if result.Get("changed") != true || result.Get("stdout_lines") != (value.Unknown{}) {
		t.Error(value.Repr(result))
	}
	b.expect(b.reply("slurp", "src", "@/made").Unknown.After, "touch "+b.root+"/made")
	if entries, _ := os.ReadDir(b.root); len(entries) > 0 {
		t.Errorf("the plan made %v", entries)
	}
}

func TestPlanDoubtsWhatAPackageMayBring(t *testing.T) {
	b := newBench(t, wire.Plan)
	b.write("old", "")
	request := b.request("file", "path", "@/default", "state", "absent")
	request.Journal = []change.Change{system.PackageChange("web", change.PackageState{}, change.PackageState{Version: "1"})}
	b.expect(b.runner.Run(t.Context(), request).Unknown.After, "web")
	b.run("file", "path", "@/old", "state", "absent")
	b.expect(b.reply("stat", "path", "@/old").Unknown != nil, false)
}
