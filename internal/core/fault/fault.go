// Package fault describes a mistake in the user's project: where, what, and what to try.
package fault

import (
	"errors"
	"fmt"
)

// A Pos is a place in a file. Lines and columns count from 1; zero means not known.
type Pos struct {
	File   string
	Line   int
	Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// An Error is a mistake in the user's project.
type Error struct {
	Pos   Pos
	Msg   string
	Hint  string // empty unless we know something useful
	Cause error  // for errors.Is and errors.As; its text is already in Msg
}

func (e *Error) Error() string {
	if e.Pos.File == "" {
		return e.Msg
	}
	return fmt.Sprintf("%s: %s", e.Pos, e.Msg)
}

func (e *Error) Unwrap() error { return e.Cause }

// At returns an error at pos. A %w in the format becomes its cause.
func At(pos Pos, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Pos: pos, Msg: err.Error(), Cause: errors.Unwrap(err)}
}

// WithHint sets the next thing to try.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// Locate gives err a position, unless it already has one.
func Locate(pos Pos, err error) error {
	if err == nil {
		return nil
	}
	located, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Pos: pos, Msg: err.Error(), Cause: err}
	}
	if located.Pos.File != "" {
		return err
	}
	return &Error{Pos: pos, Msg: err.Error(), Hint: located.Hint, Cause: err}
}
