package python

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Module is a name, resolved.
type Module struct {
	FQCN string // for one of the project's own, ansible.legacy.NAME
	// Path is the module's file. It is empty for a native module, and for an action plugin alone.
	Path string
	// ActionPlugin is the Python that runs on the controller for it: a file, or the name that its collection routes it to.
	ActionPlugin string
	// Deprecations are the warnings met on the way.
	Deprecations []string

	finder *Finder
}

// Name is the last part of the module's name.
func (m *Module) Name() string { return m.FQCN[strings.LastIndexByte(m.FQCN, '.')+1:] }

// Native reports whether the name led to a module that the caller has itself.
func (m *Module) Native() bool { return m.Path == "" && m.ActionPlugin == "" }

// ForWindows reports whether the module is written in PowerShell. A .py beside it holds only its manual.
func (m *Module) ForWindows() bool {
	if m.Path != "" && isFile(strings.TrimSuffix(m.Path, filepath.Ext(m.Path))+".ps1") {
		return true
	}
	return m.ActionPlugin != "" && strings.HasPrefix(m.Name(), "win_")
}

// Check reports why the module cannot run, if it cannot.
func (m *Module) Check() error {
	switch {
	case m.ForWindows():
		return fmt.Errorf("%s is a module for Windows hosts, which fixpoint does not support: run this play with Ansible", m.FQCN)
	case m.ActionPlugin != "" && m.finder.Installation() == nil:
		return NeedsAnsible("the action plugin " + m.ActionName())
	}
	return nil
}

// NeedsAnsible is the error of something that cannot run because no Ansible is installed.
func NeedsAnsible(what string) error {
	return fmt.Errorf("%s needs Ansible's own Python: install ansible-core, or point FIXPOINT_ANSIBLE at it", what)
}

// ActionName is the full name of the module's action plugin, or "".
func (m *Module) ActionName() string {
	collection, _ := Split(m.FQCN)
	switch {
	case m.ActionPlugin == "":
		return ""
	case filepath.IsAbs(m.ActionPlugin):
		return m.FQCN
	}
	return qualify(m.ActionPlugin, collection)
}

// RunsOnce reports whether the module's action plugin asks to run for the first host only.
func (m *Module) RunsOnce() bool {
	code, err := os.ReadFile(m.ActionPlugin)
	return err == nil && regexp.MustCompile(`(?m)^\s+BYPASS_HOST_LOOP\s*=\s*True`).Match(code)
}
