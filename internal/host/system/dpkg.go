package system

import (
	"cmp"
	"maps"
	"strings"

	"fixpoint/internal/core/change"
)

const dpkgStatus = "/var/lib/dpkg/status"

// A Deb is a package that dpkg knows.
type Deb struct {
	change.PackageState
	Architecture string
	Section      string
	Provides     []string
	Unfinished   bool // unpacked or half configured
}

// Paragraphs yields the fields of each paragraph of a Debian control file, without the
// continuation lines. The map is reused.
func Paragraphs(text string) func(yield func(map[string]string) bool) {
	return func(yield func(map[string]string) bool) {
		fields := map[string]string{}
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			clear(fields)
			for line := range strings.Lines(paragraph) {
				if line[0] != ' ' && line[0] != '\t' {
					name, content, _ := strings.Cut(line, ":")
					fields[name] = strings.TrimSpace(content)
				}
			}
			if fields["Package"] != "" && !yield(fields) {
				return
			}
		}
	}
}

func parseStatus(text string) map[string]Deb {
	all := map[string]Deb{}
	for fields := range Paragraphs(text) {
		status := append(strings.Fields(fields["Status"]), "", "", "")
		deb := Deb{Architecture: strings.Clone(fields["Architecture"]), Section: strings.Clone(fields["Section"])}
		deb.Held = status[0] == "hold"
		switch status[2] {
		case "config-files":
			deb.ConfigOnly = true
		case "not-installed":
		default:
			deb.Version = strings.Clone(fields["Version"])
			deb.Unfinished = status[2] != "installed" && !strings.HasPrefix(status[2], "triggers")
		}
		for provided := range strings.SplitSeq(fields["Provides"], ",") {
			if name, _, _ := strings.Cut(strings.TrimSpace(provided), " "); name != "" {
				deb.Provides = append(deb.Provides, strings.Clone(name))
			}
		}
		all[fields["Package"]+":"+deb.Architecture] = deb
	}
	native := ""
	for key, deb := range all {
		if strings.HasPrefix(key, "dpkg:") {
			native = deb.Architecture
		}
	}
	named := make(map[string]Deb, len(all))
	for key, deb := range all {
		named[strings.TrimSuffix(strings.TrimSuffix(key, ":"+native), ":all")] = deb
	}
	return named
}

// Debs returns what dpkg knows, by name, with :architecture for a foreign one. The caller must not
// change it.
func (s *System) Debs() (map[string]Deb, error) {
	debs, err := parsed(s, dpkgStatus, parseStatus)
	if s.pending == nil || len(s.pending.packages) == 0 {
		return debs, err
	}
	debs = maps.Clone(debs)
	for name, state := range s.pending.packages {
		deb := debs[name]
		deb.PackageState = state
		deb.Unfinished = false
		debs[name] = deb
	}
	return debs, err
}

// PendingPackages returns what a simulation has done to packages, for a module that asks its
// package manager for the rest. The caller must not change it.
func (s *System) PendingPackages() map[string]change.PackageState {
	if s.pending == nil {
		return nil
	}
	return s.pending.packages
}

// PackageChange returns the change of one package, for Record or Perform.
func PackageChange(name string, before, after change.PackageState) change.Change {
	return change.Change{Kind: change.Package, Name: name, Package: &change.Step[change.PackageState]{Before: before, After: after}}
}

// CompareDebVersions orders two versions as dpkg does.
func CompareDebVersions(a, b string) int {
	split := func(version string) (epoch, upstream, revision string) {
		epoch, upstream, found := strings.Cut(version, ":")
		if !found {
			epoch, upstream = "0", version
		}
		if i := strings.LastIndexByte(upstream, '-'); i >= 0 {
			return epoch, upstream[:i], upstream[i+1:]
		}
		return epoch, upstream, ""
	}
	epochA, upstreamA, revisionA := split(a)
	epochB, upstreamB, revisionB := split(b)
	return cmp.Or(compareFragments(epochA, epochB), compareFragments(upstreamA, upstreamB), compareFragments(revisionA, revisionB))
}

// compareFragments alternates between text, where a tilde comes before even the end and letters
// before other signs, and numbers.
func compareFragments(a, b string) int {
	weight := func(s string) int {
		switch {
		case s == "", s[0] >= '0' && s[0] <= '9':
			return 0
		case s[0] == '~':
			return -1
		case s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z':
			return int(s[0])
		}
		return int(s[0]) + 256
	}
	for a != "" || b != "" {
		for ; weight(a) != 0 || weight(b) != 0; a, b = a[1:], b[1:] {
			if order := cmp.Compare(weight(a), weight(b)); order != 0 {
				return order
			}
		}
		restA := strings.TrimLeft(a, "0123456789")
		restB := strings.TrimLeft(b, "0123456789")
		numberA := strings.TrimLeft(a[:len(a)-len(restA)], "0")
		numberB := strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return 0
}
