package task

import (
	"cmp"
	"errors"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/project/playbook"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// Registered is the item's result as a playbook sees it.
func (it *ItemResult) Registered() value.Value {
	if it.DependsOn != "" {
		return value.Unknown{Task: it.DependsOn}
	}
	if it.mayHaveFailed != "" {
		result := public(it.Result).Copy()
		result.Set("failed", value.Unknown{Task: it.mayHaveFailed})
		return result
	}
	return public(it.Result)
}

// public drops the keys that Ansible keeps to itself.
func public(result *value.Dict) *value.Dict {
	clean := result
	for name := range result.Named() {
		if !strings.HasPrefix(name, "_ansible_") {
			continue
		}
		if clean == result {
			clean = result.Copy()
		}
		clean.Delete(name)
	}
	return clean
}

// shown is a result as reports may have it.
func (it *ItemResult) shown(result *value.Dict) *value.Dict {
	if it.NoLog {
		return censor(result)
	}
	return public(result)
}

func censor(result *value.Dict) *value.Dict {
	hidden := value.NewDict("censored", censored)
	for _, key := range []string{"attempts", "changed", "retries"} {
		if v, ok := result.Lookup(key); ok {
			hidden.Set(key, v)
		}
	}
	return hidden
}

// refusesDiff reports whether the task says diff: false.
func (it *item) refusesDiff() bool { return it.job.Task.Keyword(playbook.Diff) != nil && !it.diff }

// event reports the item. Of a no_log task it has no label, error, arguments or diff.
func (it *item) event() *event.Result {
	step := &it.step
	reachedHost := step.Called || step.OnDevice
	e := &event.Result{
		Task: it.job.Info, Host: it.job.Host.Name, Machine: it.machine(), Delegate: it.delegateLabel(),
		Status: it.Status, Data: it.shown(it.Result), DependsOn: it.DependsOn, Ignored: it.ignored, NoLog: it.NoLog,
		Real: step.Mode == wire.Live && reachedHost, RanAhead: step.RanAhead, Observation: step.Observation,
		BadArguments: it.Status == event.Failed && it.ending.problem == wire.UnknownArguments,
	}
	if _, unsupported := errors.AsType[*argspec.UnsupportedError](it.ending.cause); unsupported {
		e.BadArguments = true
	}
	e.Checked = step.Mode == wire.Check
	e.Untried = step.Untried
	e.Pretended = step.AlwaysCheck
	if step.Module != nil {
		e.Module = step.Module.FQCN
		e.Command = step.Module.Command
		e.Local = step.Module.IsLocal()
		e.Beyond = it.runner.Record && step.Args != nil && step.Module.Reach(step.Args) != module.Nothing
	}
	if it.runner.Record {
		e.Changes = step.Changes
		e.NoDiff = it.refusesDiff()
	}
	if it.NoLog {
		e.Label = event.CensoredLabel
		return e
	}
	e.Label = it.Label
	e.Err = it.ending.cause
	e.Verbose = it.ending.verbose
	if it.runner.Record || it.runner.project.Observed() {
		e.Args = it.Args
	}
	if it.diff && it.Status == event.Changed {
		e.Diff = diffsOf(it.Result)
	}
	if step.OnDevice {
		it.runner.Devices.Mask(e)
	}
	return e
}

func (it *item) delegateLabel() string {
	switch {
	case it.delegate == nil:
		return it.ending.badDelegate
	case it.Status == event.Unreachable: // Ansible shows no address here
		name, _, _ := strings.Cut(it.delegate.label, "(")
		return name
	}
	return it.delegate.label
}

func diffsOf(result *value.Dict) (diffs []*value.Dict) {
	for _, diff := range append([]value.Value{result.Get("diff")}, result.List("diff").Items()...) {
		if diff, ok := diff.(*value.Dict); ok && diff.Len() > 0 {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

func (it *item) outcome() *Outcome {
	registered := it.Registered()
	if result, ok := registered.(*value.Dict); ok && result.Has("invocation") { // Ansible keeps it only for a loop's items
		result = result.Copy()
		result.Delete("invocation")
		registered = result
	}
	outcome := &Outcome{Result: registered, Event: it.event(), Items: []ItemResult{it.ItemResult}}
	if it.Status == event.Failed {
		outcome.Invocation = cmp.Or(it.Result.Dict("invocation"), invocation(it.ending.request))
	}
	return outcome
}

func (it *item) showWarnings() {
	if it.NoLog {
		return
	}
	for _, warning := range it.Result.List("warnings").All() {
		it.runner.project.Warn(value.Str(warning), fault.Pos{})
	}
	for _, deprecation := range it.Result.List("deprecations").All() {
		if details, ok := deprecation.(*value.Dict); ok {
			it.runner.project.Deprecated(details.Text("msg"), "", fault.Pos{})
		}
	}
}
