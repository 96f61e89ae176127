//go:build lab

package cases

import (
	"os"
	"path/filepath"
	"testing"

	"fixpoint/test/lab"
)

// ansibleTools returns the folder that .ci/ansible-tools has filled.
func ansibleTools(t *testing.T) string {
	lab.Need(t, "ansible-playbook")
	dir := os.Getenv("ANSIBLE_TOOLS")
	if dir == "" && os.Getenv("CI") == "" {
		t.Skip("needs ANSIBLE_TOOLS to name a folder that .ci/ansible-tools has filled")
	}
	return dir
}

// TestTools runs the real programs around Ansible with fixpoint under its names.
func TestTools(t *testing.T) {
	ansibleTools(t)
	dirs, _ := filepath.Glob(filepath.Join(lab.Root(), "testdata", "cases", "tools", "*"))
	if len(dirs) == 0 {
		t.Fatal("no cases")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "checks", dir)
		})
	}
}

// TestOldestAnsible runs plugins of each kind through the oldest ansible-core that is supported.
// The cases that it leaves out import what that version lacks, or count on its templar to give numbers.
func TestOldestAnsible(t *testing.T) {
	t.Setenv("FIXPOINT_ANSIBLE", filepath.Join(ansibleTools(t), "old"))
	for _, name := range []string{
		"python-filter-calls-filter", "python-filter-omit", "python-filter-returns-object", "python-plugin-hostvars",
		"inventory-plugin-sees-project", "inventory-plugin-cache-refreshed", "vars-plugin-stages",
		"plugin-action-runs-modules", "plugin-action-transfers", "action-plugin-in-plan",
		"plugin-callback-events", "plugin-callback-loads-itself", "callback-sets-variables",
		"plugin-become", "plugin-cache", "plugin-connection",
	} {
		t.Run(name, func(t *testing.T) { lab.Tool(t, "checks", filepath.Join(faultsDir(), "plugins", name)) })
	}
}
