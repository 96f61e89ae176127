package inventory

import (
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyset"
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
	case textStart().MatchString(p.rest):
		return p.text()
	case p.take("..."):
		return "...", true
	case p.take("set()"):
		return value.NewList(), true
	}
	if parts := complexNumber().FindStringSubmatch(p.rest); parts != nil {
		p.rest = p.rest[len(parts[0]):]
		return complexText(parts[1], parts[2]+parts[3], parts[4]), true
	}
	sign := ""
	if p.take("-") {
		sign = "-"
		p.take("")
	}
	end := strings.IndexAny(p.rest+" ", " \t,:]})#")
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return literalWord(sign + word)
}

// set reads the rest of a set, which Ansible makes a list.
func (p *literalParser) set(first value.Value, depth int) (value.Value, bool) {
	members := []value.Value{first}
	if !p.take("}") {
		if !p.take(",") {
			return nil, false
		}
		more, _, ok := p.items("}", depth)
		if !ok {
			return nil, false
		}
		members = append(members, more...)
	}
	seen := value.NewDict()
	var unique []value.Value
	var integers []int
	for _, member := range members {
		switch member.(type) {
		case *value.List, *value.Dict:
			return nil, false
		}
		if _, repeated := seen.LookupKey(member); !repeated {
			seen.Set(member, nil)
			unique = append(unique, member)
			if n, isInt := member.(int); isInt {
				integers = append(integers, n)
			}
		}
	}
	if len(integers) == len(unique) {
		return value.ListOf(pyset.Of(integers)), true
	}
	return value.NewList(unique...), true
}

func (p *literalParser) dict(depth int) (value.Value, bool) {
	dict := value.NewDict()
	for more := true; !p.take("}"); more = p.take(",") {
		key, ok := p.value(depth + 1)
		if !more || !ok {
			return nil, false
		}
		if !p.take(":") {
			if dict.Len() > 0 {
				return nil, false
			}
			return p.set(key, depth)
		}
		item, ok := p.value(depth + 1)
		if !ok {
			return nil, false
		}
		dict.Set(key, item)
	}
	return dict, true
}
