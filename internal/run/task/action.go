package task

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// actionServices is an item as its action sees it, through the interfaces of package action.
type actionServices item

func (s *actionServices) item() *item { return (*item)(s) }

func (s *actionServices) Run(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	return s.item().request(ctx, request)
}

func (s *actionServices) RunNamed(ctx context.Context, name string, args *value.Dict) (*value.Dict, error) {
	it := s.item()
	module, err := it.runner.project.Modules.Find(name, it.job.Task.Collections)
	switch {
	case err != nil:
		return nil, err
	case module.Kind == resolve.Directive, module == it.step.Module:
		return nil, fmt.Errorf("%s cannot be run by %s", name, it.step.Module.Name)
	case module.Obstacle != nil:
		return nil, module.Obstacle
	}
	outcome, err := it.act(ctx, module, args)
	if err != nil || outcome.Request == nil {
		return outcome.Result, err
	}
	sent, err := it.send(ctx, outcome, false)
	if err != nil {
		return nil, err
	}
	return it.receive(ctx, sent)
}

func (s *actionServices) Setting(name string) value.Value {
	v, _ := s.runner.project.Config.Setting(name)
	return v
}

func (s *actionServices) Exec(ctx context.Context, command string) (remote.ExecResult, error) {
	return s.item().exec(ctx, command)
}

func (s *actionServices) Target() (remote.Target, remote.Become, error) {
	if _, err := s.item().session(); err != nil {
		return remote.Target{}, remote.Become{}, err
	}
	return *s.step.Target, s.step.Become, nil
}

func (s *actionServices) OwnTarget() (_ remote.Target, delegated bool) {
	delegate := s.delegate
	s.delegate = nil
	defer func() { s.delegate = delegate }()
	return s.settings().target(), delegate != nil
}

func (s *actionServices) Reset() { s.item().reset() }

func (s *actionServices) Find(folder, name string) (string, error) {
	path, err := template.FindFile(s.site, folder, s.runner.project.Templates.ExpandRooted(name))
	if err == nil && strings.HasSuffix(name, "/") && path != "/" {
		path += "/"
	}
	return path, err
}

func (s *actionServices) Decrypt(path string) ([]byte, error) {
	return s.runner.project.Files.Decrypt(path)
}

func (s *actionServices) Abs(path string) string {
	return s.runner.project.Config.AbsFrom(s.site.BaseDir, path)
}

func (s *actionServices) Var(name string) (value.Value, bool, error) { return s.templates.Var(name) }

func (s *actionServices) RenderFile(path string, options template.FileOptions) (string, error) {
	text, err := s.templates.RenderFile(path, options)
	if cause := s.item().unknownCause(err); cause != "" {
		err = &template.UnknownError{Task: cause}
	}
	return text, err
}

func (s *actionServices) Warn(message string) { s.warn(message, fault.Pos{}) }

func (s *actionServices) Pos() fault.Pos { return s.job.Task.Pos }

func (s *actionServices) WorkDir() string { return s.runner.project.Config.WorkDir }

func (s *actionServices) Getenv(name string) string { return s.runner.project.Config.Getenv(name) }

func (s *actionServices) Verbosity() int { return s.runner.project.Config.Verbosity }

func (s *actionServices) RawVar(name string) (value.Value, bool) { return s.scope.Lookup(name) }

func (s *actionServices) Wrote(text string) bool { return s.runner.project.Files.Wrote(text) }

func (s *actionServices) LoadVars(path string) (*value.Dict, bool, error) {
	files := s.runner.project.Files
	loaded, err := files.LoadVars(path)
	return loaded, files.IsVault(path), err
}

func (s *actionServices) Say(text string) { s.runner.project.Emit(event.Notice{Text: text}) }

func untrusted(text string) error {
	return fmt.Errorf("refusing to evaluate %s: an expression must be written in the project, not built or fetched", value.Repr(text))
}

// written reports whether an argument of the task is the text that stands in its file.
func (s *actionServices) written(name, text string) bool {
	return s.job.Task.Args.Get(name) == text || s.Wrote(text)
}

func (s *actionServices) Show(expression value.Value) (string, value.Value, error) {
	rendered, err := s.Render(expression)
	if err != nil {
		return "", nil, err
	}
	text, ok := rendered.(string)
	switch {
	case s.isUnknown(rendered):
		return "", nil, &template.UnknownError{Task: s.unknown}
	case !ok:
		return "", nil, fmt.Errorf("var must name a variable, and is a %s: leave out the {{ }}, or use msg", value.TypeName(rendered))
	case !s.written("var", text):
		return "", nil, untrusted(text)
	}
	v, err := s.templates.EvaluateLenient(text, s.Pos())
	return text, v, err
}

func (s *actionServices) Holds(condition value.Value, literal bool) (bool, error) {
	literal = literal && len(s.job.Task.ArgSources) == 0
	if text, ok := condition.(string); ok && !literal && !s.written("that", text) {
		return false, untrusted(text)
	}
	return s.templates.Condition(condition, s.Pos())
}

func (s *actionServices) Ask(ctx context.Context, echo bool, timeout time.Duration) (string, bool, error) {
	defer s.runner.disturb()
	if s.runner.Terminal == nil {
		return "", false, clock.Sleep(ctx, timeout)
	}
	answer, err := s.runner.Terminal.Pause(ctx, echo, timeout)
	return answer, true, err
}
