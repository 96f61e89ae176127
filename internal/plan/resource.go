package plan

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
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
	Kind   string   `json:"kind" redact:"keep"`
	Name   string   `json:"name"`
	Detail string   `json:"detail,omitempty"`
	Tasks  []string `json:"tasks"`
	Role   string   `json:"role,omitempty"` // of the first of them
	Diff   []string `json:"diff,omitempty"`
	// Holds counts what lies in a folder that is removed.
	Holds       int  `json:"holds,omitempty"`
	Unvalidated bool `json:"unvalidated,omitempty"`
	// UnknownContent says that the file is written, and not with what.
	UnknownContent bool `json:"unknown_content,omitempty"`
	// Varies names what a saved plan has found to differ on every run, and leaves open.
	Varies []string `json:"varies,omitempty" redact:"keep"`
	// Unsteady says that it kept changing while a saved plan was made.
	Unsteady bool `json:"unsteady,omitempty"`
}

// Note is the resource's detail, with what a reviewer cannot count on.
func (r Resource) Note() string {
	parts := []string{r.Detail}
	if r.Holds > 0 {
		parts = append(parts, "with "+count(r.Holds, "file"))
	}
	if r.UnknownContent {
		parts = append(parts, "what it will hold is unknown")
	}
	if r.Unvalidated {
		parts = append(parts, "not validated")
	}
	if len(r.Varies) > 0 {
		parts = append(parts, "its "+strings.Join(r.Varies, " and ")+" differs on every run")
	}
	if r.Unsteady {
		parts = append(parts, "it keeps changing, so a later edit to it will not be noticed")
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}

// A ledger joins the changes to each thing, in the order in which the things were first touched.
type ledger struct {
	steps []*step
	index map[thing]*step
}

type thing struct {
	kind           change.Kind
	name, identity string
	task           string // of an effect, since the same command in two tasks runs twice
}

// A step is all the changes to one thing.
type step struct {
	change  change.Change
	bounces []string // the restarts and reloads of a service
	tasks   []string
	role    string
	command bool // an effect that is a command line, and not a module's own work
}

func (l *ledger) note(c change.Change, by *event.Result) {
	task := by.Task.Name
	key := thing{kind: c.Kind, name: c.Name, identity: c.Identity}
	if c.Kind == change.Effect {
		key.task = task
	}
	s := l.index[key]
	if s != nil {
		s.change = s.change.Then(c)
	} else {
		s = &step{change: c, role: by.Task.Role, command: by.Command}
		if l.index == nil {
			l.index = map[thing]*step{}
		}
		l.index[key] = s
		l.steps = append(l.steps, s)
	}
	if !slices.Contains(s.tasks, task) {
		s.tasks = append(s.tasks, task)
	}
	if c.Kind == change.Unit && c.Unit.After.Bounced != "" && !slices.Contains(s.bounces, c.Unit.After.Bounced) {
		s.bounces = append(s.bounces, c.Unit.After.Bounced)
	}
}

// resources returns the things whose end differs from their start. diff words a change of content, if that is wanted.
func (l *ledger) resources(diff func(change.Change) []string) []Resource {
	resources := []Resource{}
	for _, s := range l.steps {
		if r := s.resource(); r.Action != "" {
			r.Diff = append(r.Diff, diff(s.change)...)
			resources = append(resources, r)
		}
	}
	return resources
}

// resource describes the step. It has no action if its end is as its start.
func (s *step) resource() Resource {
	c := s.change
	r := Resource{Action: actionOf(c.Exists()), Kind: string(c.Kind), Name: c.Name, Tasks: s.tasks, Role: s.role, Unvalidated: c.Unvalidated}
	var details []string
	for _, facet := range c.Differences() {
		details = append(details, facet.String())
	}
	switch c.Kind {
	case change.File:
		describeFile(&r, *c.File)
		r.UnknownContent = c.Unwritten
		if r.Action == Remove {
			r.Holds = c.Holds
		}
	case change.Package:
		if r.Action == "" && len(details) > 0 {
			r.Action = Remove // a purge
		}
	case change.Unit:
		r.Kind = "service"
		details = append(unitVerbs(*c.Unit), s.bounces...)
	case change.Device:
		details = []string{"commands"}
		for _, command := range c.Device.Commands {
			r.Diff = append(r.Diff, "+"+command)
		}
	case change.Crontab:
		if len(details) > 0 {
			details = []string{"entries"}
		}
	case change.Effect:
		r.Action = Run
		r.Kind = "command"
		if r.Name == "" || !s.command {
			r.Kind, r.Name, r.Detail = "task", s.tasks[0], c.Name
		}
	case change.User, change.Group, change.Setting:
	}
	if r.Action == Change {
		r.Detail = strings.Join(details, ", ")
		if r.Detail == "" {
			r.Action = ""
		}
	}
	return r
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

func describeFile(r *Resource, file change.Step[change.FileState]) {
	after := file.After
	r.Kind = string(after.Type)
	switch {
	case r.Action == Remove:
		r.Kind = string(file.Before.Type)
	case r.Action == Add && after.IsLink():
		r.Detail = "to " + after.Target
	case r.Action == Add:
		r.Detail = fmt.Sprintf("%04o %s:%s", after.Mode, after.OwnerName(), after.GroupName())
	}
}

func unitVerbs(unit change.Step[change.UnitState]) (verbs []string) {
	add := func(was, is bool, on, off string) {
		if is && !was {
			verbs = append(verbs, on)
		} else if was && !is {
			verbs = append(verbs, off)
		}
	}
	add(unit.Before.Masked, unit.After.Masked, "mask", "unmask")
	add(unit.Before.Enabled, unit.After.Enabled, "enable", "disable")
	add(unit.Before.Active, unit.After.Active, "start", "stop")
	return verbs
}
