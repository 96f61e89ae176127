package resource

import (
	"cmp"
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
	// Table, if set, is a second such command. It shows state that the configuration may lack, and a
	// device that has no such state refuses it.
	Table  string
	Purges bool // it has the state purged
	// Model is built on first use, since every run lists the resources and few touch a device.
	Model func() Model
}

// A Model turns text into facts, and the difference between two sets of facts into commands.
type Model interface {
	// Declare adds the option config to a module's spec.
	Declare(spec *argspec.Spec)
	// Parse also returns the lines that belong to the resource and are missing from its facts.
	Parse(text string) (facts value.Value, unread []string)
	// Commands leads from the configuration in text, which may be empty, to want. A *BeyondModelError
	// says that the task, or what it would replace, was not understood whole.
	Commands(state string, want value.Value, text string) ([]Command, error)
	// Slot is the same for the lines under a header that take each other's place, and "" for one that is not the resource's.
	Slot(header, line string) string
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
		{Name: "running_config", Type: argspec.Str, Doc: "For parsed: the output of " + cmp.Or(r.Table, r.Show) + "."},
	}}
	r.Model().Declare(&spec)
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

// A BeyondModelError is about something that a model cannot read or write, though cisco.ios may.
type BeyondModelError struct{ What string }

func (e *BeyondModelError) Error() string { return e.What }

// UnsaidError says that a value of config would have been dropped.
func UnsaidError(what, path string) error {
	return &BeyondModelError{fmt.Sprintf("%s: %s makes no command: its value is not valid, or it needs another option beside it", what, path)}
}

// UnreadError says that a line of the device's would have been overlooked.
func UnreadError(line string) error {
	return &BeyondModelError{fmt.Sprintf("the built-in module cannot read the line %q", line)}
}

// InOrderOf sorts items by where their keys come in order. Those that it lacks keep their places at the end.
func InOrderOf[T any](items []T, order []string, key func(T) string) {
	places := make(map[string]int, len(order))
	for i, name := range slices.Backward(order) {
		places[name] = i - len(order)
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(places[key(a)], places[key(b)]) })
}
