package transfer

import (
	"context"

	"fixpoint/internal/action"
)

// withManager is the half of the package module, whose manager a variable of the host may name.
func withManager(_ context.Context, call *action.Call) (action.Outcome, error) {
	given := text(call.Args, "use")
	if named := call.HostVar("ansible_package_use"); named != nil && (given == "" || given == "auto") {
		call.Args.Set("use", named)
	}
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
