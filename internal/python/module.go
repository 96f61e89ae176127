package python

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Module is a name, resolved.
type Module struct {
	FQCN string // for one of the project's own, ansible.legacy.NAME
	// Path is the module's file. It is empty for a native module, and for an action plugin alone.
	Path string
	// ActionPlugin is the file of the Python that Ansible would run on the controller for it.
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
	case m.ActionPlugin != "":
		return fmt.Errorf("%s needs the Python action plugin %s, which fixpoint cannot run: "+
			"use another module, or run this play with Ansible", m.FQCN, m.ActionPlugin)
	}
	return nil
}
