package inventory

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/lib/fnmatch"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/load/source"
)

// splitPattern separates a pattern at commas or, if it has none and is no address, at colons.
func splitPattern(pattern string) []string {
	var terms []string
	_, port := SplitPort(pattern)
	switch {
	case strings.Contains(pattern, ","):
		terms = strings.Split(pattern, ",")
	case port != 0 || isIP(strings.TrimLeft(strings.TrimSpace(pattern), "!&")):
		terms = []string{pattern}
	default:
		terms = splitOutsideBrackets(pattern, isColon)
	}
	for i := range terms {
		terms[i] = strings.TrimSpace(terms[i])
	}
	return slices.DeleteFunc(terms, func(term string) bool { return term == "" })
}

// Limit narrows Match to a pattern, in which @FILE stands for the file's lines.
func (inv *Inventory) Limit(pattern string) error {
	limit := []string{}
	for _, term := range splitPattern(pattern) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			limit = append(limit, term)
			continue
		}
		text, err := os.ReadFile(inv.options.World.Abs(path))
		if err != nil {
			return fmt.Errorf("cannot read the limit file: %w", err)
		}
		before := len(limit)
		for line := range strings.Lines(source.Text(text)) {
			line = strings.TrimSpace(line)
			if line != "" {
				limit = append(limit, line)
			}
		}
		if len(limit) == before {
			return fmt.Errorf("the limit file %s names no host", path)
		}
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.limit = limit
	return nil
}

// Match returns the hosts that the patterns select, within the limit.
func (inv *Inventory) Match(patterns ...string) ([]*Host, error) {
	hosts, err := inv.MatchUnlimited(patterns...)
	inv.mu.Lock()
	defer inv.mu.Unlock()
	hosts = inv.withoutExcluded(hosts)
	if err != nil || len(inv.limit) == 0 {
		return hosts, err
	}
	allowed, err := inv.evaluate(inv.limit)
	return keep(hosts, allowed, true), err
}

// MatchUnlimited is Match without the limit.
func (inv *Inventory) MatchUnlimited(patterns ...string) ([]*Host, error) {
	var terms []string
	for _, pattern := range patterns {
		terms = append(terms, splitPattern(pattern)...)
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if len(terms) == 0 {
		return nil, nil
	}
	return inv.evaluate(terms)
}

// evaluate takes the union of the plain terms, then applies each & and then each !, wherever they stand.
func (inv *Inventory) evaluate(terms []string) ([]*Host, error) {
	isPlain := func(term string) bool { return term[0] != '&' && term[0] != '!' }
	if !slices.ContainsFunc(terms, isPlain) {
		terms = append([]string{"all"}, terms...)
	}
	var hosts []*Host
	for _, plainPass := range []bool{true, false} {
		for _, term := range terms {
			if isPlain(term) != plainPass {
				continue
			}
			matched, err := inv.matchTerm(term, plainPass)
			if err != nil {
				return nil, err
			}
			if plainPass {
				hosts = append(hosts, matched...)
			} else {
				hosts = keep(hosts, matched, term[0] == '&')
			}
		}
	}
	return distinct(hosts), nil
}

func keep(hosts, others []*Host, inside bool) []*Host {
	set := make(map[*Host]bool, len(others))
	for _, host := range others {
		set[host] = true
	}
	return slices.DeleteFunc(hosts, func(host *Host) bool { return set[host] != inside })
}

func distinct(hosts []*Host) []*Host {
	seen := make(map[*Host]bool, len(hosts))
	return slices.DeleteFunc(hosts, func(host *Host) (repeat bool) {
		repeat, seen[host] = seen[host], true
		return repeat
	})
}

func (inv *Inventory) matchTerm(term string, plain bool) ([]*Host, error) {
	if !plain {
		term = term[1:]
	}
	meansHost := plain || inv.groups[term] == nil
	if host := inv.hosts[term]; host != nil && meansHost {
		return []*Host{host}, nil
	}
	name, first, last, subscripted := cutSubscript(term)
	hosts, err := inv.matchName(name)
	if err != nil || !subscripted || len(hosts) == 0 {
		return hosts, err
	}
	if first < 0 {
		first, last = first+len(hosts), first+len(hosts)
	}
	outside := first < 0 || first >= len(hosts)
	if first == last && outside {
		return nil, fmt.Errorf("no hosts matched the subscripted pattern %q", term)
	}
	if last < 0 || last >= len(hosts) {
		last = len(hosts) - 1
	}
	return hosts[min(first, last+1) : last+1], nil
}

// cutSubscript reads name[i] and name[first:last]. An open end is -1.
func cutSubscript(term string) (name string, first, last int, ok bool) {
	open := strings.LastIndexByte(term, '[')
	if open < 1 || term[0] == '~' || !strings.HasSuffix(term, "]") {
		return term, 0, 0, false
	}
	inner := term[open+1 : len(term)-1]
	if i, err := strconv.Atoi(inner); err == nil {
		return term[:open], i, i, true
	}
	from, to, _ := strings.Cut(strings.Replace(inner, "-", ":", 1), ":")
	first, err := strconv.Atoi(from)
	last = -1
	if err == nil && to != "" {
		last, err = strconv.Atoi(to)
	}
	if err != nil {
		return term, 0, 0, false
	}
	return term[:open], first, last, true
}

func (inv *Inventory) matchName(pattern string) ([]*Host, error) {
	matches := func(name string) bool { return fnmatch.Match(pattern, name) }
	if expression, ok := strings.CutPrefix(pattern, "~"); ok {
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return nil, fmt.Errorf("invalid host pattern %q: %w", pattern, err)
		}
		matches = func(name string) bool {
			match, _ := re.Match(name)
			return match != nil
		}
	}
	var hosts []*Host
	groupMatched := false
	for _, group := range inv.groupOrder {
		if matches(group.Name) {
			hosts, groupMatched = append(hosts, group.members()...), true
		}
	}
	if !groupMatched || strings.ContainsAny(pattern, "~.?*[") {
		for _, host := range inv.hostOrder {
			if matches(host.Name) {
				hosts = append(hosts, host)
			}
		}
	}
	switch {
	case len(hosts) == 0 && isLocalName(pattern):
		return []*Host{inv.local(pattern)}, nil
	case len(hosts) > 0 || groupMatched:
	case inv.options.Settings.PatternMismatch == "error":
		return nil, fmt.Errorf("could not match supplied host pattern: %s", pattern)
	case inv.options.Settings.PatternMismatch != "ignore":
		inv.warn("Could not match supplied host pattern, ignoring: " + pattern)
	}
	return distinct(hosts), nil
}
