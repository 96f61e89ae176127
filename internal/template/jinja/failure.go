package jinja

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// Limits, all far above real use, that turn a runaway template into a quick error.
const (
	MaxItems = 2_000_000  // in a list that a template makes
	MaxText  = 128 << 20  // bytes in a string that a template makes
	MaxSteps = 10_000_000 // loop turns, calls and items converted, in one rendering
	MaxDepth = 300        // macros, includes and variables within each other
)

// ErrLimit is the cause of an error that comes from one of the limits.
var ErrLimit = errors.New("limit exceeded")

// A failure unwinds evaluation up to the nearest Catch, as an exception does in Python.
type failure struct{ err error }

// Fail abandons the evaluation with an error.
func Fail(format string, args ...any) { Throw(fmt.Errorf(format, args...)) }

// Throw abandons the evaluation with err, unless that is nil.
func Throw(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns v, or abandons the evaluation with err.
func Must[T any](v T, err error) T {
	Throw(err)
	return v
}

// Catch runs f and returns the error that abandoned it, if any.
func Catch(f func()) (err error) {
	defer func() { err = caught(recover()) }()
	f()
	return nil
}

func caught(recovered any) error {
	if recovered == nil {
		return nil
	}
	f, ok := recovered.(failure)
	if !ok {
		panic(recovered)
	}
	return f.err
}

// CheckItems fails if a list of n items would be too long.
func CheckItems(n int) {
	if n > MaxItems || n < 0 {
		Fail("%w: a list of more than %d items", ErrLimit, MaxItems)
	}
}

// CheckText fails if a string of n bytes would be too long.
func CheckText(n int) {
	if n > MaxText || n < 0 {
		Fail("%w: a text of more than %d MiB", ErrLimit, MaxText>>20)
	}
}

// A Budget is what one rendering, with all that it sets off, has used.
type Budget struct {
	Context      context.Context
	steps, depth int
}

// Reset starts a new rendering.
func (b *Budget) Reset() {
	b.steps = 0
	b.depth = 0
}

// Spent is the number of steps so far.
func (b *Budget) Spent() int { return b.steps }

// Spend counts n steps of work.
func (b *Budget) Spend(n int) {
	before := b.steps
	b.steps += n
	if b.steps > MaxSteps {
		Fail("%w: more than %d steps", ErrLimit, MaxSteps)
	}
	if before>>12 != b.steps>>12 && b.Context != nil {
		Throw(b.Context.Err())
	}
}

func (b *Budget) enter() {
	b.Spend(1)
	b.depth++
	if b.depth > MaxDepth {
		Fail("%w: recursion more than %d deep", ErrLimit, MaxDepth)
	}
}

func (b *Budget) leave() { b.depth-- }

// Undefined stands for something that does not exist. It may be passed around, tested, and have
// members taken; any other use fails, with the Undefined as the error.
type Undefined struct {
	Pos      fault.Pos
	Variable string // the variable that is missing, if that is the reason
	Reason   string
	owner    Value // what lacks the member key, if that is the reason
	key      Value
	isMember bool
}

func (u *Undefined) Error() string {
	switch {
	case u.Reason != "":
		return u.Reason
	case u.isMember:
		return fmt.Sprintf("object of type '%s' has no attribute %s", value.TypeName(u.owner), value.Repr(u.key))
	}
	return fmt.Sprintf("'%s' is undefined", u.Variable)
}

// LacksMember reports whether what is missing is the member of this name.
func (u *Undefined) LacksMember(name string) bool { return u.isMember && u.key == name }

// Hint suggests a near key when a dict's member is missing.
func (u *Undefined) Hint() string {
	d, isDict := u.owner.(*Dict)
	name, isName := u.key.(string)
	if !isDict || !isName {
		return ""
	}
	return fault.DidYouMean(name, d.Names())
}

// Broken stands for a value that could not be worked out. It fails when it is used, and unlike
// Undefined it cannot be tested for.
type Broken struct{ Err error }

// Blank is the value of an inline if that has no else: undefined, but harmless in text.
type Blank struct{}

// TypeName is Python's name for the type.
func (Blank) TypeName() string { return "Undefined" }

func (Blank) String() string { return "" }

// An UnknownError says that the answer depends on a value.Unknown.
type UnknownError struct{ Task string }

func (e *UnknownError) Error() string { return fmt.Sprintf("not known until %q has run", e.Task) }

// IsMarker reports whether v is Undefined, Broken or Unknown, which only stand for a value.
func IsMarker(v Value) bool {
	switch v.(type) {
	case *Undefined, *Broken, value.Unknown:
		return true
	}
	return false
}

// Need returns v, or fails if it is a marker.
func Need(v Value) Value {
	switch v := v.(type) {
	case *Undefined:
		Throw(v)
	case *Broken:
		Throw(v.Err)
	case value.Unknown:
		Throw(&UnknownError{v.Task})
	}
	return v
}

// Marker returns the marker that stands for err.
func Marker(err error) Value {
	if u, ok := errors.AsType[*Undefined](err); ok {
		return u
	}
	if u, ok := errors.AsType[*UnknownError](err); ok {
		return value.Unknown{Task: u.Task}
	}
	return &Broken{err}
}
