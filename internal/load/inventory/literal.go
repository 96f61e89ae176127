package inventory

import (
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
)

// literal reads an INI value as a Python literal. What is none stays text.
func literal(text string) value.Value {
	p := literalParser{rest: text}
	items, commas, ok := p.items("", 0)
	switch {
	case !ok || len(items) == 0:
		return text
	case commas:
		return value.NewList(items...)
	}
	return items[0]
}

type literalParser struct{ rest string }

func (p *literalParser) take(token string) (found bool) {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// items reads values between commas, up to end.
func (p *literalParser) items(end string, depth int) (items []value.Value, commas, ok bool) {
	for more := true; !p.take(end); commas = commas || more {
		item, ok := p.value(depth + 1)
		if !ok || !more {
			return nil, false, false
		}
		items, more = append(items, item), p.take(",")
	}
	return items, commas, true
}

func (p *literalParser) value(depth int) (value.Value, bool) {
	switch {
	case depth > value.MaxDepth:
		return nil, false
	case p.take("["):
		items, _, ok := p.items("]", depth)
		return value.NewList(items...), ok
	case p.take("("):
		items, commas, ok := p.items(")", depth)
		if len(items) == 1 && !commas {
			return items[0], ok
		}
		return value.NewList(items...), ok
	case p.take("{"):
		return p.dict(depth)
	case strings.HasPrefix(p.rest, `"`), strings.HasPrefix(p.rest, "'"):
		return p.text()
	}
	end := strings.IndexAny(p.rest+" ", " \t,:]})#")
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return literalWord(word)
}

func (p *literalParser) dict(depth int) (value.Value, bool) {
	dict := value.NewDict()
	for more := true; !p.take("}"); more = p.take(",") {
		key, ok := p.value(depth + 1)
		if !more || !ok || !p.take(":") {
			return nil, false
		}
		item, ok := p.value(depth + 1)
		if !ok {
			return nil, false
		}
		dict.Set(key, item)
	}
	return dict, true
}

func startsWithQuote(text string) bool {
	return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'")
}

// text reads a quoted string, and those that directly follow it.
func (p *literalParser) text() (value.Value, bool) {
	var out strings.Builder
	for p.take(""); startsWithQuote(p.rest); p.take("") {
		quote := p.rest[0]
		for p.rest = p.rest[1:]; p.rest != "" && p.rest[0] != quote; {
			r, _, tail, err := strconv.UnquoteChar(p.rest, quote)
			switch {
			case err == nil:
				out.WriteRune(r)
			case startsWithQuote(p.rest[1:]):
				out.WriteByte(p.rest[1])
				tail = p.rest[2:]
			default: // Python keeps an escape that it does not know
				out.WriteByte('\\')
				tail = p.rest[1:]
			}
			p.rest = tail
		}
		if p.rest == "" {
			return nil, false
		}
		p.rest = p.rest[1:]
	}
	return out.String(), true
}

func literalWord(word string) (value.Value, bool) {
	switch word {
	case "True", "False":
		return word == "True", true
	case "None":
		return nil, true
	}
	digits := strings.TrimLeft(word, "+-")
	if digits == "" || len(word)-len(digits) > 1 || !strings.ContainsAny(digits[:1], ".0123456789") {
		return nil, false
	}
	if strings.Trim(digits, "0123456789_") == "" && digits[0] == '0' && strings.Trim(digits, "0_") != "" {
		return nil, false // 0644 is no literal in Python 3
	}
	if n, err := value.ParseInt(word, 0); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64)
	return f, err == nil && !strings.ContainsAny(word, "xX") && strings.ContainsAny(word, ".eE")
}
