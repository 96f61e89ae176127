package jinja

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// Integers stay below what Python agrees to print.
const maxIntBits = 14_000

// number returns v as an int, a *big.Int or a float64, or nil if it is no number.
func number(v Value) Value {
	switch x := v.(type) {
	case int, float64, *big.Int:
		return v
	case bool:
		if x {
			return 1
		}
		return 0
	}
	return nil
}

// IsNumber reports whether v is an integer, a float or a boolean.
func IsNumber(v Value) bool { return number(v) != nil }

// BigInt returns v, which must be an integer. The caller must not change it.
func BigInt(v Value) *big.Int {
	if n, ok := v.(*big.Int); ok {
		return n
	}
	return big.NewInt(int64(AsInt(v)))
}

// AsFloat returns v, which must be a number.
func AsFloat(v Value) float64 {
	switch n := number(Need(v)).(type) {
	case int:
		return float64(n)
	case float64:
		return n
	case *big.Int:
		f, _ := n.Float64()
		return f
	}
	Fail("must be real number, not %s", value.TypeName(v))
	return 0
}

func unary(op string, v Value) Value {
	switch n := number(v); {
	case isUnknown(v):
		return v
	case op == "not":
		return !Truth(v)
	case n == nil:
		if delta, ok := v.(TimeDelta); ok && op == "-" {
			return -delta
		}
		Fail("bad operand type for unary %s: '%s'", op, value.TypeName(Need(v)))
	case op == "+":
		return n
	}
	return Operate("*", -1, v)
}

// Operate applies ~ or one of Python's arithmetic operators.
func Operate(op string, a, b Value) Value {
	switch {
	case isUnknown(a):
		return a
	case isUnknown(b):
		return b
	case op == "~":
		return concatenate(Str(a), Str(b))
	}
	if x, y := number(Need(a)), number(Need(b)); x != nil && y != nil {
		return arithmetic(op, x, y)
	}
	if f := foreignAmong(a, b); f != nil {
		return f.Apply(op, a, b)
	}
	var result Value
	switch op {
	case "-":
		if isSet(a) && isSet(b) {
			return setOf(Difference(Items(a), Items(b)))
		}
	case "+":
		result = add(a, b)
	case "*":
		result = repeat(a, b)
		if result == nil {
			result = repeat(b, a)
		}
	case "%":
		if format, ok := Text(a); ok {
			return Percent(format, b)
		}
	}
	if result == nil {
		result = dateArithmetic(op, a, b)
	}
	if result == nil {
		_, isText := a.(string)
		if concatenates := isText || IsList(a); concatenates && op == "+" {
			Fail(`can only concatenate %[1]s (not "%[2]s") to %[1]s`, value.TypeName(a), value.TypeName(b))
		}
		Fail("unsupported operand type(s) for %s: '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
	}
	return result
}

func concatenate(a, b string) string {
	CheckText(len(a) + len(b))
	return a + b
}

func add(a, b Value) Value {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return concatenate(x, y)
		}
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			return value.Bytes(concatenate(string(x), string(y)))
		}
	case *List:
		if y, ok := b.(*List); ok {
			sum := x.Copy()
			sum.Append(y.all()...)
			sum.literal = x.literal && y.literal
			return sum
		}
	case value.Tuple:
		if y, ok := b.(value.Tuple); ok {
			CheckItems(len(x) + len(y))
			return slices.Concat(x, y)
		}
	}
	_, aIsText := Text(a)
	if _, bIsText := Text(b); aIsText && bIsText {
		return Markup(concatenate(string(escape(a)), string(escape(b))))
	}
	return nil
}

// Repeat is Python's text * n.
func Repeat(text string, n int) string {
	n = max(n, 0)
	CheckText(len(text) * min(n, MaxText+1))
	return strings.Repeat(text, n)
}

func repeat(v, times Value) Value {
	n, ok := number(times).(int)
	if !ok {
		return nil
	}
	switch v.(type) {
	case string, Markup:
		return Repeat(Str(v), n)
	case *List, value.Tuple:
		n = min(max(n, 0), MaxItems+1)
		CheckItems(Len(v) * n)
		items := slices.Repeat(Members(v), n)
		if _, isTuple := v.(value.Tuple); isTuple {
			return value.Tuple(items)
		}
		return NewList(items...)
	}
	return nil
}

func arithmetic(op string, a, b Value) Value {
	divides := op == "/" || op == "//" || op == "%"
	if divides && AsFloat(b) == 0 {
		Fail("division by zero")
	}
	_, aIsFloat := a.(float64)
	_, bIsFloat := b.(float64)
	negativePower := op == "**" && AsFloat(b) < 0
	if aIsFloat || bIsFloat || op == "/" || negativePower {
		return floatArithmetic(op, AsFloat(a), AsFloat(b))
	}
	x, xFits := a.(int)
	y, yFits := b.(int)
	if !xFits || !yFits || op == "**" || x != int(int32(x)) || y != int(int32(y)) {
		return bigArithmetic(op, BigInt(a), BigInt(b))
	}
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	remainder := (x%y + y) % y
	if op == "%" {
		return remainder
	}
	return (x - remainder) / y
}

func bigArithmetic(op string, x, y *big.Int) Value {
	z := new(big.Int)
	switch op {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "**":
		checkBits(float64(x.BitLen()-1) * AsFloat(y))
		z.Exp(x, y, nil)
	default:
		z.Rem(x, y)
		if z.Sign() != 0 && z.Sign() != y.Sign() {
			z.Add(z, y)
		}
		if op == "//" {
			z.Quo(z.Sub(x, z), y)
		}
	}
	checkBits(float64(z.BitLen()))
	return value.Int(z)
}

func checkBits(bits float64) {
	if bits > maxIntBits {
		Fail("%w: an integer of more than %d bits", ErrLimit, maxIntBits)
	}
}

func floatArithmetic(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "**":
		return Power(x, y)
	}
	remainder := math.Mod(x, y)
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if (remainder < 0) != (y < 0) {
		remainder += y
	}
	if op == "%" {
		return remainder
	}
	return math.Round((x - remainder) / y)
}
