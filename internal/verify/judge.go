package verify

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
)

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
	f.Evidence = Evidence{File: f.File, Line: f.Line, Run: o.run.number, Course: o.course(effect), Unwatched: o.whyNotProved()}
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
		f.Evidence.Ignored = o.ignoredPaths()
		for _, handler := range o.handlersThatAlter() {
			f.Priority = "high"
			f.Evidence.Handlers = append(f.Evidence.Handlers, h.place(handler))
			for _, t := range handler.altered()[:min(len(handler.altered()), maxShown)] {
				f.Evidence.Changes = append(f.Evidence.Changes, describe(t.Change))
			}
		}
	}
	var conflicting *outcome
	if effect != Error && o.repeatsByDesign() {
		f.Cause = Inherent
	} else {
		conflicting = o.conflicting(effect)
	}
	if conflicting != nil {
		f.Scope = "playbook"
		f.Other = new(h.place(conflicting))
	}
	f.Remedy = o.remedy(f, conflicting)
	return f
}

func (h *history) report() *Report {
	r := &Report{Version: FormatVersion, Rehearsed: h.Rehearsed, Runs: len(h.runs), Findings: []*Finding{}, Accepted: []*Finding{}, Unwatched: Notes{}, Unjudged: Notes{}, Lost: []string{}}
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
		if !repeated[o.host] && !slices.Contains(o.task.Tags, onceTag) && !o.task.Handler {
			r.Lost = including(r.Lost, o.host)
		}
	}
	r.noteUnjudged(h)
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(a.Effect.rank()-b.Effect.rank(), strings.Compare(a.Priority, b.Priority), a.silentFirst()-b.silentFirst())
	})
	r.Findings = joinUses(r.Findings)
	r.CheckMode, r.Drift = h.checkMode(), h.drift(found)
	return r
}

// joinUses makes one finding of a task that is its own cause, in the same way, in several uses of its role or file.
func joinUses(findings []*Finding) []*Finding {
	first := map[string]*Finding{}
	return slices.DeleteFunc(findings, func(f *Finding) bool {
		key := fmt.Sprint(f.Place, f.Effect, f.Priority, f.Silent, f.Remedy)
		if f.Other != nil || first[key] == nil {
			first[key] = f
			return false
		}
		for _, host := range f.Evidence.Hosts {
			first[key].Evidence.Hosts = including(first[key].Evidence.Hosts, host)
		}
		first[key].Evidence.More += len(f.Evidence.Changes) + f.Evidence.More
		return true
	})
}

func (f *Finding) silentFirst() int {
	if f.Silent {
		return 0
	}
	return 1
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
	} else if why := o.whyNotProved(); why != "" {
		r.Unwatched.add(h, o, why, Remedy{})
	}
	effect := h.effect(o)
	if effect == "" {
		return
	}
	f := found[o.id()]
	if f == nil {
		f = h.finding(o, effect)
		found[o.id()] = f
		if o.accepted() && effect != Error {
			r.Accepted = append(r.Accepted, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
	} else if effect.rank() < f.Effect.rank() {
		hosts := f.Evidence.Hosts
		*f = *h.finding(o, effect)
		f.Evidence.Hosts = hosts
		if effect == Error && slices.Contains(r.Accepted, f) {
			r.Accepted = slices.DeleteFunc(r.Accepted, func(other *Finding) bool { return other == f })
			r.Findings = append(r.Findings, f)
		}
	}
	f.Evidence.Hosts = including(f.Evidence.Hosts, o.host)
}

// Status is the exit status. failOn has the values of --fail-on.
func (r *Report) Status(failOn []string) int {
	lowPasses := slices.Contains(failOn, "high") && !slices.Contains(failOn, "low")
	switch {
	case slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Priority == "high" || !lowPasses }),
		slices.Contains(failOn, "check_mode") && !r.CheckMode.Sound(),
		slices.Contains(failOn, "drift") && len(r.Drift) > 0:
		return StatusFindings
	case len(r.Lost) > 0, slices.Contains(failOn, "unwatched") && (len(r.Unwatched) > 0 || r.EndedEarly):
		return StatusNotProved
	}
	return 0
}
