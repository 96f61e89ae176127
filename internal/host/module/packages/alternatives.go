package packages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Alternatives keeps one of the programs that a common name can stand for, and chooses among them.
type Alternatives struct {
	Name        string       `arg:"name,required" doc:"The common name, such as editor."`
	Path        string       `arg:"path,path" doc:"The program."`
	Link        string       `arg:"link,path" doc:"The link that leads to it; needed for a new name."`
	Priority    *int         `arg:"priority" doc:"Where no choice is made, the highest wins. A new one gets 50."`
	State       string       `arg:"state" default:"selected" choices:"present,selected,auto,absent" doc:"selected also chooses it, and auto takes any choice back."`
	Subcommands []Subcommand `arg:"subcommands" alias:"slaves" doc:"Links that follow the main one."`
	Family      string       `arg:"family" doc:"A family of Red Hat's alternatives, which run through Python."`
}

// Rules says which options go together.
func (Alternatives) Rules() argspec.Rules {
	return argspec.Rules{RequiredOneOf: [][]string{{"path", "family"}}}
}

// A choosing is one run of the module.
type choosing struct {
	Alternatives
	call     *module.Call
	group    linkGroup // as the steps so far leave it
	messages []string
	after    *value.Dict
}

// Run implements module.Module.
func (m Alternatives) Run(c *module.Call) (any, error) {
	if m.Family != "" || !c.IsDir("/var/lib/dpkg/alternatives") {
		return module.Fallback("community.general.alternatives")
	}
	group, err := readLinkGroup(c, m.Name)
	if err != nil {
		return nil, err
	}
	before := value.NewDict()
	if known, isKnown := group.Choices[m.Path]; isKnown {
		before = known.describe(m.Path, group.Link)
		if group.Manual && group.Current != m.Path { // Ansible has it this way round
			before.Set("state", "selected")
		}
	} else if len(group.Choices) > 0 {
		before.Set("state", "absent")
	}
	run := &choosing{Alternatives: m, call: c, group: group, after: value.NewDict()}
	if err := run.converge(); err != nil {
		return module.FailedCommand(err)
	}
	diff := value.NewDict("before", value.NewDict(), "after", value.NewDict())
	if c.WantsDiff {
		diff = value.NewDict("before", before, "after", run.after)
	}
	return value.NewDict("changed", len(run.messages) > 0, "msg", strings.Join(run.messages, " "), "diff", diff), nil
}

func (r *choosing) converge() error {
	found := r.group
	_, isKnown := found.Choices[r.Path]
	if r.State == "absent" {
		if !isKnown {
			return nil
		}
		r.after.Set("state", "absent")
		remove := func(g *linkGroup) { delete(g.Choices, r.Path) }
		return r.step(fmt.Sprintf("Remove alternative '%s' from", r.Path), remove, "--remove", r.Name, r.Path)
	}
	if err := r.install(); err != nil {
		return err
	}
	switch {
	case r.State == "selected" && found.Current != r.Path:
		r.after.Set("state", "selected")
		choose := func(g *linkGroup) { g.Manual, g.Current = true, r.Path }
		return r.step(fmt.Sprintf("Set alternative '%s' for", r.Path), choose, "--set", r.Name, r.Path)
	case r.State == "auto" && found.Manual:
		r.after.Set("state", "present")
		return r.step("Set alternative to auto for", func(g *linkGroup) { g.Manual = false }, "--auto", r.Name)
	}
	return nil
}

func (r *choosing) install() error {
	known, isKnown := r.group.Choices[r.Path]
	wanted := known
	if r.Priority != nil {
		wanted.Priority = *r.Priority
	} else if !isKnown {
		wanted.Priority = 50
	}
	if r.Subcommands != nil {
		wanted.Subcommands = r.Subcommands
	}
	link := cmp.Or(r.Link, r.group.Link)
	switch {
	case isKnown && wanted.Priority == known.Priority && slices.Equal(byName(wanted.Subcommands), byName(known.Subcommands)):
		return nil
	case !r.call.Exists(r.Path):
		return system.Missing("Specified path %s does not exist", r.Path)
	case link == "":
		return system.Missing("there is no alternative named %s yet, so link is needed", r.Name)
	}
	r.after = wanted.describe(r.Path, link)
	r.after.Set("family", nil)
	args := []string{"--install", link, r.Name, r.Path, strconv.Itoa(wanted.Priority)}
	for _, s := range r.Subcommands {
		args = append(args, "--slave", s.Link, s.Name, s.Path)
	}
	return r.step(fmt.Sprintf("Install alternative '%s' for", r.Path), func(g *linkGroup) {
		g.Link = link
		g.Choices[r.Path] = alternative{wanted.Priority, byName(r.Subcommands)}
	}, args...)
}

// step runs update-alternatives, whose work on the group is that of alter.
func (r *choosing) step(message string, alter func(*linkGroup), args ...string) error {
	c := r.call
	r.messages = append(r.messages, fmt.Sprintf("%s '%s'.", message, r.Name))
	before, oldLink := r.group.String(), r.group.Link
	alter(&r.group)
	r.group.settle()
	output, err := c.Perform(c.Tool("update-alternatives", args...), system.SettingChange("alternatives "+r.Name, before, r.group.String()))
	if err != nil || !output.Simulated || c.CheckMode() {
		return err
	}
	// Later tasks of a plan look at the group and its links.
	whole := system.SettingChange(wholeGroup(r.Name), "", r.group.asJSON())
	whole.Incidental = true
	c.Record(whole)
	between := "/etc/alternatives/" + r.Name
	if r.group.Current == "" {
		return cmp.Or(c.Remove(between), c.Remove(oldLink))
	}
	if state, _ := c.Lstat(r.group.Link); !state.Exists() {
		err = c.Symlink(between, r.group.Link)
	}
	return cmp.Or(err, c.Symlink(r.group.Current, between))
}
