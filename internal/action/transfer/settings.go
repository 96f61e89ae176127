package transfer

import (
	"context"

	"fixpoint/internal/action"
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
