package jinja

import (
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
)

func (fs stringFuncs) defineTextFilters() {
	fs.simple("lower", Lower)
	fs.simple("upper", upper)
	fs.simple("capitalize", capitalize)
	fs.simple("title", func(s string) string {
		return titled(s, func(r rune) bool { return !isSpace(r) && !strings.ContainsRune("-({[<", r) })
	})
	fs.def("string", "", func(c *Call, s string) Value {
		if isA[Markup](c.In) {
			return c.In
		}
		return s
	})
	fs.def("trim", "chars?", func(c *Call, s string) Value { return strings.TrimFunc(s, stripped(c)) })
	fs.def("center", "width?", func(c *Call, s string) Value { return center(s, c.Int("width", 80), " ") })
	fs.def("replace", "old new count?", func(c *Call, s string) Value {
		return replace(s, Str(c.Arg("old")), Str(c.Arg("new")), c.Int("count", -1))
	})
	fs.def("wordcount", "", func(_ *Call, s string) Value {
		return len(strings.FieldsFunc(s, func(r rune) bool { return !isWordCharacter(r) }))
	})
	fs.def("format", "* **", func(c *Call, s string) Value {
		if len(c.Names) == 0 {
			return Percent(s, value.Tuple(c.Args))
		}
		if len(c.Args) > 0 {
			Fail("can't handle positional and keyword arguments at the same time")
		}
		return Percent(s, c.Keywords())
	})
	Funcs(fs).Def("indent", "width? first? blank?", indent)
	Funcs(fs).Def("truncate", "length? killwords? end? leeway?", truncate)
	Funcs(fs).Def("wordwrap", "width? break_long_words? wrapstring? break_on_hyphens?", wordwrap)
}

func indent(c *Call) Value {
	margin, ok := Text(c.Arg("width"))
	if !ok {
		margin = Repeat(" ", c.Int("width", 4))
	}
	lines := SplitLines(AsText(c.In)+"\n", false)
	CheckText(len(lines) * len(margin))
	for i, line := range lines {
		indented := line != "" || c.Is("blank")
		if i == 0 {
			indented = c.Is("first")
		}
		if indented {
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n")
}

func truncate(c *Call) Value {
	limit := c.Int("length", 255)
	end := c.Text("end", "...")
	leeway := c.Int("leeway", 5)
	if limit < length(end) || leeway < 0 {
		Fail("expected length >= %d and leeway >= 0", length(end))
	}
	if Len(c.In) <= limit+leeway {
		return c.In
	}
	kept := AsText(Slice(c.In, nil, limit-length(end), nil))
	if i := strings.LastIndexByte(kept, ' '); i >= 0 && !c.Is("killwords") {
		kept = kept[:i]
	}
	return kept + end
}

func wordwrap(c *Call) Value {
	w := wrapper{
		width:        c.Int("width", 79),
		breakWords:   Truth(c.Or("break_long_words", true)),
		breakHyphens: Truth(c.Or("break_on_hyphens", true)),
	}
	if w.width < 1 {
		Fail("invalid width %d (must be > 0)", w.width)
	}
	var lines []string
	for _, paragraph := range SplitLines(AsText(c.In), false) {
		wrapped := w.wrap(w.chunks([]rune(paragraph)))
		if len(wrapped) == 0 {
			wrapped = []string{""}
		}
		lines = append(lines, wrapped...)
	}
	return joinTexts(Strings(lines).items, c.Text("wrapstring", "\n"))
}

// A wrapper breaks lines where Python's textwrap does.
type wrapper struct {
	width                    int
	breakWords, breakHyphens bool
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// chunks divides text into words and runs of space.
func (w wrapper) chunks(text []rune) (chunks [][]rune) {
	start := 0
	for i := 1; i <= len(text); i++ {
		atDash := i < len(text) && w.breakHyphens && breaksAtDash(text, i)
		if i == len(text) || isBlank(text[i]) != isBlank(text[i-1]) || atDash {
			chunks = append(chunks, text[start:i])
			start = i
		}
	}
	return chunks
}

// breaksAtDash reports whether text may break before i: within a hyphenated word, or around "--".
func breaksAtDash(text []rune, i int) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	letter := func(i int) bool { return isWordCharacter(at(i)) && !unicode.IsDigit(at(i)) }
	// twoLetters reports whether two letters, perhaps with a hyphen between them, start at i and go in a direction.
	twoLetters := func(i, step int) bool {
		if at(i+step) == '-' {
			return letter(i) && letter(i+2*step)
		}
		return letter(i) && letter(i+step)
	}
	if at(i-1) == '-' && twoLetters(i-2, -1) && twoLetters(i, 1) {
		return true
	}
	if (at(i-1) == '-') == (at(i) == '-') {
		return false
	}
	from, to := i, i
	for at(from-1) == '-' {
		from--
	}
	for at(to) == '-' {
		to++
	}
	followsWord := isWordCharacter(at(from-1)) || strings.ContainsRune(`!"'&.,?`, at(from-1))
	return to-from > 1 && isWordCharacter(at(to)) && followsWord
}

func (w wrapper) wrap(chunks [][]rune) (lines []string) {
	for len(chunks) > 0 {
		if len(lines) > 0 && every(string(chunks[0]), isSpace) {
			chunks = chunks[1:]
		}
		var line []string
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line = append(line, string(chunks[0]))
			room -= len(chunks[0])
			chunks = chunks[1:]
		}
		if len(chunks) > 0 && len(chunks[0]) > w.width {
			if w.breakWords {
				end := w.breakPoint(chunks[0], room)
				line = append(line, string(chunks[0][:end]))
				chunks[0] = chunks[0][end:]
			} else if len(line) == 0 {
				line = append(line, string(chunks[0]))
				chunks = chunks[1:]
			}
		}
		if len(line) > 0 && every(line[len(line)-1], isSpace) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, strings.Join(line, ""))
		}
	}
	return lines
}

func (w wrapper) breakPoint(word []rune, room int) int {
	fits := string(word[:room])
	if i := strings.LastIndexByte(fits, '-'); w.breakHyphens && i > 0 && strings.Trim(fits[:i], "-") != "" {
		return length(fits[:i+1])
	}
	return room
}
