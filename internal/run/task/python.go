package task

import (
	"context"
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// inPython returns a native request as one for the named module of Ansible's.
func (it *item) inPython(name string, native *wire.Request) (*wire.Request, error) {
	args := native.Args.Copy()
	if name == "ansible.builtin.shell" {
		name = "ansible.builtin.command"
		args.Set("_uses_shell", true)
	}
	found, err := it.runner.project.Modules.ThroughPython(name)
	if err != nil {
		return nil, err
	}
	if native.Module == "package" || native.Module == "service" {
		args.Delete("use")
	}
	return found.Request(args, it.settings().Var)
}

// fallBack runs the module to which a native one has left its task.
func (it *item) fallBack(ctx context.Context, name string, native *wire.Request) (*value.Dict, error) {
	request, err := it.inPython(name, native)
	if err != nil {
		return nil, fmt.Errorf("this host needs the module %s, but %w", name, err)
	}
	return it.request(ctx, request)
}

// keepsPython reports whether the task's facts go to the machine whose Python it may discover.
func (it *item) keepsPython() bool { return it.delegate == nil || it.FactsFor != nil }
