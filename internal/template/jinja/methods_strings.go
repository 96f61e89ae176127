package jinja

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"fixpoint/internal/core/value"
)

// stringFuncs are functions whose subject is text.
type stringFuncs Funcs

func (fs stringFuncs) def(names, params string, f func(c *Call, s string) Value) {
	Funcs(fs).Def(names, params, func(c *Call) Value { return f(c, Str(c.In)) })
}

func (fs stringFuncs) simple(name string, f func(string) string) {
	fs.def(name, "", func(_ *Call, s string) Value { return f(s) })
}

var stringMethods = sync.OnceValue(func() Funcs {
	fs := stringFuncs{}
	fs.defineCase()
	fs.defineClasses()
	fs.defineSearching()
	fs.defineSplitting()
	fs.definePadding()
	fs.def("join", "items", func(c *Call, s string) Value { return joinTexts(Items(c.Arg("items")), s) })
	fs.def("replace", "old new count?", func(c *Call, s string) Value {
		return replace(s, AsText(c.Arg("old")), AsText(c.Arg("new")), c.Int("count", -1))
	})
	fs.def("removeprefix", "prefix", func(c *Call, s string) Value { return strings.TrimPrefix(s, AsText(c.Arg("prefix"))) })
	fs.def("removesuffix", "suffix", func(c *Call, s string) Value { return strings.TrimSuffix(s, AsText(c.Arg("suffix"))) })
	fs.def("strip", "chars?", func(c *Call, s string) Value { return strings.TrimFunc(s, stripped(c)) })
	fs.def("lstrip", "chars?", func(c *Call, s string) Value { return strings.TrimLeftFunc(s, stripped(c)) })
	fs.def("rstrip", "chars?", func(c *Call, s string) Value { return strings.TrimRightFunc(s, stripped(c)) })
	fs.def("format", "* **", func(c *Call, s string) Value { return formatFields(s, c.Args, c.Keywords()) })
	fs.def("format_map", "mapping", func(c *Call, s string) Value { return formatFields(s, nil, AsDict(c.Arg("mapping"))) })
	fs.def("encode", "encoding? errors?", func(c *Call, s string) Value {
		return value.Bytes(Encode(s, c.Text("encoding", "utf-8"), c.Text("errors", "strict")))
	})
	fs.def("maketrans", "from to? delete?", makeTranslation)
	fs.def("translate", "table", translate)
	return Funcs(fs)
})

// StringMethod returns one of Python's str methods.
func StringMethod(name string) *Func { return stringMethods()[name] }

func joinTexts(items []Value, separator string) string {
	var out strings.Builder
	for i, item := range items {
		text, ok := Text(item)
		if !ok {
			Fail("sequence item %d: expected str instance, %s found", i, value.TypeName(item))
		}
		CheckText(out.Len() + len(separator) + len(text))
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(text)
	}
	return out.String()
}

func replace(s, old, with string, n int) string {
	if len(with) > len(old) && n < 0 {
		CheckText(len(s) + strings.Count(s, old)*(len(with)-len(old)))
	}
	return strings.Replace(s, old, with, n)
}

func isSpace(r rune) bool {
	isSeparator := r >= 0x1c && r <= 0x1f // Python counts these controls as space, and Go does not
	return isSeparator || unicode.IsSpace(r)
}

func stripped(c *Call) func(rune) bool {
	if c.Arg("chars") == nil {
		return isSpace
	}
	chars := AsText(c.Arg("chars"))
	return func(r rune) bool { return strings.ContainsRune(chars, r) }
}

