// Package plan sums up what a run would do, from the events of a run that does not do it.
package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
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
}

// A Host is the plan for one machine.
type Host struct {
	Name      string     `json:"name"`
	Resources []Resource `json:"resources"`
	Tasks     []Task     `json:"tasks"`

	steps []*step
	index map[[2]string]*step
}

// A Task is one result on a host: a task's, or one item's.
type Task struct {
	Name   string       `json:"name"`
	Item   string       `json:"item,omitempty"`
	File   string       `json:"file"`
	Line   int          `json:"line"`
	Status event.Status `json:"status"`
	// DependsOn names the task that makes this one unknown.
	DependsOn string   `json:"depends_on,omitempty"`
	Message   string   `json:"message,omitempty"`
	Handled   bool     `json:"handled,omitempty"`   // a failure that is ignored or rescued
	RanAhead  bool     `json:"ran_ahead,omitempty"` // it really ran, ahead of pending changes
	Diff      []string `json:"diff,omitempty"`
}

// A Collector is the event.Sink that makes a plan.
type Collector struct {
	Rehearsed   bool
	Diffs       bool
	DiffContext int

	hosts map[string]*Host
}

func (c *Collector) host(name string) *Host {
	if c.hosts == nil {
		c.hosts = map[string]*Host{}
	}
	if c.hosts[name] == nil {
		c.hosts[name] = &Host{Name: name, Tasks: []Task{}, index: map[[2]string]*step{}}
	}
	return c.hosts[name]
}

// Handle implements event.Sink.
func (c *Collector) Handle(e event.Event) {
	result, ok := e.(*event.Result)
	if !ok || result.Looped {
		return
	}
	task := Task{
		Name: result.Task.Name, File: result.Task.Pos.File, Line: result.Task.Pos.Line, Status: result.Status,
		Handled: result.Ignored || result.Rescued, RanAhead: result.RanAhead, Diff: report.DiffLinesOf(result.Diff, c.DiffContext),
	}
	if result.IsItem {
		task.Item = value.Str(result.Label)
	}
	switch result.Status {
	case event.Unknown:
		task.DependsOn = result.Data.Text("unknown")
	case event.Failed, event.Unreachable, event.HeldBack:
		task.Message = result.Data.Text("msg")
	}
	host := c.host(result.Host)
	host.Tasks = append(host.Tasks, task)
	c.record(result)
}

// record notes a result's changes with the machine that they would happen on.
func (c *Collector) record(result *event.Result) {
	machine, changed, said := c.host(result.Machine), result.Status == event.Changed, false
	if result.Real && !c.Rehearsed {
		if changed { // it says check_mode: false, and a real run would do it again
			machine.note(change.Change{Kind: change.Effect}, result.Task.Name)
		}
		return
	}
	for _, ch := range result.Changes {
		if !ch.Incidental && (changed || ch.Kind != change.Effect) {
			machine.note(ch, result.Task.Name)
			said = true
		}
	}
	if changed && !said {
		machine.note(change.Change{Kind: change.Effect}, result.Task.Name)
	}
}

// Plan returns what has been collected.
func (c *Collector) Plan() *Plan {
	plan := &Plan{Version: FormatVersion, Rehearsed: c.Rehearsed, Hosts: []*Host{}}
	for _, host := range c.hosts {
		host.Resources = []Resource{}
		for _, step := range host.steps {
			if resource, differs := step.resource(c.Diffs, c.DiffContext); differs {
				host.Resources = append(host.Resources, resource)
				*map[Action]*int{Add: &plan.Totals.Add, Change: &plan.Totals.Change, Remove: &plan.Totals.Remove, Run: &plan.Totals.Run}[resource.Action]++
			}
		}
		for _, task := range host.Tasks {
			if task.isUnknown() {
				plan.Totals.Unknown++
			} else if task.isFailure() {
				plan.Totals.Failed++
			}
		}
		if len(host.Tasks)+len(host.Resources) > 0 {
			plan.Hosts = append(plan.Hosts, host)
		}
	}
	slices.SortFunc(plan.Hosts, func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	return plan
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
	changes := p.Totals.Add+p.Totals.Change+p.Totals.Remove+p.Totals.Run > 0 || slices.ContainsFunc(p.Hosts, func(host *Host) bool {
		return slices.ContainsFunc(host.Tasks, func(task Task) bool { return task.Status == event.Changed })
	})
	switch {
	case changes:
		return StatusChanges
	case p.Totals.Unknown > 0:
		return StatusUnknown
	}
	return StatusNothing
}

// JSON is the report for programs.
func (p *Plan) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(p, "", "  ")
	return append(text, '\n'), err
}
