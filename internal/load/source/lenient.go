package source

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxRespellings bounds how often one text is parsed again.
const maxRespellings = 200

// respell handles the forms that Ansible's parser takes and ours does not: a comment with no space
// before it, a lone - in a flow collection, and %YAML 1.2. If the parser has stopped at one, it
// returns the text with that spot spelt in a way that means the same to both.
func respell(text string, err error) (string, bool) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return "", false
	}
	at := offsetOf(text, syntax.Mark.Line, syntax.Mark.Column)
	before, rest := text[:at], text[at:]
	switch {
	case strings.HasPrefix(rest, "#") && strings.TrimRight(before, " \t\r\n") == before:
		return before + " " + rest, true
	case len(rest) > 1 && rest[0] == '-' && strings.ContainsAny(rest[1:2], ",]}"):
		return before + "'-'" + rest[1:], true
	case strings.HasPrefix(rest, "%YAML 1.2"):
		return before + strings.Replace(rest, "1.2", "1.1", 1), true
	}
	return "", false
}

// offsetOf returns the byte at a line and column, which count from 1, or the length of text.
func offsetOf(text string, line, column int) int {
	atLine, atColumn := 1, 1
	for i, r := range text {
		if atLine == line && atColumn == column {
			return i
		}
		atColumn++
		if r == '\n' {
			atLine++
			atColumn = 1
		}
	}
	return len(text)
}