func (fs stringFuncs) defineClasses() {
	for name, test := range map[string]func(rune) bool{
		"isalpha": unicode.IsLetter, "isdecimal": unicode.IsDigit, "isnumeric": unicode.IsNumber, "isspace": isSpace,
		"isdigit": func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		},
		"isalnum": func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) },
	} {
		fs.def(name, "", func(_ *Call, s string) Value { return s != "" && every(s, test) })
	}
	fs.def("isascii", "", func(_ *Call, s string) Value { return isASCII(s) })
	fs.def("isprintable", "", func(_ *Call, s string) Value { return every(s, unicode.IsPrint) })
	fs.def("isidentifier", "", func(_ *Call, s string) Value {
		first, _ := utf8.DecodeRuneInString(s)
		return s != "" && !unicode.IsDigit(first) && every(s, isWordCharacter)
	})
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func every(s string, test func(rune) bool) bool { return strings.TrimLeftFunc(s, test) == "" }

func isASCII(s string) bool { return every(s, func(r rune) bool { return r < utf8.RuneSelf }) }

// window returns the part of s between the arguments start and end, and its first character's index.
func window(c *Call, s string) (part string, offset int, ok bool) {
	start, end := c.Arg("start"), c.Arg("end")
	if start == nil && end == nil {
		return s, 0, true
	}
	within := sliceIndexes(length(s), start, end, nil)
	return Slice(s, start, end, nil).(string), within.Start, within.Start <= within.Stop && c.Int("start", 0) <= length(s)
}

func (fs stringFuncs) defineSearching() {
	for prefix, search := range map[string]func(s, sub string) int{"": strings.Index, "r": strings.LastIndex} {
		find := func(c *Call, s string) Value {
			part, offset, ok := window(c, s)
			if i := search(part, AsText(c.Arg("sub"))); ok && i >= 0 {
				return offset + length(part[:i])
			}
			return -1
		}
		fs.def(prefix+"find", "sub start? end?", find)
		fs.def(prefix+"index", "sub start? end?", func(c *Call, s string) Value {
			i := find(c, s)
			if i == -1 {
				Fail("substring not found")
			}
			return i
		})
	}
	for name, has := range map[string]func(s, affix string) bool{"startswith": strings.HasPrefix, "endswith": strings.HasSuffix} {
		fs.def(name, "affix start? end?", func(c *Call, s string) Value {
			part, _, ok := window(c, s)
			affixes, several := c.Arg("affix").(value.Tuple)
			if !several {
				affixes = value.Tuple{c.Arg("affix")}
			}
			return ok && slices.ContainsFunc(affixes, func(affix Value) bool { return has(part, AsText(affix)) })
		})
	}
	fs.def("count", "sub start? end?", func(c *Call, s string) Value {
		part, _, ok := window(c, s)
		return AsInt(ok) * strings.Count(part, AsText(c.Arg("sub")))
	})
}

func separator(c *Call) string {
	sep := AsText(c.Arg("sep"))
	if sep == "" {
		Fail("empty separator")
	}
	return sep
}

func split(c *Call, s string) []string {
	limit := c.Int("maxsplit", -1)
	if limit < 0 || limit > len(s) {
		limit = len(s)
	}
	if c.Arg("sep") != nil {
		CheckItems(min(limit, strings.Count(s, separator(c))))
		if limit == len(s) {
			return strings.Split(s, separator(c))
		}
		return strings.SplitN(s, separator(c), limit+1)
	}
	var parts []string
	for s = strings.TrimLeftFunc(s, isSpace); s != ""; {
		end := strings.IndexFunc(s, isSpace)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts = append(parts, s[:end])
		s = strings.TrimLeftFunc(s[end:], isSpace)
	}
	return parts
}

func reversed(s string) string { return Slice(s, nil, nil, -1).(string) }

