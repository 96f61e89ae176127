// Package action is the controller's half of a task: all of debug or set_fact, and the part of
// copy or template that reads the project's files.
package action

import (
	"context"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/template"
)

// An Action runs one item of a task. An error fails the task with its text as the message.
type Action func(ctx context.Context, call *Call) (Outcome, error)

// A Call is one item of a task on one host.
type Call struct {
	Name    string      // the module's short name
	Args    *value.Dict // rendered, and the action's to change; free-form text is under _raw_params
	Mode    wire.Mode
	Diff    bool
	Host    Host
	Project Project

	// HostVar returns a variable of the machine being contacted, which may be a delegate, or nil.
	HostVar func(names ...string) value.Value

	Connection Connection
	Controller Controller

	// Device is set for an action that is declared to use one.
	Device Device
	// Original runs the same module from the installed Ansible or its collection. If it cannot, its error is a *NoOriginalError.
	Original func(ctx context.Context, args *value.Dict) (*value.Dict, error)
}

// An Outcome is a finished Result, or one last Request. Leaving that request to the engine lets
// the items of a loop travel together.
type Outcome struct {
	Result *value.Dict
	// Verbose shows the result in full, as debug's is.
	Verbose bool
	// Private hides the result, as no_log does.
	Private bool
	// Addition is to be made to the inventory. One that names no host is for the task's own.
	Addition *inventory.Addition

	Request *wire.Request
	// OnController runs the request on the controller instead of the host.
	OnController bool
	// Finish, if set, makes the task's result from the module's.
	Finish func(result *value.Dict) (*value.Dict, error)
}

// A Host is the machine that the task runs on, as the task's user. The engine fills in each
// request's mode, diff, environment and async settings.
type Host interface {
	// Run runs a module now. Its error means that the host could not be reached; return it as it is.
	Run(ctx context.Context, request *wire.Request) (*value.Dict, error)
	// RunNamed is Run for any module that a task could name.
	RunNamed(ctx context.Context, name string, args *value.Dict) (*value.Dict, error)
}

// A Project gives an action the task's files and variables.
type Project interface {
	// Find returns the path of a file or folder, searching as Ansible does under folder, which
	// is "files", "templates" or "vars". A trailing slash on name is kept.
	Find(folder, name string) (string, error)
	// Decrypt returns the plain content of the file at path if it is a vault, and else nil.
	Decrypt(path string) ([]byte, error)
	// Abs resolves ~ and a relative path on the controller, against the playbook's folder.
	Abs(path string) string
	// Var returns a variable, rendered.
	Var(name string) (v value.Value, found bool, err error)
	// RenderFile renders the template at path with the task's variables.
	RenderFile(path string, options template.FileOptions) (string, error)
	// Warn shows a warning.
	Warn(message string)
}
