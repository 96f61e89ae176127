// Package shlex splits and quotes shell words as Python's shlex does in POSIX mode.
package shlex

import (
	"errors"
	"strings"
	"unicode"
)

// The texts are Python's, which playbooks may test for.
//
//nolint:staticcheck
var (
	ErrUnclosedQuote = errors.New("No closing quotation")
	ErrLoneBackslash = errors.New("No escaped character")
)

// Split is shlex.split(text).
func Split(text string) ([]string, error) { return split(text, false) }

// SplitComments is shlex.split(text, comments=True).
func SplitComments(text string) ([]string, error) { return split(text, true) }

func split(text string, comments bool) ([]string, error) {
	words := []string{}
	var word []byte
	var quote byte
	inWord := false
	finish := func() {
		if inWord {
			words = append(words, string(word))
		}
		word, inWord = word[:0], false
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'':
			i++
			if i == len(text) {
				return nil, ErrLoneBackslash
			}
			if quote != 0 && text[i] != quote && text[i] != '\\' {
				word = append(word, '\\')
			}
			word = append(word, text[i])
			inWord = true
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			finish()
		case c == '#' && comments:
			finish()
			for i < len(text) && text[i] != '\n' {
				i++
			}
		default:
			word = append(word, c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, ErrUnclosedQuote
	}
	finish()
	return words, nil
}

// Quote is shlex.quote.
func Quote(word string) string {
	unsafe := func(c rune) bool {
		plain := c <= unicode.MaxASCII && unicode.In(c, unicode.Letter, unicode.Digit)
		return !plain && !strings.ContainsRune("_@%+=:,./-", c)
	}
	if word != "" && !strings.ContainsFunc(word, unsafe) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// Join is shlex.join.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
