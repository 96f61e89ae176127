package redact

import (
	"reflect"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
)

// Copy returns a copy of v in which every text has been through hide: strings, the values in
// results, and errors. It finds them by their types, so a new field is covered as it is added.
// It passes over strings of a named type, which are fixed words; fields tagged redact:"keep";
// positions; and changes, which redact themselves.
func Copy[T any](v T, hide func(string) string) T {
	c := copier{hide: hide, tasks: map[*event.Task]*event.Task{}}
	return c.copy(reflect.ValueOf(v)).Interface().(T)
}

type copier struct {
	hide func(string) string
	// tasks has the one copy of each task, since reports tell tasks apart by their addresses.
	tasks map[*event.Task]*event.Task
}

func (c copier) copy(v reflect.Value) reflect.Value {
	if v.IsZero() {
		return v
	}
	switch v.Type() {
	case reflect.TypeFor[string]():
		return reflect.ValueOf(c.hide(v.String()))
	case reflect.TypeFor[value.Value](), reflect.TypeFor[*value.Dict]():
		return reflect.ValueOf(secret.Replace(v.Interface(), c.hide))
	case reflect.TypeFor[error]():
		return reflect.ValueOf(Error(v.Interface().(error), c.hide))
	case reflect.TypeFor[*event.Task]():
		task := v.Interface().(*event.Task)
		if c.tasks[task] == nil {
			c.tasks[task] = new(c.copy(v.Elem()).Interface().(event.Task))
		}
		return reflect.ValueOf(c.tasks[task])
	case reflect.TypeFor[fault.Pos](), reflect.TypeFor[[]change.Change]():
		return v
	}
	return c.members(v)
}

func (c copier) members(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	switch v.Kind() {
	case reflect.Pointer:
		copied.Set(reflect.New(v.Type().Elem()))
		copied.Elem().Set(c.copy(v.Elem()))
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			copied.Index(i).Set(c.copy(v.Index(i)))
		}
	case reflect.Struct:
		for field, member := range copied.Fields() {
			if field.IsExported() && field.Tag.Get("redact") != "keep" {
				member.Set(c.copy(member))
			}
		}
	default:
	}
	return copied
}

// Error returns err with its text passed through hide. It is still of the same types.
func Error(err error, hide func(string) string) error {
	if err == nil {
		return nil
	}
	if hidden := hide(err.Error()); hidden != err.Error() {
		return &redactedError{hidden, err}
	}
	return err
}

type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }
