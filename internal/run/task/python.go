package task

import (
	"context"
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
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

// dropDelegatesPython stops a delegate's Python from being taken for the host's own.
func (it *item) dropDelegatesPython(result *value.Dict) {
	if it.delegate == nil || it.delegate.host == it.job.Host {
		return
	}
	pyworker.DropDiscovered(result)
}
