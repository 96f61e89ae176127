package task

import (
	"context"
	"fmt"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/resolve"
)

// Devices reaches the hosts that have a command line or an API in place of a shell and an agent.
type Devices interface {
	// Serves reports whether a connection of this name is to a device.
	Serves(connection string) bool
	// Use returns the step's device for one run of its action. It connects only if asked to.
	Use(s *Step) DeviceUse
	// Mask hides a device's passwords and keys in the report of a step that was OnDevice.
	Mask(e *event.Result)
	// HangUp closes the connection to the step's device.
	HangUp(s *Step)
}

// A DeviceUse is a device as one action has it.
type DeviceUse interface {
	action.Device
	// Attend runs a collection's module, during which the step has its Socket.
	Attend(ctx context.Context, run func() (*value.Dict, error)) (*value.Dict, error)
	// Release gives the device back, and adds what was done to the step's Changes.
	Release(ctx context.Context)
}

// useDevice sets the item's device, unless an action around this one has.
func (it *item) useDevice() (release func(context.Context)) {
	if it.device != nil {
		return func(context.Context) {}
	}
	it.device = it.runner.Devices.Use(&it.step)
	return func(ctx context.Context) {
		it.device.Release(ctx)
		it.device = nil
	}
}

// hasPersistentConnection reports whether Python modules are to be given a socket. Without the collection
// that holds the connections, none that needs one can be installed.
func (it *item) hasPersistentConnection() bool {
	if !it.settings().isDevice() {
		return false
	}
	_, installed := it.runner.project.Modules.Finder.CollectionDir("ansible.netcommon")
	return installed
}

// throughConnection runs a Python module to its end, while the device's connection attends to it.
func (it *item) throughConnection(ctx context.Context, module *resolve.Module, args *value.Dict) (*value.Dict, error) {
	defer it.useDevice()(ctx)
	return it.device.Attend(ctx, func() (*value.Dict, error) {
		outcome, err := it.act(ctx, module, args)
		if err != nil || outcome.Request == nil {
			return outcome.Result, err
		}
		sent, err := it.send(ctx, outcome, true)
		if err != nil {
			return nil, err
		}
		return it.receive(ctx, sent)
	})
}

// original runs the collection's version of a native module.
func (it *item) original(ctx context.Context, native *resolve.Module, args *value.Dict) (*value.Dict, error) {
	module, err := it.runner.project.Modules.Original(native)
	switch {
	case err != nil:
		return nil, &action.NoOriginalError{Remedy: err.Error()}
	case !native.Action.UsesDevice:
		outcome, err := it.act(ctx, module, args)
		return outcome.Result, err
	case !it.settings().isDevice():
		return nil, &action.NoOriginalError{Remedy: fmt.Sprintf("the collection's %s may do that, on a host whose connection is network_cli", native.Name)}
	case !it.hasPersistentConnection():
		return nil, &action.NoOriginalError{Remedy: "run `fixpoint galaxy collection install ansible.netcommon` for the collection's module to do that"}
	}
	return it.throughConnection(ctx, module, args)
}

// varBesideDevice is a host's variable for a module that runs on the controller, where it gets Ansible's own Python.
func (it *item) varBesideDevice(names ...string) value.Value {
	if slices.Contains(names, "ansible_python_interpreter") {
		return it.runner.project.Modules.Finder.Python()
	}
	return it.settings().Var(names...)
}
