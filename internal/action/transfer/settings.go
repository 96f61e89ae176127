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
