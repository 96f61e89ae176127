package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/python"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/report"
	"fixpoint/internal/report/callbacks"
	"fixpoint/internal/run"
)

// hostedCallbacks are the callbacks of the settings that run in Python.
type hostedCallbacks struct {
	stdout  string // empty where that one is native
	enabled []string
	// aside sends what they print to standard error, where the command's own output must stay whole.
	aside bool
}

// chooseCallbacks lets Python callbacks run in this command, if Ansible is installed. dirs are the playbooks' folders.
func (a *app) chooseCallbacks(dirs []string, stdout string, enabled []string) {
	finder := python.NewFinder(a.config)
	for _, dir := range dirs {
		finder.AddPlaybookDir(dir)
	}
	a.callbacks = &hostedCallbacks{}
	if !report.IsNative(stdout, true) && finder.HasPlugin("callback", stdout) || finder.OwnPlugin("callback", stdout) != "" {
		a.callbacks.stdout = stdout
	}
	for _, name := range enabled {
		// Beside a stdout callback, a native one would print out of turn.
		if a.callbacks.stdout != "" || !report.IsNative(name, false) && name != stdout || finder.OwnPlugin("callback", name) != "" {
			a.callbacks.enabled = append(a.callbacks.enabled, name)
		}
	}
	if a.callbacks.inUse() && finder.Installation() == nil {
		a.callbacks = nil
	}
}

// native returns the callbacks that are left for the native reports.
func (h *hostedCallbacks) native(stdout string, enabled []string) (string, []string) {
	if h == nil {
		return stdout, enabled
	}
	if h.stdout != "" {
		stdout = "null"
	}
	return stdout, slices.DeleteFunc(slices.Clone(enabled), func(name string) bool { return slices.Contains(h.enabled, name) })
}

func (h *hostedCallbacks) inUse() bool { return h != nil && (h.stdout != "" || len(h.enabled) > 0) }

// runPlaybooks runs playbooks until one fails, with the callbacks that need Python.
func (a *app) runPlaybooks(ctx context.Context, r *run.Run, names []string, books []*playbook.Playbook) (status int, err error) {
	outliveReader()
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	observer, err := a.startCallbacks(ctx, r.Project, end)
	if err != nil {
		return 0, err
	}
	for i := 0; i < len(books) && status == 0 && err == nil; i++ {
		if observer != nil {
			observer.Names[books[i].Path] = names[i]
		}
		status, err = r.Playbook(running, books[i])
	}
	if observer == nil {
		return status, err
	}
	r.Project.SetObserver(nil)
	failure := observer.Close()
	if ended, ok := errors.AsType[*plugins.EndedError](failure); ok {
		if ended.Status < 0 {
			return 0, errors.New("the process of the callback plugins was killed, which ends the run")
		}
		return 0, &exit{status: ended.Status}
	}
	return status, cmp.Or(failure, err)
}

// startCallbacks returns nil if no callback needs Python.
func (a *app) startCallbacks(ctx context.Context, p *project.Project, end func(error)) (*callbacks.Observer, error) {
	unasked := p.Modules.Finder.UnaskedCallbacks()
	hosted := a.callbacks
	if len(unasked) > 0 && p.Modules.Finder.Installation() == nil {
		hosted = nil
	}
	if hosted == nil && !a.adHoc {
		for _, path := range unasked {
			p.Warn("The callback plugin "+path+" needs Ansible and runs only in play, run and verify; the run goes on without it.", fault.Pos{})
		}
	}
	if hosted == nil || !hosted.inUse() && len(unasked) == 0 {
		return nil, nil
	}
	options := plugins.CallbackOptions{Stdout: hosted.stdout, Enabled: hosted.enabled}
	options.Streams = plugins.Streams{In: a.call.In, Out: a.call.Out, Err: a.call.Err}
	if hosted.aside {
		options.Out = a.call.Err
	}
	observer, err := callbacks.Start(ctx, p, options, end)
	if err != nil {
		return nil, err
	}
	p.SetObserver(observer)
	return observer, nil
}
