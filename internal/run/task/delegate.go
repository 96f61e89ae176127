package task

import (
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
)

// A delegate is the host that a task runs on in place of its own.
type delegate struct {
	host      *vars.Host
	label     string
	scope     *vars.Scope
	templates *template.Renderer
}

// findDelegate reads delegate_to. Includes hand that keyword on, and do not obey it.
func (it *item) findDelegate() error {
	task := it.job.Task
	setting := task.Keyword(playbook.DelegateTo)
	isDirective := task.Module != nil && task.Module.Kind == resolve.Directive
	if setting == nil || isDirective {
		return nil
	}
	written, pos := it.keyword(playbook.DelegateTo)
	_, templated := setting.Value.(*value.Template)
	omitted := pos == (fault.Pos{})
	switch {
	case it.isUnknown(written):
	case value.Truth(written):
		it.delegateTo(value.Str(written))
	case templated && !omitted: // a variable that is unset or empty must not send the task to the host itself
		it.note(fault.At(pos, "delegate_to names no host: to run without a delegate, use omit"))
	}
	if it.err != nil {
		it.ending.badDelegate = value.Str(plain(setting.Value))
	}
	return it.err
}

func (it *item) delegateTo(name string) {
	p := it.runner.project
	host := p.Vars.Host(name)
	scope, err := p.Vars.Scope(host, it.job.Play, &it.job.Task.Scope)
	if err != nil {
		it.note(err)
		return
	}
	scope.Item = it.scope.Item
	scope.Earlier = value.NewDict("inventory_hostname", it.job.Host.Name)
	it.delegate = &delegate{host: host, scope: scope, templates: p.Templates.Bind(it.ctx, scope, it.site)}
	it.step.Delegate = host.Name
	if host != it.job.Host {
		it.delegate.label = name + it.delegate.address(name)
	}
	if it.Flag(playbook.DelegateFacts, false) {
		it.FactsFor = host
	}
}

// address is what reports add to the delegate's name: its address in brackets, where that differs.
func (d *delegate) address(name string) string {
	connection, _, _ := d.templates.Var("ansible_connection")
	address, _, _ := d.templates.Var("ansible_host")
	if address == nil || address == name || connection == "local" {
		return ""
	}
	return "(" + value.Str(address) + ")"
}

// machine is the name of the host that the task runs on.
func (k *Keywords) machine() string {
	if k.delegate != nil {
		return k.delegate.host.Name
	}
	return k.job.Host.Name
}
