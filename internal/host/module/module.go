// Package module is what native modules are made of. A module is a struct of tagged arguments
// (see argspec.Of) with one method, which reaches the host only through its Call.
package module

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// A Module runs with its arguments filled in. Its result is nil, a *value.Dict or a struct for
// argspec.Result. An error fails the task, and a result beside it is kept.
//
// The task has changed if the system recorded a change, unless the result says otherwise. A
// result with a path or dest gains that file's owner, mode and size, and one with stdout or
// stderr gains their lines.
type Module interface {
	Run(c *Call) (any, error)
}

// A Declaration makes a module known.
type Declaration struct {
	Name      string // the last part of FQCN
	FQCN      string
	Redirects []string // other full names
	Summary   string
	Traits
	Open    bool // it passes on options beyond its Spec to another module
	NoCheck bool // it is skipped under --check, as Ansible's is
	// Repeats lists the calls that act on every run by design: values of the option state, or "*" for all.
	Repeats []string
	// Drifts, if set, says what in the outside world a call follows.
	Drifts func(args *value.Dict) Drift
	// Renders says that its src is a template.
	Renders bool
	New     func() Module
	Spec    func() argspec.Spec
}

// Declare declares the module whose arguments are the fields of M.
func Declare[M any, P interface {
	*M
	Module
}](fqcn, summary string) Declaration {
	return Declaration{
		Name: fqcn[strings.LastIndex(fqcn, ".")+1:], FQCN: fqcn, Summary: summary,
		New:  func() Module { return P(new(M)) },
		Spec: sync.OnceValue(func() argspec.Spec { return argspec.Of(new(M)) }),
	}
}

// RunningCommands sets Command and Opaque.
func (d Declaration) RunningCommands() Declaration {
	d.Command = true
	d.Opaque = true
	return d
}

// WithoutPython sets NoPython.
func (d Declaration) WithoutPython() Declaration {
	d.NoPython = true
	return d
}

// OnlyReading sets ReadOnly.
func (d Declaration) OnlyReading() Declaration {
	d.ReadOnly = true
	return d
}

// WithoutContent sets NoContent.
func (d Declaration) WithoutContent() Declaration {
	d.NoContent = true
	return d
}

// Downloading sets Downloads.
func (d Declaration) Downloading() Declaration {
	d.Downloads = true
	return d
}

// Reaching sets Beyond.
func (d Declaration) Reaching(beyond func(*value.Dict) Reach) Declaration {
	d.Beyond = beyond
	return d
}

// WithFacts sets Facts.
func (d Declaration) WithFacts() Declaration {
	d.Facts = true
	return d
}

// WithHiddenEffects sets Opaque.
func (d Declaration) WithHiddenEffects() Declaration {
	d.Opaque = true
	return d
}

// WithRepeats sets Repeats.
func (d Declaration) WithRepeats(states ...string) Declaration {
	d.Repeats = states
	return d
}

// Drifting sets Drifts.
func (d Declaration) Drifting(drifts func(*value.Dict) Drift) Declaration {
	d.Drifts = drifts
	return d
}

// Rendering sets Renders.
func (d Declaration) Rendering() Declaration {
	d.Renders = true
	return d
}

// WithOpenOptions sets Open.
func (d Declaration) WithOpenOptions() Declaration {
	d.Open = true
	return d
}

// WithoutCheckMode sets NoCheck.
func (d Declaration) WithoutCheckMode() Declaration {
	d.NoCheck = true
	return d
}

// WithActionPath sets ActionPath.
func (d Declaration) WithActionPath(option string) Declaration {
	d.ActionPath = option
	return d
}

// Calling sets Calls.
func (d Declaration) Calling(names ...string) Declaration {
	d.Calls = names
	return d
}

// WithRedirects sets Redirects.
func (d Declaration) WithRedirects(names ...string) Declaration {
	d.Redirects = names
	return d
}

// Run checks args and runs the module with them.
func (d Declaration) Run(c *Call, args *value.Dict) (any, error) {
	spec, own := d.Spec(), args
	if d.Open {
		own = spec.Known(args)
	}
	m := d.New()
	err := argspec.Decoder{ExpandPath: c.Expand}.Decode(spec, own, m)
	if lenient, ok := m.(Lenient); ok && err != nil {
		c.Mistake = err
		m = d.New()
		if (argspec.Decoder{ExpandPath: c.Expand}).Decode(spec, lenient.Overlook(spec, own), m) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	if d.NoCheck && c.CheckMode() {
		return value.NewDict("skipped", true, "msg", fmt.Sprintf("remote module (%s) does not support check mode", d.Name)), nil
	}
	c.Args = args
	return m.Run(c)
}

// A Lenient module notices some mistakes in its arguments only when it has work to do.
type Lenient interface {
	// Overlook returns args without those mistakes. The module finds the first in its call's Mistake.
	Overlook(spec argspec.Spec, args *value.Dict) *value.Dict
}

// A Call is one run of a module.
type Call struct {
	*system.System
	Args      *value.Dict // as the user wrote them
	WantsDiff bool
	Verbosity int
	Download  io.Writer // takes what goes back to the controller in bulk; nil if nothing is expected
	Files     []wire.File
	Secrets   []string // a module may add to what is masked in its result
	Mistake   error    // what a Lenient module has overlooked
	// Harmless says that the task calls itself no change.
	Harmless bool
	// OverturnedBy, in a plan, may be set to the Name of a pending change that may overturn the result.
	OverturnedBy string
	// Find returns another native module, for one that hands its work on.
	Find func(name string) (Declaration, bool)
	// MaxDiffSize, if above zero, is the size of file beyond which a copy shows no diff.
	MaxDiffSize int
	// Rejected are the modules that the project's settings forbid.
	Rejected []string

	diffs []value.Value
}

// Attachment returns the content that the controller sent under name.
func (c *Call) Attachment(name string) (system.Content, bool) {
	for _, file := range c.Files {
		if file.Name == name {
			return ContentOf(file), true
		}
	}
	return system.Content{}, false
}

// ContentOf returns the content of a file that came with the request.
func ContentOf(file wire.File) system.Content {
	if file.Open == nil {
		return system.Bytes(file.Content)
	}
	return system.Content{Size: file.Size, SHA1: file.SHA1, Open: file.Open}
}

// Failf is fmt.Errorf for a message that playbooks may test for, and that therefore keeps
// Ansible's capitals and full stops.
func Failf(format string, args ...any) error { return fmt.Errorf(format, args...) }

// FailedCommand is the outcome of a module whose original names the command that has failed, as cmd.
func FailedCommand(err error) (any, error) {
	if exit, ok := errors.AsType[*system.ExitError](err); ok {
		return value.NewDict("cmd", shlex.Join(exit.Args)), err
	}
	return nil, err
}

// A FallbackError leaves the task to the named one of Ansible's modules.
type FallbackError struct{ Module string }

func (e FallbackError) Error() string {
	return fmt.Sprintf("this host needs the module %s, which runs through Python: to run it with async, name it in the task", e.Module)
}

// Fallback is the outcome of a module that leaves the task to the named one of Ansible's.
func Fallback(name string) (any, error) { return nil, FallbackError{name} }

// HandTo runs another native module in this one's place.
func (c *Call) HandTo(other Declaration, args *value.Dict) (any, error) {
	for _, name := range c.Rejected {
		if listed, ok := c.Find(name); ok && listed.FQCN == other.FQCN {
			return nil, fmt.Errorf("the module %s may not run: %s is on the module_rejectlist of plugin_filters_cfg", other.Name, name)
		}
	}
	return other.Run(c, args)
}
