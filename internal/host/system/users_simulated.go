package system

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"fixpoint/internal/core/change"
)

func (s *System) simulateUser(before, after change.UserState, options AccountOptions) error {
	if s.CheckMode() {
		s.Record(userChange(before, after))
		return nil
	}
	if err := s.needRoot("useradd"); err != nil {
		return err
	}
	newUID := after.UID != before.UID || !before.Exists()
	if after.UID == Choose {
		after.UID = s.freeID("passwd", options)
	} else if newUID && s.UserName(after.UID) != "" && !options.NonUnique {
		return fmt.Errorf("useradd: UID %d is not unique", after.UID)
	}
	if after.GID == Choose && options.NoOwnGroup {
		after.GID = s.setting(userDefaults, "GROUP", 100)
	} else if after.GID == Choose {
		after.GID = after.UID
		if s.GroupName(after.GID) != "" {
			after.GID = s.freeID("group", AccountOptions{System: options.System})
		}
		s.Record(groupChange(change.GroupState{}, change.GroupState{Name: after.Name, GID: after.GID}))
	}
	s.Record(userChange(before, after))
	switch {
	case s.Exists(after.Home):
	case !before.Exists() && options.CreateHome:
		return s.MakeHome(after, options)
	case options.MoveHome && before.Home != after.Home && s.IsDir(before.Home):
		home, _ := s.Stat(before.Home)
		attributes := Attributes{Owner: strconv.Itoa(after.UID), Group: strconv.Itoa(after.GID), Mode: int(home.Mode)}
		if _, err := s.MakeDirs(after.Home, attributes); err != nil {
			return err
		}
		return cmp.Or(s.mirror(before.Home, after.Home, func(*change.FileState) {}), s.Remove(before.Home))
	}
	return nil
}

// freeID predicts the id that useradd or groupadd would choose: one above the highest in use, or
// for a system account one below the lowest.
func (s *System) freeID(database string, options AccountOptions) int {
	kind, taken := "UID", func(id int) bool { return s.UserName(id) != "" }
	rows, _ := s.localRows(database)
	var ids []int
	for _, r := range rows {
		ids = append(ids, r.number(2))
	}
	if database == "group" {
		kind, taken = "GID", func(id int) bool { return s.GroupName(id) != "" }
		for _, group := range s.pending.groups {
			ids = append(ids, group.GID)
		}
	} else {
		for _, user := range s.pending.users {
			ids = append(ids, user.UID)
		}
	}
	low := *cmp.Or(options.MinID, new(s.setting(loginDefs, kind+"_MIN", 1000)))
	high := *cmp.Or(options.MaxID, new(s.setting(loginDefs, kind+"_MAX", 60000)))
	if options.System {
		low, high = s.setting(loginDefs, "SYS_"+kind+"_MIN", 101), s.setting(loginDefs, "SYS_"+kind+"_MAX", low-1)
	}
	ids = slices.DeleteFunc(ids, func(id int) bool { return id < low || id > high || !taken(id) })
	id, first, step := slices.Max(append(ids, low-1))+1, low, 1
	if options.System {
		id, first, step = slices.Min(append(ids, high+1))-1, high, -1
	}
	if id < low || id > high {
		for id = first; taken(id); {
			id += step
		}
	}
	return id
}
