// Package selector chooses targets and alerts by their labels.
//
// The notation is that of Alertmanager's matchers: k=v, k!=v, k=~pattern and k!~pattern, joined by
// commas, perhaps in braces. A pattern must match the whole value, and a missing label has the empty
// one. To these it adds k==v, k in (a, b), k notin (a, b) and single quotes.
package selector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Selector is conditions on labels, all of which must hold. An empty one matches everything.
type Selector []condition

// A condition holds if the whole of a label's value matches, or if it does not and the condition is negated.
type condition struct {
	label   string
	pattern *regexp.Regexp
	negated bool
}

const (
	quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`
	// What would be part of the notation needs quotes, so that a slip is not taken for a value.
	bare     = `[^,="'{}` + "`" + `]*`
	listItem = `\s*(?:` + quoted + `|[^,="'()\s][^,="'()]*)\s*`
)

var (
	conditionPattern = sync.OnceValue(func() *regexp.Regexp {
		label := `(` + quoted + `|[^\s=!~,(){}<>"']+)`
		comparison := `\s*(=~|!~|!=|==?)\s*(` + quoted + `|` + bare + `)`
		membership := `\s+(in|notin)\s*\((` + listItem + `(?:,` + listItem + `)*)\)`
		return regexp.MustCompile(`(?s)^\s*` + label + `(?:` + comparison + `|` + membership + `)\s*(?:,|$)`)
	})
	itemPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(listItem) })
)

// ForAlerts reads the entries of blockOn as one selector.
func ForAlerts(entries ...string) (all Selector, err error) {
	for _, entry := range entries {
		one, err := parse(entry, true)
		if err != nil {
			return nil, err
		}
		if len(one) == 0 {
			return nil, fmt.Errorf("%q has no matcher, such as severity=critical", entry)
		}
		all = append(all, one...)
	}
	return all, nil
}

// ForTargets reads a wave's select, in which an empty value needs quotes.
func ForTargets(text string) (Selector, error) { return parse(text, false) }

func parse(text string, allowBareEmpty bool) (selector Selector, err error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	for strings.TrimSpace(rest) != "" {
		match := conditionPattern().FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf(`cannot read %q: write k=v, k!=v, k=~pattern, k!~pattern, k in (a, b) or k notin (a, b), `+
				`joined by commas, and put a value with commas, braces or = in double quotes`, strings.TrimSpace(rest))
		}
		label, operator, operand := unquote(match[1]), match[2]+match[4], match[3]+match[5]
		if operand == "" && !allowBareEmpty {
			return nil, fmt.Errorf("the condition on %s lacks a value", label)
		}
		c, err := newCondition(label, operator, operand)
		if err != nil {
			return nil, fmt.Errorf("the condition on %s: %w", label, err)
		}
		selector = append(selector, c)
		rest = rest[len(match[0]):]
	}
	return selector, nil
}

func newCondition(label, operator, operand string) (c condition, err error) {
	var pattern string
	switch operator {
	case "=~", "!~":
		pattern = unquote(operand)
		if _, err := regexp.Compile(pattern); err != nil { // alone, or "a)|(b" would escape the anchors
			return c, err
		}
	case "in", "notin":
		var values []string
		for _, item := range itemPattern().FindAllString(operand, -1) {
			values = append(values, unquote(item))
		}
		pattern = anyOf(values)
	default:
		if strings.HasPrefix(operand, "~") {
			return c, fmt.Errorf("write =~ or !~ for a pattern, or put %s in double quotes", strings.TrimSpace(operand))
		}
		pattern = regexp.QuoteMeta(unquote(operand))
	}
	c = condition{label: label, negated: operator[0] == '!' || operator == "notin"}
	c.pattern, err = regexp.Compile("^(?:" + pattern + ")$")
	return c, err
}

func anyOf(values []string) string {
	patterns := make([]string, len(values))
	for i, text := range values {
		patterns[i] = regexp.QuoteMeta(text)
	}
	return strings.Join(patterns, "|")
}

// unquote knows Alertmanager's three escapes. Any other backslash stays, for the sake of patterns.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		text = text[1 : len(text)-1]
	}
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`).Replace(text)
}

// Matches reports whether labels meet every condition.
func (s Selector) Matches(labels map[string]string) bool {
	return !slices.ContainsFunc(s, func(c condition) bool { return c.pattern.MatchString(labels[c.label]) == c.negated })
}

// Group is the label that, on a target without one of that name, stands for each of its groups.
const Group = "group"

// MatchesTarget is Matches for a target. group=a holds if it is in the group a, and group!=a if it is not.
func (s Selector) MatchesTarget(labels map[string]string, groups []string) bool {
	_, hasLabel := labels[Group]
	return !slices.ContainsFunc(s, func(c condition) bool {
		if c.label == Group && !hasLabel && len(groups) > 0 {
			return slices.ContainsFunc(groups, c.pattern.MatchString) == c.negated
		}
		return c.pattern.MatchString(labels[c.label]) == c.negated
	})
}

// Labels returns the labels that there are conditions on.
func (s Selector) Labels() (labels []string) {
	for _, c := range s {
		labels = append(labels, c.label)
	}
	return labels
}

// Names reports whether there is a condition on a label.
func (s Selector) Names(label string) bool {
	return slices.ContainsFunc(s, func(c condition) bool { return c.label == label })
}

// Allows reports whether the conditions on one label all hold for a value.
func (s Selector) Allows(label, value string) bool {
	return s.on(label).Matches(map[string]string{label: value})
}

func (s Selector) on(label string) Selector {
	return slices.DeleteFunc(slices.Clone(s), func(c condition) bool { return c.label != label })
}
