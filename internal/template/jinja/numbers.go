package jinja

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
)

// withoutUnderscores removes those that stand between digits, and refuses any other.
func withoutUnderscores(text string) (string, bool) {
	for part := range strings.SplitSeq(text, "_") {
		if part == "" || strings.ContainsAny(part[len(part)-1:], "+-") {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// ParseInt is Python's int(text, base).
func ParseInt(text string, base int) (Value, bool) {
	digits := strings.ToLower(strings.TrimSpace(text))
	sign := ""
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	if len(digits) > 2 && digits[0] == '0' {
		bases := [...]int{2, 8, 16}
		if i := strings.IndexByte("box", digits[1]); i >= 0 && cmp.Or(base, bases[i]) == bases[i] {
			base = bases[i]
			digits = strings.TrimPrefix(digits[2:], "_")
		}
	}
	if base == 0 {
		base = 10
	}
	digits, ok := withoutUnderscores(digits)
	if !ok || base < 2 || base > 36 || strings.ContainsAny(digits, "+-") {
		return nil, false
	}
	n, err := value.ParseInt(sign+digits, base)
	return n, err == nil
}

// ToFloat is Python's float(v).
func ToFloat(v Value) (float64, bool) {
	if IsNumber(v) {
		return AsFloat(v), true
	}
	text, _ := Text(v)
	text, ok := withoutUnderscores(strings.TrimSpace(text))
	f, err := strconv.ParseFloat(text, 64)
	parsed := err == nil || errors.Is(err, strconv.ErrRange)
	return f, ok && !strings.ContainsAny(text, "xX") && parsed
}

// Truncate is Python's int(f).
func Truncate(f float64) Value {
	if !isFinite(f) {
		Fail("cannot convert float %s to integer", value.FormatFloat(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.Int(n)
}

func filterInt(c *Call) Value {
	c.In = asNumber(c.In, "int")
	if text, ok := Text(c.In); ok {
		if n, ok := ParseInt(text, c.Int("base", 10)); ok {
			return n
		}
	}
	switch n := number(c.In).(type) {
	case int, *big.Int:
		return n
	}
	if f, ok := ToFloat(c.In); ok && isFinite(f) {
		return Truncate(f)
	}
	return c.Or("default", 0)
}

// Round is Python's round(v, digits).
func Round(v Value, digits int) Value {
	f, isFloat := v.(float64)
	switch {
	case !IsNumber(v):
		Fail("type %s doesn't define __round__ method", value.TypeName(v))
	case isFloat && !isFinite(f), isFloat && digits > 400, !isFloat && digits >= 0:
		return number(v)
	case digits >= 0:
		return Must(strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64))
	}
	unit := Operate("**", 10, -digits)
	whole, rest := Operate("//", v, unit), Operate("%", v, unit)
	half := Order(Operate("*", rest, 2), unit)
	tiesUp := half == 0 && Truth(Operate("%", whole, 2)) // a tie goes to the even number
	if half > 0 || tiesUp {
		whole = Operate("+", whole, 1)
	}
	return Operate("*", whole, unit)
}

func filterRound(c *Call) Value {
	digits := c.Int("precision", 0)
	direction := math.Floor
	switch c.Text("method", "common") {
	case "common":
		return Round(c.In, digits)
	case "ceil":
		direction = math.Ceil
	case "floor":
	default:
		Fail("method must be common, ceil or floor")
	}
	scale := Operate("**", 10, digits)
	return Operate("/", Truncate(direction(AsFloat(Operate("*", c.In, scale)))), scale)
}

func filterAbs(c *Call) Value {
	if f, ok := c.In.(float64); ok {
		return math.Abs(f)
	}
	if delta, ok := c.In.(TimeDelta); ok {
		return max(delta, -delta)
	}
	if AsFloat(c.In) < 0 {
		return unary("-", c.In)
	}
	return number(c.In)
}

func fileSize(c *Call) Value {
	size, ok := ToFloat(c.In)
	if !ok {
		Fail("could not convert %s to float", Repr(c.In))
	}
	base, units := 1000.0, "kB MB GB TB PB EB ZB YB"
	if c.Is("binary") {
		base, units = 1024, "KiB MiB GiB TiB PiB EiB ZiB YiB"
	}
	switch {
	case size == 1:
		return "1 Byte"
	case size < base:
		return Str(Truncate(size)) + " Bytes"
	}
	limit, name := base, ""
	for name = range strings.FieldsSeq(units) {
		limit *= base
		if size < limit {
			break
		}
	}
	return strconv.FormatFloat(base*size/limit, 'f', 1, 64) + " " + name
}

var numberMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	fs.Def("is_integer", "", func(c *Call) Value { return isFinite(AsFloat(c.In)) && AsFloat(c.In) == math.Trunc(AsFloat(c.In)) })
	fs.Def("bit_length", "", func(c *Call) Value { return BigInt(c.In).BitLen() })
	fs.Def("bit_count", "", func(c *Call) Value { return strings.Count(BigInt(c.In).Text(2), "1") })
	fs.Def("to_bytes", "length? byteorder? signed?", integerToBytes)
	return fs
})

func integerToBytes(c *Call) Value {
	n, size := BigInt(c.In), c.Int("length", 1)
	CheckText(size)
	negative, bits := n.Sign() < 0, 8*size
	if negative {
		n = new(big.Int).Not(n) // in two's complement, its bytes are these inverted
	}
	if c.Is("signed") {
		bits--
	}
	if size < 0 || n.BitLen() > max(bits, 0) || negative && !c.Is("signed") {
		Fail("int too big to convert, or negative and not signed")
	}
	data := n.FillBytes(make([]byte, size))
	for i := 0; negative && i < size; i++ {
		data[i] ^= 0xFF
	}
	switch c.Text("byteorder", "big") {
	case "big":
	case "little":
		slices.Reverse(data)
	default:
		Fail("byteorder must be either 'little' or 'big'")
	}
	return value.Bytes(data)
}

func numberAttribute(v Value, name string) (Value, bool) {
	switch {
	case !IsNumber(v):
		return nil, false
	case name == "real":
		return number(v), true
	case numberMethods()[name] != nil:
		return method{numberMethods()[name], v}, true
	}
	return nil, false
}
