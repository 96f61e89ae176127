package verify

import (
	"cmp"
	"path/filepath"
	"slices"

	"fixpoint/internal/event"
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
	File    string       `json:"file"`
	Line    int          `json:"line"`
	Hosts   []string     `json:"hosts"`
	Run     int          `json:"run"`
	Course  Course       `json:"course"`
	Changes []Alteration `json:"changes,omitempty"`
	More    int          `json:"more_changes,omitempty"`
	Error   string       `json:"error,omitempty"`
	Doubt   string       `json:"unwatched,omitempty"`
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
		at, *n = len(*n), append(*n, &Note{Place: h.place(o), Reason: reason, Remedy: advice, id: o.id()})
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

func (h *history) place(o *outcome) Place {
	file := o.task.Pos.File
	if relative, err := filepath.Rel(h.WorkDir, file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	return Place{o.task.Name, file, o.task.Pos.Line}
}

func (h *history) finding(o *outcome, effect Effect) *Finding {
	const maxShown = 10
	f := &Finding{Place: h.place(o), Module: o.module, Effect: effect, Priority: "high", Cause: Usage, Scope: "task"}
	f.Evidence = Evidence{File: f.File, Line: f.Line, Run: o.run.number, Course: o.course(effect), Doubt: o.doubt()}
	altered := o.altered()
	for _, t := range altered[:min(len(altered), maxShown)] {
		f.Evidence.Changes = append(f.Evidence.Changes, describe(t.Change))
	}
	f.Evidence.More = len(altered) - len(f.Evidence.Changes)
	for _, it := range o.items {
		if it.observation != nil {
			f.Evidence.More += it.observation.More
		}
	}
	switch effect {
	case Error:
		f.Evidence.Error = o.newFailure().message()
	case SideEffect:
		f.Silent = !o.saysChanged()
	case NoSideEffect:
		f.Priority = "low"
	}
	var rival *outcome
	if effect != Error && o.repeatsByDesign() {
		f.Cause = Inherent
	} else if rival = o.rival(effect); rival != nil {
		other := h.place(rival)
		f.Scope, f.Other = "playbook", &other
	}
	f.Remedy = o.remedy(f, rival)
	return f
}

func (h *history) report() *Report {
	r := &Report{Version: FormatVersion, Rehearsed: h.Rehearsed, Runs: len(h.runs), Findings: []*Finding{}, Accepted: []*Finding{}, Unwatched: Notes{}, Lost: []string{}}
	found, rows := map[taskID]*Finding{}, map[taskID]*Row{}
	for _, run := range h.runs {
		for _, o := range run.outcomes {
			r.Hosts = including(r.Hosts, o.host)
			if rows[o.id()] == nil {
				rows[o.id()] = &Row{Place: h.place(o), Handler: o.task.Handler, Runs: make([]string, len(h.runs))}
				r.Tasks = append(r.Tasks, rows[o.id()])
			}
			rows[o.id()].note(o)
			if run.number > 1 {
				r.judge(h, o, found)
			}
		}
	}
	repeated := map[string]bool{}
	for _, o := range h.runs[1].outcomes {
		repeated[o.host] = true
	}
	for _, o := range h.runs[0].outcomes {
		// A failure under serial or any_errors_fatal keeps the run from later hosts.
		if !repeated[o.host] && !slices.Contains(o.task.Tags, "molecule-idempotence-notest") && !o.task.Handler {
			r.Lost = including(r.Lost, o.host)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(a.Effect.rank()-b.Effect.rank(), cmp.Compare(text(b.Silent), text(a.Silent)))
	})
	r.CheckMode, r.Drift = h.checkMode(), h.drift(found)
	return r
}

func (row *Row) note(o *outcome) {
	status := string(o.status)
	if o.status == event.OK && len(o.altered()) > 0 {
		status = silent
	}
	order := []string{"", "skipped", "ok", "unknown", "held_back", "changed", silent, "failed", "unreachable"}
	if cell := &row.Runs[o.run.number-1]; slices.Index(order, status) > slices.Index(order, *cell) {
		*cell = status
	}
}

// judge takes an outcome of a repeat run into the report. A task's finding is that of its worst effect.
func (r *Report) judge(h *history, o *outcome, found map[taskID]*Finding) {
	if o.status == event.Unreachable && !o.items[len(o.items)-1].handled {
		r.Lost = including(r.Lost, o.host)
	} else if why := o.doubt(); why != "" {
		r.Unwatched.add(h, o, why, Remedy{})
	}
	effect := h.effect(o)
	if effect == "" {
		return
	}
	f := found[o.id()]
	if f == nil {
		f = h.finding(o, effect)
		if found[o.id()] = f; o.accepted() && effect != Error {
			r.Accepted = append(r.Accepted, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
	} else if effect.rank() < f.Effect.rank() {
		hosts := f.Evidence.Hosts
		*f = *h.finding(o, effect)
		if f.Evidence.Hosts = hosts; effect == Error && slices.Contains(r.Accepted, f) {
			r.Accepted, r.Findings = slices.DeleteFunc(r.Accepted, func(other *Finding) bool { return other == f }), append(r.Findings, f)
		}
	}
	f.Evidence.Hosts = including(f.Evidence.Hosts, o.host)
}

// The exit statuses beyond 0.
const (
	StatusFindings = 3
	StatusLost     = 4
)

// Status is the exit status. failOn has the values of --fail-on.
func (r *Report) Status(failOn []string) int {
	lowPasses := slices.Contains(failOn, "high") && !slices.Contains(failOn, "low")
	switch {
	case slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Priority == "high" || !lowPasses }),
		slices.Contains(failOn, "check_mode") && !r.CheckMode.Sound(),
		slices.Contains(failOn, "drift") && len(r.Drift) > 0:
		return StatusFindings
	case len(r.Lost) > 0:
		return StatusLost
	}
	return 0
}
