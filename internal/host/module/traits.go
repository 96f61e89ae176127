package module

import (
	"strings"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
)

// Traits say what a module does, to the parts of a run that must know it beforehand.
type Traits struct {
	// ReadOnly promises that it changes nothing, whatever its arguments.
	ReadOnly bool
	// NoContent says that it writes nothing into the files that it names.
	NoContent bool
	// Facts says that it returns ansible_facts.
	Facts bool
	// Opaque says that it runs or calls what it cannot see into, so its record does not say what it changes.
	Opaque bool
	// Command says that its free-form text is a command line, and that running this is all that it does.
	Command bool
	// NoPython says that Ansible runs it without the host's Python.
	NoPython bool
	// Downloads says that its job is to fetch packages or files.
	Downloads bool
	// Calls names the modules that Ansible's action for it runs, and that one in a project's library would replace.
	Calls []string
	// ActionPath names the option whose ~ is expanded by Ansible's action, and not by its module.
	ActionPath string
	// Beyond, if set, says what a call acts on besides the files, accounts and services of its host.
	Beyond func(args *value.Dict) Reach
}

// A Reach is something outside a host's files, accounts and services.
type Reach int

// What a module may reach.
const (
	Nothing         Reach = iota
	Power                 // it restarts or stops the host
	Mounts                // it mounts or unmounts
	ControllerFiles       // it writes on the controller
	OwnConnection         // it connects to the host by itself
)

// Always is the Beyond of a module whose arguments make no difference to it.
func Always(reach Reach) func(*value.Dict) Reach {
	return func(*value.Dict) Reach { return reach }
}

// Reach says what a call with these arguments acts on besides its host's files, accounts and services.
func (t Traits) Reach(args *value.Dict) Reach {
	if t.Beyond == nil {
		return Nothing
	}
	return t.Beyond(args)
}

// A Drift is something outside a host because of which the same call may do something else later.
type Drift int

// What a call may follow.
const (
	Steady       Drift = iota
	Newest             // whatever package is
	Branch             // of a repository
	UncheckedURL       // whatever it serves
)

// DriftsWithURL is the Drifts of a module that takes what a URL in one of these options serves.
func DriftsWithURL(options ...string) func(*value.Dict) Drift {
	return func(args *value.Dict) Drift {
		for _, option := range options {
			if strings.Contains(strings.Join(secret.Texts(args.Get(option)), " "), "://") {
				return UncheckedURL
			}
		}
		return Steady
	}
}
