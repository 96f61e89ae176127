package journal

import (
	"cmp"
	"path"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
)

// entries are what a plan would have done to one machine so far, in order.
type entries struct {
	mu       sync.Mutex
	changes  []change.Change
	authors  []uint64        // the agent that each change came from, or 0
	sent     map[uint64]int  // how many each agent knows of
	latest   map[string]int  // the last change of each name
	programs map[string]bool // the names of those that packages bring
	// These are the tasks behind the last change that counts, and the last package or effect.
	lastCounting, lastOpaque string
}

func newEntries() *entries {
	return &entries{sent: map[uint64]int{}, latest: map[string]int{}, programs: map[string]bool{}}
}

func (j *entries) add(author uint64, task string, changes ...change.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range changes {
		c.Task = task
		if c.File != nil {
			c.File = new(*c.File)
			c.File.Before.DropContent()
			j.supersede(c)
			if folder, name := path.Split(c.Name); c.Incidental && strings.HasSuffix(folder, "bin/") {
				j.programs[name] = true
			}
		}
		if !c.Incidental {
			j.lastCounting = task
		}
		if !c.Incidental && (c.Kind == change.Effect || c.Kind == change.Package) {
			j.lastOpaque = task
		}
		j.latest[c.Name] = len(j.changes)
		j.changes = append(j.changes, c)
		j.authors = append(j.authors, author)
	}
}

// supersede drops the content that a later change replaces, so that a file is kept once however often it is edited.
func (j *entries) supersede(later change.Change) {
	at, known := j.latest[later.Name]
	if known && j.changes[at].File != nil && later.File.Before.Links <= 1 {
		j.changes[at] = j.changes[at].WithoutContent()
	}
}

// unseenBy returns the changes that an agent has neither made nor been given, and counts them as given.
func (j *entries) unseenBy(agent uint64) (changes []change.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := j.sent[agent]; i < len(j.changes); i++ {
		if j.authors[i] != agent {
			changes = append(changes, j.changes[i])
		}
	}
	j.sent[agent] = len(j.changes)
	return changes
}

// lastTask returns the task behind the last change that counts, or "".
func (j *entries) lastTask() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lastCounting
}

// taskThatMayBring returns the task behind the last package or command, or "".
func (j *entries) taskThatMayBring() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lastOpaque
}

// bringsProgram reports whether a pending package has a program of this name.
func (j *entries) bringsProgram(program string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.programs[path.Base(program)]
}

// find returns the last change of a name.
func (j *entries) find(name string) (change.Change, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	at, known := j.latest[name]
	if !known {
		return change.Change{}, false
	}
	return j.changes[at], true
}

// taskOf returns the last task that made a change of this name, or else any change.
func (j *entries) taskOf(name string) string {
	c, _ := j.find(name)
	return cmp.Or(c.Task, j.lastTask())
}
