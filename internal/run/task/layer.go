package task

import (
	"cmp"
	"context"
	"errors"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
)

// A Layer stands between a task and its machine. A plain play has none. Each method is called on
// every layer in turn, and for many steps at once. An error ends the step: as unknown if it is a
// *template.UnknownError, as held back if it is a HeldBack, and otherwise as failed.
type Layer interface {
	// Admit is called before the action. It may change the step's Mode, and set Alone.
	Admit(s *Step) error
	// Route says where the step goes in place of its machine. It is called once, before any contact.
	Route(ctx context.Context, s *Step, to remote.Target) (remote.Target, error)
	// Before may change a request that is about to be sent.
	Before(ctx context.Context, s *Step, c *Call) error
	// After may change its reply. A step has one call on its way at a time.
	After(ctx context.Context, s *Step, c *Call, reply *wire.Reply) error
	// Settle is called once for every step, admitted or not, before its status is fixed.
	Settle(ctx context.Context, s *Step, e *Ending)
}

// A Step is one item of a task on one host, as layers see it.
type Step struct {
	Task   string          // its name
	Host   string          // whose task it is
	Use    string          // its task's id
	Item   int             // its place in the loop, from 1
	Module *resolve.Module // nil while its name is a template that has not been rendered
	Args   *value.Dict     // rendered
	Mode   wire.Mode
	Async  bool
	NoLog  bool
	// Delegate is the host that delegate_to names, which may be Host itself.
	Delegate string
	// AlwaysCheck and Harmless say that the task has a plain check_mode: true, or changed_when: false.
	AlwaysCheck, Harmless bool
	Registers             bool
	// SawCheckMode says, in a plan, that the step may depend on ansible_check_mode.
	SawCheckMode bool
	// Called says that the layers have let a call through.
	Called bool
	// Borrowed says that Module, Args and Mode are those of a call that an action plugin makes.
	Borrowed bool

	Access Access

	// Target is nil until the step is routed, which is before any call. Layers that route see Become already.
	Target *remote.Target
	Become remote.Become

	// The rest is for layers and devices to set.

	// Alone keeps other items of its loop from being on their way at the same time.
	Alone bool
	// Pending names the last task whose changes to the machine have only been planned.
	Pending string
	// RanAhead says that the step has really run, although changes are Pending.
	RanAhead bool
	// Socket is the path of the host's persistent connection, for action plugins and Python modules.
	Socket string
	// Untried says that the step is taken to succeed, though what decides that has not been run on the host.
	Untried bool
	// Unsure names the task, if any, because of which the run may find otherwise than the result tells.
	Unsure string
	// Prepared says that a layer has just altered the machine for the step's sake.
	Prepared bool
	// MaySend, if set, is asked before commands that may alter a device are sent, with their secrets masked.
	MaySend func(commands []string) error
	// Replay, if Admit sets it, is the step's result, and its action is not run.
	Replay      *value.Dict
	OnDevice    bool
	Changes     []change.Change
	Observation *event.Observation
}

// Access is how a step's machine is reached. Its readers keep their first mistake for Err.
type Access interface {
	// Var returns the first of the named variables that the machine has, or nil.
	Var(names ...string) value.Value
	Number(variable string, otherwise int) int
	Flag(variable string, otherwise bool) bool
	// Connection is the connection's name, as written.
	Connection() string
	// SSHTarget is the machine as SSH would reach it, whatever its connection.
	SSHTarget() remote.Target
	// BecomeSettings returns how to become another user there, and whether the task asks for that.
	BecomeSettings() (become remote.Become, asked bool)
	// BecomePassword is that without the method's plugin, for which Python would have to start.
	BecomePassword() (password string, asked bool)
	Err() error
	// RefusesDiff reports whether the task says diff: false.
	RefusesDiff() bool

	Pool(remote.Target) *remote.Pool
	// Locate routes a step that has ended without contacting its machine, if that can be done.
	Locate()
	// Agent returns a number for the agent that the step's next request will meet.
	Agent(ctx context.Context) (uint64, error)
}

// A Way is how a call is carried out.
type Way int

// The ways of a call.
const (
	ThroughAgent Way = iota
	OnController     // by the controller's own agent, on the machine's behalf
	BareShell        // by the machine's shell; of the request, only Mode is set
)

// A Call is one request of a step.
type Call struct {
	Way     Way
	Request *wire.Request
	// Agent is for a layer that has asked Access.Agent, to remember the answer by.
	Agent uint64
}

// An Ending is how a step has ended so far. A layer makes it unknown by setting DependsOn.
type Ending struct {
	Result *value.Dict
	// Err is what failed it, unless that was its module.
	Err error
	// DependsOn names the task that makes it unknown, which may be itself.
	DependsOn string
	// HeldBack says why it was not run, where that is why it is unknown.
	HeldBack HeldBack
}

// HeldBack is the error of a step that a layer does not let run, and says why.
type HeldBack string

func (h HeldBack) Error() string { return string(h) }

// Stop is the error of a step that a layer fails, whatever ignore_errors says.
type Stop string

func (s Stop) Error() string { return string(s) }

// Transparent is a layer that does nothing. Others embed it for the methods that they do not need.
type Transparent struct{}

// Admit implements Layer.
func (Transparent) Admit(*Step) error { return nil }

// Route implements Layer.
func (Transparent) Route(_ context.Context, _ *Step, to remote.Target) (remote.Target, error) {
	return to, nil
}

// Before implements Layer.
func (Transparent) Before(context.Context, *Step, *Call) error { return nil }

// After implements Layer.
func (Transparent) After(context.Context, *Step, *Call, *wire.Reply) error { return nil }

// Settle implements Layer.
func (Transparent) Settle(context.Context, *Step, *Ending) {}

// A Machine is the same for all the hosts and users that reach one.
type Machine struct {
	Connection, Address string
	Port                int
}

// MachineOf returns the machine that a target reaches.
func MachineOf(target remote.Target) Machine {
	return Machine{target.Connection, target.Host, cmp.Or(target.Port, 22)}
}

// RunsOnController reports whether the step's action never contacts a machine.
func (s *Step) RunsOnController() bool { return s.Module.Action != nil && s.Module.Action.Local }

// DelegatedToController reports whether delegate_to has sent the step to target, and that is the controller.
func (s *Step) DelegatedToController(target remote.Target) bool {
	return s.Delegate != "" && target.Connection == "local"
}

// AsRoot calls open as the login user if that may be root, and otherwise, or if open then returns
// wire.ErrNotRoot, through the machine's become settings.
func (s *Step) AsRoot(target remote.Target, open func(remote.Become) error) error {
	login := target.User
	if target.Connection == "local" {
		login = localUser()
	}
	switch login {
	case "root":
		return open(remote.Become{})
	case "": // ssh's own settings choose the user
		if err := open(remote.Become{}); !errors.Is(err, wire.ErrNotRoot) {
			return err
		}
	}
	become, _ := s.Access.BecomeSettings()
	become.User = "root"
	return open(become)
}

// Routed reports whether the step has its Target.
func (s *Step) Routed() bool { return s.Target != nil }
