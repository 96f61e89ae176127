package system

import (
	"maps"
	"slices"

	"fixpoint/internal/core/change"
)

// Setting returns the pending value of something that only a tool can set, such as a mount or a
// debconf answer, or else the real one that the caller has found.
func (s *System) Setting(name, found string) string {
	if s.pending != nil {
		if pending, ok := s.pending.settings[name]; ok {
			return pending
		}
	}
	return found
}

// SettingChange returns the change of a Setting, for Perform. Its values must hold no secret.
func SettingChange(name, before, after string) change.Change {
	return change.Change{Kind: change.Setting, Name: name, Setting: &change.Step[string]{Before: before, After: after}}
}

// PendingAccounts returns the names of the users and groups that a simulation has changed.
func (s *System) PendingAccounts() (users, groups []string) {
	if s.pending == nil {
		return nil, nil
	}
	return slices.Sorted(maps.Keys(s.pending.users)), slices.Sorted(maps.Keys(s.pending.groups))
}

// PendingUnits returns what a simulation has done to the units of the system's manager.
func (s *System) PendingUnits() map[string]change.UnitState {
	units := map[string]change.UnitState{}
	if s.pending != nil {
		for key, state := range s.pending.units {
			if key.scope == "system" {
				units[key.name] = state
			}
		}
	}
	return units
}
