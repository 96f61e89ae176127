package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fixpoint/internal/python"
)

// goesThroughBuiltinAction reports whether a module of the project's library is named like one of Ansible's
// actions. That action then runs, and only it may call the module.
func (r *Resolver) goesThroughBuiltinAction(found *python.Module) bool {
	builtin := "ansible.builtin." + found.Name()
	if found.FQCN != "ansible.legacy."+found.Name() || found.ActionPlugin != "" {
		return false
	}
	if own := native(builtin); own == nil || own.FQCN != builtin {
		return false
	}
	original, _ := r.Finder.Find(builtin, nil, nil) // without it, the module runs alone
	return original != nil && original.ActionPlugin != ""
}

// replacedCall returns the name of a module in the project's library that Ansible's action for this one would call, or "".
func (r *Resolver) replacedCall(module *Module) string {
	at := slices.IndexFunc(module.Calls, r.Finder.InLibrary)
	if at < 0 {
		return ""
	}
	return module.Calls[at]
}

// IsReplaced reports whether Ansible's own action runs in place of a native module.
func (r *Resolver) IsReplaced(module *Module) bool {
	return r.IsSetAside(module) || r.replacedCall(module) != ""
}

func (r *Resolver) nativeUnlessReplaced(module *Module) (*Module, error) {
	called := r.replacedCall(module)
	if called == "" {
		return r.nativeUnlessSetAside(module)
	}
	found, err := r.Finder.Find(module.FQCN, nil, nil)
	if err != nil {
		return nil, err
	}
	if found == nil {
		blocked := *module
		blocked.Obstacle = python.NeedsAnsible(fmt.Sprintf("%s, which calls the project's own module %s,", module.Name, called))
		return &blocked, nil
	}
	return script(found), nil
}

func bringsModules(roleDir string) bool {
	return slices.ContainsFunc([]string{"library", "action_plugins"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(roleDir, name))
		return err == nil
	})
}

// Replacement returns what a name stands for now, if a role that was loaded after its task has replaced a native module. It is nil otherwise.
func (r *Resolver) Replacement(known *Module, name string, collections []string) *Module {
	if !r.rolesBringModules.Load() || known == nil || known.Kind != Native {
		return nil
	}
	now, err := r.Find(name, collections)
	if err != nil {
		blocked := *known
		blocked.Obstacle = err
		return &blocked
	}
	if now.Kind == Native && now.Obstacle == nil {
		return nil
	}
	return now
}
