package sshconfig

import (
	"errors"
	"fmt"
	"strings"
)

// A directive is one line of a file, or one -o option.
type directive struct {
	keyword string // in lower case
	words   []string
}

func parseDirective(line string) (directive, error) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t=")
	if end < 0 {
		return directive{}, fmt.Errorf("no argument after keyword %q", line)
	}
	d := directive{keyword: strings.ToLower(strings.Trim(line[:end], `"`))}
	text := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
	if strings.HasSuffix(d.keyword, "command") {
		d.words = []string{text}
		return d, nil
	}
	var err error
	d.words, err = splitWords(text)
	if err == nil && len(d.words) == 0 {
		err = fmt.Errorf("no argument after keyword %q", d.keyword)
	}
	return d, err
}

// splitWords differs from a shell in that a backslash stays, unless a quote, another backslash or
// an unquoted space follows it. A word that starts with # ends the line.
func splitWords(text string) ([]string, error) {
	var words []string
	for {
		text = strings.TrimLeft(text, " \t")
		if text == "" || text[0] == '#' {
			return words, nil
		}
		word, rest, err := firstWord(text)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
		text = rest
	}
}

func firstWord(text string) (word, rest string, err error) {
	var read []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		c, escapable := text[i], `'"\ `
		if quote != 0 {
			escapable = `'"\`
		}
		switch {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0:
			i++
			read = append(read, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			read = append(read, c)
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t':
			return string(read), text[i:], nil
		default:
			read = append(read, c)
		}
	}
	if quote != 0 {
		return "", "", errors.New("invalid quotes")
	}
	return string(read), "", nil
}
