package firewall

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/system"
)

// A UFWRule says which packets are meant, and what becomes of them.
type UFWRule struct {
	Verdict      string `arg:"rule" choices:"allow,deny,limit,reject" doc:"What becomes of the packets."`
	Delete       bool   `arg:"delete" default:"false" doc:"Remove the rule."`
	Route        bool   `arg:"route" default:"false" doc:"The rule is for packets that pass through."`
	Insert       *int   `arg:"insert" doc:"The place of a new rule."`
	RelativeTo   string `arg:"insert_relative_to" default:"zero" choices:"first-ipv4,first-ipv6,last-ipv4,last-ipv6,zero" doc:"From where that is counted."`
	Interface    string `arg:"interface" alias:"if" doc:"The interface, in the rule's direction."`
	InterfaceIn  string `arg:"interface_in" alias:"if_in" doc:"Where the packets come in."`
	InterfaceOut string `arg:"interface_out" alias:"if_out" doc:"Where they leave."`
	Log          bool   `arg:"log" default:"false" doc:"Log new connections."`
	From         string `arg:"from_ip" alias:"from,src" default:"any" doc:"The sender's address or network."`
	FromPort     string `arg:"from_port" doc:"The sender's ports."`
	To           string `arg:"to_ip" alias:"dest,to" default:"any" doc:"The receiver's address or network."`
	ToPort       string `arg:"to_port" alias:"port" doc:"The receiver's ports."`
	Protocol     string `arg:"proto" alias:"protocol" choices:"any,tcp,udp,ipv6,esp,ah,gre,igmp,vrrp" doc:"The protocol."`
	Application  string `arg:"name" alias:"app" doc:"A profile from /etc/ufw/applications.d, in place of ports."`
	Comment      string `arg:"comment" doc:"Kept with the rule."`
}

// text returns the rule in ufw's words, without what is to be done with it.
func (r UFWRule) text(direction string) string {
	words := []string{r.Verdict}
	add := func(format, text string) {
		if text != "" {
			words = append(words, fmt.Sprintf(format, text))
		}
	}
	add("%s", direction)
	add("on %s", r.Interface)
	add("in on %s", r.InterfaceIn)
	add("out on %s", r.InterfaceOut)
	if r.Log {
		words = append(words, "log")
	}
	add("from %s", r.From)
	add("port %s", r.FromPort)
	add("to %s", r.To)
	add("port %s", r.ToPort)
	add("proto %s", r.Protocol)
	add("app '%s'", r.Application)
	add("comment '%s'", r.Comment)
	return strings.Join(words, " ")
}

func (u *ufwCall) setRule() error {
	switch {
	case u.Verdict == "":
		return nil
	case !slices.Contains([]string{"", "in", "out"}, u.Direction):
		return errors.New("the direction of a rule is in or out")
	case u.InterfaceIn != "" && u.InterfaceOut != "" && !u.Route:
		return errors.New("only a route can have both interface_in and interface_out")
	}
	route, wanted := "", presence(!u.Delete)
	if u.Route {
		route = "route "
	}
	verb, err := u.verb()
	if err != nil {
		return err
	}
	text := u.text(u.Direction)
	name, line := "ufw "+route+text, route+verb+text
	made := system.SettingChange(name, presence(u.Delete), wanted)
	if u.Simulated() || u.Held() {
		return u.foreseeRule(line, made)
	}
	before := u.keptRules()
	err = u.perform(line)
	if u.keptRules() != before {
		u.Record(made)
		u.changed = true
	}
	return err
}

// foreseeRule asks ufw what it would write, for a run that must know a change before it is made.
func (u *ufwCall) foreseeRule(line string, made change.Change) error {
	files, err := u.query("--dry-run " + line)
	if err != nil {
		return u.unlessPending(err)
	}
	kept, found := u.keptRules(), made.Setting.After
	for _, file := range strings.Split(files, "*filter\n")[1:] {
		family := 0
		if strings.Contains(file, ":ufw6-user-input") {
			family = 1
		}
		if rulesIn(file) != kept[family] {
			found = made.Setting.Before
		}
	}
	if u.Setting(made.Name, found) == made.Setting.After {
		return nil
	}
	u.changed = true
	return u.perform(line, made)
}

// unlessPending makes unknown the refusal of a profile or a position that an earlier task of the plan may bring.
func (u *ufwCall) unlessPending(err error) error {
	if u.HasPending() && (u.Application != "" || u.Insert != nil) {
		return fmt.Errorf("%w: %w", system.ErrUnknown, err)
	}
	return err
}

// keptRules returns the rules for IPv4 and for IPv6, from wherever this ufw keeps them.
func (u *ufwCall) keptRules() (rules [2]string) {
	for _, folder := range []string{"/lib/ufw", "/etc/ufw", "/var/lib/ufw"} {
		rules[0] += rulesIn(u.ReadText(folder + "/user.rules"))
		rules[1] += rulesIn(u.ReadText(folder + "/user6.rules"))
	}
	return rules
}

// rulesIn returns the lines in which ufw notes each rule for itself.
func rulesIn(file string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(file)), func(line string) bool { return !strings.HasPrefix(line, "### tuple") }), "")
}

// verb returns what goes before a rule to remove it, or to put it in its place.
func (u *ufwCall) verb() (string, error) {
	switch {
	case u.Delete:
		return "delete ", nil
	case u.Insert == nil:
		return "", nil
	case u.RelativeTo == "zero":
		return fmt.Sprintf("insert %d ", *u.Insert), nil
	}
	listing, err := u.Query(u.Tool("ufw", "status", "numbered"))
	all, v6 := 0, 0 // those for IPv4 come first
	for line := range strings.Lines(listing.Stdout) {
		if strings.HasPrefix(line, "[") {
			all++
			v6 += min(1, strings.Count(line, "(v6)"))
		}
	}
	v4 := all - v6
	place := *u.Insert + map[string]int{"first-ipv4": 1, "last-ipv4": max(v4, 1), "first-ipv6": v4 + 1, "last-ipv6": v4 + max(v6, 1)}[u.RelativeTo]
	if place > all {
		return "", err
	}
	return fmt.Sprintf("insert %d ", place), err
}
