package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// ErrQuit ends a run that was left at the debugger's prompt.
var ErrQuit = errors.New("the run was ended in the task debugger")

const debuggerHelp = `p EXPRESSION            show task, task.args, task_vars, host or result._result, or a part of one
task.args['KEY'] = ...  change an argument; del task.args['KEY'] removes one
task_vars['KEY'] = ...  change a variable, for this task on this host
r                       run the task again
c                       go on
q                       end the run`

// debug stops at a prompt if the outcome is one that the task asks to stop at. It returns the job's last
// run, which has then been reported already. Earlier runs leave nothing in the host's state or totals.
func (r *round) debug(done finished) finished {
	var d *debugger
	for done.err == nil && !r.stopped() && r.stopsAt(done) {
		if !r.project.Config.MayDebug {
			r.project.Warn("The task debugger stops only in play and run.", r.task.Pos)
			break
		}
		if d == nil {
			d = r.newDebugger(r.hosts[done.index])
		}
		for _, e := range done.held {
			r.project.Emit(e)
		}
		report := *done.outcome.Event
		report.Rescued = report.Status == event.Failed && !report.Ignored && r.hosts[done.index].position.at.in.rescuer() != nil
		r.project.Emit(&report)
		done.held = nil
		done.reported = true
		again, err := d.converse(&report)
		done.err = err
		if !again {
			break
		}
		d.job.Emit(event.HostStart{Task: r.info, Host: d.job.Host.Name})
		done.outcome, done.err = r.tasks.Run(r.ctx, d.job)
		done.reported = false
	}
	return done
}

func (r *round) stopsAt(done finished) bool {
	cfg, report := r.project.Config, done.outcome.Event
	setting := r.task.Keyword(playbook.Debugger)
	everywhere := r.settings.debugs || cfg.Debugger
	if setting == nil && !everywhere {
		return false
	}
	var when value.Value
	if setting != nil {
		keywords, err := r.tasks.Keywords(r.ctx, r.job(r.hosts[done.index]))
		if err == nil {
			when, err = keywords.Render(setting.Value)
		}
		r.abort(fault.Locate(setting.Pos, err))
	}
	excused := report.Ignored && cfg.Bool("TASK_DEBUGGER_IGNORE_ERRORS")
	switch {
	case when == "always" || when == "never":
		return when == "always"
	case report.Status == event.Failed && !excused:
		return everywhere || when == "on_failed"
	case report.Status == event.Unreachable:
		return everywhere || when == "on_unreachable"
	}
	return report.Status == event.Skipped && when == "on_skipped"
}

// A debugger talks about one host's job, which has a copy of the task for the user to change.
type debugger struct {
	*round
	job  *task.Job
	vars *value.Dict
}

func (r *round) newDebugger(m *member) *debugger {
	d := &debugger{round: r, job: r.job(m), vars: value.NewDict()}
	own := *r.task
	own.Args = own.Args.Copy()
	own.Params = &playbook.Layer{Source: "debugger", Vars: d.vars, Under: own.Params}
	d.job.Task = &own
	return d
}

func (d *debugger) say(text string) { d.project.Emit(event.Notice{Text: text}) }

// converse takes commands until one leaves the prompt, and reports whether the task is to run again.
func (d *debugger) converse(report *event.Result) (again bool, err error) {
	noInput := fault.At(d.task.Pos, "there is no terminal to ask at, so %w", ErrQuit)
	if d.tasks.Input == nil {
		return false, noInput
	}
	for {
		line, err := d.tasks.Input.Ask(d.ctx, fmt.Sprintf("[%s] TASK: %s (debug)> ", report.Host, d.info.Name), true)
		if err != nil && d.tasks.Terminal == nil {
			return false, noInput
		} else if err != nil {
			return false, ErrQuit
		}
		line = strings.TrimSpace(line)
		switch command, rest, _ := strings.Cut(line, " "); command {
		case "c", "continue":
			return false, nil
		case "r", "redo":
			return true, nil
		case "q", "quit":
			return false, ErrQuit
		case "", "u", "update_task": // a redo always renders the task anew
		case "h", "help", "?":
			d.say(debuggerHelp)
		case "p", "pprint":
			err = d.print(rest, report)
		default:
			err = d.change(line, report)
		}
		if err != nil {
			d.say("***" + err.Error())
		}
	}
}

// evaluate reads what Ansible would as Python. For looking at data, Jinja's expressions are the same.
func (d *debugger) evaluate(expression string, report *event.Result) (value.Value, error) {
	scope, err := d.project.Vars.Scope(d.job.Host, d.job.Play, &d.job.Task.Scope)
	if err != nil {
		return nil, err
	}
	known := value.NewDict(
		"host", report.Host,
		"task", value.NewDict("name", d.info.Name, "action", d.task.Action, "args", asWritten(d.job.Task.Args)),
		"task_vars", value.Scope{Mapping: scope},
		"result", value.NewDict("_result", report.Data, "result", report.Data))
	return d.project.Templates.Bind(d.ctx, known, d.site).Evaluate(expression, fault.Pos{})
}

// asWritten turns the templates in data into plain text.
func asWritten(data value.Value) value.Value {
	text, _ := value.JSONStyle{}.Encode(data) // what JSON lacks comes as text
	plain, _ := value.ParseJSON(text)
	return plain
}

func (d *debugger) print(expression string, report *event.Result) error {
	text, err := d.evaluate("("+expression+") | pprint", report)
	if err == nil {
		d.say(value.Str(text))
	}
	return err
}

var statement = regexp.MustCompile(`^(del[\s(]+)?(task\.args|task_vars)\[\s*['"]([^'"]+)['"]\s*\][\s)]*(?:=([^=].*))?$`)

// change carries out an assignment or a del. Any other line is an expression to print.
func (d *debugger) change(line string, report *event.Result) error {
	parts := statement.FindStringSubmatch(line)
	if parts == nil || parts[1]+parts[4] == "" {
		return d.print(line, report)
	}
	target, key, expression := d.job.Task.Args, parts[3], parts[4]
	if parts[2] == "task_vars" {
		target = d.vars
		if d.project.Vars.Extra.Has(key) {
			return fmt.Errorf("%s is an extra variable, which cannot be changed", key)
		}
	}
	if parts[1] != "" {
		if !target.Has(key) {
			return fmt.Errorf("there is no %s to remove", key)
		}
		target.Delete(key)
		return nil
	}
	v, err := d.evaluate(expression, report)
	if err != nil {
		return err
	}
	// What the user has typed may be a template. What came from a result may not.
	if text, isText := v.(string); isText && strings.Contains(expression, text) {
		v = d.project.Files.Trust(v, d.task.Pos)
	}
	target.Set(key, v)
	return nil
}
