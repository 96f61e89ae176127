package network

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/frr"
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
			return nil, lacking("%s: %s is not built in; these are: %s", option, name, strings.Join(known, ", "))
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

// A reader makes the facts of one subset from what a device shows.
type reader func(show func(command string) string) *value.Dict

// Run implements the action.
func (f IOSFacts) Run(ctx context.Context, call *action.Call) (outcome action.Outcome, err error) {
	var known []string
	for _, r := range ios.Resources() {
		known = append(known, r.Name)
	}
	namesAll := slices.ContainsFunc(f.Resources, func(name string) bool { return name == "all" || name != "!all" && strings.HasPrefix(name, "!") })
	if namesAll || f.Available {
		return outcome, lacking("only these resources are built in: %s", strings.Join(known, ", "))
	}
	names, err := choose("gather_network_resources", f.Resources, known)
	if err != nil {
		return outcome, err
	}
	readers := map[string]reader{"default": ios.VersionFacts, "hardware": ios.HardwareFacts, "interfaces": ios.InterfaceFacts}
	facts, err := gatherSubsets(ctx, call, iosPlatform, f.Subsets, readers)
	if err != nil {
		return outcome, err
	}
	resources := value.NewDict()
	facts.Update(value.NewDict("ansible_network_resources", resources, "ansible_net_gather_network_resources", value.ListOf(names)))
	for _, r := range ios.Resources() {
		if !slices.Contains(names, r.Name) {
			continue
		}
		found, err := gatherResource(ctx, call, r)
		if err != nil {
			return outcome, err
		}
		if value.Truth(found) {
			resources.Set(r.Name, found)
		}
	}
	return action.Outcome{Result: value.NewDict("changed", false, "ansible_facts", facts)}, nil
}

// FRRFacts gathers facts.
type FRRFacts struct {
	Subsets []string `arg:"gather_subset" default:"!config" doc:"config, hardware, interfaces or all; ! leaves one out."`
}

// Run implements the action.
func (f FRRFacts) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	readers := map[string]reader{"default": frr.VersionFacts, "hardware": frr.HardwareFacts, "interfaces": frr.InterfaceFacts}
	facts, err := gatherSubsets(ctx, call, "frr.frr.frr", f.Subsets, readers)
	return action.Outcome{Result: value.NewDict("changed", false, "ansible_facts", facts)}, err
}

func gatherSubsets(ctx context.Context, call *action.Call, platform string, asked []string, readers map[string]reader) (*value.Dict, error) {
	subsets, err := choose("gather_subset", asked, []string{"config", "default", "hardware", "interfaces"})
	if err != nil {
		return nil, err
	}
	if !slices.Contains(subsets, "default") {
		subsets = append(subsets, "default")
	}
	shell, err := shellOf(ctx, call, platform)
	if err != nil {
		return nil, err
	}
	facts := value.NewDict("ansible_net_gather_subset", value.ListOf(subsets))
	for _, subset := range subsets {
		if err := gather(ctx, shell, readers[subset], facts); err != nil {
			return nil, err
		}
	}
	return facts, nil
}

// gather adds what a reader finds, or with none the configuration.
func gather(ctx context.Context, shell *device.Shell, read reader, facts *value.Dict) (err error) {
	if read == nil {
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
	for name, fact := range read(show).Named() {
		facts.Set("ansible_net_"+name, fact)
	}
	return err
}
