package task

import (
	"context"
	"fmt"
	"strings"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/python"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// actAsProcess gives a native module what Ansible's would have as a Python process on the host.
func (it *item) actAsProcess(request *wire.Request) {
	p, vars := it.runner.project, it.settings().Var
	if module := it.step.Module; module == nil || !module.NoPython {
		request.OpenFiles = python.OpenFiles(p.Config, vars)
		request.Python = python.Chosen(p.Config, vars)
		if request.Python == "" {
			request.Pythons = python.Candidates(p.Config, vars)
		}
		request.ReportPython = request.Pythons != nil && it.keepsPython() && !request.After
	}
	if it.NoLog {
		return
	}
	request.Log = python.Log(p.Config, vars, it.loggedName(request.Module))
	if secrets := p.Confidential.Values(); request.Log != nil && !secrets.Empty() {
		request.Log.Args, _ = secret.Replace(request.Args, secrets.Mask).(*value.Dict)
	}
}

// loggedName is the task's action as written, unless an action of Ansible's would have called the module.
func (it *item) loggedName(name string) string {
	module, written := it.step.Module, it.job.Task.Action
	switch {
	case name == "shell" || name == "command":
		return "ansible.legacy.command"
	case module == nil || module.Name != name || !strings.HasSuffix(written, name):
	case module.Action == nil:
		return written
	}
	return "ansible.legacy." + name
}

// standIn runs a request through Python, on a host for which cause says there is no agent.
func (it *item) standIn(session *remote.Session, request *wire.Request, cause error) (waiter, error) {
	declared, native := catalog.Find(request.Module)
	if !native || request.Script != nil {
		return func(ctx context.Context) (*wire.Reply, error) { return python.RunWithoutAgent(ctx, session, request) }, nil
	}
	if task := request.Awaits(); task != "" { // Ansible's copy would take it for the whole file
		return nil, &template.UnknownError{Task: task}
	}
	finder := it.runner.project.Modules.Finder
	if finder.Installation() == nil {
		return nil, fmt.Errorf("%w; with Ansible installed here, its modules would run in the agent's place", cause)
	}
	return python.StandIn{Finder: finder, Session: session, Vars: it.settings().Var, FQCN: declared.FQCN, Request: request}.Run, nil
}
