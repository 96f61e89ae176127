package task

import (
	"cmp"
	"errors"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
	"fixpoint/internal/template/jinja"
)

// judge completes an action's result, and applies changed_when and failed_when to it.
func (it *item) judge() {
	it.completeResult()
	if it.step.Unsure != "" {
		distrust(it.Result, it.step.Unsure)
	}
	result := it.Result
	changedWhen, failedWhen := it.conditions(playbook.ChangedWhen), it.conditions(playbook.FailedWhen)
	if changedWhen == nil && failedWhen == nil && it.conditions(playbook.Until) == nil {
		return
	}
	it.seeOwnResult()
	if result.Has("skipped") || it.ending.problem == wire.OutputCut { // no condition can be judged on a part
		return
	}
	if changedWhen != nil && !it.override(changedWhen, "changed") {
		return
	}
	if failedWhen == nil || !it.override(failedWhen, "failed") {
		return
	}
	result.Set("failed_when_result", result.Get("failed"))
	if !result.Is("failed") && result.Has("exception") {
		exception, _ := result.Delete("exception")
		result.Set("failed_when_suppressed_exception", exception)
	}
}

// completeResult adds the keys that every result has, and that modules may leave out.
func (it *item) completeResult() {
	result := it.Result
	it.Sets = it.step.Module.Sets()
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := result.Get(stream).(string); ok && !result.Has(stream+"_lines") {
			result.Set(stream+"_lines", value.ListOf(jinja.SplitLines(text, false)))
		}
	}
	if !result.Has("failed") {
		rc, has := result.Lookup("rc")
		_, unknown := rc.(value.Unknown)
		result.Set("failed", has && !unknown && rc != 0 && rc != "0")
	}
	if !result.Has("changed") {
		result.Set("changed", false)
	}
	if result.Is("failed") && it.step.Routed() && !it.step.Module.Is("raw") {
		it.addException()
	}
}

func (it *item) addException() {
	if !it.Result.Has("exception") {
		it.Result.Set("exception", "(traceback unavailable)")
	}
}

// override sets a key of the result from conditions, and reports whether they could be evaluated.
func (it *item) override(conditions *playbook.Setting, key string) bool {
	holds, err := it.allHold(conditions)
	if unknown, ok := errors.AsType[*template.UnknownError](err); ok {
		it.DependsOn = cmp.Or(unknown.Task, it.step.Task)
		return false
	} else if err != nil {
		it.ending.cause = err
		it.Result.Set("failed", true)
		it.Result.Set(key+"_when_result", withoutPos(err))
		return false
	}
	it.Result.Set(key, holds)
	it.seeOwnResult()
	return true
}

// seeOwnResult shows the item's result, and the facts in it, to the task's later conditions and items.
func (it *item) seeOwnResult() {
	earlier := it.scope.Earlier
	if earlier == nil || !it.inTurn {
		earlier = earlier.Copy()
	}
	if facts := it.Result.Dict("ansible_facts"); facts != nil && it.FactsFor == nil {
		switch it.Sets {
		case action.HostVariables, action.IncludedVariables:
			earlier.Update(facts)
		case action.Facts:
			it.addFacts(earlier, facts)
		case action.NoVariables, action.Inventory:
		}
	}
	if name := it.job.Task.Register(); name != "" {
		earlier.Set(name, it.Registered())
	}
	it.scope.Earlier = earlier
	it.scope.BeforeReading = nil
	it.bind()
}

func (it *item) addFacts(variables, facts *value.Dict) {
	known, _ := it.scope.Lookup("ansible_facts")
	namespaced, _ := known.(*value.Dict)
	namespaced = namespaced.Copy()
	namespaced.Update(vars.Namespace(facts))
	for name, v := range facts.Named() {
		if it.runner.project.Config.InjectFacts && !vars.IsProtected(name) {
			variables.Set(name, v)
		}
	}
	variables.Set("ansible_facts", namespaced)
}

// conclude fixes the item's status, and reads the keywords that depend on it.
func (it *item) conclude() {
	it.err = nil
	noLog := it.Flag(playbook.NoLog, it.runner.project.Config.NoLog)
	unreadable := it.err != nil && !it.Result.Is("skipped") // it may have been meant as true
	it.NoLog = noLog || unreadable || it.ending.private
	it.err = nil
	it.settle()
	it.learnFromResult(noLog)
	it.Status = it.status()
	switch it.Status {
	case event.Changed, event.OK, event.Unknown, event.HeldBack:
		it.Notify = it.notifications()
		if it.err != nil {
			it.Status = event.Failed
			it.fail(it.err)
		}
		it.noteDoubts()
	case event.Skipped, event.Failed, event.Unreachable:
	}
	switch it.Status {
	case event.Failed:
		it.completeFailure()
	case event.Unreachable:
		it.addException()
		it.ignored = it.Flag(playbook.IgnoreUnreachable, false)
	default:
	}
	it.showWarnings()
}

// settle gives the layers the last word on how the item has ended.
func (it *item) settle() {
	if it.ending.settled {
		return
	}
	it.ending.settled = true
	end := Ending{
		Result: it.Result, Err: cmp.Or(it.ending.cause, it.ending.unreachable),
		DependsOn: it.DependsOn, HeldBack: it.ending.heldBack,
	}
	for _, layer := range it.runner.Layers {
		layer.Settle(it.ctx, &it.step, &end)
	}
	if end.DependsOn != "" {
		it.becomeUnknown(end.DependsOn, end.HeldBack)
		it.spreadUnknown()
	}
}

func (it *item) completeFailure() {
	_, stopped := errors.AsType[Stop](it.ending.cause)
	it.ignored = it.ignoresErrors() && !stopped
	if !it.Result.Has("changed") {
		it.Result.Set("changed", false)
	}
	if !it.Result.Has("msg") {
		it.Result.Set("msg", "Task failed: Action failed: Unknown error.") // rescues read it, and may compare it
	}
	it.addException()
}

func (it *item) status() event.Status {
	switch {
	case it.DependsOn == "":
		return statusOf(it.Result)
	case it.ending.heldBack != "":
		return event.HeldBack
	}
	return event.Unknown
}

// hasFailed lets failed_when have the last word, even over retries that have run out.
func hasFailed(result *value.Dict) bool {
	if verdict, judged := result.Lookup("failed_when_result"); judged {
		return value.Truth(verdict)
	}
	return result.Is("failed")
}

func statusOf(result *value.Dict) event.Status {
	switch {
	case hasFailed(result):
		return event.Failed
	case result.Is("unreachable"):
		return event.Unreachable
	case result.Is("skipped"):
		return event.Skipped
	case result.Is("changed"):
		return event.Changed
	}
	return event.OK
}
