package value

import (
	"math"
	"math/big"
	"reflect"
	"slices"
)

// Equal is Python's a == b.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case nil:
		return b == nil
	case string, *Template:
		x, _ := Text(a)
		y, ok := Text(b)
		return ok && x == y
	case bool, int, float64, *big.Int:
		return equalNumbers(a, b)
	case *List:
		b, ok := b.(*List)
		if a.IsSet() || b.IsSet() {
			return a.IsSet() && b.IsSet() && equalDicts(asKeys(a), asKeys(b))
		}
		return ok && slices.EqualFunc(a.Items(), b.Items(), Equal)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && equalDicts(a, b)
	case Date:
		b, ok := b.(Date)
		return ok && a.Equal(b.Time)
	case DateTime:
		b, ok := b.(DateTime)
		return ok && a.Zoned == b.Zoned && a.Clock == b.Clock && a.Equal(b.Time)
	}
	return reflect.ValueOf(a).Comparable() && a == b
}

func equalDicts(a, b *Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.LookupKey(key); !ok || !Equal(x, y) {
			return false
		}
	}
	return true
}

func equalNumbers(a, b Value) bool {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			return x == y
		}
	}
	x, y := exact(a), exact(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}

// exact returns a number without rounding, or nil for NaN and what is no number.
func exact(v Value) *big.Float {
	switch v := v.(type) {
	case bool:
		return exact(hashKey(v))
	case int:
		return new(big.Float).SetInt64(int64(v))
	case *big.Int:
		return new(big.Float).SetInt(v)
	case float64:
		if !math.IsNaN(v) {
			return big.NewFloat(v)
		}
	}
	return nil
}

func asKeys(set *List) *Dict {
	keys := NewDict()
	for _, item := range set.Items() {
		keys.Set(item, nil)
	}
	return keys
}
