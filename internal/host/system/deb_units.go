package system

import (
	"os"
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/shtrace"
)

// A broughtUnit is a unit file in an archive.
type broughtUnit struct{ name, path, text string }

// settings returns the words of all the lines that set a key.
func (u broughtUnit) settings(key string) (words []string) {
	for line := range strings.Lines(u.text) {
		if value, found := strings.CutPrefix(line, key+"="); found {
			words = append(words, strings.Fields(value)...)
		}
	}
	return words
}

// noteUnits takes words for units that a script acts on, which need not be its package's own.
func (m maintainerScript) noteUnits(among map[string]bool, words []string) {
	for _, word := range words {
		among[unitName(word)] = true
		m.doubted[unitMention(word)] = m.pkg
	}
}

// systemdHelper follows deb-systemd-helper, for units that it has no record of from an earlier installation.
func (m maintainerScript) systemdHelper(args []string, certain bool) shtrace.Truth {
	_, _, words := fileOptions(args, false)
	if len(words) < 2 {
		return shtrace.Maybe
	}
	verb, units := words[0], words[1:]
	_, seen := m.enabled[units[0]]
	isNew := !seen && !m.sys.Exists("/var/lib/systemd/deb-systemd-helper-enabled/"+units[0]+".dsh-also")
	switch verb {
	case "was-enabled":
		return truthIf(isNew, true)
	case "debian-installed":
		return truthIf(isNew, false)
	case "enable":
		for _, unit := range units {
			m.enabled[unit] = max(m.enabled[unit], truthIf(certain, true))
			m.doubted[unitMention(unit)] = m.pkg
		}
	case "unmask", "update-state":
	default:
		m.noteUnits(m.handled, units)
	}
	return shtrace.Maybe
}

// doubtFolders allows for the folders that systemd makes for a unit when it starts.
func (m maintainerScript) doubtFolders(unit broughtUnit) {
	roots := map[string]string{"Runtime": "/run", "State": "/var/lib", "Cache": "/var/cache", "Logs": "/var/log", "Configuration": "/etc"}
	for kind, root := range roots {
		for _, name := range unit.settings(kind + "Directory") {
			m.doubt(path.Join(root, name))
		}
	}
}

// recordUnit records how the scripts leave a unit. That is known only where it cannot have started:
// one that is started may fail, or not stay running.
func (m maintainerScript) recordUnit(unit broughtUnit) {
	enabled := m.enabled[unit.name]
	override, _ := m.sys.Lstat("/etc/systemd/system/" + unit.name)
	isAltered := override.Exists() || m.sys.Exists("/etc/systemd/system/"+unit.name+".d") || m.handled[unit.name]
	staysOff := enabled == shtrace.Yes && !isAltered && (m.unseenIn == nil && !m.sys.mayStart(unit.name, m.policy) || m.failsCondition(unit))
	state := change.UnitState{Scope: "system", Enabled: true, Active: m.started[unit.name] && !staysOff}
	for _, name := range slices.Concat([]string{unit.name}, unit.settings("Alias")) {
		delete(m.doubted, unitMention(name)) // all that was seen of it is weighed here
		if !staysOff {
			m.doubted[unitMention(name)] = m.pkg
		}
		if enabled == shtrace.No || override.Target == os.DevNull {
			continue
		}
		if name != unit.name && !m.makeAlias(name, unit.path) {
			m.doubted[unitMention(name)] = m.pkg
		}
		m.record(change.Change{Kind: change.Unit, Name: name, Unit: &change.Step[change.UnitState]{After: state}})
	}
}

func (m maintainerScript) makeAlias(name, target string) bool {
	name = "/etc/systemd/system/" + name
	if found, _ := m.sys.Lstat(name); found.Exists() {
		return false
	}
	m.recordLink(name, target)
	return true
}

// failsCondition asks systemd whether the host fails one of a unit's conditions that no installation alters.
func (m maintainerScript) failsCondition(unit broughtUnit) bool {
	for _, key := range []string{"ConditionCapability", "ConditionVirtualization", "ConditionArchitecture", "ConditionKernelCommandLine"} {
		for _, condition := range unit.settings(key) {
			if strings.HasPrefix(condition, "|") { // another may stand in for it
				continue
			}
			// Its opposite is asked for, since a failure may also be that of an older systemd-analyze.
			opposite := strings.TrimPrefix("!"+condition, "!!")
			if answer, err := m.sys.Query(m.sys.Tool("systemd-analyze", "condition", key+"="+opposite)); err == nil && answer.Code == 0 {
				return true
			}
		}
	}
	return false
}

// mayStart reports whether the host lets packages start a service.
func (s *System) mayStart(unit string, policy *int) bool {
	const program, forbidden = "/usr/sbin/policy-rc.d", 101
	if policy != nil {
		return *policy != forbidden
	}
	if state, _ := s.Stat(program); !state.Exists() || state.IsPending() {
		return true
	}
	answer, _ := s.Query(Command{Args: []string{program, unit, "start"}})
	return answer.Code != forbidden
}

// unitMention is the same for a template and its instances.
func unitMention(name string) string {
	name = unitName(name)
	if template, _, isInstance := strings.Cut(name, "@"); isInstance {
		name = template + "@" + path.Ext(name)
	}
	return "unit " + name
}

// UnitBroughtBy returns the pending package that leaves a unit in a state that is not known, or "".
func (s *System) UnitBroughtBy(name string) string { return s.MentionedBy(unitMention(name), false) }
