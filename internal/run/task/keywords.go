package task

import (
	"context"
	"math"
	"strconv"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
)

// Keywords reads a task's keywords, as one host sees them. It keeps the first mistake for Err, so
// that several can be read in a row.
type Keywords struct {
	runner    *Runner
	ctx       context.Context
	job       *Job
	scope     vars.Scope
	site      template.Site
	templates *template.Renderer
	delegate  *delegate
	// beforeConnection, if set, hides the variables that Ansible fills in for the connection.
	beforeConnection *withheld

	err     error
	unknown string // the task that has made something that was read unknown
}

// bind makes a renderer, which must be done again whenever the scope has changed.
func (k *Keywords) bind() {
	k.scope.Fallback = k.impliedVar
	k.scope.FallbackNames = impliedNames
	k.templates = k.runner.project.Templates.Bind(k.ctx, &k.scope, k.site)
}

// Err returns the first mistake in a keyword or connection variable.
func (k *Keywords) Err() error { return k.err }

func (k *Keywords) warn(message string, pos fault.Pos) {
	if !k.site.Silent {
		k.runner.project.Warn(message, pos)
	}
}

func (k *Keywords) note(err error) {
	if k.err == nil {
		k.err = err
	}
}

// keyword returns the innermost value of a keyword that is not omitted, rendered.
func (k *Keywords) keyword(keyword playbook.Keyword) (value.Value, fault.Pos) {
	for setting := k.job.Task.Keyword(keyword); setting != nil; setting = setting.Outer {
		v, err := k.Render(setting.Value)
		if err != nil {
			k.note(fault.Locate(setting.Pos, err))
			break
		}
		if v != (value.Omit{}) {
			return v, setting.Pos
		}
	}
	return nil, fault.Pos{}
}

// Flag returns a keyword that is true or false.
func (k *Keywords) Flag(keyword playbook.Keyword, otherwise bool) bool {
	v, pos := k.keyword(keyword)
	return k.asFlag(keyword.String(), v, pos, otherwise)
}

func (k *Keywords) asFlag(name string, v value.Value, pos fault.Pos, otherwise bool) bool {
	flag, ok := value.Bool(v)
	if v == nil || k.isUnknown(v) {
		return otherwise
	} else if !ok {
		k.note(fault.At(pos, "%s must be true or false, not %s", name, value.Repr(v)))
	}
	return flag
}

// Number returns a keyword that is a whole number.
func (k *Keywords) Number(keyword playbook.Keyword, otherwise int) int {
	v, pos := k.keyword(keyword)
	return k.asInt(keyword.String(), v, pos, otherwise)
}

func (k *Keywords) asInt(name string, v value.Value, pos fault.Pos, otherwise int) int {
	n := k.asFloat(name, v, pos, float64(otherwise))
	if n != math.Trunc(n) {
		k.note(fault.At(pos, "%s must be a whole number, not %s", name, value.Repr(v)))
	}
	return int(n)
}

func (k *Keywords) asFloat(name string, v value.Value, pos fault.Pos, otherwise float64) float64 {
	if v == nil || k.isUnknown(v) {
		return otherwise
	}
	switch v {
	case true:
		return 1
	case false:
		return 0
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	if err != nil {
		k.note(fault.At(pos, "%s must be a number, not %s", name, value.Repr(v)))
	}
	return n
}

func (k *Keywords) text(keyword playbook.Keyword) string {
	v, _ := k.keyword(keyword)
	if v == nil || k.isUnknown(v) {
		return ""
	}
	return value.Str(v)
}

// Render renders a value of the task.
func (k *Keywords) Render(v value.Value) (value.Value, error) {
	switch v.(type) {
	case nil, bool, int, string:
		return v, nil
	}
	return k.templates.Render(v)
}

// Name is the task's name as this host renders k. What cannot be rendered is noted in the text.
func (k *Keywords) Name() string { return k.job.Task.Title(k.OwnName()) }

// OwnName is the keyword name, rendered.
func (k *Keywords) OwnName() string {
	if name := k.templates.RenderLenient(k.job.Task.Name); name != (value.Omit{}) && name != "<<Omit>>" {
		return value.Str(name)
	}
	return ""
}

// When evaluates the task's conditions, and returns the first that is false.
func (k *Keywords) When() (holds bool, failed value.Value, err error) {
	for condition, pos := range k.job.Task.Keyword(playbook.When).OutermostFirst() {
		if condition == nil { // a bare dash in the list
			continue
		}
		if holds, err := k.templates.Condition(condition, pos); err != nil || !holds {
			return false, plain(condition), err
		}
	}
	return true, nil, nil
}

// allHold evaluates the conditions at one level, such as changed_when's.
func (k *Keywords) allHold(setting *playbook.Setting) (bool, error) {
	for condition, pos := range setting.Items() {
		if holds, err := k.templates.Condition(condition, pos); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// conditions returns a keyword of conditions, unless it is empty.
func (k *Keywords) conditions(keyword playbook.Keyword) *playbook.Setting {
	setting := k.job.Task.Keyword(keyword)
	if setting == nil || setting.Value == nil {
		return nil
	}
	if list, ok := setting.Value.(*value.List); ok && list.Len() == 0 {
		return nil
	}
	return setting
}

func plain(v value.Value) value.Value {
	if written, ok := v.(*value.Template); ok {
		return written.Text
	}
	return v
}

func (k *Keywords) notifications() []string {
	var names []string
	v, _ := k.keyword(playbook.Notify)
	list, ok := v.(*value.List)
	if !ok && v != nil {
		list = value.NewList(v)
	}
	for _, name := range list.All() {
		names = append(names, value.Str(name))
	}
	return names
}
