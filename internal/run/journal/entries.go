package journal

import (
	"cmp"
	"slices"
	"sync"

	"fixpoint/internal/core/change"
)

// entries are what a plan would have done to one machine so far, in order.
type entries struct {
	mu      sync.Mutex
	changes []change.Change
	authors []uint64       // the agent that each change came from, or 0
	sent    map[uint64]int // how many each agent knows of
}

func (j *entries) add(author uint64, task string, changes []change.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range changes {
		c.Task = task
		j.changes = append(j.changes, c)
		j.authors = append(j.authors, author)
	}
}

// addEffect enters a task of which it is not known what it would do.
func (j *entries) addEffect(task string) {
	j.add(0, task, []change.Change{{Kind: change.Effect, Name: task}})
}

func (j *entries) all() []change.Change {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clip(j.changes)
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

// last returns the task of the last change that matches, or "".
func (j *entries) last(matches func(change.Change) bool) string {
	for _, c := range slices.Backward(j.all()) {
		if matches(c) {
			return c.Task
		}
	}
	return ""
}

func (j *entries) lastTask() string {
	return j.last(func(change.Change) bool { return true })
}

// taskOf returns the last task that made a change of this name, or else any change.
func (j *entries) taskOf(name string) string {
	return cmp.Or(j.last(func(c change.Change) bool { return c.Name == name }), j.lastTask())
}

// taskThatMayAdd returns the task that would make an account, or else the last that may: a package or a command.
func (j *entries) taskThatMayAdd(user string) string {
	adds := func(c change.Change) bool { return c.Kind == change.User && c.Name == user && c.User.After.Exists() }
	mayAdd := func(c change.Change) bool {
		isCommand := c.Kind == change.Effect && !c.Incidental
		return isCommand || c.Kind == change.Package
	}
	return cmp.Or(j.last(adds), j.last(mayAdd))
}
