package resolve

import (
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/catalog"
)

// Sets says what becomes of the ansible_facts in the module's result.
func (m *Module) Sets() action.Variables {
	if m.Action == nil {
		return action.Facts
	}
	return m.Action.Sets
}

// Agentless reports whether the module works on a host where no agent can be started.
func (m *Module) Agentless() bool { return m.Action != nil && m.Action.Agentless }

// MayBatch reports whether a call may be prepared and sent while earlier ones are on their way.
func (m *Module) MayBatch() bool {
	switch {
	case m.Facts:
		return false
	case m.Kind == Python:
		return m.Plugin == ""
	}
	return m.Kind == Native && (m.Action == nil || m.Action.Batch)
}

// Spec returns the module's options, where they are declared here.
func (m *Module) Spec() argspec.Spec {
	if declared, _ := catalog.Find(m.FQCN); declared.FQCN == m.FQCN {
		return declared.Spec()
	} else if m.Action != nil && m.Action.Spec != nil {
		return m.Action.Spec()
	}
	return argspec.Spec{}
}

// pythonTraits declares a module that runs through Python, which cannot say these things itself.
// It goes by the full name, so a project's own module is never taken for one of these.
func pythonTraits(fqcn string) module.Traits {
	declared, _ := catalog.Find(fqcn)
	if declared.FQCN == fqcn || slices.Contains(declared.Redirects, fqcn) {
		return declared.Traits
	}
	name, inCollection := strings.CutPrefix(fqcn, "community.general.")
	installers := strings.Fields("apk cargo composer cpanm gem maven_artifact npm pacman pipx yarn zypper zypper_repository")
	switch {
	case inCollection && slices.Contains(installers, name):
		return module.Traits{Downloads: true}
	case inCollection && name == "shutdown":
		return module.Traits{Beyond: module.Always(module.Power)}
	}
	return module.Traits{}
}

// IsLocal reports whether the module never contacts a host.
func (m *Module) IsLocal() bool {
	if m.Action == nil {
		return m.Kind == Directive
	}
	return m.Action.Local
}
