package packages

import (
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// transact runs one transaction, and records each package that it changed. A simulation has dnf
// work the transaction out and then declines it.
func (t *dnfTask) transact(verb string, operands []string) error {
	if err := t.dropUnknownRepos(); err != nil {
		return err
	}
	if slices.Contains(operands, "*") && verb == "upgrade" {
		operands = nil
	}
	var after []rpm
	var err error
	if t.isDnf5() {
		var needed bool
		operands, needed, err = t.dnf5Operands(verb, operands)
		if err != nil || !needed {
			return err
		}
	}
	if t.call.Simulated() || t.DownloadOnly || t.call.Held() {
		after, err = t.foresee(verb, operands)
	}
	if err == nil && !t.DownloadOnly && t.call.Held() {
		err = t.call.Admit(t.changes(after)...)
	}
	command := t.command(verb, append([]string{"--assumeyes"}, operands...)...)
	command.Finish = true
	switch {
	case err != nil:
		return err
	case t.DownloadOnly && verb != "remove":
		wanted := without(after, t.installed)
		for _, p := range wanted {
			t.results.Append("Downloaded: " + p.String())
		}
		if len(wanted) > 0 {
			_, err = t.call.MustEffect(command)
		}
		return err
	case !t.call.Simulated():
		output, runErr := t.call.Perform(command)
		after, err = installedRPMs(t.call, t.Root)
		if err != nil {
			return err
		}
		err = t.explain(output, runErr)
	}
	t.record(after)
	return err
}

func without(all, some []rpm) []rpm {
	known := map[string]bool{}
	for _, p := range some {
		known[p.String()] = true
	}
	// Keys that dnf imports on the way look like packages.
	return slices.DeleteFunc(slices.Clone(all), func(p rpm) bool { return known[p.String()] || p.name == "gpg-pubkey" })
}

func (t *dnfTask) record(after []rpm) {
	for _, p := range without(after, t.installed) {
		t.results.Append("Installed: " + p.String())
	}
	for _, p := range without(t.installed, after) {
		t.results.Append("Removed: " + p.String())
	}
	for _, c := range t.changes(after) {
		t.call.Record(c)
	}
	t.installed = after
}

func (t *dnfTask) changes(after []rpm) (changes []change.Change) {
	added, removed := without(after, t.installed), without(t.installed, after)
	version := func(packages []rpm, name string) (state change.PackageState) {
		if at := slices.IndexFunc(packages, func(p rpm) bool { return p.name == name }); at >= 0 {
			state.Version = packages[at].evr()
		}
		return state
	}
	for _, p := range added {
		changes = append(changes, system.PackageChange(p.name, version(removed, p.name), version(added, p.name)))
	}
	for _, p := range removed {
		if version(added, p.name).Version == "" {
			changes = append(changes, system.PackageChange(p.name, version(removed, p.name), version(after, p.name)))
		}
	}
	return changes
}

// explain words a failure as Ansible does. yum exits with 0 when only some packages are missing.
func (t *dnfTask) explain(output system.Output, err error) error {
	for line := range strings.Lines(output.Stdout + output.Stderr) {
		line = strings.TrimSpace(line)
		name, unmatched := strings.CutPrefix(line, "No match for argument: ")
		filtered := strings.HasPrefix(line, "All matches were filtered out")
		switch {
		case t.SkipBroken && unmatched:
			t.results.Append("No package " + name + " available.")
		case t.SkipBroken && filtered:
			_, name, _ = strings.Cut(line, "for argument: ")
			t.results.Append("No package " + name + " available.")
		case filtered && t.removing():
			t.results.Append(line)
		case t.SkipBroken:
		case unmatched && err != nil:
			t.failures.Append("No package " + name + " available.")
		case filtered && err != nil:
			_, name, _ = strings.Cut(line, "for argument: ")
			t.failures.Append(name + " " + line)
		case strings.HasPrefix(line, "No package ") && strings.HasSuffix(line, " available."):
			t.failures.Append(line)
		}
	}
	if t.failures.Len() > 0 {
		err = module.Failf("Failed to install some of the specified packages")
	}
	if err != nil && t.call.HasPending() && !t.call.CheckMode() { // dnf does not see a pending repository
		err = errors.Join(err, system.ErrUnknown)
	}
	return err
}

// foresee returns what would be installed after a transaction.
func (t *dnfTask) foresee(verb string, operands []string) ([]rpm, error) {
	after := slices.Clone(t.installed)
	pending := t.call.PendingPackages()
	asked := len(operands)
	// dnf knows nothing of what only a plan has installed.
	operands = slices.DeleteFunc(slices.Clone(operands), func(operand string) bool {
		at := slices.IndexFunc(after, func(p rpm) bool { return pending[p.name].Version != "" && p.matches(operand) })
		if at >= 0 && verb == "remove" {
			after = slices.Delete(after, at, at+1)
		}
		return at >= 0
	})
	if asked > 0 && len(operands) == 0 {
		return after, nil
	}
	output, err := t.call.MustQuery(t.command(verb, append([]string{"--assumeno"}, operands...)...))
	if strings.Contains(output.Stdout, "Transaction Summary") {
		err = nil
	}
	err = t.explain(output, err)
	if err == nil && strings.Contains(output.Stdout, "is already installed") && len(pending) > 0 {
		for name, state := range pending { // dnf does not know what only a plan has removed, either
			if state.Version == "" && slices.Contains(operands, name) {
				return nil, system.ErrUnknown
			}
		}
	}
	return applyTable(after, output.Stdout), err
}

// applyTable applies the transaction that dnf or yum prints before asking.
func applyTable(packages []rpm, output string) []rpm {
	heading := ""
	row := []string(nil)
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if line[0] != ' ' {
			heading, row = "", nil
			listsOthers := slices.ContainsFunc([]string{"roups:", "module streams:", "module profiles:"}, func(end string) bool {
				return strings.HasSuffix(line, end+"\n")
			})
			if strings.HasSuffix(line, ":\n") && !listsOthers {
				heading = fields[0]
			}
			continue
		}
		// A long name has a line to itself, and what a package replaces is indented further.
		if row == nil && strings.HasPrefix(line, "  ") {
			continue
		}
		row = append(row, fields...)
		if len(row) < 3 {
			continue
		}
		p := rpm{name: row[0], arch: row[1]}.withEVR(row[2])
		same := func(old rpm) bool { return old.name == p.name && old.arch == p.arch }
		row = nil
		switch strings.TrimSuffix(heading, ":") {
		case "Installing":
			packages = append(slices.DeleteFunc(packages, func(old rpm) bool { return old.String() == p.String() }), p)
		case "Upgrading", "Updating", "Downgrading":
			packages = append(slices.DeleteFunc(packages, same), p)
		case "Removing":
			packages = slices.DeleteFunc(packages, func(old rpm) bool { return same(old) && old.evr() == p.evr() })
		}
	}
	return packages
}
