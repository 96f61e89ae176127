// Package plan sums up what a run would do, from the events of a run that does not do it.
package plan

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
)

// FormatVersion is the version of the JSON report.
const FormatVersion = 1

// A Plan is the answer, and the shape of the JSON report.
type Plan struct {
	Version   int     `json:"version"`
	Rehearsed bool    `json:"rehearsed"`
	Totals    Totals  `json:"totals"`
	Hosts     []*Host `json:"hosts"`
}

// Totals count over all hosts.
type Totals struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Remove  int `json:"remove"`
	Run     int `json:"run"`
	Unknown int `json:"unknown"`
	Failed  int `json:"failed"`
	Ran     int `json:"ran,omitempty"` // tasks that the plan has really run
}

// A Host is the plan for one machine.
type Host struct {
	Name      string     `json:"name"`
	Resources []Resource `json:"resources"`
	Tasks     []Task     `json:"tasks"`

	pending ledger
}

// A Task is one result on a host: a task's, or one item's.
type Task struct {
	Name   string       `json:"name"`
	Item   string       `json:"item,omitempty"`
	File   string       `json:"file"`
	Line   int          `json:"line"`
	Status event.Status `json:"status"`
	// DependsOn names the task that makes this one unknown.
	DependsOn string `json:"depends_on,omitempty"`
	Message   string `json:"message,omitempty"`
	Handled   bool   `json:"handled,omitempty"` // a failure that is ignored or rescued
	// Ran says that the plan has really run it, and Altered what it did.
	Ran      bool       `json:"ran,omitempty"`
	Altered  []Resource `json:"altered,omitempty"`
	RanAhead bool       `json:"ran_ahead,omitempty"` // it really ran, ahead of pending changes
	Diff     []string   `json:"diff,omitempty"`
}

func (t Task) isUnknown() bool { return t.Status == event.Unknown || t.Status == event.HeldBack }

func (t Task) isFailure() bool {
	return (t.Status == event.Failed || t.Status == event.Unreachable) && !t.Handled
}

// The statuses of --detailed-exitcode.
const (
	StatusNothing = 0
	StatusFailure = 1
	StatusChanges = 2
	StatusUnknown = 5
)

// DetailedStatus is the exit status of a drift check whose run did not fail.
func (p *Plan) DetailedStatus() int {
	changes := slices.ContainsFunc(p.Hosts, func(host *Host) bool {
		return len(host.Resources) > 0 || slices.ContainsFunc(host.Tasks, func(task Task) bool { return task.Status == event.Changed })
	})
	switch {
	case changes:
		return StatusChanges
	case p.Totals.Unknown > 0:
		return StatusUnknown
	}
	return StatusNothing
}

// Render returns the report in the format that a file's name asks for.
func (p *Plan) Render(name string) ([]byte, error) {
	if strings.EqualFold(filepath.Ext(name), ".html") {
		return p.html()
	}
	text, err := json.MarshalIndent(p, "", "  ")
	return append(text, '\n'), err
}
