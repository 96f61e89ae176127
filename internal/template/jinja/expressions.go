package jinja

import (
	"errors"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja/syntax"
)

func (r *Run) evalAll(exprs []syntax.Expr) []Value {
	if len(exprs) == 0 {
		return nil
	}
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		values[i] = r.eval(e)
	}
	return values
}

func (r *Run) eval(expr syntax.Expr) Value {
	switch e := expr.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.Embedded:
		return r.Host.Embedded(e.Text, r.Pos())
	case *syntax.Name:
		r.line = e.Line
		return r.variable(e.Name)
	case *syntax.Attribute:
		return r.Attribute(r.eval(e.Of), e.Name)
	case *syntax.Index:
		return r.Item(r.eval(e.Of), r.eval(e.Key))
	case *syntax.Slice:
		whole := r.eval(e.Of)
		part := Slice(whole, r.eval(e.Start), r.eval(e.Stop), r.eval(e.Step))
		return r.Host.Derived(&Call{Run: r, In: whole}, part)
	case *syntax.Filter:
		return r.filter(e, r.eval(e.Of))
	case *syntax.Call:
		return call(r.eval(e.Callee), r.arguments(nil, &e.Args))
	case *syntax.List:
		return &List{items: r.evalAll(e.Items), literal: true}
	case *syntax.Tuple:
		return value.Tuple(r.evalAll(e.Items))
	case *syntax.Dict:
		return r.dict(e)
	case *syntax.Unary:
		return unary(e.Op, r.eval(e.Of))
	case *syntax.Binary:
		left, right := r.eval(e.Left), r.eval(e.Right)
		return r.Host.Operated(left, right, Operate(e.Op, left, right))
	case *syntax.Logic:
		return r.logic(e)
	case *syntax.Compare:
		return r.compare(e)
	case *syntax.Choice:
		return r.choose(e)
	}
	return nil // a part that was left out
}

func isUnknown(v Value) bool {
	_, ok := v.(value.Unknown)
	return ok
}

func (r *Run) filter(e *syntax.Filter, in Value) Value {
	c := r.arguments(in, &e.Args)
	return c.Apply(r.Host.Filter(e.Name, e.IsTest), e.IsTest)
}

func (r *Run) dict(e *syntax.Dict) Value {
	d := NewDict()
	d.literal = true
	for i := range e.Keys {
		key := r.eval(e.Keys[i])
		if isUnknown(key) {
			return key
		}
		d.Set(key, r.eval(e.Values[i]))
	}
	return d
}

func (r *Run) choose(e *syntax.Choice) Value {
	switch test := r.eval(e.Test); {
	case isUnknown(test):
		return test
	case Truth(test):
		return r.eval(e.Then)
	case e.Else == nil:
		return Blank{}
	}
	return r.eval(e.Else)
}

// logic is three-valued: "unknown and false" is false, and "unknown or true" is true.
func (r *Run) logic(e *syntax.Logic) Value {
	left := r.eval(e.Left)
	if !isUnknown(left) {
		if Truth(left) == e.And {
			return r.eval(e.Right)
		}
		return left
	}
	// The right side may never be reached, so its failure proves nothing. Nor does a value that
	// is not a boolean, since "unknown or 'x'" may well be something other than 'x'.
	before, depth := r.place, r.Budget.depth
	right, _ := r.catchMarker(func() Value { return r.eval(e.Right) })
	r.place = before
	r.Budget.depth = depth
	if decided, ok := right.(bool); ok && decided != e.And {
		return decided
	}
	return left
}

func (r *Run) compare(e *syntax.Compare) (result Value) {
	defer func() { // an Unknown may lie deep inside an operand
		err := caught(recover())
		if unknown, ok := errors.AsType[*UnknownError](err); ok {
			result = value.Unknown{Task: unknown.Task}
		} else {
			Throw(err)
		}
	}()
	left := r.eval(e.Operands[0])
	for i, op := range e.Ops {
		right := r.eval(e.Operands[i+1])
		if !Compare(op, left, right) {
			return false
		}
		left = right
	}
	return true
}
