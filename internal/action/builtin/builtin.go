// Package builtin lists the actions.
package builtin

import (
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/action"
	"fixpoint/internal/action/control"
	"fixpoint/internal/action/direct"
	"fixpoint/internal/action/network"
	"fixpoint/internal/action/transfer"
)

var declarations = sync.OnceValue(func() []*action.Declaration {
	return slices.Concat(control.Actions(), direct.Actions(), network.Actions(), transfer.Actions())
})

// All returns every action.
func All() []*action.Declaration { return declarations() }

// Find returns the action with this short or full name, or nil.
func Find(name string) *action.Declaration {
	// Ansible redirects the names of modules that have left ansible.builtin.
	short := strings.TrimPrefix(strings.TrimPrefix(name, "ansible.legacy."), "ansible.builtin.")
	for _, declared := range declarations() {
		if declared.FQCN == name || declared.Name() == short {
			return declared
		}
	}
	return nil
}
