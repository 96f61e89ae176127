package inventory

import (
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
)

// An iniReader reads one INI file. A group may be named before the section that declares it.
type iniReader struct {
	*Inventory
	pos     fault.Pos
	section *Group
	kind    string // hosts, vars or children
	awaited map[string]*awaitedGroup
}

type awaitedGroup struct {
	pos     fault.Pos
	parents []*Group
}

func (inv *Inventory) readINI(text, path string) error {
	r := iniReader{Inventory: inv, pos: fault.Pos{File: path}, section: inv.groups["ungrouped"], kind: "hosts", awaited: map[string]*awaitedGroup{}}
	for line := range strings.Lines(text) {
		r.pos.Line++
		if err := r.line(strings.TrimSpace(line)); err != nil {
			return fault.Locate(r.pos, err)
		}
	}
	var undeclared error
	for name, group := range r.awaited {
		if group.pos.Line <= r.pos.Line {
			r.pos = group.pos
			undeclared = fault.At(group.pos, "the group %q is named here, but has no section [%[1]s] or [%[1]s:children]", name)
		}
	}
	return undeclared
}

func (r *iniReader) line(line string) error {
	header, rest, closed := strings.Cut(line, "]")
	rest = strings.TrimSpace(rest)
	onlyComment := rest == "" || rest[0] == '#'
	switch {
	case line == "" || line[0] == '#' || line[0] == ';':
		return nil
	case line[0] == '[' && closed && onlyComment:
		return r.header(header[1:])
	case r.kind == "hosts":
		return r.hostLine(line)
	case r.kind == "children":
		return r.childLine(line)
	}
	name, text, ok := strings.Cut(line, "=")
	if !ok {
		return fmt.Errorf("expected key=value, got: %s", line)
	}
	vars := value.NewDict(strings.TrimSpace(name), literal(strings.TrimSpace(text)))
	return r.setGroupVars(r.section, r.trust(vars))
}

func (r *iniReader) trust(vars *value.Dict) *value.Dict {
	trusted, _ := r.options.Loader.Trust(vars, r.pos).(*value.Dict)
	return trusted
}

func (r *iniReader) header(header string) error {
	name, kind, _ := strings.Cut(header, ":")
	if name == "" || strings.ContainsAny(header, " \t") {
		return fmt.Errorf("invalid section [%s]: it must have a name and no spaces", header)
	}
	r.kind = kind
	if kind == "" {
		r.kind = "hosts"
	}
	if r.kind != "hosts" && kind != "vars" && kind != "children" {
		return fault.At(r.pos, "the section [%s] has an unknown type", header).WithHint(fault.DidYouMean(kind, []string{"vars", "children"}))
	}
	name = r.groupName(name)
	if r.groups[name] == nil && kind == "vars" && r.awaited[name] == nil {
		r.awaited[name] = &awaitedGroup{pos: r.pos}
	}
	r.section = r.group(name)
	if awaited := r.awaited[name]; awaited != nil && kind != "vars" {
		delete(r.awaited, name)
		for _, parent := range awaited.parents {
			if err := r.adopt(parent, r.section); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *iniReader) childLine(line string) error {
	name, _, _ := strings.Cut(line, "#")
	name = strings.TrimSpace(name)
	if strings.ContainsAny(name, " \t:]") {
		return fmt.Errorf("expected a group's name, got: %s", line)
	}
	name = r.groupName(name)
	if child := r.groups[name]; child != nil {
		return r.adopt(r.section, child)
	}
	if r.awaited[name] == nil {
		r.awaited[name] = &awaitedGroup{pos: r.pos}
	}
	r.awaited[name].parents = append(r.awaited[name].parents, r.section)
	return nil
}

func (r *iniReader) hostLine(line string) error {
	words, err := shlex.SplitComments(line)
	if err != nil || len(words) == 0 {
		return fmt.Errorf("cannot read the host line: %w", err)
	}
	isYAMLKey := strings.HasSuffix(words[0], ":") && !isIP(words[0])
	if words[0] == "---" || isYAMLKey {
		return errors.New("this looks like YAML, but is not a valid YAML inventory, or its name does not end in .yml")
	}
	vars := value.NewDict()
	for _, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return fmt.Errorf("expected key=value host variable assignment, got: %s", word)
		}
		vars.Set(name, literal(text))
	}
	return r.addHosts(words[0], r.trust(vars), r.section)
}

// addHosts adds the hosts that a name with ranges and a port stands for.
func (inv *Inventory) addHosts(address string, vars *value.Dict, group *Group) error {
	pattern, port := SplitPort(address)
	names, err := expandRanges(pattern)
	for _, name := range names {
		if host := inv.host(name, port, group); vars.Len() > 0 {
			host.vars = inv.combine(host.vars, vars)
		}
	}
	return err
}
