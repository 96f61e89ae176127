package jinja

import (
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja/syntax"
)

// run executes statements, and returns the break or continue that cut them short, if any.
func (r *Run) run(body []syntax.Stmt) *syntax.Jump {
	for _, stmt := range body {
		r.line = stmt.Line
		if jump := r.statement(stmt.Node); jump != nil {
			return jump
		}
	}
	return nil
}

func (r *Run) statement(node any) *syntax.Jump {
	switch s := node.(type) {
	case *syntax.Text:
		r.out.write(s.Text)
	case *syntax.Print:
		if !r.out.muted {
			v := r.effect(s.Value)
			if IsMarker(v) && r.out == &r.top {
				v = r.Host.Mend(v)
			}
			r.out.write(v)
		}
	case *syntax.Do:
		r.effect(s.Value)
	case *syntax.If:
		if Truth(r.eval(s.Test)) {
			return r.run(s.Then)
		}
		return r.run(s.Else)
	case *syntax.For:
		over := r.eval(s.Over)
		if text, isText := over.(string); isText {
			return r.spell(s, text)
		}
		return r.loop(s, over, 0)
	case *syntax.Jump:
		return s
	case *syntax.Set:
		r.assign(r.scope, s.Target, r.effect(s.Value))
	case *syntax.Capture:
		r.captureBlock(s)
	case *syntax.With:
		scope := &frame{parent: r.scope}
		for i, target := range s.Targets {
			r.assign(scope, target, r.eval(s.Values[i]))
		}
		return r.runIn(scope, s.Body)
	case *syntax.Autoescape:
		// Native output is never escaped, so the statement is only a scope.
		r.eval(s.Enabled)
		return r.runIn(&frame{parent: r.scope}, s.Body)
	case *syntax.Macro:
		r.scope.set(s.Name, r.define(s))
	case *syntax.CallBlock:
		callee := r.eval(s.Call.Callee)
		c := r.arguments(nil, &s.Call.Args)
		c.Names = append(c.Names, "caller")
		c.Named = append(c.Named, r.define(s.Caller))
		r.out.write(call(callee, c))
	case *syntax.Block:
		r.block(s)
	case *syntax.Extends:
		r.extends(s)
	case *syntax.Include:
		r.include(s)
	case *syntax.Import:
		r.importTemplate(s)
	}
	return nil
}

// effect evaluates a statement's expression. A call such as list.append(unknown) was not made, so
// nothing that follows it can be known.
func (r *Run) effect(e syntax.Expr) Value {
	v := r.eval(e)
	if _, isCall := e.(*syntax.Call); isCall && isUnknown(v) {
		Need(v)
	}
	return v
}

func (r *Run) runIn(scope *frame, body []syntax.Stmt) *syntax.Jump {
	outer := r.scope
	r.scope = scope
	jump := r.run(body)
	r.scope = outer
	return jump
}

func (r *Run) assign(scope *frame, target syntax.Expr, v Value) {
	switch t := target.(type) {
	case *syntax.Name:
		scope.set(t.Name, v)
	case *syntax.Attribute:
		ns, ok := r.eval(t.Of).(*namespace)
		if !ok {
			Fail("cannot assign attribute on non-namespace object")
		}
		ns.members.Set(t.Name, v)
	case *syntax.Tuple:
		items := Members(v)
		if len(items) > len(t.Items) {
			Fail("too many values to unpack (expected %d)", len(t.Items))
		}
		if len(items) < len(t.Items) {
			Fail("not enough values to unpack (expected %d, got %d)", len(t.Items), len(items))
		}
		for i, item := range items {
			r.assign(scope, t.Items[i], item)
		}
	}
}

func (r *Run) captureBlock(s *syntax.Capture) {
	v := r.filterChain(s.Filter, r.capture(&frame{parent: r.scope}, func() { r.run(s.Body) }))
	if s.Target == nil {
		r.out.write(v)
	} else {
		r.assign(r.scope, s.Target, v)
	}
}

