// Package value is the one data model: what YAML loads to, templates compute with, and modules
// take and return. Truth, equality and text follow Python.
//
// A value that has been handed to another part of the program is shared between goroutines and
// must not be changed; copy it first.
package value

import (
	"math/big"
	"strings"
	"time"

	"fixpoint/internal/core/fault"
)

// A Value is plain data: nil, bool, int, *big.Int (only beyond int), float64, string, Bytes,
// Date, DateTime, *List, Tuple or *Dict. Before rendering it may also be, or hold, a *Template,
// an *Encrypted or a Mapping, and after rendering an Unknown.
//
// A string is never rendered, wherever it came from. Only a *Template is.
type Value = any

// Bytes is Python's bytes.
type Bytes string

// A Tuple is Python's tuple.
type Tuple []Value

// A Date is Python's datetime.date.
type Date struct{ time.Time }

// A DateTime is Python's datetime.datetime. One that is not Zoned holds its clock reading in UTC.
type DateTime struct {
	time.Time
	Zoned bool
	// Clock makes it Python's datetime.time. Its day is then January 1, 1900, which is what Python formats one with.
	Clock bool
}

// A Template is the project's own text with template markup in it.
type Template struct {
	Text string
	Pos  fault.Pos
}

// Trusted returns text from the project as a value: a *Template if it has markup, else a string.
func Trusted(text string, pos fault.Pos) Value {
	if HasMarkup(text) {
		return &Template{Text: text, Pos: pos}
	}
	return text
}

// HasMarkup reports whether rendering text could change it.
func HasMarkup(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(text, "#jinja2:")
}

// Text returns the text of a string, or of a *Template as it was written.
func Text(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case *Template:
		return v.Text, true
	}
	return "", false
}

// Encrypted is an inline vault value, opened only when it is used.
type Encrypted struct {
	Ciphertext string
	Pos        fault.Pos
	Open       func() (string, error)
}

// Omit is the value of the variable omit. Rendering drops it from the container that holds it.
type Omit struct{}

// Unknown stands for what a plan cannot know. The evaluator propagates it, so no filter sees one.
type Unknown struct {
	Task string // the task that made it so
}

// A Mapping is a read-only view whose members are worked out when asked for.
type Mapping interface {
	Lookup(name string) (Value, bool)
	Names() []string
}

// HostVars is the Mapping of the variable hostvars, whose members are Scopes.
type HostVars interface {
	Mapping
	OfHosts()
}

// A Scope is a Mapping whose templates are rendered against itself, as hostvars[host] is.
type Scope struct{ Mapping }

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Bytes:
		return v != ""
	case Tuple:
		return len(v) > 0
	case *List:
		return v.Len() > 0
	case *Dict:
		return v.Len() > 0
	case Mapping:
		return len(v.Names()) > 0
	}
	return true
}

// Bool reads v as Ansible reads a boolean keyword or option; ok is false for anything else.
func Bool(v Value) (b, ok bool) {
	switch v := v.(type) {
	case bool:
		return v, true
	case int:
		return v == 1, v == 0 || v == 1
	case float64:
		return v == 1, v == 0 || v == 1
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
	}
	return false, false
}

// Int returns n as an int where it fits.
func Int(n *big.Int) Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// TypeName is the name of v's Python type.
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, *Template, *Encrypted:
		return "str"
	case Bytes:
		return "bytes"
	case Date:
		return "date"
	case DateTime:
		if v.Clock {
			return "time"
		}
		return "datetime"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Dict, Mapping:
		return "dict"
	case interface{ TypeName() string }:
		return v.TypeName()
	}
	return "object"
}

// TypeName is Ansible's name for the type.
func (Omit) TypeName() string { return "_OmitType" }

func (Omit) String() string { return "<<Omit>>" }
