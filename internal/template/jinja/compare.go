package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// bare removes the distinctions that comparison ignores. It fails on a marker.
func bare(v Value) Value {
	switch x := v.(type) {
	case Markup:
		return string(x)
	case namedTuple:
		return x.items
	}
	return Need(v)
}

// Equal is Python's a == b.
func Equal(a, b Value) bool {
	a = bare(a)
	b = bare(b)
	if f := foreignAmong(a, b); f != nil {
		return Truth(f.Apply("==", a, b))
	}
	switch x := a.(type) {
	case string:
		y, ok := b.(string)
		return ok && x == y
	case *List:
		y, ok := b.(*List)
		return ok && x.Len() == y.Len() && value.Equal(Plain(a), Plain(b))
	case *Dict:
		y, ok := b.(*Dict)
		return ok && x.Len() == y.Len() && value.Equal(Plain(a), Plain(b))
	case zone:
		y, ok := b.(zone)
		return ok && x.offset == y.offset
	case value.Tuple:
		return IsList(b) && value.Equal(Plain(a), Plain(b))
	}
	return value.Equal(a, b)
}

// Contains is Python's item in container.
func Contains(container, item Value) bool {
	switch c := bare(container).(type) {
	case string:
		text, ok := bare(item).(string)
		if !ok {
			Fail("'in <string>' requires string as left operand, not %s", value.TypeName(item))
		}
		return strings.Contains(c, text)
	case *Dict:
		return c.Has(item)
	case Foreign:
		return Truth(c.Apply("contains", c, item))
	case Range:
		if n, ok := item.(int); ok {
			i := (n - c.Start) / c.Step
			return (n-c.Start)%c.Step == 0 && i >= 0 && i < c.Len()
		}
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return strings.Contains(string(c), string(part))
		}
	}
	if !IsIterable(container) {
		Fail("argument of type '%s' is not a container or iterable", value.TypeName(container))
	}
	return indexOf(indexable(container), item, 0) >= 0
}

func indexOf(s sequence, item Value, from int) int {
	for i := from; i < s.Len(); i++ {
		if Equal(s.At(i), item) {
			return i
		}
	}
	return -1
}

// Compare applies one of Python's comparison operators.
func Compare(op string, a, b Value) bool {
	switch op {
	case "==":
		return Equal(a, b)
	case "!=":
		return !Equal(a, b)
	case "in":
		return Contains(b, a)
	case "not in":
		return !Contains(b, a)
	}
	if isSet(a) && isSet(b) {
		return compareSets(op, a, b)
	}
	if hasNaN := isNaN(a) || isNaN(b); hasNaN && number(a) != nil && number(b) != nil {
		return false
	}
	switch n := order(op, a, b, 0); {
	case n < 0:
		return op[0] == '<'
	case n > 0:
		return op[0] == '>'
	}
	return op == "<=" || op == ">="
}

func isNaN(v Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// Order compares two values for sorting; it fails where Python's < does.
func Order(a, b Value) int { return order("<", a, b, 0) }

func order(op string, a, b Value, depth int) int {
	a = bare(a)
	b = bare(b)
	if x, y := number(a), number(b); x != nil && y != nil {
		return orderNumbers(x, y)
	}
	if f := foreignAmong(a, b); f != nil {
		return orderForeign(f, a, b)
	}
	if value.TypeName(a) == value.TypeName(b) && depth < value.MaxDepth {
		switch x := a.(type) {
		case string:
			return strings.Compare(x, b.(string))
		case value.Bytes:
			return cmp.Compare(x, b.(value.Bytes))
		case *List, value.Tuple:
			return slices.CompareFunc(Members(a), Members(b), func(x, y Value) int {
				if Equal(x, y) {
					return 0
				}
				return order(op, x, y, depth+1)
			})
		case value.Date, value.DateTime:
			return cmp.Compare(between(a, b), 0)
		case TimeDelta:
			return cmp.Compare(x, b.(TimeDelta))
		}
	}
	Fail("'%s' not supported between instances of '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
	return 0
}

func orderNumbers(a, b Value) int {
	x, xSmall := a.(int)
	y, ySmall := b.(int)
	switch {
	case xSmall && ySmall:
		return cmp.Compare(x, y)
	case isNaN(a) || isNaN(b):
		return 0
	}
	exact := func(v Value) *big.Float {
		if f, ok := v.(float64); ok {
			return big.NewFloat(f)
		}
		return new(big.Float).SetInt(BigInt(v))
	}
	return exact(a).Cmp(exact(b))
}

// A Set holds values that Python holds unequal, in the order of their arrival.
type Set struct {
	Items    []Value
	hashable value.Dict
	others   map[int][]Value // lists and dicts, by fingerprint
}

// NewSet returns a set of items.
func NewSet(items []Value) *Set {
	s := &Set{}
	for _, item := range items {
		s.Add(item)
	}
	return s
}

// Has reports whether the set holds v.
func (s *Set) Has(v Value) bool {
	switch plain := Plain(v).(type) {
	case *value.List, *value.Dict:
		return slices.ContainsFunc(s.others[fingerprint(plain)], func(other Value) bool { return value.Equal(plain, other) })
	default:
		_, ok := s.hashable.LookupKey(plain)
		return ok
	}
}

// Add adds v, and reports whether it was new.
func (s *Set) Add(v Value) bool {
	if s.Has(v) {
		return false
	}
	s.Items = append(s.Items, v)
	switch plain := Plain(v).(type) {
	case *value.List, *value.Dict:
		if s.others == nil {
			s.others = map[int][]Value{}
		}
		s.others[fingerprint(plain)] = append(s.others[fingerprint(plain)], plain)
	default:
		s.hashable.Set(plain, nil)
	}
	return true
}

// fingerprint is the same for data that is equal.
func fingerprint(v Value) (sum int) {
	switch v := v.(type) {
	case string:
		for i := range len(v) {
			sum = sum*31 + int(v[i])
		}
	case *value.List:
		for _, item := range v.Items() {
			sum = sum*33 + fingerprint(item)
		}
	case *value.Dict:
		for key, item := range v.All() {
			sum += (fingerprint(key) | 1) * fingerprint(item)
		}
	case int, bool, float64:
		return int(AsFloat(v))
	}
	return sum
}
