package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Selector is conditions on labels, all of which must hold. An empty one matches everything.
type Selector []condition

type condition struct {
	label   string
	values  []string
	negated bool
}

var conditionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*([^\s=!,()]+)(?:\s*(==?|!=)([^=,()]*)|\s+(in|notin)\s*\(([^()]*)\)\s*)(?:,|$)`)
})

// ParseSelector reads k=v, k!=v, k in (a, b) and k notin (a, b), joined by commas.
func ParseSelector(text string) (Selector, error) {
	var selector Selector
	for rest := text; strings.TrimSpace(rest) != ""; {
		match := conditionPattern().FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("cannot read %q: write k=v, k!=v, k in (a, b) or k notin (a, b), joined by commas", strings.TrimSpace(rest))
		}
		c := condition{label: match[1], negated: match[2] == "!=" || match[4] == "notin"}
		for item := range strings.SplitSeq(match[3]+match[5], ",") {
			item = strings.Trim(strings.TrimSpace(item), `"'`)
			if item == "" {
				return nil, fmt.Errorf("the condition on %s lacks a value", c.label)
			}
			c.values = append(c.values, item)
		}
		selector, rest = append(selector, c), rest[len(match[0]):]
	}
	return selector, nil
}

// Matches reports whether labels meet every condition. A missing label equals nothing.
func (s Selector) Matches(labels map[string]string) bool {
	return !slices.ContainsFunc(s, func(c condition) bool { return slices.Contains(c.values, labels[c.label]) == c.negated })
}
