package plan

import (
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
)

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
		c.hosts[name] = &Host{Name: name, Tasks: []Task{}}
	}
	return c.hosts[name]
}

// Handle implements event.Sink.
func (c *Collector) Handle(envelope event.Envelope) {
	result, ok := envelope.Event.(*event.Result)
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
		task.DependsOn = result.DependsOn
	case event.Failed, event.Unreachable, event.HeldBack:
		task.Message = result.Data.Text("msg")
	case event.OK, event.Changed, event.Skipped:
	}
	if result.Real && !c.Rehearsed { // it says check_mode: false, so its changes are not still to come
		task.Ran = result.Status != event.Unreachable
		var done ledger
		record(&done, result, func(change.Change) bool { return true })
		task.Altered = done.resources(c.diff)
	} else {
		record(&c.host(result.Machine).pending, result, func(c change.Change) bool {
			isProbe := c.Kind == change.Effect && result.Status != event.Changed
			return !c.Incidental && !isProbe
		})
	}
	host := c.host(result.Host)
	host.Tasks = append(host.Tasks, task)
}

// record notes those of a result's changes that count. A task that says changed and has none is noted as a whole.
func record(l *ledger, result *event.Result, counts func(change.Change) bool) {
	declared := false
	for _, c := range result.Changes {
		if counts(c) {
			l.note(c, result.Task.Name)
			declared = true
		}
	}
	if result.Status == event.Changed && !declared {
		l.note(change.Change{Kind: change.Effect}, result.Task.Name)
	}
}

func (c *Collector) diff(of change.Change) []string {
	if !c.Diffs || of.Kind == change.Device { // its commands say it better
		return nil
	}
	return report.ContentDiff(of, c.DiffContext)
}

// Plan returns what has been collected.
func (c *Collector) Plan() *Plan {
	plan := &Plan{Version: FormatVersion, Rehearsed: c.Rehearsed, Hosts: []*Host{}}
	for _, host := range c.hosts {
		host.Resources = host.pending.resources(c.diff)
		plan.Totals.count(host)
		if len(host.Tasks)+len(host.Resources) > 0 {
			plan.Hosts = append(plan.Hosts, host)
		}
	}
	slices.SortFunc(plan.Hosts, func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	return plan
}

func (t *Totals) count(host *Host) {
	for _, resource := range host.Resources {
		switch resource.Action {
		case Add:
			t.Add++
		case Change:
			t.Change++
		case Remove:
			t.Remove++
		case Run:
			t.Run++
		}
	}
	for _, task := range host.Tasks {
		if task.isUnknown() {
			t.Unknown++
		} else if task.isFailure() {
			t.Failed++
		}
		if task.Ran {
			t.Ran++
		}
	}
}
