package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
)

// IOSFacts gathers facts.
type IOSFacts struct {
	Subsets   []string `arg:"gather_subset" default:"min" doc:"min, config, hardware, interfaces or all; ! leaves one out."`
	Resources []string `arg:"gather_network_resources" doc:"Resources, by the names of their modules without ios_."`
	Available bool     `arg:"available_network_resources" doc:"List the resources."`
}

// choose applies names such as all and !config to what is known.
func choose(option string, names, known []string) (chosen []string, err error) {
	var in, out []string
	for _, written := range names {
		name, excluded := strings.CutPrefix(written, "!")
		meant := []string{name}
		switch {
		case name == "all":
			meant = known
		case name != "min" && !slices.Contains(known, name):
			return nil, fmt.Errorf("%s: %s is not implemented; these are: %s", option, name, strings.Join(known, ", "))
		}
		if excluded {
			out = append(out, meant...)
		} else {
			in = append(in, meant...)
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(name string) bool {
		return len(names) == 0 || slices.Contains(out, name) || len(in) > 0 && !slices.Contains(in, name)
	}), nil
}

// Run implements the action.
func (f IOSFacts) Run(ctx context.Context, call *action.Call) (outcome action.Outcome, err error) {
	var known []string
	for _, r := range ios.Resources() {
		known = append(known, r.Name)
	}
	names, err := choose("gather_network_resources", f.Resources, known)
	if err != nil {
		return outcome, err
	}
	subsets, err := choose("gather_subset", f.Subsets, []string{"config", "default", "hardware", "interfaces"})
	if err != nil {
		return outcome, err
	}
	if !slices.Contains(subsets, "default") {
		subsets = append(subsets, "default")
	}
	shell, err := iosShell(ctx, call)
	if err != nil {
		return outcome, err
	}
	resources := value.NewDict()
	facts := value.NewDict("ansible_network_resources", resources,
		"ansible_net_gather_network_resources", value.ListOf(names), "ansible_net_gather_subset", value.ListOf(subsets))
	if f.Available {
		facts.Set("available_network_resources", value.ListOf(known))
	}
	for _, subset := range subsets {
		if err := gather(ctx, shell, subset, facts); err != nil {
			return outcome, err
		}
	}
	for _, r := range ios.Resources() {
		if slices.Contains(names, r.Name) {
			text, err := read(ctx, shell, r)
			if err != nil {
				return outcome, err
			}
			resources.Set(r.Name, r.Model.Parse(text))
		}
	}
	return action.Outcome{Result: value.NewDict("changed", false, "ansible_facts", facts)}, nil
}

func gather(ctx context.Context, shell *device.Shell, subset string, facts *value.Dict) (err error) {
	if subset == "config" {
		text, err := shell.Read(ctx, shell.Platform.ShowConfig)
		facts.Set("ansible_net_config", text)
		return err
	}
	show := func(command string) string {
		text, failure := shell.Show(ctx, command)
		if _, rejected := errors.AsType[*device.RejectedError](failure); rejected {
			return ""
		}
		err = cmp.Or(err, failure)
		return text
	}
	collect := map[string]func(ios.Show) *value.Dict{"default": ios.VersionFacts, "hardware": ios.HardwareFacts, "interfaces": ios.InterfaceFacts}[subset]
	for name, fact := range collect(show).Named() {
		facts.Set("ansible_net_"+name, fact)
	}
	return err
}
