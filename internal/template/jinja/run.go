// Package jinja evaluates Jinja templates with Python's semantics.
//
// Results are native: a template that outputs one value yields that value, not its text.
// Undefined is strict but chains. Data is reached lazily and never changed (see Adopt).
//
// Inside an evaluation, errors unwind as Python's exceptions do (see Fail and Catch), which keeps
// the several hundred filters and methods as short as their definitions. They never leave
// Render or Evaluate.
package jinja

import (
	"errors"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja/syntax"
)

// A Host supplies what a template refers to by name.
type Host interface {
	// Variable returns an adopted value.
	Variable(name string) (Value, bool)
	// Global returns what is visible even to a template imported without context.
	Global(name string) (Value, bool)
	// Filter returns a filter or a test, or fails.
	Filter(name string, isTest bool) *Func
	// Derived is told the result of each call and each slice, and returns it or an equal value.
	Derived(c *Call, result Value) Value
	// Operated is the same for each binary operator.
	Operated(left, right, result Value) Value
	// Blame says which filter or test err came from.
	Blame(f *Func, isTest bool, err error) error
	// Embedded returns the value of a string constant that looks like a template.
	Embedded(text string, pos fault.Pos) Value
	// Mend is given a marker that is about to be printed, and returns what to print.
	Mend(marker Value) Value
	// Load returns a template to include, import or extend.
	Load(name string) (Source, bool)
}

// A Source is a template and where it was written.
type Source struct {
	*syntax.Template
	Pos    fault.Pos
	IsFile bool // the template is the whole of Pos.File, so its lines are the file's
}

// At is the position of one of the template's lines.
func (s *Source) At(line int) fault.Pos {
	if s.IsFile {
		return fault.Pos{File: s.Pos.File, Line: s.Pos.Line + line - 1}
	}
	return s.Pos
}

// A Run is one evaluation of a template.
type Run struct {
	Host   Host
	Budget *Budget
	place
	first     Source
	root      frame
	top       output
	page      page
	variables frame // those already fetched, so that a change to one lasts for the run
}

// A place is the part of a Run that calls and nested statements save and restore.
type place struct {
	source  *Source
	line    int
	scope   *frame
	out     *output
	inherit *page
}

func newRun(host Host, budget *Budget, source Source) *Run {
	r := &Run{Host: host, Budget: budget, first: source}
	r.page.scope = &r.root
	r.place = place{source: &r.first, line: 1, scope: &r.root, out: &r.top, inherit: &r.page}
	return r
}

// Render evaluates a template. The result is nil if nothing was output, and may be a marker.
// With an error, it is what had been output until then.
func Render(host Host, budget *Budget, source Source) (Value, error) {
	r := newRun(host, budget, source)
	result, err := r.guard(func() Value {
		if len(source.Body) == 1 {
			if only, ok := source.Body[0].Node.(*syntax.Print); ok {
				return r.eval(only.Value)
			}
		}
		r.template(r.source)
		return r.top.result()
	})
	if err != nil {
		return r.top.result(), err
	}
	return result, nil
}

// Evaluate works out an expression that was written at pos. The result may be a marker.
func Evaluate(host Host, budget *Budget, e syntax.Expr, pos fault.Pos) (Value, error) {
	r := newRun(host, budget, Source{Pos: pos})
	return r.guard(func() Value { return r.eval(e) })
}

// Do runs f as if a template at pos had called it.
func Do(host Host, budget *Budget, pos fault.Pos, f func(*Run) Value) (Value, error) {
	r := newRun(host, budget, Source{Pos: pos})
	return r.guard(func() Value { return f(r) })
}

func (r *Run) guard(f func() Value) (result Value, err error) {
	depth := r.Budget.depth
	err = Catch(func() {
		r.Budget.enter()
		result = f()
	})
	r.Budget.depth = depth
	if _, isUndefined := errors.AsType[*Undefined](err); isUndefined {
		return nil, err // it knows where it arose
	}
	return result, fault.Locate(r.Pos(), err)
}

