package ios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

// A vlanTable gathers what the tables of show vlan, and the configuration's members, say of each VLAN.
type vlanTable struct {
	all   []*resource.Shown
	byID  map[int]*resource.Shown
	table string // the second word of the heading above
	inner int    // the VLAN whose configuration is being read
}

func readVLANs(text string) []resource.Shown {
	t := vlanTable{byID: map[int]*resource.Shown{}}
	for line := range strings.Lines(text) {
		t.read(strings.TrimSpace(line))
	}
	all := make([]resource.Shown, len(t.all))
	for i, vlan := range t.all {
		all[i] = *vlan
	}
	return all
}

func (t *vlanTable) vlan(id int) *resource.Shown {
	if t.byID[id] == nil {
		t.byID[id] = &resource.Shown{Facts: value.NewDict("vlan_id", id)}
		t.all = append(t.all, t.byID[id])
	}
	return t.byID[id]
}

func (t *vlanTable) overlook(id int, line string) {
	vlan := t.vlan(id)
	vlan.Unread = append(vlan.Unread, line)
}

func (t *vlanTable) read(line string) {
	words := append(strings.Fields(line), "", "")
	id, err := strconv.Atoi(words[0])
	switch {
	case words[0] == "VLAN" || words[0] == "Remote" || words[0] == "Primary":
		t.table = words[1]
	case t.table == "Planned":
		t.readPlanned(line)
	case words[0] == "vlan" && words[1] == "configuration":
		t.table = words[1]
		t.inner, _ = strconv.Atoi(words[2]) // a range has no members
	case t.table == "configuration" && words[0] == "member":
		t.overlook(t.inner, line)
	case t.table == "SPAN":
		remote, _, _ := setOf(value.NewList(line)) // the ruler above them is no list
		for id, vlan := range t.byID {
			if id <= maxVLAN && remote[id] {
				vlan.Facts.Set("remote_span", true)
			}
		}
	case t.table == "Secondary":
		for _, word := range words[:2] {
			if id, err := strconv.Atoi(word); err == nil {
				t.overlook(id, "private VLAN "+strings.Join(strings.Fields(line), " "))
			}
		}
	case err != nil || id < 0:
	case t.table == "Name":
		t.readName(id, words)
	case t.table == "Type" && t.byID[id] != nil && len(words) > 4:
		if mtu, err := strconv.Atoi(words[3]); err == nil {
			t.byID[id].Facts.Set("mtu", mtu)
		}
	}
}

func (t *vlanTable) readName(id int, words []string) {
	status := slices.IndexFunc(words, func(word string) bool {
		return word == "active" || word == "suspended" || strings.HasPrefix(word, "act/") || strings.HasPrefix(word, "sus/")
	})
	if status < 2 {
		t.overlook(id, strings.TrimSpace(strings.Join(words, " ")))
		return
	}
	facts := value.NewDict("name", strings.Join(words[1:status], " "), "vlan_id", id, "state", "active", "shutdown", "disabled")
	if strings.HasPrefix(words[status], "sus") {
		facts.Set("state", "suspend")
	}
	if strings.Contains(words[status], "/") {
		facts.Set("shutdown", "enabled")
	}
	t.vlan(id).Facts = facts
}

// readPlanned lays a planned command over the tables, as ForecastVLANs writes it.
func (t *vlanTable) readPlanned(line string) {
	setting, negated := strings.CutPrefix(line, "no ")
	keyword, argument, _ := strings.Cut(setting, " ")
	id, err := strconv.Atoi(argument)
	switch {
	case keyword == "vlan" && err == nil && negated:
		t.all = slices.DeleteFunc(t.all, func(vlan *resource.Shown) bool { return vlan == t.byID[id] })
		delete(t.byID, id)
	case keyword == "vlan" && err == nil:
		t.inner = id
		t.vlan(id).Facts = value.Merge(freshVLAN(id), t.vlan(id).Facts)
	case keyword == "vlan" && argument != "" && argument[0] <= '9':
		t.overlook(t.inner, line)
	case opensBlock().MatchString(line) || t.byID[t.inner] == nil:
		t.inner = 0
	case negated:
		name := strings.ReplaceAll(keyword, "-", "_")
		t.byID[t.inner].Facts.Delete(name)
		t.byID[t.inner].Facts = value.Merge(freshVLAN(t.inner), t.byID[t.inner].Facts)
	default:
		for _, setting := range vlanSettings() {
			data, _ := setting.Line.Parse(line)
			t.byID[t.inner].Facts.Update(data)
		}
	}
}

func freshVLAN(id int) *value.Dict {
	return value.NewDict("name", fmt.Sprintf("VLAN%04d", id), "vlan_id", id, "state", "active", "shutdown", "disabled", "mtu", 1500)
}
