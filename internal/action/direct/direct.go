// Package direct holds the actions that work on a host's connection, below its agent.
package direct

import (
	"context"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/lib/shlex"
)

// Actions declares the package's actions.
func Actions() []*action.Declaration {
	return []*action.Declaration{
		action.Declare[Raw]("ansible.builtin.raw", "Run a command over the bare connection.").WithoutAgent().
			With(module.Traits{Command: true, Opaque: true}),
		action.Declare[Reboot]("ansible.builtin.reboot", "Reboot a host, and wait until it is back.").DroppingFractions().
			With(module.Traits{Beyond: module.Always(module.Power)}),
		action.Declare[WaitForConnection]("ansible.builtin.wait_for_connection", "Wait until a host can run modules.").WithoutAgent().OnDevices().
			DroppingFractions().With(module.Traits{Calls: []string{"ping"}}),
	}
}

func done(pairs ...value.Value) (action.Outcome, error) {
	return action.Outcome{Result: value.NewDict(pairs...)}, nil
}

// Raw runs a command with nothing but the host's shell.
type Raw struct {
	Command    string `arg:"_raw_params,required" doc:"The command, as the task's free-form text."`
	Executable string `arg:"executable" doc:"The shell to use instead of the login's."`
}

// Run runs the action.
func (a Raw) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	switch call.Mode {
	case wire.Check:
		return done("changed", false, "skipped", true)
	case wire.Plan: // the agent notes a command that has not run
		return action.Outcome{Request: &wire.Request{Module: "shell", Args: value.NewDict("cmd", a.Command)}}, nil
	case wire.Live:
	}
	if a.Executable != "" {
		a.Command = a.Executable + " -c " + shlex.Quote(a.Command)
	}
	output, err := call.Connection.Exec(ctx, a.Command)
	if err != nil {
		return action.Outcome{}, err
	}
	result := value.NewDict("changed", true, "rc", output.Status, "stdout", output.Stdout, "stderr", output.Stderr)
	catalog.AddLines(result)
	if output.Status != 0 {
		result.Update(value.NewDict("failed", true, "msg", "non-zero return code"))
	}
	return action.Outcome{Result: result}, nil
}
