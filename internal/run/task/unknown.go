package task

import (
	"cmp"
	"errors"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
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
