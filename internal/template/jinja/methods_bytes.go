package jinja

import (
	"encoding/hex"
	"strings"
	"sync"
	"unicode/utf8"

	"fixpoint/internal/core/value"
)

// highBytes is where bytes above ASCII stand while a string method works on them. Characters of
// this private area have no case, and are neither letters nor spaces, just as such bytes.
const highBytes = 0xE000

var bytesMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	for name := range strings.FieldsSeq(`capitalize center count endswith expandtabs find index isalnum isalpha isascii isdigit
		islower isspace istitle isupper join ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust
		rpartition rsplit rstrip split splitlines startswith strip swapcase title upper zfill`) {
		fs.Def(name, "* **", func(c *Call) Value { return asStringMethod(c, name) })
	}
	fs.Def("decode", "encoding? errors?", func(c *Call) Value {
		return Decode(string(c.In.(value.Bytes)), c.Text("encoding", "utf-8"), c.Text("errors", "strict"))
	})
	fs.Def("hex", "sep? bytes_per_sep?", hexDigits)
	fs.Def("fromhex", "string", func(c *Call) Value {
		return value.Bytes(Must(hex.DecodeString(strings.Join(strings.Fields(AsText(c.Arg("string"))), ""))))
	})
	fs.Def("maketrans", "from to", byteTable)
	fs.Def("translate", "table delete?", translateBytes)
	return fs
})

func asBytes(v Value) string {
	data, ok := Need(v).(value.Bytes)
	if !ok {
		Fail("a bytes-like object is required, not '%s'", value.TypeName(v))
	}
	return string(data)
}

func byteTable(c *Call) Value {
	from, to := asBytes(c.Arg("from")), asBytes(c.Arg("to"))
	if len(from) != len(to) {
		Fail("maketrans arguments must have same length")
	}
	table := make([]byte, 256)
	for i := range table {
		table[i] = byte(i)
	}
	for i := range len(from) {
		table[from[i]] = to[i]
	}
	return value.Bytes(table)
}

func translateBytes(c *Call) Value {
	table, deleted := "", asBytes(c.Or("delete", value.Bytes("")))
	if c.Arg("table") != nil {
		table = asBytes(c.Arg("table"))
		if len(table) != 256 {
			Fail("translation table must be 256 characters long")
		}
	}
	var out []byte
	for _, b := range []byte(asBytes(c.In)) {
		switch {
		case strings.IndexByte(deleted, b) >= 0:
		case table == "":
			out = append(out, b)
		default:
			out = append(out, table[b])
		}
	}
	return value.Bytes(out)
}

func asStringMethod(c *Call, name string) Value {
	inner := &Call{Run: c.Run, In: widen(c.In), Names: c.Names}
	for _, arg := range c.Args {
		inner.Args = append(inner.Args, widen(arg))
	}
	for _, arg := range c.Named {
		inner.Named = append(inner.Named, widen(arg))
	}
	searches := strings.HasSuffix(name, "find") || strings.HasSuffix(name, "index") || name == "count"
	if searches && len(c.Args) > 0 {
		if n, isByte := c.Args[0].(int); isByte && n >= 0 && n <= 0xFF {
			inner.Args[0] = widen(value.Bytes([]byte{byte(n)}))
		}
	}
	return narrow(Must(inner.Invoke(StringMethod(name))))
}

// widen makes text of bytes, one character for each.
func widen(v Value) Value {
	switch v := v.(type) {
	case string, Markup:
		Fail("a bytes-like object is required, not 'str'")
	case value.Bytes:
		var text strings.Builder
		for _, b := range []byte(v) {
			if b < utf8.RuneSelf {
				text.WriteByte(b)
			} else {
				text.WriteRune(highBytes + rune(b))
			}
		}
		return text.String()
	}
	return eachMember(v, widen)
}

// narrow undoes widen.
func narrow(v Value) Value {
	text, isText := v.(string)
	if !isText {
		return eachMember(v, narrow)
	}
	var data []byte
	for _, r := range text {
		data = append(data, byte(r))
	}
	return value.Bytes(data)
}

func eachMember(v Value, convert func(Value) Value) Value {
	if !IsList(v) {
		return v
	}
	var members []Value
	for _, member := range Items(v) {
		if IsList(member) {
			Fail("a bytes-like object is required, not '%s'", value.TypeName(member))
		}
		members = append(members, convert(member))
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		return value.Tuple(members)
	}
	return NewList(members...)
}

// hexDigits counts groups from the right, or from the left if their size is negative.
func hexDigits(c *Call) Value {
	data, size := []byte(c.In.(value.Bytes)), c.Int("bytes_per_sep", 1)
	separator, start := c.Text("sep", ""), 0
	if size > 0 {
		start = len(data)
	}
	CheckText(len(data) * (2 + len(separator)))
	var out strings.Builder
	for i := range data {
		if i > 0 && size != 0 && (i-start)%size == 0 {
			out.WriteString(separator)
		}
		out.WriteString(hex.EncodeToString(data[i : i+1]))
	}
	return out.String()
}
