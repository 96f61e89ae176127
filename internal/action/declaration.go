package action

import (
	"context"
	"errors"
	"strings"
	"sync"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/host/module"
)

// A Declaration makes an action known.
type Declaration struct {
	FQCN    string
	Summary string
	Run     Action
	// Spec describes the arguments, for an action that has no native module to do so.
	Spec func() argspec.Spec

	// Traits are for an action that has no native module to declare them.
	module.Traits
	Sets Variables

	Local        bool // it never contacts the host
	Agentless    bool // it works on a host where no agent can be started
	TakesUnknown bool // in a plan, it can run with arguments that are not known
	Checks       bool // it does nothing but succeed or fail
	Once         bool // it runs for the first host only
	UsesDevice   bool // its host may be a network device
	// Batch promises that the action contacts the host only through Outcome.Request, so that it
	// may be prepared while earlier items of its loop are still on their way.
	Batch bool
	// Unrendered names the arguments that the action evaluates itself.
	Unrendered []string
}

// Variables says what a task sets from its result.
type Variables int

// What a task may set.
const (
	Facts             Variables = iota // the result's ansible_facts, as facts
	HostVariables                      // those, with the rank of set_fact
	IncludedVariables                  // those, with the rank of include_vars
	Inventory                          // hosts and groups
	NoVariables                        // nothing: its result is only for showing
)

// Name is the last part of FQCN.
func (d *Declaration) Name() string { return d.FQCN[strings.LastIndexByte(d.FQCN, '.')+1:] }

// Declare declares an action whose arguments are the tagged fields of A.
func Declare[A interface {
	Run(context.Context, *Call) (Outcome, error)
}](fqcn, summary string) *Declaration {
	declared := &Declaration{FQCN: fqcn, Summary: summary, Spec: specOf[A]()}
	declared.Run = func(ctx context.Context, call *Call) (Outcome, error) {
		var arguments A
		err := argspec.Decoder{}.Decode(declared.Spec(), call.Args, &arguments)
		if unsupported, ok := errors.AsType[*argspec.UnsupportedError](err); ok {
			return Outcome{}, errors.New(unsupported.For(fqcn))
		} else if err != nil {
			return Outcome{}, err
		}
		return arguments.Run(ctx, call)
	}
	return declared
}

// DroppingFractions is for an action whose numbers are all whole, and that takes 2.5 for 2 where a module would refuse it.
func (d *Declaration) DroppingFractions() *Declaration {
	run := d.Run
	d.Run = func(ctx context.Context, call *Call) (Outcome, error) {
		for _, name := range call.Args.Names() {
			if number, ok := call.Args.Get(name).(float64); ok {
				call.Args.Set(name, int(number))
			}
		}
		return run(ctx, call)
	}
	return d
}

// OnController sets Local.
func (d *Declaration) OnController() *Declaration {
	d.Local = true
	return d
}

// ForFirstHost sets Once.
func (d *Declaration) ForFirstHost() *Declaration {
	d.Once = true
	return d
}

// Setting sets Sets.
func (d *Declaration) Setting(variables Variables) *Declaration {
	d.Sets = variables
	return d
}

// TakingUnknown sets TakesUnknown.
func (d *Declaration) TakingUnknown() *Declaration {
	d.TakesUnknown = true
	return d
}

// WithoutAgent sets Agentless.
func (d *Declaration) WithoutAgent() *Declaration {
	d.Agentless = true
	return d
}

// OnDevices sets UsesDevice.
func (d *Declaration) OnDevices() *Declaration {
	d.UsesDevice = true
	return d
}

// With sets Traits.
func (d *Declaration) With(traits module.Traits) *Declaration {
	d.Traits = traits
	return d
}

// Evaluating sets Unrendered.
func (d *Declaration) Evaluating(arguments ...string) *Declaration {
	d.Unrendered = arguments
	return d
}

func specOf[A any]() func() argspec.Spec {
	return sync.OnceValue(func() argspec.Spec { return argspec.Of(new(A)) })
}

// Checking sets Checks.
func (d *Declaration) Checking() *Declaration {
	d.Checks = true
	return d
}
