package observe

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// restarts returns the services that were started, stopped or restarted since the last look.
// systemd gives each start an id, which it keeps in a link.
func (o *Observer) restarts(ctx context.Context) (changes []change.Change) {
	folder := o.tree.Root + "/run/systemd/units/"
	links, _ := os.ReadDir(folder)
	was, now := o.units, map[string]string{}
	for _, link := range links {
		if unit, ok := strings.CutPrefix(link.Name(), "invocation:"); ok && strings.HasSuffix(unit, ".service") {
			now[unit], _ = os.Readlink(folder + link.Name())
		}
	}
	o.units = now
	if was == nil {
		return nil
	}
	all := maps.Clone(was)
	maps.Copy(all, now)
	for _, unit := range slices.Sorted(maps.Keys(all)) {
		before, after := change.UnitState{Scope: "system", Active: was[unit] != ""}, change.UnitState{Scope: "system", Active: now[unit] != ""}
		if before.Active && after.Active {
			after.Bounced = "restart"
		}
		if was[unit] != now[unit] && !o.movesByItself(ctx, unit, after.Bounced != "") {
			changes = append(changes, change.Change{Kind: change.Unit, Name: unit, Observed: true, Unit: &change.Step[change.UnitState]{Before: before, After: after}})
		}
	}
	return changes
}

// movesByItself reports whether systemd has its own reason to start or stop a unit.
func (o *Observer) movesByItself(ctx context.Context, unit string, restarted bool) bool {
	for _, prefix := range []string{"user@", "user-runtime-dir@", "sshd@", "ssh@", "getty@", "console-getty"} {
		if strings.HasPrefix(unit, prefix) {
			return true
		}
	}
	if o.tree.Root != "/" { // another tree's systemd cannot be asked
		return !restarted && (strings.HasPrefix(unit, "systemd-") || unit == "dbus.service")
	}
	shown, _ := exec.CommandContext(ctx, "systemctl", "show", "--property=NRestarts,TriggeredBy,Type", "--", unit).Output()
	for line := range strings.Lines(string(shown)) {
		switch name, setting, _ := strings.Cut(strings.TrimSpace(line), "="); {
		case name == "NRestarts" && setting != "0", // a restart by hand sets it back
			name == "TriggeredBy" && (strings.Contains(setting, ".timer") || setting != "" && !restarted),
			name == "Type" && setting == "dbus" && !restarted:
			return true
		}
	}
	return false
}

// reloaded returns the services whose command to reload has been run since it last asked.
func (o *Observer) reloaded(ctx context.Context) (changes []change.Change) {
	shown, _ := exec.CommandContext(ctx, "systemctl", "show", "--property=Id,ExecReload", "--", "*.service").Output()
	was, now := o.reloads, map[string]string{}
	for paragraph := range strings.SplitSeq(string(shown), "\n\n") {
		_, unit, _ := strings.Cut("\n"+paragraph, "\nId=")
		unit, _, _ = strings.Cut(unit, "\n")
		_, run, _ := strings.Cut(paragraph, " pid=")
		now[unit], _, _ = strings.Cut(run, " ")
		if was != nil && now[unit] != was[unit] && now[unit] != "" && now[unit] != "0" {
			running := change.UnitState{Scope: "system", Active: true}
			step := &change.Step[change.UnitState]{Before: running, After: running}
			step.After.Bounced = "reload"
			changes = append(changes, change.Change{Kind: change.Unit, Name: unit, Observed: true, Unit: step})
		}
	}
	o.reloads = now
	return changes
}
