// Package keyvalue reads Ansible's one-line arguments: key=value words, among which a command may
// stand. Quotes and template markup hold a word together.
package keyvalue

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"fixpoint/internal/lib/charname"
	"fixpoint/internal/lib/pytext"
)

// A Pair is one key=value.
type Pair struct{ Key, Value string }

// Parse returns the pairs in text, and the rest of it. In a command, only the few options that
// command and shell take inline count as pairs.
func Parse(text string, command bool) (pairs []Pair, rest string, err error) {
	words, err := split(text)
	if err != nil {
		return nil, "", err
	}
	inline := []string{"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"}
	var kept strings.Builder
	needsSpace := false
	for _, w := range words {
		decoded := decodeEscapes(w.text)
		at := separatorIndex(decoded)
		if at > 0 && (!command || slices.Contains(inline, decoded[:at])) {
			pairs = append(pairs, Pair{strings.TrimSpace(decoded[:at]), unquote(strings.TrimSpace(decoded[at+1:]))})
			continue
		}
		if at < 0 && strings.Contains(decoded, "=") {
			w.text = strings.ReplaceAll(decoded, `\=`, "=")
		}
		if needsSpace {
			kept.WriteByte(' ')
		}
		kept.WriteString(w.text + w.padding)
		needsSpace = !strings.HasSuffix(w.padding, "\n")
	}
	return pairs, kept.String(), nil
}

// A word is followed by padding: the line ends, and the spaces beyond the one that separates.
type word struct{ text, padding string }

func split(text string) ([]word, error) {
	var words []word
	var state nesting
	pad := func(padding string) {
		if len(words) == 0 {
			words = append(words, word{})
		}
		words[len(words)-1].padding += padding
	}
	lines := strings.Split(text, "\n")
	for n, line := range lines {
		continued := false
		for i, piece := range strings.Split(line, " ") {
			switch {
			case piece == "" && i > 0:
				pad(" ")
			case piece == `\` && state.quote == 0:
				continued = true
			case state.open():
				last := &words[len(words)-1]
				if i > 0 {
					last.padding += " "
				}
				*last = word{text: last.text + last.padding + piece}
			case piece != "":
				words = append(words, word{text: piece})
			}
			state.read(piece)
		}
		if n < len(lines)-1 && !continued {
			pad("\n")
		}
	}
	if state.open() {
		return nil, errors.New("failed at splitting arguments, either an unbalanced jinja2 block or quotes: " + text)
	}
	return words, nil
}

type nesting struct {
	quote  byte
	markup [3]int
}

func (n *nesting) open() bool { return n.quote != 0 || n.markup != [3]int{} }

func (n *nesting) read(piece string) {
	for i := range len(piece) {
		if c := piece[i]; (c == '"' || c == '\'') && (i == 0 || piece[i-1] != '\\') {
			switch n.quote {
			case 0:
				n.quote = c
			case c:
				n.quote = 0
			}
		}
	}
	for i, marks := range [3][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}} {
		n.markup[i] = max(0, n.markup[i]+strings.Count(piece, marks[0])-strings.Count(piece, marks[1]))
	}
}

// separatorIndex finds the first = that is neither leading nor escaped.
func separatorIndex(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '=' && text[i-1] != '\\' {
			return i
		}
	}
	return -1
}

// decodeEscapes reads Python's escapes, except the octal ones, which Ansible leaves for regular expressions.
func decodeEscapes(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		r, tail, known := pytext.Rune(text[len(before):], charname.Find)
		if !known || !utf8.ValidRune(r) || after[0] >= '0' && after[0] <= '7' {
			r, tail = '\\', after
		}
		out.WriteRune(r)
		text = tail
	}
}

func unquote(text string) string {
	if n := len(text); n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}
