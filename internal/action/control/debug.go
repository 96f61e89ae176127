package control

import (
	"context"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// Debug prints a message or a variable.
type Debug struct {
	Msg       value.Value `arg:"msg" doc:"What to print. By default, Hello world!"`
	Var       value.Value `arg:"var" doc:"A variable or expression to print."`
	Verbosity int         `arg:"verbosity" default:"0" doc:"Print only with this many -v flags."`
}

// Rules implements argspec's rules.
func (Debug) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"msg", "var"}}}
}

// Run implements the action.
func (d Debug) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	if d.Verbosity > call.Controller.Verbosity() {
		return result("skipped_reason", "Verbosity threshold not met.", "skipped", true, "failed", false), nil
	}
	name, shown := "msg", d.Msg
	if !call.Args.Has("msg") {
		shown = "Hello world!"
	}
	if rendered, _ := call.Controller.Render(d.Var); value.Truth(d.Var) && rendered != (value.Omit{}) {
		var err error
		name, shown, err = call.Controller.Show(d.Var)
		if err != nil {
			return action.Outcome{}, err
		}
	}
	return action.Outcome{Result: value.NewDict(name, shown, "failed", false), Verbose: true}, nil
}

// Fail fails.
type Fail struct {
	Msg value.Value `arg:"msg" default:"Failed as requested from task" doc:"Why."`
}

// Run implements the action.
func (f Fail) Run(context.Context, *action.Call) (action.Outcome, error) {
	return result("failed", true, "msg", f.Msg), nil
}

// Assert fails at the first condition that does not hold.
type Assert struct {
	That       value.Value `arg:"that,required" doc:"A condition, or a list of them, as for when."`
	FailMsg    value.Value `arg:"fail_msg" alias:"msg" default:"Assertion failed" doc:"The message on failure."`
	SuccessMsg value.Value `arg:"success_msg" default:"All assertions passed" doc:"The message on success."`
	Quiet      bool        `arg:"quiet" doc:"Do not print the result."`
}

// Run implements the action.
func (a Assert) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	conditions, literal := []value.Value{a.That}, true
	if _, templated := a.That.(*value.Template); templated {
		// A template that names a list of conditions stands for that list.
		if rendered, _ := call.Controller.Render(a.That); value.TypeName(rendered) == "list" {
			a.That, literal = rendered, false
		}
	}
	if list, ok := a.That.(*value.List); ok {
		conditions = list.Items()
	}
	for _, condition := range conditions {
		holds, err := call.Controller.Holds(condition, literal)
		if err != nil {
			return action.Outcome{}, err
		}
		if text, ok := value.Text(condition); ok {
			condition = text
		}
		if !holds {
			failure := value.NewDict("failed", true, "evaluated_to", false, "assertion", condition, "msg", a.FailMsg)
			return action.Outcome{Result: failure, Verbose: !a.Quiet}, nil
		}
	}
	return action.Outcome{Result: value.NewDict("changed", false, "msg", a.SuccessMsg), Verbose: !a.Quiet}, nil
}
