package task

import (
	"math"
	"strconv"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// The methods here keep the first mistake for Err, so that several keywords can be read in a row.

// Err returns the first mistake in a keyword or connection variable.
func (it *Item) Err() error { return it.err }

func (it *Item) note(err error) {
	if it.err == nil {
		it.err = err
	}
}

// keyword returns the innermost value of a keyword that is not omitted, rendered.
func (it *Item) keyword(k playbook.Keyword) (value.Value, fault.Pos) {
	for setting := it.job.Task.Keyword(k); setting != nil; setting = setting.Outer {
		v, err := it.Render(setting.Value)
		if err != nil {
			it.note(fault.Locate(setting.Pos, err))
			break
		}
		if v != (value.Omit{}) {
			return v, setting.Pos
		}
	}
	return nil, fault.Pos{}
}

// Flag returns a keyword that is true or false.
func (it *Item) Flag(k playbook.Keyword, otherwise bool) bool {
	v, pos := it.keyword(k)
	return it.asFlag(k.String(), v, pos, otherwise)
}

func (it *Item) asFlag(name string, v value.Value, pos fault.Pos, otherwise bool) bool {
	flag, ok := value.Bool(v)
	if v == nil || it.isUnknown(v) {
		return otherwise
	} else if !ok {
		it.note(fault.At(pos, "%s must be true or false, not %s", name, value.Repr(v)))
	}
	return flag
}

// Number returns a keyword that is a whole number.
func (it *Item) Number(k playbook.Keyword, otherwise int) int {
	v, pos := it.keyword(k)
	return it.asInt(k.String(), v, pos, otherwise)
}

func (it *Item) asInt(name string, v value.Value, pos fault.Pos, otherwise int) int {
	n := it.asFloat(name, v, pos, float64(otherwise))
	if n != math.Trunc(n) {
		it.note(fault.At(pos, "%s must be a whole number, not %s", name, value.Repr(v)))
	}
	return int(n)
}

func (it *Item) asFloat(name string, v value.Value, pos fault.Pos, otherwise float64) float64 {
	if v == nil || it.isUnknown(v) {
		return otherwise
	}
	if flag, ok := v.(bool); ok {
		v = map[bool]int{true: 1}[flag]
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	if err != nil {
		it.note(fault.At(pos, "%s must be a number, not %s", name, value.Repr(v)))
	}
	return n
}

func (it *Item) text(k playbook.Keyword) string {
	v, _ := it.keyword(k)
	if v == nil || it.isUnknown(v) {
		return ""
	}
	return value.Str(v)
}

// Render renders a value of the task.
func (it *Item) Render(v value.Value) (value.Value, error) {
	switch v.(type) {
	case nil, bool, int, string:
		return v, nil
	}
	return it.templates.Render(v)
}

// Name is the task's name as this host renders it. What cannot be rendered is noted in the text.
func (it *Item) Name() string {
	task := it.job.Task
	if name := it.templates.RenderLenient(task.Name); name != (value.Omit{}) && name != "<<Omit>>" {
		return task.Title(value.Str(name))
	}
	return task.Title("")
}

// When evaluates the task's conditions, and returns the first that is false.
func (it *Item) When() (holds bool, failed value.Value, err error) {
	for condition, pos := range it.job.Task.Keyword(playbook.When).OutermostFirst() {
		if condition == nil { // a bare dash in the list
			continue
		}
		if holds, err := it.templates.Condition(condition, pos); err != nil || !holds {
			return false, plain(condition), err
		}
	}
	return true, nil, nil
}

// allHold evaluates the conditions at one level, such as changed_when's.
func (it *Item) allHold(setting *playbook.Setting) (bool, error) {
	for condition, pos := range setting.Items() {
		if holds, err := it.templates.Condition(condition, pos); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// conditions returns a keyword of conditions, unless it is empty.
func (it *Item) conditions(k playbook.Keyword) *playbook.Setting {
	setting := it.job.Task.Keyword(k)
	if setting == nil || setting.Value == nil || value.TypeName(setting.Value) == "list" && !value.Truth(setting.Value) {
		return nil
	}
	return setting
}

func plain(v value.Value) value.Value {
	if template, ok := v.(*value.Template); ok {
		return template.Text
	}
	return v
}

// environment merges the environment keyword of every level.
func (it *Item) environment() map[string]string {
	var env map[string]string
	var add func(v value.Value, pos fault.Pos)
	add = func(v value.Value, pos fault.Pos) {
		switch v := v.(type) {
		case *value.List:
			for _, item := range v.All() {
				add(item, pos)
			}
		case *value.Dict:
			if env == nil {
				env = make(map[string]string, v.Len())
			}
			for name, text := range v.Named() {
				it.isUnknown(text)
				env[name] = value.Str(text)
			}
		case nil, value.Omit:
		default:
			if !it.isUnknown(v) {
				it.x.project.Warn("could not parse environment value, skipping: "+value.Repr(v), pos)
			}
		}
	}
	render := func(written value.Value, pos fault.Pos) {
		rendered, err := it.Render(written)
		if err == nil {
			add(rendered, pos)
		} else if !it.awaitsFacts(err) {
			it.note(fault.Locate(pos, err))
		}
	}
	for written, pos := range it.job.Task.Keyword(playbook.Environment).OutermostFirst() {
		variables, ok := written.(*value.Dict)
		if !ok {
			render(written, pos)
		}
		for name, v := range variables.All() { // one that awaits facts leaves the others set
			render(value.NewDict(name, v), pos)
		}
	}
	return env
}

// awaitsFacts reports whether an environment is passed over because it uses the host's own, which
// is not gathered yet. Ansible allows ansible_env to every task, and ansible_facts.env only to
// those that gather it.
func (it *Item) awaitsFacts(err error) bool {
	gathers := it.job.Task.Is("gather_facts") || it.job.Task.Is("setup")
	return strings.Contains(err.Error(), "'ansible_env' is undefined") || gathers && strings.Contains(err.Error(), "attribute 'env'")
}

func (it *Item) notifications() []string {
	var names []string
	v, _ := it.keyword(playbook.Notify)
	list, ok := v.(*value.List)
	if !ok && v != nil {
		list = value.NewList(v)
	}
	for _, name := range list.All() {
		names = append(names, value.Str(name))
	}
	return names
}
