package ios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

func (l *accessList) header() string {
	if l.afi == "ipv6" {
		return "ipv6 access-list " + l.facts.Text("name")
	}
	return "ip access-list " + l.facts.Text("acl_type") + " " + l.facts.Text("name")
}

func (l *accessList) name() string { return l.afi + " " + l.facts.Text("name") }

// isBuiltIn reports whether IOS makes the list by itself.
func (l *accessList) isBuiltIn() bool {
	names := "implicit_deny implicit_permit implicit_deny_v6 implicit_permit_v6 preauth_v4 preauth_v6 sl_def_acl IP-Adm-V4-Int-ACL-global"
	return slices.Contains(strings.Fields(names), l.facts.Text("name"))
}

func (m accessLists) Commands(state string, config value.Value, text string) ([]resource.Command, error) {
	present := slices.DeleteFunc(m.parse(text), (*accessList).isBuiltIn)
	var wanted []*accessList
	var families []string
	for _, family := range resource.Items(config) {
		families = append(families, family.Text("afi"))
		for _, facts := range resource.Items(family.Get("acls")) {
			wanted = append(wanted, &accessList{afi: family.Text("afi"), facts: facts.Copy()})
		}
	}
	if state == resource.Deleted {
		return deletions(present, wanted, families), nil
	}
	if state == resource.Merged {
		var names, shown []string
		for _, have := range present {
			names = append(names, have.name())
			shown = append(shown, have.afi)
		}
		resource.InOrderOf(wanted, names, (*accessList).name)
		resource.InOrderOf(families, shown, func(afi string) string { return afi })
	}
	var lines []string
	removeUnlisted := func(inFamily func(afi string) bool) {
		for _, have := range present {
			if state == resource.Overridden && inFamily(have.afi) && findList(wanted, have.afi, have.facts.Text("name")) == nil {
				lines = append(lines, resource.Negate(have.header()))
			}
		}
	}
	removeUnlisted(func(afi string) bool { return !slices.Contains(families, afi) })
	for i, family := range families {
		if slices.Index(families, family) < i {
			continue
		}
		for _, want := range wanted {
			if want.afi != family {
				continue
			}
			more, err := m.change(state, want, findList(present, want.afi, want.facts.Text("name")))
			if err != nil {
				return nil, err
			}
			lines = append(lines, more...)
		}
		removeUnlisted(func(afi string) bool { return afi == family })
	}
	return resource.Plain(lines...), nil
}

// deletions removes the named lists, those of a family that is named without any, or with no names all.
func deletions(present, named []*accessList, families []string) (commands []resource.Command) {
	for _, have := range present {
		hasNames := slices.ContainsFunc(named, func(list *accessList) bool { return list.afi == have.afi })
		wholeFamily := slices.Contains(families, have.afi) && !hasNames
		if len(families) == 0 || wholeFamily || findList(named, have.afi, have.facts.Text("name")) != nil {
			commands = append(commands, resource.Command{Text: resource.Negate(have.header())})
		}
	}
	return commands
}

func (m accessLists) change(state string, want, have *accessList) (lines []string, err error) {
	exists := have != nil
	if !exists {
		have = &accessList{afi: want.afi}
	}
	if want.afi == "ipv4" {
		want.facts.Set("acl_type", cmp.Or(want.facts.Text("acl_type"), have.facts.Text("acl_type"), kindOf(want.facts.Text("name"))))
	}
	if len(have.unread) > 0 { // even merging depends on which numbers are taken, and on the order
		return nil, resource.UnreadError(have.unread[0])
	} else if exists && want.header() != have.header() {
		return nil, &resource.BeyondModelError{What: "the built-in module cannot change the type of " + have.header()}
	}
	wanted, err := m.entries(want)
	if err != nil {
		return nil, err
	}
	present, _ := m.entries(have) // they have just been parsed
	var removed, added []entry
	if state == resource.Merged {
		added, err = mergeEntries(wanted, present)
	} else {
		removed, added = replaceEntries(wanted, present)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", want.header(), err)
	}
	for _, e := range removed {
		for _, line := range e.lines(want.afi) {
			lines = append(lines, resource.Negate(line))
		}
	}
	for _, e := range added {
		lines = append(lines, e.lines(want.afi)...)
	}
	if len(lines) == 0 && exists {
		return nil, nil
	}
	return append([]string{want.header()}, lines...), nil
}
