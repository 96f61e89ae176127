package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// An actionHalf is an item as its action sees it, through the interfaces of package action.
type actionHalf Item

func (h *actionHalf) item() *Item { return (*Item)(h) }

func (h *actionHalf) Run(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	return h.item().request(ctx, request)
}

func (h *actionHalf) Exec(ctx context.Context, command string) (remote.ExecResult, error) {
	session, err := h.item().session()
	if err != nil {
		return remote.ExecResult{}, err
	}
	h.item().beginWatch(ctx)
	return session.Exec(ctx, command)
}

func (h *actionHalf) Target() (remote.Target, remote.Become, error) {
	if h.x.Rehearse && !h.module.Is("script") { // it asks only whether to use a terminal
		return remote.Target{}, remote.Become{}, errOwnConnection
	}
	if _, err := h.item().session(); err != nil {
		return remote.Target{}, remote.Become{}, err
	}
	return h.route.target, h.route.become, nil
}

func (h *actionHalf) OwnTarget() (_ remote.Target, delegated bool) {
	delegate := h.delegate
	h.delegate = nil
	defer func() { h.delegate = delegate }()
	return h.item().target(), delegate != nil
}

func (h *actionHalf) Reset() {
	if h.route != nil {
		h.route.pool.Reset(h.route.target)
	}
}

func (h *actionHalf) Find(folder, name string) (string, error) {
	path, err := template.FindFile(h.site, folder, h.x.project.Templates.ExpandUser(name))
	if err == nil && strings.HasSuffix(name, "/") && path != "/" {
		path += "/"
	}
	return path, err
}

func (h *actionHalf) Decrypt(path string) ([]byte, error) { return h.x.project.Files.Decrypt(path) }

func (h *actionHalf) Abs(path string) string { return h.x.project.Config.AbsFrom(h.site.BaseDir, path) }

func (h *actionHalf) Var(name string) (value.Value, bool, error) { return h.templates.Var(name) }

func (h *actionHalf) RenderFile(path string, options template.FileOptions) (string, error) {
	return h.templates.RenderFile(path, options)
}

func (h *actionHalf) Warn(message string) { h.x.project.Warn(message, fault.Pos{}) }

func (h *actionHalf) Pos() fault.Pos { return h.job.Task.Pos }

func (h *actionHalf) Verbosity() int { return h.x.project.Config.Verbosity }

func (h *actionHalf) Render(v value.Value) (value.Value, error) { return h.item().Render(v) }

func (h *actionHalf) RawVar(name string) (value.Value, bool) { return h.scope.Lookup(name) }

func (h *actionHalf) Wrote(text string) bool { return h.x.project.Files.Wrote(text) }

func (h *actionHalf) LoadVars(path string) (*value.Dict, error) {
	return h.x.project.Files.LoadVars(path)
}

func (h *actionHalf) Say(text string) { h.x.project.Emit(event.Notice{Text: text}) }

func untrusted(text string) error {
	return fmt.Errorf("refusing to evaluate %s: an expression must be written in the project, not built or fetched", value.Repr(text))
}

// written reports whether an argument of the task is the text that stands in its file.
func (h *actionHalf) written(name, text string) bool {
	return h.job.Task.Args.Get(name) == text || h.Wrote(text)
}

func (h *actionHalf) Show(expression value.Value) (string, value.Value, error) {
	rendered, err := h.Render(expression)
	if err != nil {
		return "", nil, err
	}
	text, ok := rendered.(string)
	switch {
	case h.item().isUnknown(rendered):
		return "", nil, &template.UnknownError{Task: h.unknown}
	case !ok:
		return "", nil, fmt.Errorf("var must name a variable, and is a %s: leave out the {{ }}, or use msg", value.TypeName(rendered))
	case !h.written("var", text):
		return "", nil, untrusted(text)
	}
	v, err := h.templates.EvaluateLenient(text, h.Pos())
	return text, v, err
}

func (h *actionHalf) Holds(condition value.Value, literal bool) (bool, error) {
	literal = literal && len(h.job.Task.ArgSources) == 0
	if text, ok := condition.(string); ok && !literal && !h.written("that", text) {
		return false, untrusted(text)
	}
	return h.templates.Condition(condition, h.Pos())
}

func (h *actionHalf) Ask(ctx context.Context, echo bool, timeout time.Duration) (string, bool, error) {
	if timeout > 0 {
		return "", h.x.Terminal != nil, clock.Sleep(ctx, timeout)
	}
	if h.x.Terminal == nil {
		return "", false, nil
	}
	answer, err := h.x.Terminal.Ask(ctx, "", echo)
	if errors.Is(err, context.Canceled) {
		return "", true, err
	}
	return strings.TrimRight(answer, "\r\n"), true, err
}
