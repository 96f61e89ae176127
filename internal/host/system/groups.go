package system

import (
	"cmp"
	"fmt"
	"strconv"

	"fixpoint/internal/core/change"
)

func groupChange(before, after change.GroupState) change.Change {
	step := &change.Step[change.GroupState]{Before: before, After: after}
	return change.Change{Kind: change.Group, Name: cmp.Or(after.Name, before.Name), Group: step}
}

// PutGroup makes sure that there is a group with this id, which may be Choose.
func (s *System) PutGroup(name string, gid int, options AccountOptions) (Output, error) {
	before, err := s.Group(name)
	if err != nil {
		return Output{}, err
	}
	keepsID := gid == Choose || gid == before.GID
	if before.Exists() && keepsID {
		return Output{}, nil
	}
	program := "groupmod"
	var args arguments
	args.addIf(gid != Choose, "-g", strconv.Itoa(gid))
	args.addIf(gid != Choose && options.NonUnique, "-o")
	if !before.Exists() {
		program = "groupadd"
		args.addIf(options.System, "-r")
		args.addLimits("GID", options)
	}
	wanted := change.GroupState{Name: name, GID: gid, Members: before.Members}
	if err := s.Admit(groupChange(before, wanted)); err != nil {
		return Output{}, err
	}
	if s.Simulated() || s.editsAccountFiles() {
		return Output{Simulated: s.Simulated()}, s.putGroupOurselves(program, before, wanted, options)
	}
	output, err := s.MustQuery(s.accountTool(program, args, name))
	if err != nil {
		return output, err
	}
	after, err := s.Group(name)
	s.Record(groupChange(before, after))
	return output, err
}

// putGroupOurselves does the work of groupadd or groupmod, in a simulation or on a host that lacks them.
func (s *System) putGroupOurselves(program string, before, after change.GroupState, options AccountOptions) error {
	if err := s.needRoot(program); err != nil {
		return err
	}
	if after.GID == Choose {
		after.GID = s.freeID("group", options)
	} else if s.GroupName(after.GID) != "" && !options.NonUnique && !s.CheckMode() {
		return fmt.Errorf("%s: GID '%d' already exists", program, after.GID)
	}
	if !s.Simulated() {
		if err := s.writeGroup(after); err != nil {
			return err
		}
	}
	s.Record(groupChange(before, after))
	// groupmod takes along the users whose primary group it is.
	for before.Exists() && s.primaryUser(before.GID) != "" {
		user, err := s.Account(s.primaryUser(before.GID))
		if err != nil {
			return err
		}
		moved := user
		moved.GID = after.GID
		if !s.Simulated() {
			if err := s.writeUser(moved, nil); err != nil {
				return err
			}
		}
		s.Record(userChange(user, moved))
	}
	return nil
}

// primaryUser returns a local user whose primary group this is, or "".
func (s *System) primaryUser(gid int) string {
	names, _ := s.PendingAccounts()
	rows, _ := s.localRows("passwd")
	for _, r := range rows {
		if r.number(3) == gid {
			names = append(names, r[0])
		}
	}
	for _, name := range names {
		if user, _ := s.User(name); user.Exists() && user.GID == gid {
			return name
		}
	}
	return ""
}

// RemoveGroup removes a group, if there is one.
func (s *System) RemoveGroup(name string, options AccountOptions) (Output, error) {
	group, err := s.Group(name)
	if err != nil || !group.Exists() {
		return Output{}, err
	}
	if withoutTool := s.Simulated() || s.editsAccountFiles(); withoutTool && !s.CheckMode() {
		if user := s.primaryUser(group.GID); user != "" && !options.Force {
			return Output{}, fmt.Errorf("groupdel: cannot remove the primary group of user '%s'", user)
		}
		if err := s.needRoot("groupdel"); err != nil {
			return Output{}, err
		}
	}
	if !s.Simulated() && s.editsAccountFiles() {
		if err := s.Admit(groupChange(group, change.GroupState{})); err != nil {
			return Output{}, err
		}
		err := s.putRow("group", name, noRow)
		if err == nil {
			s.Record(groupChange(group, change.GroupState{}))
		}
		return Output{}, err
	}
	var args arguments
	args.addIf(options.Force, "-f")
	return s.Perform(s.accountTool("groupdel", args, name), groupChange(group, change.GroupState{}))
}
