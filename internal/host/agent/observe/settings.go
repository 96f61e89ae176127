package observe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// settings are what the kernel holds besides files, by the names that reports give them: "mount /srv",
// "sysctl vm.swappiness", "route 10.0.0.0/8". One that is not there has no entry.
type settings map[string]string

// add notes one more of a thing, since the kernel lets mounts and rules pile up.
func (s settings) add(name, text string) {
	if s[name] != "" {
		text = s[name] + "; " + text
	}
	s[name] = text
}

func settingChange(name, before, after string) change.Change {
	step := &change.Step[string]{Before: cmp.Or(before, "none"), After: cmp.Or(after, "none")}
	return change.Change{Kind: change.Setting, Name: name, Observed: true, Setting: step}
}

// changesTo returns how the settings differ from later ones.
func (s settings) changesTo(now settings) (changes []change.Change) {
	if s == nil {
		return nil
	}
	all := maps.Clone(s)
	maps.Copy(all, now)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, had := s[name]
		after, has := now[name]
		cameWithDevice := strings.HasPrefix(name, "sysctl ") && had != has
		if before != after && !cameWithDevice {
			changes = append(changes, settingChange(name, before, after))
		}
	}
	return changes
}
