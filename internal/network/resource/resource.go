package resource

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// The states that change a device.
const (
	Merged     = "merged"
	Replaced   = "replaced"
	Overridden = "overridden"
	Deleted    = "deleted"
	Purged     = "purged"
)

// A Resource is one part of a device's configuration, as data.
type Resource struct {
	Name    string
	Summary string
	Show    string // the command whose output Parse reads
	Purges  bool   // it has the state purged
	Model   Model
	// Reported, if set, trims the facts for the results before and after.
	Reported func(facts value.Value) value.Value
}

// A Model turns text into facts, and the difference between two sets of facts into commands.
type Model interface {
	// Declare adds the option config to a module's spec.
	Declare(spec *argspec.Spec)
	Parse(text string) value.Value
	// Commands leads from the configuration in text, which may be empty, to want.
	Commands(state string, want value.Value, text string) ([]Command, error)
}

// A Command is a line to send.
type Command struct {
	Text string
	// Beyond marks a removal or shutdown that cisco.ios, by a mistake of its own, would not send.
	Beyond bool
}

// Plain returns commands that cisco.ios would send too.
func Plain(texts ...string) []Command {
	commands := make([]Command, len(texts))
	for i, text := range texts {
		commands[i].Text = text
	}
	return commands
}

// Spec is the arguments of the resource's module.
func (r *Resource) Spec() argspec.Spec {
	states := []value.Value{Merged, Replaced, Overridden, Deleted, "gathered", "rendered", "parsed"}
	if r.Purges {
		states = append(states, Purged)
	}
	spec := argspec.Spec{Options: []argspec.Option{
		{Name: "state", Type: argspec.Str, Default: Merged, Choices: states, Doc: "What to do with config."},
		{Name: "running_config", Type: argspec.Str, Doc: "For parsed: the output of " + r.Show + "."},
	}}
	r.Model.Declare(&spec)
	config := Option(&spec, "config")
	config.Doc = "The wanted configuration: " + strings.Join(config.Nested.Names(), ", ") + "."
	spec.MutuallyExclusive = [][]string{{"config", "running_config"}}
	spec.RequiredIf = []argspec.RequiredIf{{Option: "state", Is: "parsed", Needs: []string{"running_config"}}}
	for _, state := range []string{Merged, Replaced, Overridden, Purged, "rendered"} {
		if slices.Contains(states, value.Value(state)) {
			spec.RequiredIf = append(spec.RequiredIf, argspec.RequiredIf{Option: "state", Is: state, Needs: []string{"config"}})
		}
	}
	return spec
}

// Negate returns the command that takes a line away.
func Negate(line string) string {
	if positive, negative := strings.CutPrefix(line, "no "); negative {
		return positive
	}
	return "no " + line
}

// UnsaidError says that a value of config would have been dropped.
func UnsaidError(what, path string) error {
	return fmt.Errorf("%s: %s makes no command: its value is not valid, or it needs another option beside it", what, path)
}
