// Package hold has the two layers behind a saved plan. A Recorder notes what each step of a plan or a
// rehearsal sets out to do. A Guard holds a real run to that: each request carries what its step may
// change, and the agent checks every change against it before making it.
//
// A step is known by its host, its task's use and its place in the loop, which are the same in every
// run of the same project. Things and their states are known by salted digests.
package hold

import "fixpoint/internal/core/change"

// A Leave says what a step may do besides its listed changes.
type Leave string

// The leaves. A step with none makes its listed changes, or runs its listed command, and no more.
const (
	// Undeclared is for work that only says that it would change something, such as a Python module.
	Undeclared Leave = "undeclared"
	Unknown    Leave = "unknown"
	// UnknownTasks is for an unknown include, whose tasks are not in the plan and may all run.
	UnknownTasks Leave = "unknown_tasks"
)

// A Key finds a step in another run.
type Key struct {
	Host string `json:"host"`
	Use  string `json:"use"`
	Item int    `json:"item,omitempty"` // from 1, in a loop
}

// A Step is what one item of a task is expected to do on one host.
type Step struct {
	Key     `redact:"keep"`
	Task    string   `json:"task"`
	Leave   Leave    `json:"leave,omitempty"`
	Changed bool     `json:"changed,omitempty"`
	Failed  bool     `json:"failed,omitempty"` // and that is ignored or rescued
	Changes []Change `json:"changes,omitempty"`
	Given   Given    `json:"given,omitempty" redact:"keep"`

	// The rest serves the summary, and is not saved.

	// Wrote has the other files that a rehearsed command has written, which the plan does not rely on.
	Wrote []Change `json:"-"`
	// Loosened says that a second plan has not borne the step out, so that it is held to less than the first one shows.
	Loosened bool `json:"-"`
}

// A Change is an expected change, with the thing's name for people.
type Change struct {
	Label string `json:"label"`
	// Varies names what differs on every run, such as the content, and is therefore not checked.
	Varies []string `json:"varies,omitempty" redact:"keep"`
	// Unsteady marks a thing that each plan found otherwise, so that how it is found is not checked.
	Unsteady bool `json:"unsteady,omitempty"`
	// Observed marks what a command did in a rehearsal. Only how it found the thing is checked.
	Observed        bool `json:"observed,omitempty"`
	change.Expected `redact:"keep"`
}

// Steps are found by their keys.
type Steps map[Key]*Step

// Index returns steps by their keys.
func Index(steps []*Step) Steps {
	index := make(Steps, len(steps))
	for _, step := range steps {
		index[step.Key] = step
	}
	return index
}

// Find returns a step, or else its whole task if the items of that were not known. It may be nil.
func (all Steps) Find(key Key) *Step {
	if step := all[key]; step != nil {
		return step
	}
	key.Item = 0
	return all[key]
}

func (s *Step) allowed() (all []change.Expected) {
	for _, c := range s.Changes {
		if !c.Observed {
			all = append(all, c.Expected)
		}
	}
	return all
}

// Split returns the changes that a step declares, and those that a rehearsal has observed.
func (s *Step) Split() (declared, observed []Change) {
	for _, c := range s.Changes {
		if c.Observed {
			observed = append(observed, c)
		} else {
			declared = append(declared, c)
		}
	}
	return declared, observed
}
