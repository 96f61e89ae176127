// Package playbook loads plays, roles and tasks into a tree that does not change afterwards.
// Each task carries all that it inherits, so running it never looks upwards.
package playbook

import (
	"iter"
	"slices"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/resolve"
)

// A Playbook is one file from the command line, with its imports.
type Playbook struct {
	Path  string
	Plays []*Play
}

// A Play maps hosts to tasks.
type Play struct {
	Scope
	Pos       fault.Pos
	Dir       string      // of the file that holds it
	Own       *value.Dict // its keywords as written
	PlayVars  *value.Dict
	VarsFiles []value.Value
	Prompts   []Prompt

	Gather *Task
	// Sections are pre_tasks, roles with tasks, and post_tasks. Handlers run after each.
	Sections [3][]Step
	Roles    []*Role // listed, then imported
	Handlers []HandlerGroup
}

// A Prompt is an entry of vars_prompt.
type Prompt struct {
	Name     string      `arg:"name,required"`
	Prompt   string      `arg:"prompt"`
	Default  value.Value `arg:"default"`
	Private  bool        `arg:"private" default:"true"`
	Confirm  bool        `arg:"confirm"`
	Encrypt  string      `arg:"encrypt"`
	SaltSize int         `arg:"salt_size"`
	Salt     string      `arg:"salt"`
	Unsafe   bool        `arg:"unsafe"`
}

// A HandlerGroup is a run of handlers from one place. Among handlers of one name, the first of
// the last group answers.
type HandlerGroup []*Task

// A Step is a *Task or a *Block.
type Step interface{ isStep() }

func (*Task) isStep()  {}
func (*Block) isStep() {}

// A Block groups steps. One with a Role is all of that role's own tasks.
type Block struct {
	Body, Rescue, Always []Step
	Role                 *Role
	Scope                *Scope    // of the role
	Imported             bool      // its Body is a file or a role that an import stands for
	Repeated             *Repeated // in place of all else
}

// A Task is one action and its keywords.
type Task struct {
	Scope
	Pos    fault.Pos
	Name   value.Value // nil when it has none
	Action string      // as written
	// Module is nil when the action's name is a template, which is then in ActionTemplate.
	Module         *resolve.Module
	ActionTemplate value.Value
	Args           *value.Dict
	// ArgSources are templates for more arguments, weakest first; Args beats them all.
	ArgSources []value.Value
	OwnVars    *value.Dict
	Loop       *Loop
	Listen     []value.Value
	Implicit   bool // made by the loader

	// An include hands on this, not its own keywords.
	outer *Scope
}

// Is reports whether the task's action is the named one of ansible.builtin.
func (t *Task) Is(name string) bool { return t.Module != nil && t.Module.Is(name) }

// Register returns the variable in which the task's result is kept, or "".
func (t *Task) Register() string {
	if setting := t.Keyword(Register); setting != nil && setting.Value != nil {
		return value.Str(setting.Value)
	}
	return ""
}

// A Loop is loop or with_*, and loop_control.
type Loop struct {
	Lookup  string // of with_*; empty for loop
	Items   value.Value
	Pos     fault.Pos
	Control *value.Dict
}

// A Scope is what surrounds a task.
type Scope struct {
	keywords    [keywordCount]*Setting
	Vars        *Layer // of tasks, blocks, imports and includes, innermost first
	Params      *Layer // of includes, which outrank facts
	Role        *Role
	Collections []string
	Handler     bool

	dirs  []string // of the files that led here, innermost first
	via   *hop     // the innermost
	depth int
	// call is the scope of the task that has brought in the role, until a dynamic include intervenes.
	// outerCall is that of the role which imports this one.
	call, outerCall *Scope
}

// Dirs returns the folders of the scope's roles, innermost first, and then that of its file.
func (s *Scope) Dirs() (dirs []string) {
	for role := s.Role; role != nil; role = role.Parent {
		dirs = append(dirs, role.Path)
	}
	if inOwnFile := len(s.dirs) > 1 || s.Role == nil; inOwnFile {
		dirs = append(dirs, s.dirs[:min(len(s.dirs), 1)]...)
	}
	return dirs
}

// Keyword returns the innermost setting of a keyword, or nil.
func (s *Scope) Keyword(k Keyword) *Setting { return s.keywords[k] }

// A Setting is a keyword's value at one level.
type Setting struct {
	Value value.Value
	Pos   fault.Pos
	Outer *Setting
}

// OutermostFirst yields the settings of a keyword that adds up, such as when or environment.
// One that is a list yields each item.
func (s *Setting) OutermostFirst() iter.Seq2[value.Value, fault.Pos] {
	return func(yield func(value.Value, fault.Pos) bool) { s.outermostFirst(yield) }
}

func (s *Setting) outermostFirst(yield func(value.Value, fault.Pos) bool) bool {
	if s == nil {
		return true
	}
	if !s.Outer.outermostFirst(yield) {
		return false
	}
	for item, pos := range s.Items() {
		if !yield(item, pos) {
			return false
		}
	}
	return true
}

// Items yields this level's value or, if that is a list, each item.
func (s *Setting) Items() iter.Seq2[value.Value, fault.Pos] {
	return func(yield func(value.Value, fault.Pos) bool) {
		if s == nil || s.Value == nil {
			return
		}
		list, ok := s.Value.(*value.List)
		if !ok {
			yield(s.Value, s.Pos)
		}
		for i, item := range list.All() {
			if !yield(item, list.Pos(i)) {
				return
			}
		}
	}
}

// A Layer is variables from one place, over those of the next.
type Layer struct {
	Source string
	Vars   *value.Dict
	Under  *Layer
}

// With returns the layers with vars on top.
func (l *Layer) With(source string, vars *value.Dict) *Layer {
	if vars.Len() == 0 {
		return l
	}
	return &Layer{Source: source, Vars: vars, Under: l}
}

// Tasks yields every task in steps, in order. Rescue sections are optional.
func Tasks(steps []Step, withRescue bool) iter.Seq[*Task] {
	return func(yield func(*Task) bool) { walk(steps, withRescue, yield) }
}

// BodyTasks yields the tasks in steps, without those of rescue and always sections.
func BodyTasks(steps []Step) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for _, step := range steps {
			var tasks iter.Seq[*Task]
			switch step := step.(type) {
			case *Task:
				tasks = slices.Values([]*Task{step})
			case *Block:
				body := step.Body
				if step.Repeated != nil {
					body, _ = step.Repeated.Steps() // the same files have loaded before
				}
				tasks = BodyTasks(body)
			}
			for task := range tasks {
				if !yield(task) {
					return
				}
			}
		}
	}
}

func walk(steps []Step, withRescue bool, yield func(*Task) bool) bool {
	for _, step := range steps {
		switch step := step.(type) {
		case *Task:
			if !yield(step) {
				return false
			}
		case *Block:
			var rescue []Step
			if withRescue {
				rescue = step.Rescue
			}
			if !walk(slices.Concat(step.Body, rescue, step.Always), withRescue, yield) {
				return false
			}
		}
	}
	return true
}

// Title is what reports call the task, given its rendered name.
func (t *Task) Title(name string) string {
	if t.Name == nil || name == "" {
		name = t.Action
		if t.Is("include_role") {
			name += " : " + t.Args.Text("name")
		}
	}
	if t.Role == nil || t.Is("include_role") {
		return name
	}
	return t.Role.FullName() + " : " + name
}
