package jinja

import (
	"maps"
	"math/big"
	"slices"

	"fixpoint/internal/core/value"
)

// IsContainer reports whether v holds other values.
func IsContainer(v Value) bool {
	switch v.(type) {
	case *List, *Dict, value.Tuple:
		return true
	}
	return false
}

// KnownTexts appends the text of each string and number in v, and of each key. It resolves no
// member that has not been reached yet, so it has no effect and cannot fail.
func KnownTexts(texts []string, v Value) []string {
	c := textCollector{texts: texts}
	c.add(v, 0)
	return c.texts
}

type textCollector struct {
	texts []string
	seen  map[Value]bool // a template can make a container hold itself
}

func (c *textCollector) add(v Value, depth int) {
	switch v := v.(type) {
	case *List:
		if c.isNew(v, depth) {
			c.add(value.Tuple(v.items), depth)
			c.add(value.Tuple(slices.Collect(maps.Values(v.reached))), depth)
		}
	case *Dict:
		if c.isNew(v, depth) {
			c.add(v.entries, depth)
			c.add(v.reached, depth)
		}
	case *value.List:
		c.add(value.Tuple(v.Items()), depth)
	case value.Tuple:
		for _, item := range v {
			c.add(item, depth+1)
		}
	case *value.Dict:
		for key, item := range v.All() {
			c.add(key, depth+1)
			c.add(item, depth+1)
		}
	case string, Markup, int, *big.Int, float64, value.Date, value.DateTime:
		c.texts = append(c.texts, Str(v))
	case value.Bytes:
		c.texts = append(c.texts, string(v))
	}
}

func (c *textCollector) isNew(container Value, depth int) bool {
	if c.seen[container] || depth > value.MaxDepth {
		return false
	}
	if c.seen == nil {
		c.seen = map[Value]bool{}
	}
	c.seen[container] = true
	return true
}
