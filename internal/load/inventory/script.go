package inventory

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// errNoScript means that a file is executable only by accident, as on a shared Windows folder.
var errNoScript = errors.New("not a script")

func (inv *Inventory) readScript(ctx context.Context, path string) error {
	listing, err := inv.askScript(ctx, path, "--list")
	if err != nil {
		return err
	}
	return inv.readListing(listing, func(host string) (*value.Dict, error) { return inv.askScript(ctx, path, "--host", host) })
}

func (inv *Inventory) askScript(ctx context.Context, path string, args ...string) (*value.Dict, error) {
	script := exec.CommandContext(ctx, path, args...)
	inv.options.World.Prepare(script)
	var stderr strings.Builder
	script.Stderr = &stderr
	out, err := script.Output()
	complaint := strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		return nil, errNoScript
	case err != nil:
		return nil, fmt.Errorf("the inventory script failed (%w): %s", err, complaint)
	case complaint != "" && inv.options.Settings.ScriptStderr:
		inv.warn(complaint)
	}
	data, err := inv.options.Loader.Parse(string(out), path)
	answer, ok := data.(*value.Dict)
	noHostVars := data == nil && len(args) != 1 // --host may print nothing, but --list may not
	acceptable := ok || noHostVars
	if err != nil || !acceptable {
		return nil, fmt.Errorf("the inventory script did not print a JSON object for %s", strings.Join(args, " "))
	}
	return answer, nil
}

// readListing takes a script's answer to --list. Without _meta, askHost is asked about each host.
func (inv *Inventory) readListing(listing *value.Dict, askHost func(string) (*value.Dict, error)) error {
	var hosts []*Host
	for name, definition := range listing.Named() {
		if name == "_meta" {
			continue
		}
		members, err := inv.listedGroup(name, definition)
		if err != nil {
			return fault.Locate(fault.Pos{File: inv.reading}, err)
		}
		hosts = append(hosts, members...)
	}
	known := listing.Dict("_meta").Dict("hostvars")
	for _, host := range distinct(hosts) {
		vars := known.Dict(host.Name)
		if known == nil && askHost != nil {
			var err error
			vars, err = askHost(host.Name)
			if err != nil {
				return err
			}
		}
		host.vars = inv.combine(host.vars, vars)
	}
	return nil
}

func (inv *Inventory) listedGroup(name string, definition value.Value) ([]*Host, error) {
	group := inv.group(name)
	sections, ok := definition.(*value.Dict)
	if !ok {
		sections = value.NewDict("hosts", definition)
	} else if sections.Len() > 0 && !sections.Has("hosts") && !sections.Has("vars") && !sections.Has("children") {
		sections = value.NewDict("hosts", value.NewList(name), "vars", sections)
	}
	badHosts := sections.Has("hosts") && sections.List("hosts") == nil
	badVars := sections.Has("vars") && sections.Dict("vars") == nil
	if badHosts || badVars {
		return nil, fmt.Errorf("the group %q needs a list of hosts and a mapping of vars", name)
	}
	var hosts []*Host
	for _, host := range sections.List("hosts").All() {
		hosts = append(hosts, inv.host(value.Str(host), 0, group))
	}
	for _, child := range sections.List("children").All() {
		if err := inv.adopt(group, inv.group(value.Str(child))); err != nil {
			return nil, err
		}
	}
	return hosts, inv.setGroupVars(group, sections.Dict("vars"))
}
