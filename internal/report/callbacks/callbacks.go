// Package callbacks turns a run's events into those of Ansible's callback plugins.
//
// Results are queued, so a slow callback holds up no host. The run waits for the queue at each
// start of a playbook, play or task, and at the recap, since callbacks also serve as guards.
package callbacks

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/template/jinja"
)

// An Observer implements project.Observer.
type Observer struct {
	// Names has each playbook as the command line names it, by its path.
	Names map[string]string

	ctx     context.Context
	project *project.Project
	plugins *plugins.Callbacks
	end     func(error)

	play  atomic.Pointer[project.PlayOpening]
	tasks map[string]*playbook.Task // of that play, by their use
}

// Start starts the callbacks, and calls end if one of them ends the run. Close them when done.
func Start(ctx context.Context, p *project.Project, options plugins.CallbackOptions, end func(error)) (_ *Observer, err error) {
	o := &Observer{Names: map[string]string{}, ctx: ctx, project: p, end: end}
	options.Variables = o.variables
	options.Amend = o.amend
	options.Inventory = p.Inventory.Listing
	o.plugins, err = p.Plugins.StartCallbacks(ctx, options)
	return o, err
}

// Close waits for the callbacks to end.
func (o *Observer) Close() error { return o.plugins.Close() }

func (o *Observer) variables(host string) (*jinja.Dict, error) {
	play := &playbook.Play{Dir: o.project.Vars.Dir()}
	if opening := o.play.Load(); opening != nil {
		play = opening.Play
	}
	return o.project.PlayVariables(o.ctx, play, host)
}

// amend is called while the run waits at the start of a play.
func (o *Observer) amend(changes *value.Dict) error {
	o.play.Load().Play.PlayVars.Update(changes.Dict("play").Dict("vars"))
	return o.project.Inventory.SetVars(changes.Dict("hosts"), changes.Dict("groups"))
}

func (o *Observer) wait() {
	if err := o.plugins.Wait(); err != nil {
		o.end(err)
	}
}

// Observe implements project.Observer.
func (o *Observer) Observe(e any) (wait func()) {
	switch e := e.(type) {
	case project.PlaybookOpening:
		o.openPlaybook(e.Playbook)
	case project.PlayOpening:
		o.play.Store(&e)
		o.tasks = map[string]*playbook.Task{}
	case project.TaskOpening:
		o.tasks[e.Use] = e.Task
	case playbook.Prompt:
		o.plain("v2_playbook_on_vars_prompt", e.Name, e.Private, orNone(e.Prompt), orNone(e.Encrypt), e.Confirm,
			orNone(e.SaltSize), orNone(e.Salt), e.Default, orNone(e.Unsafe))
		return o.wait
	case project.HiddenMeta:
		task := project.DescribeTask(e.Task, e.Use)
		task.Set("module", "ansible.builtin.meta")
		task.Dict("keywords").Set("tags", value.ListOf(e.Tags))
		o.plugins.Send("hidden_meta", value.NewDict("task", task, "hosts", e.Hosts))
	case project.Notified:
		o.plugins.Send("notify", value.NewDict("handler", project.DescribeTask(e.Handler, e.Use), "host", e.Host))
	case event.PlaybookStart:
		return o.wait
	case event.PlayStart:
		o.startPlay(e)
		return o.wait
	case *event.Task:
		o.startTask(e)
		return o.wait
	case event.Recap:
		o.plugins.Send("stats", stats(e))
		return o.wait
	default:
		o.withinTask(e)
	}
	return nil
}

func (o *Observer) withinTask(e any) {
	switch e := e.(type) {
	case event.NoHostsMatched:
		o.plain("v2_playbook_on_no_hosts_matched")
	case event.NoHostsRemaining:
		o.plain("v2_playbook_on_no_hosts_remaining")
	case event.HostStart:
		o.plugins.Send("host_start", value.NewDict("use", e.Task.Use, "host", e.Host))
	case event.Included:
		o.plugins.Send("include", o.include(e))
	case *event.Result:
		o.plugins.Send("result", result(e))
	case event.Retry:
		o.plugins.Send("result", retry(e))
	case event.AsyncStatus:
		o.plugins.Send("result", asyncStatus(e))
	}
}

func orNone(v value.Value) value.Value {
	if !value.Truth(v) {
		return nil
	}
	return v
}

func (o *Observer) plain(method string, args ...value.Value) {
	o.plugins.Send("plain", value.NewDict("method", method, "args", value.NewList(args...)))
}

func (o *Observer) openPlaybook(book *playbook.Playbook) {
	plays := value.NewList()
	for i, play := range book.Plays {
		plays.Append(project.DescribePlay(play, book.Path+strconv.Itoa(i)))
	}
	o.plugins.Send("playbook_start", value.NewDict("path", book.Path, "name", o.Names[book.Path], "plays", plays,
		"inventory_generation", o.project.Inventory.Generation()))
}

func (o *Observer) startPlay(e event.PlayStart) {
	opening := o.play.Load()
	play := project.DescribePlay(opening.Play, opening.Use)
	play.Dict("keywords").Update(value.NewDict(
		"name", e.Name, "hosts", value.ListOf(opening.Patterns), "strategy", opening.Strategy, "check_mode", e.CheckMode))
	o.plugins.Send("play_start", value.NewDict("play", play, "inventory_generation", o.project.Inventory.Generation()))
}

func (o *Observer) startTask(e *event.Task) {
	written := o.tasks[e.Use]
	task := project.DescribeTask(written, e.Use)
	keywords := task.Dict("keywords")
	keywords.Update(value.NewDict("tags", value.ListOf(e.Tags), "check_mode", e.CheckMode, "no_log", e.Args == nil && written.Args != nil))
	if written.Name != nil {
		keywords.Set("name", strings.TrimPrefix(e.Name, e.Role+" : "))
	}
	if e.Implicit && !written.Is("meta") { // only those are hidden from callbacks
		task.Set("implicit", false)
	}
	o.plugins.Send("task_start", value.NewDict("task", task))
}

func (o *Observer) include(e event.Included) *value.Dict {
	vars := value.NewDict()
	if e.Looped {
		vars = value.NewDict("item", e.Label, "ansible_loop_var", "item", "_ansible_item_label", e.Label)
	}
	return value.NewDict("use", e.Task.Use, "name", e.Name, "hosts", value.ListOf(e.Hosts), "vars", vars,
		"is_role", o.tasks[e.Task.Use].Is("include_role"))
}
