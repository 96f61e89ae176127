package action

import (
	"context"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/remote"
)

// A Connection is the way to the task's host, for actions that work below the agent.
type Connection interface {
	// Exec runs a shell command with no agent, as the task's user.
	Exec(ctx context.Context, command string) (remote.ExecResult, error)
	// Target describes the connection, and the user that the task becomes.
	Target() (remote.Target, remote.Become, error)
	// OwnTarget describes the connection to the task's own host, even if the task is delegated.
	OwnTarget() (_ remote.Target, delegated bool)
	// Reset makes the next request log in anew.
	Reset()
}

// A Controller is the engine's side of the actions that are part of the language.
type Controller interface {
	// Pos is where the task is written.
	Pos() fault.Pos
	// Setting returns a setting by its ansible-config name.
	Setting(name string) value.Value
	// WorkDir is the folder that the run was started in.
	WorkDir() string
	// Getenv returns a variable of the controller's environment.
	Getenv(name string) string
	// Verbosity is the number of -v flags.
	Verbosity() int
	// Render renders an argument that the declaration left Unrendered.
	Render(v value.Value) (value.Value, error)
	// Show evaluates an expression that the project wrote, putting a note in place of what is undefined.
	Show(expression value.Value) (name string, v value.Value, err error)
	// Holds evaluates a condition that the project wrote.
	Holds(condition value.Value, literal bool) (bool, error)
	// RawVar returns a variable as it was written.
	RawVar(name string) (value.Value, bool)
	// Wrote reports whether text is the project's own.
	Wrote(text string) bool
	// LoadVars reads a file of variables, whose strings are templates.
	LoadVars(path string) (_ *value.Dict, isVault bool, _ error)
	// Say shows a line at once.
	Say(text string)
	// Ask waits for a line from the user, or with a timeout for that to pass. ok is false without a terminal.
	Ask(ctx context.Context, echo bool, timeout time.Duration) (answer string, ok bool, err error)
}
