package system

import (
	"cmp"
	"fmt"
	"slices"

	"fixpoint/internal/core/change"
)

// chooseIDs fills in the ids that are Choose. It returns the group that a new user gets to itself, if any.
func (s *System) chooseIDs(before change.UserState, after *change.UserState, options AccountOptions) (change.GroupState, error) {
	newUID := after.UID != before.UID || !before.Exists()
	if after.UID == Choose {
		after.UID = s.freeID("passwd", options)
	} else if newUID && s.UserName(after.UID) != "" && !options.NonUnique {
		return change.GroupState{}, fmt.Errorf("useradd: UID %d is not unique", after.UID)
	}
	nogroup, _ := s.Group("nogroup")
	switch {
	case after.GID != Choose:
	case options.System && s.editsAccountFiles() && nogroup.Exists():
		after.GID = nogroup.GID
	case options.NoOwnGroup:
		after.GID = s.setting(userDefaults, "GROUP", 100)
	default:
		after.GID = after.UID
		if s.GroupName(after.GID) != "" {
			after.GID = s.freeID("group", AccountOptions{System: options.System})
		}
		return change.GroupState{Name: after.Name, GID: after.GID}, nil
	}
	return change.GroupState{}, nil
}

// freeID predicts the id that useradd or groupadd would choose: one above the highest in use, or
// for a system account one below the lowest. BusyBox's rule is the lowest that is free.
func (s *System) freeID(database string, options AccountOptions) int {
	kind, taken := "UID", func(id int) bool { return s.UserName(id) != "" }
	rows, _ := s.localRows(database)
	pending := cmp.Or(s.pending, NewOverlay())
	var ids []int
	for _, r := range rows {
		ids = append(ids, r.number(2))
	}
	if database == "group" {
		kind, taken = "GID", func(id int) bool { return s.GroupName(id) != "" }
		for _, group := range pending.groups {
			ids = append(ids, group.GID)
		}
	} else {
		for _, user := range pending.users {
			ids = append(ids, user.UID)
		}
	}
	low := *cmp.Or(options.MinID, new(s.setting(loginDefs, kind+"_MIN", 1000)))
	high := *cmp.Or(options.MaxID, new(s.setting(loginDefs, kind+"_MAX", 60000)))
	if options.System {
		lowestSystem := 101
		if s.editsAccountFiles() {
			lowestSystem = 100
		}
		low, high = s.setting(loginDefs, "SYS_"+kind+"_MIN", lowestSystem), s.setting(loginDefs, "SYS_"+kind+"_MAX", low-1)
	}
	ids = slices.DeleteFunc(ids, func(id int) bool { return id < low || id > high || !taken(id) })
	id, first, step := slices.Max(append(ids, low-1))+1, low, 1
	if options.System {
		id, first, step = slices.Min(append(ids, high+1))-1, high, -1
	}
	if s.editsAccountFiles() {
		id, first, step = high+1, low, 1
	}
	if id < low || id > high {
		for id = first; taken(id); {
			id += step
		}
	}
	return id
}
