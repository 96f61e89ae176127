package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/python"
)

// script makes a module that is not native into an action.
func script(found *python.Module) *Module {
	finish := func(result *value.Dict) (*value.Dict, error) {
		for _, message := range found.Deprecations {
			result.Set("deprecations", value.NewList(append(result.List("deprecations").Items(), value.NewDict("msg", message))...))
		}
		return result, nil
	}
	run := func(_ context.Context, call *action.Call) (action.Outcome, error) {
		request, err := found.Request(call.Args, call.HostVar)
		return action.Outcome{Request: request, Finish: finish}, err
	}
	half := &action.Declaration{FQCN: found.FQCN, Run: run, Once: found.RunsOnce()}
	return &Module{
		Name: found.Name(), FQCN: found.FQCN, Kind: Python, Action: half, Traits: pythonTraits(found.FQCN),
		Plugin: found.ActionName(), HasScript: found.Path != "",
	}
}

// ForPlugin resolves a module that an action plugin calls, and returns the arguments to give it. Such a call is
// for the module alone, so its files are on the host already. If lenient, unknown arguments are dropped.
func (r *Resolver) ForPlugin(name string, collections []string, args *value.Dict, lenient bool) (*Module, *value.Dict, error) {
	found, err := r.Finder.FindModule(name, collections, func(fqcn string) bool {
		_, ok := catalog.Find(fqcn)
		return ok
	})
	if err == nil && found != nil && found.Native() {
		module := native(found.FQCN)
		if fitted, ok := fitArguments(module.Spec(), args, lenient); ok {
			if err := r.checkAllowed(name, module); err != nil {
				return nil, nil, err
			}
			if !r.IsSetAside(module) {
				return module, fitted, nil
			}
		}
		found, err = r.Finder.FindModule(found.FQCN, nil, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	if found == nil {
		return nil, nil, fmt.Errorf("the module %s was not found in configured module paths", name)
	}
	module := script(found)
	return module, args, cmp.Or(found.Check(), r.checkAllowed(name, module))
}

// fitArguments reports false where a plugin gives options that Ansible's modules keep for their own actions.
func fitArguments(spec argspec.Spec, args *value.Dict, lenient bool) (*value.Dict, bool) {
	args = args.Copy()
	for _, name := range args.Names() {
		if _, known := spec.Option(name); known {
			continue
		}
		if strings.HasPrefix(name, "_") {
			return nil, false
		}
		if lenient {
			args.Delete(name)
		}
	}
	if _, hasFiles := spec.Option("remote_src"); hasFiles && args.Get("src") != nil {
		args.Set("remote_src", true)
		args.Delete("content")
	}
	return args, true
}

// ThroughPython returns Ansible's own version of a module, whether or not it is native.
func (r *Resolver) ThroughPython(name string) (*python.Module, error) {
	found, err := r.Finder.Find(name, nil, nil)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fmt.Errorf("the Python module %s was not found: install Ansible with that module's collection", name)
	}
	// The action plugins of these only choose a module or pass the arguments on.
	if slices.Contains([]string{"ansible.builtin.command", "ansible.builtin.dnf", "ansible.builtin.service"}, found.FQCN) {
		found.ActionPlugin = ""
	}
	return found, found.Check()
}

// IsSetAside reports whether the settings name a native module to run through Python instead.
func (r *Resolver) IsSetAside(module *Module) bool {
	return slices.ContainsFunc(r.config.List("FIXPOINT_PYTHON_MODULES"), func(name string) bool {
		other := native(name)
		return other != nil && other.FQCN == module.FQCN
	})
}

func (r *Resolver) nativeUnlessSetAside(module *Module) (*Module, error) {
	if !r.IsSetAside(module) {
		return module, nil
	}
	found, err := r.ThroughPython(module.FQCN)
	if err != nil {
		return nil, fmt.Errorf("python_modules names %s, but %w", module.Name, err)
	}
	return script(found), nil
}

// Original returns the module in a collection for which a native one stands. Its error says what to install.
func (r *Resolver) Original(native *Module) (*Module, error) {
	collection, _ := python.Split(native.FQCN)
	found, err := r.Finder.Find(native.FQCN, nil, nil)
	if err == nil && (found == nil || r.Finder.Installation() == nil) {
		err = fmt.Errorf("the collection's own %s may do that: install ansible-core, and run `fixpoint galaxy collection install %s`", native.Name, collection)
	}
	if err != nil {
		return nil, err
	}
	return script(found), nil
}
