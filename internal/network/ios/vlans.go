package ios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

const (
	maxVLAN         = 4094
	showVLANMembers = "show running-config | section ^vlan configuration .+"
)

// A vlanList is a trunk's allowed or pruning VLANs, which change by add and remove.
type vlanList string

func (l vlanList) path() string    { return "trunk." + string(l) + "_vlans" }
func (l vlanList) command() string { return "switchport trunk " + string(l) + " vlan" }

func (l vlanList) Declare(block *argspec.Spec) string {
	option := resource.Option(block, l.path())
	option.Type = argspec.List
	option.Elements = argspec.Str
	return l.path()
}

func (l vlanList) Parse(line string, block *value.Dict) bool {
	ranges, ok := strings.CutPrefix(line, l.command()+" ")
	if ok {
		known, _ := resource.Get(block, l.path()).(*value.List)
		added := value.ListOf(strings.Split(strings.TrimPrefix(ranges, "add "), ","))
		resource.Put(block, l.path(), value.NewList(slices.Concat(known.Items(), added.Items())...))
	}
	return ok
}

type vlanSet [maxVLAN + 1]bool

// setOf reads items such as 10, 20-29, "30,31", all and none.
func setOf(list value.Value) (set vlanSet, given bool, err error) {
	items, _ := list.(*value.List)
	for _, item := range items.All() {
		text := strings.NewReplacer("all", fmt.Sprint("1-", maxVLAN), "none", "", " ", "").Replace(value.Str(item))
		for span := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			ends := strings.SplitN(span, "-", 2)
			first, _ := strconv.Atoi(ends[0])
			last, _ := strconv.Atoi(ends[len(ends)-1])
			if first < 1 || last < first || last > maxVLAN {
				return set, true, fmt.Errorf("%q is no VLAN or range of VLANs", span)
			}
			for id := first; id <= last; id++ {
				set[id] = true
			}
		}
	}
	return set, items.Len() > 0, nil
}

// beyond returns the VLANs that other lacks, as lists of ranges that each fit a line.
func (s *vlanSet) beyond(other *vlanSet) (lists []string) {
	const lineLength = 220
	in := func(id int) bool { return id <= maxVLAN && s[id] && !other[id] }
	for id := 1; id <= maxVLAN; id++ {
		if !in(id) {
			continue
		}
		span := strconv.Itoa(id)
		if in(id + 1) {
			for in(id + 1) {
				id++
			}
			span += "-" + strconv.Itoa(id)
		}
		if last := len(lists) - 1; last >= 0 && len(lists[last]) < lineLength {
			lists[last] += "," + span
		} else {
			lists = append(lists, span)
		}
	}
	return lists
}

func (l vlanList) Commands(want, have *value.Dict, merging bool) ([]resource.Command, error) {
	wanted, given, err := setOf(resource.Get(want, l.path()))
	present, limited, _ := setOf(resource.Get(have, l.path())) // the device's own list is valid
	var lines []string
	switch additions := wanted.beyond(&present); {
	case err != nil, !given && merging, !given && !limited:
		return nil, err
	case !given:
		lines = []string{"no " + l.command()}
	case !limited && len(additions) == 0:
		lines = []string{l.command() + " none"}
	case !limited && additions[0] == fmt.Sprint("1-", maxVLAN): // a trunk without a list carries all
	default:
		for _, list := range present.beyond(&wanted) {
			if !merging {
				lines = append(lines, l.command()+" remove "+list)
			}
		}
		for i, list := range additions {
			if limited || i > 0 {
				list = "add " + list
			}
			lines = append(lines, l.command()+" "+list)
		}
	}
	return resource.Plain(lines...), nil
}

func vlanSettings() []resource.Setting {
	return []resource.Setting{
		{Line: resource.Compile("name <name:text>")},
		{Line: resource.Compile("state <state:active|suspend>"), Default: "state active"},
		{Line: resource.Compile("mtu <mtu:int>"), Default: "mtu 1500", Kept: true},
		{Line: resource.Compile("remote-span{remote_span}")},
		{Line: resource.Compile("shutdown{shutdown=enabled} | no shutdown{shutdown=disabled}"), Default: "no shutdown", Beyond: true},
	}
}

func vlans() resource.Model {
	return &resource.Blocks{
		Header: resource.Compile("vlan <vlan_id:int>"), Key: "vlan_id", UnlistedGoes: true, Read: readVLANs,
		Settings: vlanSettings(),
		Normalize: func(vlan *value.Dict) {
			if vlan.Text("name") == fmt.Sprintf("VLAN%04d", vlan.Get("vlan_id")) {
				vlan.Delete("name")
			}
		},
		Permanent: func(vlan *value.Dict) bool {
			return slices.Contains([]value.Value{1, 1002, 1003, 1004, 1005}, vlan.Get("vlan_id"))
		},
	}
}
