package task

import (
	"maps"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
)

// What is sent early has reached the host, whether or not its task ever does. So a scout goes no
// further than the playbook is sure to, if no module fails, and it leaves secrets for their turn.

// doubting makes a decision without the variables that the tasks before it may still change.
func (s *scout) doubting(it *item, decide func() error) error {
	doubted := false
	it.scope.Doubt = func(name string, mayBeFact bool) (value.Value, bool) {
		is := name == "hostvars" || mayBeFact && s.awaitsFacts
		doubted = doubted || is
		return notYet(), is
	}
	err := decide()
	it.scope.Doubt = nil
	if doubted { // what was rendered from them is kept
		it.bind()
	}
	return err
}

// undecided allows for a task that may or may not run, and reports whether the host goes on in either case.
func (s *scout) undecided(task *playbook.Task) (goOn bool) {
	m := task.Module
	switch {
	case m.Sets() == action.HostVariables:
		return s.forget(task)
	case m.IsLocal():
		return m.Sets() == action.NoVariables
	case m.Facts || m.Kind != resolve.Native:
		s.awaitsFacts = true
	}
	return true
}

// mayPass reports whether an error comes of rendering a task early, and so may be gone in its turn.
func (s *scout) mayPass(it *item, err error) bool {
	return it.unknownCause(err) != "" || s.metLookup || s.awaitsFacts
}

// passes reports whether a task on the controller is a check, and one that is sure to succeed.
func (s *scout) passes(it *item) bool {
	m := it.step.Module
	if m.Action == nil || !m.Action.Checks {
		return false
	}
	result, err := s.tryLocal(it)
	return err == nil && !s.metLookup && !result.Is("failed")
}

// tryLocal runs an action that only makes a result.
func (s *scout) tryLocal(it *item) (result *value.Dict, err error) {
	err = s.doubting(it, func() error {
		if err := it.renderArgs(); err != nil {
			return err
		}
		if err := it.obstacle(); err != nil {
			return err
		}
		outcome, err := it.act(s.ctx, it.step.Module, it.Args)
		result = outcome.Result
		return err
	})
	return result, err
}

// isGuard reports whether a task has a reason of its own to stop the host.
func isGuard(task *playbook.Task) bool {
	return task.Keyword(playbook.FailedWhen) != nil && !says(task, playbook.FailedWhen, false)
}

// carriesSecret looks at files too, since a short secret can be found from its checksum.
func (it *item) carriesSecret(request *wire.Request) bool {
	if it.NoLog || len(it.step.Module.Spec().Secrets(request.Args)) > 0 {
		return true
	}
	secrets := it.runner.project.Confidential.Values()
	if secrets.Empty() {
		return false
	}
	texts := slices.AppendSeq(secret.Texts(request.Args), maps.Values(request.Env))
	for _, file := range request.Files {
		texts = append(texts, string(file.Content))
	}
	return slices.ContainsFunc(texts, secrets.In)
}
