package verify

import (
	"slices"
)

// FormatVersion is the version of the JSON report.
const FormatVersion = 1

// A Report is the answer, and the shape of the JSON report.
type Report struct {
	Version   int        `json:"version"`
	Rehearsed bool       `json:"rehearsed"`
	Runs      int        `json:"runs"`
	Hosts     []string   `json:"hosts"`
	Findings  []*Finding `json:"findings"` // worst first
	Accepted  []*Finding `json:"accepted"`
	// Unwatched are the tasks whose effects could not all be seen, and so are not proved.
	Unwatched Notes `json:"unwatched"`
	// Unjudged are the tasks that ran only in the first run. EndedEarly says that a meta task kept a repeat run from some.
	Unjudged   Notes `json:"unjudged"`
	EndedEarly bool  `json:"ended_early,omitempty"`
	// Lost are the hosts that a repeat run could not reach, or never came to.
	Lost      []string   `json:"lost"`
	CheckMode *CheckMode `json:"check_mode"`
	Drift     Notes      `json:"drift"`
	Tasks     []*Row     `json:"tasks"`
}

// A Place is a task and where it is written.
type Place struct {
	Task string `json:"task"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// An Effect is what a task does on a repeat run.
type Effect string

// The effects, worst first.
const (
	Error        Effect = "error"
	SideEffect   Effect = "side_effect"
	NoSideEffect Effect = "no_side_effect"
)

func (e Effect) rank() int { return slices.Index([]Effect{Error, SideEffect, NoSideEffect}, e) }

// The causes of a finding.
const (
	Usage    = "usage"
	Inherent = "inherent"
)

// A Course is how a finding goes on.
type Course string

// The courses. A host takes no more runs after an error, so that Stops.
const (
	Settles  Course = "settles"
	Repeats  Course = "repeats"
	Grows    Course = "grows"
	Stops    Course = "stops"
	NotKnown Course = "unknown"
)

// A Finding is a task that fails, reports changed or alters a host on a repeat run.
type Finding struct {
	Place
	Module   string   `json:"module"`
	Effect   Effect   `json:"effect"`
	Priority string   `json:"priority"`
	Silent   bool     `json:"silent"`
	Cause    string   `json:"cause"`
	Scope    string   `json:"scope"`
	Other    *Place   `json:"other,omitempty"` // in scope playbook
	Evidence Evidence `json:"evidence"`
	Remedy   Remedy   `json:"remedy"`
}

// Evidence is what was seen: in full on the first of the hosts.
type Evidence struct {
	File      string       `json:"file"`
	Line      int          `json:"line"`
	Hosts     []string     `json:"hosts"`
	Run       int          `json:"run"`
	Course    Course       `json:"course"`
	Changes   []Alteration `json:"changes,omitempty"`
	More      int          `json:"more_changes,omitempty"`
	Error     string       `json:"error,omitempty"`
	Unwatched string       `json:"unwatched,omitempty"`
	// Ignored are the paths that do not count, and that the task altered or names.
	Ignored []string `json:"ignored,omitempty"`
	// Handlers are those that a task which alters nothing has set off. Changes are then theirs.
	Handlers []Place `json:"handlers,omitempty"`
}

// An Alteration is one thing that a task altered.
type Alteration struct {
	Kind   string   `json:"kind"`
	Name   string   `json:"name"`
	Detail string   `json:"detail"`
	Diff   []string `json:"diff,omitempty"`
}

// A Remedy is advice. Its YAML holds keys to set on the task; under the task's own module, options to set.
type Remedy struct {
	Text     string `json:"text"`
	YAML     string `json:"yaml,omitempty"`
	Replaces bool   `json:"replaces_module,omitempty"` // the YAML's module takes the place of the task's
}

// CheckMode is how the playbook behaves under --check.
type CheckMode struct {
	ReachesEnd         bool   `json:"reaches_end"`          // on the hosts as found
	QuietWhenConverged *bool  `json:"quiet_when_converged"` // nil if no host converged
	Error              string `json:"error,omitempty"`
	Failures           Notes  `json:"failures"`
	Skipped            Notes  `json:"skipped"`
	Altered            Notes  `json:"altered"`
	Changed            Notes  `json:"changed"`
}

// Sound reports whether check mode ends, alters nothing, and is quiet when it should be.
func (c *CheckMode) Sound() bool {
	return c.ReachesEnd && len(c.Altered) == 0 && (c.QuietWhenConverged == nil || *c.QuietWhenConverged)
}

// A Note says something of a task that is no finding.
type Note struct {
	Place
	Hosts  []string `json:"hosts"`
	Reason string   `json:"reason"`
	Remedy Remedy   `json:"remedy,omitzero"`

	id taskID
}

// Notes have each task once.
type Notes []*Note

func (n *Notes) add(h *history, o *outcome, reason string, advice Remedy) {
	at := slices.IndexFunc(*n, func(note *Note) bool { return note.id == o.id() })
	if at < 0 {
		at = len(*n)
		*n = append(*n, &Note{Place: h.place(o), Reason: reason, Remedy: advice, id: o.id()})
	}
	(*n)[at].Hosts = including((*n)[at].Hosts, o.host)
}

func including(sorted []string, name string) []string {
	if at, found := slices.BinarySearch(sorted, name); !found {
		return slices.Insert(sorted, at, name)
	}
	return sorted
}

// A Row is a task's worst status in each run: one of play's, "silent", or "" where it did not run.
type Row struct {
	Place
	Handler bool     `json:"handler,omitempty"`
	Runs    []string `json:"runs"`
}

const silent = "silent"

// The exit statuses beyond 0.
const (
	StatusFindings  = 3
	StatusNotProved = 4
)
