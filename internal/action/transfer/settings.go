package transfer

import (
	"context"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
)

// defaulting returns the half of a module that takes an option from one of the host's variables,
// unless the task sets it to something other than unset.
func defaulting(option, unset, variable string) action.Action {
	return func(_ context.Context, call *action.Call) (action.Outcome, error) {
		if given := text(call.Args, option); given == "" || given == unset {
			if v := call.HostVar(variable); v != nil {
				call.Args.Set(option, v)
			}
		}
		return ownRequest(call), nil
	}
}

// withPythons is the half of a module whose result depends on the Python that Ansible's would run in.
func withPythons(_ context.Context, call *action.Call) (action.Outcome, error) {
	call.Args.Set("_python", value.ListOf(call.Pythons()))
	return ownRequest(call), nil
}

// inShell is the half of the shell module, whose shell is the connection's unless the task names one.
func inShell(_ context.Context, call *action.Call) (action.Outcome, error) {
	target, _, err := call.Connection.Target()
	if text(call.Args, "executable") == "" && target.HasOwnShell() {
		call.Args.Set("executable", target.Executable)
	}
	return ownRequest(call), err
}