func (r *Run) filterChain(chain syntax.Expr, in Value) Value {
	if e, ok := chain.(*syntax.Filter); ok {
		return r.filter(e, r.filterChain(e.Of, in))
	}
	return in
}

func (r *Run) loop(s *syntax.For, over Value, depth int) *syntax.Jump {
	l := &loop{run: r, stmt: s, outer: r.scope, source: indexable(over), depth: depth}
	scope := &frame{parent: r.scope}
	for ; l.reach(l.index); l.index++ {
		r.Budget.Spend(1)
		scope.bindings = append(scope.bindings[:0], binding{"loop", l})
		r.assign(scope, s.Target, l.item(l.index))
		if jump := r.runIn(scope, s.Body); jump != nil && jump.Break {
			return nil
		}
	}
	if l.index == 0 {
		return r.runIn(scope, s.Else)
	}
	return nil
}

// spell runs a loop over the characters of a text. What it prints is made of that text.
func (r *Run) spell(s *syntax.For, text string) *syntax.Jump {
	before, _ := r.out.result().(string)
	jump := r.loop(s, text, 0)
	after, _ := r.out.result().(string)
	r.Host.Derived(&Call{Run: r, In: text}, strings.TrimPrefix(after, before))
	return jump
}

// A loop is the variable of that name. It tests items only when it must, since the body may
// change what the test sees.
type loop struct {
	run      *Run
	stmt     *syntax.For
	outer    *frame
	source   sequence
	tested   int
	accepted []Value
	index    int
	depth    int
	changed  Value
}

// reach reports whether there is an item i.
func (l *loop) reach(i int) bool {
	if l.stmt.Test == nil {
		return i < l.source.Len()
	}
	r := l.run
	for len(l.accepted) <= i && l.tested < l.source.Len() {
		r.Budget.Spend(1)
		item := l.source.At(l.tested)
		inner := r.scope
		l.tested++
		r.scope = &frame{parent: l.outer}
		r.assign(r.scope, l.stmt.Target, item)
		if Truth(r.eval(l.stmt.Test)) {
			l.accepted = append(l.accepted, item)
		}
		r.scope = inner
	}
	return i < len(l.accepted)
}

func (l *loop) item(i int) Value {
	if l.stmt.Test == nil {
		return l.source.At(i)
	}
	return l.accepted[i]
}

func (l *loop) length() int {
	if l.stmt.Test == nil {
		return l.source.Len()
	}
	l.reach(l.source.Len())
	return len(l.accepted)
}

func (l *loop) TypeName() string { return "LoopContext" }

func (l *loop) String() string {
	return "<LoopContext " + value.Str(l.index+1) + "/" + value.Str(l.length()) + ">"
}

func (l *loop) Attr(name string) (Value, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return l.length() - l.index, true
	case "revindex0":
		return l.length() - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return !l.reach(l.index + 1), true
	case "length":
		return l.length(), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		return l.neighbour(l.index-1, "there is no previous item"), true
	case "nextitem":
		return l.neighbour(l.index+1, "there is no next item"), true
	case "cycle":
		return NewFunc(name, "first *", func(c *Call) Value { return c.Args[l.index%max(1, len(c.Args))] }), true
	case "changed":
		return NewFunc(name, "*", func(c *Call) Value {
			same := Equal(l.changed, value.Tuple(c.Args))
			l.changed = value.Tuple(c.Args)
			return !same
		}), true
	}
	return nil, false
}

func (l *loop) neighbour(i int, otherwise string) Value {
	if i < 0 || !l.reach(i) {
		return l.run.Undefined(otherwise)
	}
	return l.item(i)
}

func (l *loop) call(c *Call) Value {
	if !l.stmt.Recursive || len(c.Args) != 1 {
		Fail("the loop must have the 'recursive' marker, and be given one argument, to be called")
	}
	return c.Run.capture(l.outer, func() { c.Run.loop(l.stmt, c.Args[0], l.depth+1) })
}
