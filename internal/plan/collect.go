package plan

import (
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
	"fixpoint/internal/run/hold"
)

// A Collector is the event.Sink that makes a plan.
type Collector struct {
	Rehearsed bool
	// Applied says that the events are those of a real run, and the summary is of what it has done.
	Applied     bool
	Diffs       bool
	DiffContext int

	hosts    map[string]*Host
	varying  map[[2]string][]string // by task and thing, what differs on every run
	unsteady map[[2]string]bool
	uses     map[hold.Key][]int // where a host's tasks are among its Tasks, whatever their items
}

func (c *Collector) host(name string) *Host {
	if c.hosts == nil {
		c.hosts = map[string]*Host{}
		c.uses = map[hold.Key][]int{}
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
		Name: result.Task.Name, Role: result.Task.Role, File: result.Task.Pos.File, Line: result.Task.Pos.Line, Status: result.Status,
		Handled: result.Ignored || result.Rescued, RanAhead: result.RanAhead, Diff: report.DiffLinesOf(result.Diff, c.DiffContext),
		Assumed: result.Untried && result.Command && result.Status == event.OK,
	}
	if result.IsItem {
		task.Item = value.Str(result.Label)
	}
	if result.Observation != nil {
		task.Unlisted = result.Observation.More
	}
	switch result.Status {
	case event.Unknown:
		task.DependsOn = result.DependsOn
	case event.Failed, event.Unreachable, event.HeldBack:
		task.Message = strings.Replace(result.Data.Text("msg"), "Task failed: outside the plan", "outside the plan", 1)
	case event.OK, event.Changed, event.Skipped:
	}
	c.noteChanges(result, &task)
	host := c.host(result.Host)
	use := hold.Key{Host: result.Host, Use: result.Task.Use}
	c.uses[use] = append(c.uses[use], len(host.Tasks))
	host.Tasks = append(host.Tasks, task)
}

func (c *Collector) noteChanges(result *event.Result, task *Task) {
	if at := slices.IndexFunc(result.Changes, func(c change.Change) bool { return c.Refused }); at >= 0 {
		var refused ledger
		refused.note(result.Changes[at], result)
		task.Refused = refused.resources(func(of change.Change) []string { return report.ContentDiff(of, c.DiffContext) })
	}
	if result.Real && !c.Rehearsed && !c.Applied { // it says check_mode: false, so its changes are not still to come
		task.Ran = result.Status != event.Unreachable
		var done ledger
		record(&done, result, func(change.Change) bool { return true })
		task.Altered = done.resources(c.diff)
		return
	}
	ranAndFailed := c.Applied && task.Handled && result.Data.Is("changed")
	record(&c.host(result.Machine).pending, result, func(c change.Change) bool {
		isProbe := c.Kind == change.Effect && result.Status != event.Changed && !ranAndFailed
		isPretended := result.Pretended && !c.Observed
		return !c.Incidental && !c.Refused && !isProbe && !isPretended
	})
}

// record notes those of a result's changes that count. A task that says changed and has none is noted as a whole.
func record(l *ledger, result *event.Result, counts func(change.Change) bool) {
	declared := false
	for _, c := range result.Changes {
		if counts(c) {
			l.note(c, result)
			declared = true
		}
	}
	if result.Status == event.Changed && !declared && !result.Pretended {
		l.note(change.Change{Kind: change.Effect}, result)
	}
}

func (c *Collector) diff(of change.Change) []string {
	if !c.Diffs || of.Kind == change.Device { // its commands say it better
		return nil
	}
	return report.ContentDiff(of, c.DiffContext)
}

// markVarying takes from a saved plan's steps what differs on every run.
func (c *Collector) markVarying(steps []*hold.Step) {
	c.varying = map[[2]string][]string{}
	c.unsteady = map[[2]string]bool{}
	for _, step := range steps {
		if step.Loosened {
			c.markLoosened(step)
		}
		for _, expected := range slices.Concat(step.Changes, step.Wrote) {
			if expected.Unsteady {
				c.unsteady[[2]string{step.Task, expected.Label}] = true
			}
			if len(expected.Varies) > 0 {
				c.varying[[2]string{step.Task, expected.Label}] = expected.Varies
			}
		}
	}
}

// markLoosened makes a task unknown, since apply cannot hold it to what the plan shows.
func (c *Collector) markLoosened(step *hold.Step) {
	for _, at := range c.uses[hold.Key{Host: step.Host, Use: step.Use}] {
		if task := &c.hosts[step.Host].Tasks[at]; !task.Ran && (task.Status == event.OK || task.Status == event.Changed) {
			task.Status = event.Unknown
			task.Assumed = false
			task.Message = "a second plan did not find it the same, so apply cannot hold it to this one"
		}
	}
}

// Plan returns what has been collected.
func (c *Collector) Plan() *Plan {
	plan := &Plan{Version: FormatVersion, Rehearsed: c.Rehearsed, Applied: c.Applied, Hosts: []*Host{}}
	for _, host := range c.hosts {
		host.Resources = host.pending.resources(c.diff)
		for i, r := range host.Resources {
			host.Resources[i].Varies = c.varying[[2]string{r.Tasks[len(r.Tasks)-1], r.Name}]
			host.Resources[i].Unsteady = slices.ContainsFunc(r.Tasks, func(task string) bool { return c.unsteady[[2]string{task, r.Name}] })
		}
		plan.Totals.count(host)
		if len(host.Tasks)+len(host.Resources) > 0 {
			plan.Hosts = append(plan.Hosts, host)
		}
	}
	slices.SortFunc(plan.Hosts, func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	return plan
}

// Join returns the plans of several runs as one. A host that is in more than one has their tasks in order.
func Join(plans []*Plan) *Plan {
	joined, byName := &Plan{Version: FormatVersion, Hosts: []*Host{}}, map[string]*Host{}
	for _, plan := range plans {
		for _, host := range plan.Hosts {
			if byName[host.Name] == nil {
				byName[host.Name] = &Host{Name: host.Name, Resources: []Resource{}}
				joined.Hosts = append(joined.Hosts, byName[host.Name])
			}
			whole := byName[host.Name]
			whole.Resources = append(whole.Resources, host.Resources...)
			whole.Tasks = append(whole.Tasks, host.Tasks...)
			joined.Totals.count(host)
		}
	}
	return joined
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
		if resource.Unvalidated {
			t.Unvalidated++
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
		if task.Assumed {
			t.Assumed++
		}
		t.Unlisted += task.Unlisted
	}
}
