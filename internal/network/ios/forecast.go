package ios

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

// A Batch is the commands that one task has only planned. They are indented as far as their depth is known.
type Batch struct {
	Task     string
	Commands []string
	// Foreign says that a collection made them, so that they may be of any kind.
	Foreign bool
}

// Forecast returns two configurations that batches may make of the running one.
//
// Beyond the resources, only the device knows whether a line takes the place of one like it, as a description does, or stands
// beside it, as a server does. So the first configuration keeps such lines. The second drops them, and
// supposes that foreign commands do nothing that is understood here. What holds in both is foreseen.
func Forecast(running string, batches []Batch) [2]string {
	keeping := forecast{root: conftree.Parse(running), resources: Resources()}
	dropping := forecast{root: conftree.Parse(running), resources: keeping.resources, drops: true}
	for _, batch := range batches {
		keeping.applyAll(batch.Commands)
		if !batch.Foreign {
			dropping.applyAll(batch.Commands)
		}
	}
	return [2]string{keeping.root.String(), dropping.root.String()}
}

type forecast struct {
	root      *conftree.Node
	resources []*resource.Resource
	drops     bool
}

// opensBlock matches the commands that enter a mode of their own from any other.
var opensBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(no )?(interface|router|vlan [\d,-]+$|ip access-list|ipv6 access-list|line|route-map|class-map|policy-map|vrf definition|ip dhcp pool)( |$)`)
})

func (f forecast) applyAll(commands []string) {
	mode := f.root
	for _, command := range conftree.Parse(strings.Join(commands, "\n")).Children {
		line := conftree.Canonical(command.Text)
		opens := opensBlock().MatchString(line)
		if opens || len(command.Children) > 0 || line == "exit" {
			mode = f.root
		}
		made := f.apply(mode, command)
		if opens && len(command.Children) == 0 {
			mode = cmp.Or(made, f.root)
		}
	}
}

// apply carries out a command and those under it, and returns the line that it leaves, if any.
func (f forecast) apply(parent, command *conftree.Node) *conftree.Node {
	line := conftree.Canonical(command.Text)
	if line == "exit" || editVLANList(parent, line) {
		return nil
	}
	if positive, negated := strings.CutPrefix(line, "no "); negated {
		negate(parent, positive)
		return nil
	}
	parent.Remove(func(old *conftree.Node) bool { return old.Text == "no "+line })
	made := parent.Meaning(line)
	if made == nil {
		isBlock := len(command.Children) > 0 || opensBlock().MatchString(line)
		replaced := f.replacedBy(parent.Text, line)
		parent.Remove(func(old *conftree.Node) bool {
			return !isBlock && len(old.Children) == 0 && replaced(conftree.Canonical(old.Text))
		})
		made = parent.Add(line)
		if strings.Contains(parent.Text, "access-list ") {
			sortEntries(parent)
		}
	}
	for _, inner := range command.Children {
		f.apply(made, inner)
	}
	return made
}

func negate(parent *conftree.Node, positive string) {
	_, unnumbered := cutSequence(positive)
	removed := parent.Remove(func(old *conftree.Node) bool {
		shown := conftree.Canonical(old.Text)
		number, rule := cutSequence(shown)
		sameEntry := number > 0 && (rule == unnumbered || strconv.Itoa(number) == positive)
		return sameEntry || strings.HasPrefix(shown+" ", positive+" ")
	})
	onByDefault := !removed && !conftree.OffByDefault(positive) && !opensBlock().MatchString(positive)
	if onByDefault && parent.Child("no "+positive) == nil {
		parent.Add("no " + positive)
	}
	if id, isVLAN := strings.CutPrefix(positive, "vlan "); isVLAN {
		parent.Add("no vlan " + id) // for ForecastVLANs, since a switch need not print its VLANs
	} else if strings.HasPrefix(parent.Text, "vlan ") {
		parent.Add("no " + positive)
	}
}

// replacedBy returns a test for the old lines whose place a new one takes. For a resource's line that is known.
func (f forecast) replacedBy(header, line string) func(old string) bool {
	if isPrimaryAddress(line) {
		return isPrimaryAddress
	}
	for _, r := range f.resources {
		if slot := r.Model().Slot(header, line); slot != "" {
			return func(old string) bool { return r.Model().Slot(header, old) == slot }
		}
	}
	return func(old string) bool { return f.drops && conftree.MayReplace(line, old) }
}

func isPrimaryAddress(line string) bool {
	return strings.HasPrefix(line, "ip address ") && !strings.HasSuffix(line, " secondary")
}

// cutSequence takes the number from an entry of an access list, wherever it is written.
func cutSequence(line string) (number int, rest string) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(line, "sequence "), " ")
	if rule, last, trails := strings.Cut(line, " sequence "); trails {
		first, rest = last, rule
	}
	number, err := strconv.Atoi(first)
	if err != nil {
		return 0, line
	}
	return number, rest
}

// sortEntries puts the entry that has just been added in its place.
func sortEntries(list *conftree.Node) {
	added := list.Children[len(list.Children)-1]
	number, rule := cutSequence(added.Text)
	if number == 0 {
		return
	}
	added.Text = fmt.Sprint(number, " ", rule)
	if strings.HasPrefix(list.Text, "ipv6 ") {
		added.Text = "sequence " + added.Text
	}
	for i, entry := range list.Children {
		if other, _ := cutSequence(entry.Text); cmp.Or(other, 10*(i+1)) > number {
			list.Children = slices.Insert(list.Children[:len(list.Children)-1], i, added)
			return
		}
	}
}

// editVLANList carries out a command that sets, adds to or removes from a trunk's VLANs, and reports whether line is one.
func editVLANList(port *conftree.Node, line string) bool {
	for _, list := range []vlanList{"allowed", "pruning"} {
		argument, ok := strings.CutPrefix(line, list.command()+" ")
		if !ok {
			continue
		}
		shown := value.NewDict()
		port.Remove(func(old *conftree.Node) bool { return list.Parse(old.Text, shown) })
		result, limited, _ := setOf(shown.Dict("trunk").Get(string(list) + "_vlans"))
		verb, ranges, relative := strings.Cut(argument, " ")
		if !relative {
			verb, ranges = "add", argument
			result = vlanSet{}
		} else if !limited || verb == "except" {
			result, _, _ = setOf(value.NewList("all"))
		}
		given, _, _ := setOf(value.NewList(ranges)) // the device would refuse a bad one
		for id, named := range given {
			if named {
				result[id] = verb == "add"
			}
		}
		if text := cmp.Or(strings.Join(result.beyond(&vlanSet{}), ","), "none"); text != fmt.Sprint("1-", maxVLAN) {
			port.Add(list.command() + " " + text)
		}
		return true
	}
	return false
}

// ForecastVLANs returns a table of show vlan as batches would leave it.
func ForecastVLANs(table string, batches []Batch) string {
	for _, batch := range batches {
		edits := forecast{root: &conftree.Node{}, resources: []*resource.Resource{{Model: sync.OnceValue(vlans)}}}
		edits.applyAll(batch.Commands)
		table += "\nVLAN Planned\n" + edits.root.String()
	}
	return table
}