func (fs stringFuncs) defineSplitting() {
	fs.def("split", "sep? maxsplit?", func(c *Call, s string) Value { return Strings(split(c, s)) })
	fs.def("rsplit", "sep? maxsplit?", func(c *Call, s string) Value {
		mirrored := Call{f: c.f, Args: []Value{nil, c.Arg("maxsplit")}}
		if c.Arg("sep") != nil {
			mirrored.Args[0] = reversed(separator(c))
		}
		parts := split(&mirrored, reversed(s))
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = reversed(part)
		}
		return Strings(parts)
	})
	fs.def("splitlines", "keepends?", func(c *Call, s string) Value { return Strings(SplitLines(s, c.Is("keepends"))) })
	fs.def("partition", "sep", func(c *Call, s string) Value {
		if before, after, found := strings.Cut(s, separator(c)); found {
			return value.Tuple{before, separator(c), after}
		}
		return value.Tuple{s, "", ""}
	})
	fs.def("rpartition", "sep", func(c *Call, s string) Value {
		sep := separator(c)
		if i := strings.LastIndex(s, sep); i >= 0 {
			return value.Tuple{s[:i], sep, s[i+len(sep):]}
		}
		return value.Tuple{"", "", s}
	})
}

// SplitLines is Python's s.splitlines(keepEnds).
func SplitLines(s string, keepEnds bool) []string {
	var lines []string
	for s != "" {
		i := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if i < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		if strings.HasPrefix(s[i:], "\r\n") {
			size = 2
		}
		lines = append(lines, s[:i+size*AsInt(keepEnds)])
		s = s[i+size:]
	}
	return lines
}

func center(s string, width int, fill string) string {
	spare := max(width-length(s), 0)
	left := spare/2 + spare&width&1
	return Repeat(fill, left) + s + Repeat(fill, spare-left)
}

func (fs stringFuncs) definePadding() {
	pad := func(name string, f func(s string, width int, fill string) string) {
		fs.def(name, "width fillchar?", func(c *Call, s string) Value {
			fill := c.Text("fillchar", " ")
			if length(fill) != 1 {
				Fail("The fill character must be exactly one character long")
			}
			return f(s, AsInt(c.Arg("width")), fill)
		})
	}
	pad("center", center)
	pad("ljust", func(s string, width int, fill string) string { return s + Repeat(fill, width-length(s)) })
	pad("rjust", func(s string, width int, fill string) string { return Repeat(fill, width-length(s)) + s })
	fs.def("zfill", "width", func(c *Call, s string) Value {
		sign := AsInt(strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+"))
		return s[:sign] + Repeat("0", AsInt(c.Arg("width"))-length(s)) + s[sign:]
	})
	fs.def("expandtabs", "tabsize?", func(c *Call, s string) Value {
		var out strings.Builder
		size := c.Int("tabsize", 8)
		column := 0
		for _, r := range s {
			if r != '\t' {
				out.WriteRune(r)
				column = (column + 1) * AsInt(r != '\n' && r != '\r')
			} else if size > 0 {
				out.WriteString(Repeat(" ", size-column%size))
				CheckText(out.Len())
				column = 0
			}
		}
		return out.String()
	})
}

func makeTranslation(c *Call, _ string) Value {
	table := NewDict()
	if given, ok := c.Arg("from").(*Dict); ok {
		for key, v := range given.All() {
			if text, ok := Text(key); ok && length(text) == 1 {
				key = int([]rune(text)[0])
			}
			table.Set(AsInt(key), v)
		}
		return table
	}
	from, to := []rune(AsText(c.Arg("from"))), []rune(AsText(c.Arg("to")))
	if len(from) != len(to) {
		Fail("the first two maketrans arguments must have equal length")
	}
	for i, r := range from {
		table.Set(int(r), int(to[i]))
	}
	for _, r := range c.Text("delete", "") {
		table.Set(int(r), nil)
	}
	return table
}

func translate(c *Call, s string) Value {
	var out strings.Builder
	for _, r := range s {
		to, ok := item(c.Arg("table"), int(r))
		if code, isCode := to.(int); isCode {
			out.WriteRune(rune(code))
		} else if !ok {
			out.WriteRune(r)
		} else if to != nil {
			out.WriteString(AsText(to))
			CheckText(out.Len())
		}
	}
	return out.String()
}
