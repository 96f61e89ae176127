package observe

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
)

// A process that ends this soon after its task was only finishing.
const lingerTime = 250 * time.Millisecond

// table returns the words of each line of a file.
func table(path string) (rows [][]string) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

// orphans returns the programs of the processes that a login has left behind, by their ids and starts.
// A service's processes are not among them: it is watched as a whole.
func (o *Observer) orphans() map[string]string {
	proc := o.tree.proc()
	own, _ := os.ReadFile("/proc/self/cgroup")
	entries, _ := os.ReadDir(proc)
	found := map[string]string{}
	for _, entry := range entries {
		if first := entry.Name()[0]; first < '1' || first > '9' {
			continue
		}
		folder := proc + "/" + entry.Name()
		status, _ := os.ReadFile(folder + "/stat")
		end := bytes.LastIndexByte(status, ')')
		fields := strings.Fields(string(status[end+1:]))
		const state, parent, started = 0, 1, 19
		if end < 0 || len(fields) <= started || fields[parent] != "1" || fields[state] == "Z" {
			continue
		}
		group, _ := os.ReadFile(folder + "/cgroup")
		line, _ := os.ReadFile(folder + "/cmdline")
		ofLogin := bytes.Equal(group, own) || bytes.Contains(group, []byte("/session-")) || bytes.Contains(group, []byte("/init.scope"))
		if ofLogin && !bytes.Contains(line, []byte(wire.AgentFlag)) {
			found[entry.Name()+" "+fields[started]] = string(status[bytes.IndexByte(status, '(')+1 : end])
		}
	}
	return found
}

// survivors returns a change for each program that has been left running since the last look.
func (o *Observer) survivors() (changes []change.Change) {
	was, now := o.processes, o.orphans()
	isNew := func(id string) bool { return was != nil && was[id] == "" }
	if slices.ContainsFunc(slices.Collect(maps.Keys(now)), isNew) {
		time.Sleep(lingerTime)
		now = o.orphans()
	}
	o.processes = now
	idsOf := func(processes map[string]string, program string) string {
		var ids []string
		for id, name := range processes {
			if name == program {
				ids = append(ids, strings.Fields(id)[0])
			}
		}
		slices.Sort(ids)
		return strings.Join(ids, " ")
	}
	var programs []string
	for id, program := range now {
		if isNew(id) {
			programs = append(programs, program)
		}
	}
	slices.Sort(programs)
	for _, program := range slices.Compact(programs) {
		changes = append(changes, settingChange("process "+program, idsOf(was, program), idsOf(now, program)))
	}
	return changes
}
