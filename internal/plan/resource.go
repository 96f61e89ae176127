package plan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
)

// An Action is what would happen to a resource.
type Action string

// The actions. Run is for commands and other work whose outcome is not declared.
const (
	Add    Action = "add"
	Change Action = "change"
	Remove Action = "remove"
	Run    Action = "run"
)

// A Resource is one thing on a host, from how it is now to how the whole run would leave it.
type Resource struct {
	Action Action   `json:"action"`
	Kind   string   `json:"kind"`
	Name   string   `json:"name"`
	Detail string   `json:"detail,omitempty"`
	Tasks  []string `json:"tasks"`
	Diff   []string `json:"diff,omitempty"`
}

// A step joins all the changes to one thing.
type step struct {
	changes []change.Change
	tasks   []string
}

func (h *Host) note(c change.Change, task string) {
	key := [2]string{string(c.Kind), c.Name}
	if c.Kind == change.Effect {
		key[0] += " " + task
	}
	s := h.index[key]
	if s == nil {
		s = &step{}
		h.index[key], h.steps = s, append(h.steps, s)
	}
	s.changes = append(s.changes, c)
	if !slices.Contains(s.tasks, task) {
		s.tasks = append(s.tasks, task)
	}
}

// resource describes the step, and reports whether its end differs from its start.
func (s *step) resource(diffs bool, context int) (Resource, bool) {
	first, last := s.changes[0], s.changes[len(s.changes)-1]
	r := Resource{Kind: string(first.Kind), Name: first.Name, Tasks: s.tasks}
	var d details
	var diff *value.Dict
	switch first.Kind {
	case change.File:
		diff = s.file(&r, &d)
	case change.User:
		before, after := first.User.Before, last.User.After
		r.Action = actionOf(before.Exists(), after.Exists())
		d.user(before, after)
	case change.Group:
		before, after := first.Group.Before, last.Group.After
		r.Action = actionOf(before.Exists(), after.Exists())
		d.compare("gid", before.GID, after.GID)
		d.compare("members", strings.Join(before.Members, ","), strings.Join(after.Members, ","))
	case change.Package:
		before, after := first.Package.Before, last.Package.After
		r.Action = actionOf(before.Version != "" && !before.ConfigOnly, after.Version != "" && !after.ConfigOnly)
		if r.Action == "" && before != after {
			r.Action = Remove // a purge
		}
		d.compare("version", before.Version, after.Version)
		d.compare("held", before.Held, after.Held)
	case change.Unit:
		r.Kind, r.Action = "service", Change
		d.unit(s.changes)
	case change.Setting:
		r.Action = Change
		d.compare("value", first.Setting.Before, last.Setting.After)
	case change.Device:
		r.Action, d = Change, details{"commands"}
		for _, c := range s.changes {
			for _, command := range c.Device.Commands {
				r.Diff = append(r.Diff, "+"+command)
			}
		}
	case change.Crontab:
		r.Action, d = Change, details{"entries"}
		diff = value.NewDict("before", first.Crontab.Before, "after", last.Crontab.After)
	default:
		r.Kind, r.Action = "command", Run
		if r.Name == "" {
			r.Kind, r.Name = "task", s.tasks[0]
		}
	}
	if r.Action == Change {
		r.Detail = strings.Join(d, ", ")
	}
	if diffs && diff != nil {
		r.Diff = slices.DeleteFunc(report.DiffLinesOf([]*value.Dict{diff}, context), func(line string) bool {
			return line == "" || line == "--- before" || line == "+++ after"
		})
	}
	return r, r.Action != "" && (r.Action != Change || len(d) > 0)
}

func actionOf(was, is bool) Action {
	switch {
	case was && is:
		return Change
	case was:
		return Remove
	case is:
		return Add
	}
	return ""
}

func (s *step) file(r *Resource, d *details) (diff *value.Dict) {
	before, after := s.changes[0].File.Before, s.changes[len(s.changes)-1].File.After
	r.Action, r.Kind = actionOf(before.Exists(), after.Exists()), string(after.Type)
	switch {
	case r.Action == Remove:
		r.Kind = string(before.Type)
	case after.IsLink() && r.Action == Add:
		r.Detail = "to " + after.Target
	case r.Action == Add:
		r.Detail = fmt.Sprintf("%04o %s:%s", after.Mode, owner(after.Owner, after.UID), owner(after.Group, after.GID))
	}
	d.compare("type", before.Type, after.Type)
	d.compare("mode", fmt.Sprintf("%04o", before.Mode), fmt.Sprintf("%04o", after.Mode))
	d.compare("owner", owner(before.Owner, before.UID), owner(after.Owner, after.UID))
	d.compare("group", owner(before.Group, before.GID), owner(after.Group, after.GID))
	d.compare("target", before.Target, after.Target)
	d.compare("label", before.Label, after.Label)
	d.compare("flags", before.Flags, after.Flags)

	// A change of mode alone carries no content, so look for the first and last that do.
	writes := slices.DeleteFunc(slices.Clone(s.changes), func(c change.Change) bool {
		return c.File.Before.SHA1 == c.File.After.SHA1 && c.File.Before.Size == c.File.After.Size
	})
	if len(writes) == 0 || !before.IsRegular() && !after.IsRegular() {
		return nil
	}
	old, next := writes[0].File.Before, writes[len(writes)-1].File.After
	if old.SHA1 == next.SHA1 && old.Size == next.Size {
		return nil
	}
	*d = slices.Insert(*d, 0, "content")
	shown := func(side change.FileState) bool {
		return !side.IsRegular() || side.HasContent && !bytes.Contains(side.Content, []byte{0})
	}
	if !shown(old) || !shown(next) {
		return nil
	}
	return value.NewDict("before", string(old.Content), "after", string(next.Content))
}

func owner(name string, id int) string {
	if name == "" {
		return fmt.Sprint(id)
	}
	return name
}

// details lists the ways in which a thing changes.
type details []string

func (d *details) compare(name string, before, after any) {
	if before != after {
		*d = append(*d, fmt.Sprintf("%s %v → %v", name, before, after))
	}
}

func (d *details) user(before, after change.UserState) {
	d.compare("uid", before.UID, after.UID)
	d.compare("gid", before.GID, after.GID)
	d.compare("comment", before.Comment, after.Comment)
	d.compare("home", before.Home, after.Home)
	d.compare("shell", before.Shell, after.Shell)
	d.compare("groups", strings.Join(before.Groups, ","), strings.Join(after.Groups, ","))
	d.compare("locked", before.Locked, after.Locked)
	d.compare("expiry", before.Expires, after.Expires)
	if before.Password != after.Password {
		*d = append(*d, "password")
	}
	if [4]int{before.MinAge, before.MaxAge, before.Warn, before.Inactive} != [4]int{after.MinAge, after.MaxAge, after.Warn, after.Inactive} {
		*d = append(*d, "password ageing")
	}
}

func (d *details) unit(changes []change.Change) {
	before, after := changes[0].Unit.Before, changes[len(changes)-1].Unit.After
	verb := func(was, is bool, on, off string) {
		if was != is {
			*d = append(*d, map[bool]string{true: on, false: off}[is])
		}
	}
	verb(before.Masked, after.Masked, "mask", "unmask")
	verb(before.Enabled, after.Enabled, "enable", "disable")
	verb(before.Active, after.Active, "start", "stop")
	for _, c := range changes {
		if bounced := c.Unit.After.Bounced; bounced != "" && !slices.Contains(*d, bounced) {
			*d = append(*d, bounced)
		}
	}
}
