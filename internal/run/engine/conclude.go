package engine

import (
	"fmt"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/action/control"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/run/task"
)

// conclude takes a job's outcome into the host's state, and reports it.
func (r *round) conclude(done finished) {
	done = r.debug(done)
	r.abort(done.err)
	if r.err != nil || r.ctx.Err() != nil {
		return
	}
	for _, e := range done.held {
		r.project.Emit(e)
	}
	m, outcome := r.hosts[done.index], done.outcome
	report, totals := outcome.Event, &m.totals
	changed := report.Data.Is("changed")
	switch report.Status {
	case event.Skipped:
		totals.Skipped++
	case event.Unreachable, event.Failed:
		r.concludeFailure(m, outcome)
	case event.Unknown, event.HeldBack:
		totals.Unknown++
		r.keep(m, outcome)
	default:
		m.ranTaskOf(r.task.Role)
		r.keep(m, outcome)
		if r.err != nil {
			return
		}
		if !r.includes.add(r, m, outcome) {
			totals.OK++
			totals.Changed += count(changed)
		}
	}
	r.remember(m, outcome)
	if name := r.task.Register(); name != "" {
		for _, host := range r.recipients(m) {
			host.Set(name, outcome.Result)
		}
	}
	if !done.reported {
		r.project.Emit(report)
	}
}

func (r *round) concludeFailure(m *member, outcome *task.Outcome) {
	report := outcome.Event
	if report.Ignored {
		m.totals.OK++
		m.totals.Ignored++
		m.totals.Changed += count(report.Data.Is("changed"))
	}
	switch {
	case report.Status == event.Unreachable && report.Ignored:
		r.ignoredUnreachable = true
	case report.Status == event.Unreachable:
		r.recordUnreachable(m)
	case report.Ignored:
		m.ranTaskOf(r.task.Role)
		r.ignoredHosts = append(r.ignoredHosts, m)
	default:
		m.ranTaskOf(r.task.Role)
		r.recordFailure(m, outcome)
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// recipients is the hosts that get a job's facts and result: all of the batch after run_once.
func (r *round) recipients(m *member) []*vars.Host {
	if !r.runOnce {
		return []*vars.Host{m.vars}
	}
	var hosts []*vars.Host
	for _, other := range r.members {
		if other.takesPart() {
			hosts = append(hosts, other.vars)
		}
	}
	return hosts
}

// keep records the facts, figures and notifications of a job that succeeded.
func (r *round) keep(m *member, outcome *task.Outcome) {
	for _, item := range outcome.Items {
		m.doubt(item.MayFail)
		if facts := item.Result.Dict("ansible_facts"); facts != nil {
			hosts := []*vars.Host{item.FactsFor}
			if item.FactsFor == nil {
				hosts = r.recipients(m)
			}
			for _, host := range hosts {
				r.keepFacts(host, facts, item)
			}
		}
		if item.AddedHost != "" {
			r.addHost(item.AddedHost)
		}
		if stats := item.Result.Dict("ansible_stats"); stats != nil {
			r.keepStats(m, stats)
		}
		for _, name := range item.Notify {
			if item.Status == event.Unknown || item.Status == event.HeldBack {
				r.notify(m, notification{name, item.DependsOn}, r.task.Pos)
			} else if outcome.Event.Status == event.Changed {
				r.notify(m, notification{name: name}, r.task.Pos)
				r.noteHandlers(outcome.Event, name)
			}
		}
	}
}

// noteHandlers tells a run that records changes which handlers a result has notified.
func (r *round) noteHandlers(result *event.Result, notification string) {
	for _, handler := range r.answering(notification) {
		if r.tasks.Record && !slices.Contains(result.Notifies, handler.Pos) {
			result.Notifies = append(result.Notifies, handler.Pos)
		}
	}
}

func (r *round) keepFacts(host *vars.Host, facts *value.Dict, item task.ItemResult) {
	switch item.Sets {
	case action.NoVariables, action.Inventory:
		return
	case action.IncludedVariables:
		host.Include(facts)
		return
	case action.HostVariables:
		for name, v := range facts.Named() {
			if sealed := item.Sealed[name]; sealed != nil {
				v = sealed
			}
			host.Set(name, v)
		}
		if !item.Result.Is(control.CacheableKey) {
			return
		}
	case action.Facts:
	}
	if err := host.AddFacts(facts); err != nil {
		r.project.Warn(fmt.Sprintf("Could not write the fact cache of %s: %v", host.Name, err), r.task.Pos)
	}
}

func (r *round) keepStats(m *member, stats *value.Dict) {
	figures := []**value.Dict{&r.custom}
	if perHost, given := stats.Lookup("per_host"); !given || value.Truth(perHost) {
		figures = nil
		for _, host := range r.recipients(m) {
			figures = append(figures, &r.host(host.Name).totals.Custom)
		}
	}
	for _, kept := range figures {
		*kept = (*kept).Copy()
		for name, v := range stats.Dict("data").Named() {
			if old, ok := (*kept).Lookup(name); ok && stats.Get("aggregate") != false {
				v = aggregate(old, v)
			}
			(*kept).Set(name, v)
		}
	}
}

// aggregate adds a figure to an earlier one. As in Ansible, one of another type is dropped.
func aggregate(old, added value.Value) value.Value {
	if value.TypeName(old) != value.TypeName(added) {
		return old
	}
	switch old := old.(type) {
	case int:
		n, _ := added.(int)
		return old + n
	case float64:
		return old + added.(float64)
	case bool:
		return count(old) + count(added.(bool))
	case string:
		return old + value.Str(added)
	case *value.List:
		sum := value.NewList()
		sum.Append(old.Items()...)
		sum.Append(added.(*value.List).Items()...)
		return sum
	case *value.Dict:
		return value.Merge(old, added.(*value.Dict))
	}
	return added
}
