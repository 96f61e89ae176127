package jinja

import (
	"fmt"
	"math"
	"sync"

	"fixpoint/internal/core/value"
)

// Globals returns Jinja's global functions. The caller must not change them.
var Globals = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	fs.Def("range", "start stop? step?", newRange)
	fs.Def("dict", "* **", func(c *Call) Value { return update(NewDict(), c) })
	fs.Def("namespace", "* **", func(c *Call) Value { return &namespace{update(NewDict(), c)} })
	fs.Def("cycler", "*", func(c *Call) Value {
		if len(c.Args) == 0 {
			Fail("at least one item has to be provided")
		}
		return &cycler{items: c.Args}
	})
	fs.Def("joiner", "sep?", func(c *Call) Value {
		next := Value("")
		separator := c.Or("sep", ", ")
		return NewFunc("joiner", "", func(*Call) (now Value) {
			now, next = next, separator
			return now
		})
	})
	return fs
})

// A Range is Python's range. Its items are made only when they are needed.
type Range struct{ Start, Stop, Step int }

func newRange(c *Call) Value {
	r := Range{Stop: AsInt(c.Arg("start")), Step: c.Int("step", 1)}
	if stop, ok := c.Lookup("stop"); ok {
		r.Start = r.Stop
		r.Stop = AsInt(stop)
	}
	if r.Step == 0 {
		Fail("range() arg 3 must not be zero")
	}
	return r
}

// Len is the number of items.
func (r Range) Len() int {
	switch {
	case r.Step > 0 && r.Start < r.Stop:
		return int(min(uint(r.Stop-r.Start-1)/uint(r.Step)+1, math.MaxInt))
	case r.Step < 0 && r.Start > r.Stop:
		return int(min(uint(r.Start-r.Stop-1)/uint(-r.Step)+1, math.MaxInt))
	}
	return 0
}

// At returns item i.
func (r Range) At(i int) Value { return r.Start + i*r.Step }

// TypeName is Python's name for the type.
func (Range) TypeName() string { return "range" }

func (r Range) String() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// Attr returns an attribute.
func (r Range) Attr(name string) (Value, bool) {
	if f := tupleMethods()[name]; f != nil {
		return method{f, r}, true
	}
	return NewDict("start", r.Start, "stop", r.Stop, "step", r.Step).Get(name)
}

type namespace struct{ members *Dict }

func (*namespace) TypeName() string { return "Namespace" }

func (n *namespace) String() string {
	return "<Namespace " + value.Repr(value.ListOf(n.members.Names())) + ">"
}

func (n *namespace) Attr(name string) (Value, bool) { return n.members.Get(name) }

type cycler struct {
	items []Value
	at    int
}

func (*cycler) TypeName() string { return "Cycler" }

func (*cycler) String() string { return "<Cycler>" }

func (y *cycler) Attr(name string) (Value, bool) {
	switch name {
	case "current":
		return y.items[y.at], true
	case "next":
		return NewFunc(name, "", func(*Call) Value {
			current := y.items[y.at]
			y.at = (y.at + 1) % len(y.items)
			return current
		}), true
	case "reset":
		return NewFunc(name, "", func(*Call) Value {
			y.at = 0
			return nil
		}), true
	}
	return nil, false
}
