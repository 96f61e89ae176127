// Package plan sums up what a run would do, from the events of a run that does not do it, and saves
// that so that a real run can be held to it.
package plan

import (
	"encoding/json"
	"fmt"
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
	Applied   bool    `json:"applied,omitempty"` // it tells what apply has done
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
	// Assumed counts the commands that are taken at their word that they change nothing.
	Assumed     int `json:"assumed,omitempty"`
	Unvalidated int `json:"unvalidated,omitempty"`
	Unlisted    int `json:"unlisted,omitempty"` // changes beyond those that a rehearsal lists
}

// A Host is the plan for one machine.
type Host struct {
	Name      string     `json:"name" redact:"keep"`
	Resources []Resource `json:"resources"`
	Tasks     []Task     `json:"tasks"`

	pending ledger
}

// A Task is one result on a host: a task's, or one item's.
type Task struct {
	Name   string       `json:"name"`
	Role   string       `json:"role,omitempty"`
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
	Assumed  bool       `json:"assumed,omitempty"`
	Unlisted int        `json:"unlisted,omitempty"`
	Refused  []Resource `json:"refused,omitempty"` // by apply, as outside the plan
}

func (t Task) isUnknown() bool {
	passedOver := t.Status == event.Unreachable && t.Handled
	return t.Status == event.Unknown || t.Status == event.HeldBack || passedOver
}

// SawAHost reports whether any task came to a host that was reached throughout.
func (p *Plan) SawAHost() bool {
	return slices.ContainsFunc(p.Hosts, func(host *Host) bool {
		return !slices.ContainsFunc(host.Tasks, func(task Task) bool { return task.Status == event.Unreachable })
	})
}

// Removals names all that the plan removes.
func (p *Plan) Removals() (lines []string) {
	for _, fold := range p.Folds() {
		for _, group := range fold.Removals {
			for _, line := range group.Lines {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: it removes the %s %s  %s", fold.Title(), line.Kind, oneLine(line.Name), line.Detail)))
			}
		}
	}
	return lines
}

func (p *Plan) dropDiffs() {
	for _, host := range p.Hosts {
		for i := range host.Resources {
			host.Resources[i].Diff = nil
		}
		for i, task := range host.Tasks {
			host.Tasks[i].Diff = nil
			for j := range task.Altered {
				task.Altered[j].Diff = nil
			}
		}
	}
}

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
	case p.Totals.Unknown > 0 || !p.SawAHost():
		return StatusUnknown
	}
	return StatusNothing
}

// Render returns the report in the format that a file's name asks for.
func (p *Plan) Render(name string) ([]byte, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".html":
		return p.html()
	case ".md":
		return p.markdown(), nil
	}
	text, err := json.MarshalIndent(p, "", "  ")
	return append(text, '\n'), err
}
