package task

import (
	"cmp"
	"errors"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/template"
)

// isUnknown reports whether a plan cannot know v, or a part of it, and if so notes why.
func (k *Keywords) isUnknown(v value.Value) bool {
	switch v := v.(type) {
	case value.Unknown:
		k.unknown = v.Task
		return true
	case *value.List:
		return slices.ContainsFunc(v.Items(), k.isUnknown)
	case *value.Dict:
		for _, member := range v.All() {
			if k.isUnknown(member) {
				return true
			}
		}
	}
	return false
}

// unknownError returns the error of a task that has read something unknown, or nil.
func (k *Keywords) unknownError() error {
	if k.unknown == "" {
		return nil
	}
	return &template.UnknownError{Task: k.unknown}
}

// obstacle returns why the task cannot go on with what it has read: a mistake, or something unknown.
func (k *Keywords) obstacle() error { return cmp.Or(k.err, k.unknownError()) }

// unknownCause returns the task that makes err an unknown instead of a failure, or "".
func (it *item) unknownCause(err error) string {
	if unknown, ok := errors.AsType[*template.UnknownError](err); ok {
		return cmp.Or(unknown.Task, it.step.Task)
	}
	if definer, ok := it.runner.unknownDefiners.Load(it.job.Host.Name); ok && template.IsUndefined(err) {
		return definer.(string)
	}
	return ""
}

// becomeUnknown ends an item that may or may not run.
func (it *item) becomeUnknown(cause string, heldBack HeldBack) {
	it.DependsOn = cause
	it.ending.heldBack = heldBack
	it.ending.cause = nil
	it.Result = value.NewDict("changed", false, "unknown", cause)
	if heldBack != "" {
		it.Result.Set("msg", string(heldBack))
	}
}

// spreadUnknown makes the variables that an unknown item might define unknown too.
func (it *item) spreadUnknown() {
	module := it.step.Module
	if module == nil {
		return
	}
	switch {
	case module.Sets() == action.HostVariables: // their names are known
		facts := value.NewDict()
		for name := range it.job.Task.Args.Named() {
			facts.Set(name, value.Unknown{Task: it.DependsOn})
		}
		it.Result.Set("ansible_facts", facts)
		it.Sets = action.HostVariables
	case module.Kind == resolve.Directive, module.Facts, module.Sets() == action.IncludedVariables:
		it.runner.unknownDefiners.Store(it.job.Host.Name, it.step.Task)
	}
}

// distrust makes unknown all that a result tells of the host, and keeps how the step has ended.
func distrust(result *value.Dict, cause string) {
	kept := []string{"changed", "failed", "skipped", "cmd", "warnings", "deprecations", "invocation", "diff", "exception", pyworker.DiscoveredFact}
	if result.Is("failed") {
		kept = append(kept, "msg")
	}
	for name, v := range result.Named() {
		if facts, isFacts := v.(*value.Dict); isFacts && name == "ansible_facts" {
			if !facts.Has("gather_subset") { // a host's own facts hardly move, and every play reads them
				facts = facts.Copy() // other hosts may share them
				distrust(facts, cause)
				result.Set(name, facts)
			}
		} else if !slices.Contains(kept, name) {
			result.Set(name, value.Unknown{Task: cause})
		}
	}
}

// Subjects are the options in which modules name what they act on.
func Subjects() []string { return []string{"path", "dest", "name", "creates", "removes"} }

// guessSubjects shows the layers what an unknown item would act on, as far as that is known.
func (it *item) guessSubjects() {
	it.step.Args = value.NewDict()
	for _, option := range append(Subjects(), "_raw_params", "cmd", "argv") {
		written := it.job.Task.Args.Get(option)
		if written == nil || it.templates.MayReadWorld(written) {
			continue
		}
		if rendered, err := it.templates.Render(written); err == nil {
			it.step.Args.Set(option, rendered)
		}
	}
}

// noteDoubts works out what follows from not knowing whether the item fails, or why it has notified.
func (it *item) noteDoubts() {
	if it.job.readCheckMode && len(it.Notify) > 0 && it.Status != event.OK {
		it.runner.project.Vars.CheckModeSpread.Store(true)
	}
	cause := it.DependsOn
	neverFails := says(it.job.Task, playbook.FailedWhen, false)
	if it.step.Untried && !neverFails {
		cause = cmp.Or(cause, it.step.Task)
	}
	if cause == "" {
		return
	}
	if it.ignoresErrors() {
		it.mayHaveFailed = cause
	} else {
		it.MayFail = cause
	}
	it.err = nil // the run reads the keyword only after a failure
}

// ignoresErrors reads ignore_errors. Where that depends on ansible_check_mode, no later task does.
func (it *item) ignoresErrors() bool {
	it.scope.ReadsCheckMode = func() {}
	return it.Flag(playbook.IgnoreErrors, false)
}

// watchCheckMode notes when the item reads ansible_check_mode, and whether it may pass that on to later tasks.
func (it *item) watchCheckMode() {
	job := it.job
	it.site.NoCommands = func() bool { return job.readCheckMode }
	it.scope.ReadsCheckMode = func() {
		job.readCheckMode = true
		if module := job.Task.Module; module == nil || module.IsLocal() || job.Task.Register() != "" {
			it.runner.project.Vars.CheckModeSpread.Store(true)
		}
	}
}

func (it *item) sawCheckMode() bool {
	return it.runner.Foresees && (it.job.readCheckMode || it.runner.project.Vars.CheckModeSpread.Load())
}