// Pos is where the evaluation has got to.
func (r *Run) Pos() fault.Pos { return r.source.At(r.line) }

// Assigned returns the variables that the template has set at its top level.
func (r *Run) Assigned() *Dict {
	assigned := NewDict()
	for _, b := range r.inherit.scope.bindings {
		assigned.Set(b.name, b.value)
	}
	return assigned
}

// Undefined returns a marker that gives reason when it is used.
func (r *Run) Undefined(reason string) *Undefined { return &Undefined{Pos: r.Pos(), Reason: reason} }

// catchMarker runs f. If that trips over an undefined or unknown value, the marker is the result.
func (r *Run) catchMarker(f func() Value) (result Value, err error) {
	before, depth := r.place, r.Budget.depth
	defer func() {
		err = caught(recover())
		if err == nil {
			return
		}
		result = Marker(err)
		if _, isBroken := result.(*Broken); !isBroken {
			r.place = before
			r.Budget.depth = depth
			err = nil
		}
	}()
	return f(), nil
}

// A frame holds the variables of one scope. Scopes are small, so a scan beats a map.
type frame struct {
	bindings []binding
	parent   *frame
	isolated bool // the host's variables are hidden
}

type binding struct {
	name  string
	value Value
}

func (f *frame) get(name string) (Value, bool) {
	for i := range f.bindings {
		if f.bindings[i].name == name {
			return f.bindings[i].value, true
		}
	}
	return nil, false
}

func (f *frame) set(name string, v Value) {
	for i := range f.bindings {
		if f.bindings[i].name == name {
			f.bindings[i].value = v
			return
		}
	}
	f.bindings = append(f.bindings, binding{name, v})
}

func (r *Run) variable(name string) Value {
	isolated := false
	for f := r.scope; f != nil; f = f.parent {
		if v, ok := f.get(name); ok {
			return v
		}
		isolated = f.isolated
	}
	if !isolated {
		if v, ok := r.variables.get(name); ok {
			return v
		}
		if v, ok := r.Host.Variable(name); ok {
			r.variables.bindings = append(r.variables.bindings, binding{name, v})
			return v
		}
	}
	if v, ok := r.Host.Global(name); ok {
		return v
	}
	if name == "self" {
		return blocks{r.inherit}
	}
	return &Undefined{Pos: r.Pos(), Variable: name}
}

// An output collects what a template prints. It stays a value for as long as there is only one.
type output struct {
	first Value
	count int
	text  strings.Builder
	muted bool // a child template prints nothing outside its blocks
}

func (o *output) write(v Value) {
	_, isOmit := v.(value.Omit)
	omitted := isOmit && o.count > 0
	if v == nil || o.muted || omitted {
		return
	}
	o.count++
	if o.count == 1 {
		o.first = snapshot(Need(v))
		return
	}
	if _, isOmit := o.first.(value.Omit); o.count == 2 && !isOmit {
		o.text.WriteString(Printed(o.first))
	}
	text := Printed(v)
	CheckText(o.text.Len() + len(text))
	o.text.WriteString(text)
}

// snapshot keeps what was printed from being changed by later statements.
func snapshot(v Value) Value {
	switch v := v.(type) {
	case *List:
		kept := v.Copy()
		kept.isSet = v.isSet
		return kept
	case *Dict:
		return v.Copy()
	}
	return v
}

func (o *output) result() Value {
	if o.count > 1 {
		return o.text.String()
	}
	return o.first
}

// capture returns what f prints, in the given scope.
func (r *Run) capture(scope *frame, f func()) Value {
	return Must(r.catchMarker(func() Value {
		before := r.place
		out := &output{}
		r.Budget.enter()
		r.scope = scope
		r.out = out
		f()
		r.Budget.leave()
		r.place = before
		return out.result()
	}))
}
