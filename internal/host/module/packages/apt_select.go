package packages

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/fnmatch"
)

// A request is one of the task's names, such as nginx, nginx=1.22* or nginx>=1.20.
type request struct{ name, operator, version string }

func (r request) String() string { return r.name + r.operator + r.version }

func (r request) accepts(version string) bool {
	switch r.operator {
	case "=":
		return version != "" && fnmatch.Match(r.version, version)
	case ">=":
		return version != "" && system.CompareDebVersions(version, r.version) >= 0
	}
	return version != ""
}

// requests reads names and expands their wildcards, against known if it is not nil.
func (t *aptTask) requests(names []string, debs map[string]system.Deb, known []string) ([]request, error) {
	var requests []request
	for _, text := range names {
		if strings.Count(text, "=") > 1 {
			return nil, fmt.Errorf("invalid package spec: %s", text)
		}
		r := request{name: strings.TrimSpace(text)}
		if name, version, ok := strings.Cut(r.name, ">="); ok {
			r = request{name, ">=", version}
		} else if name, version, ok := strings.Cut(r.name, "="); ok {
			r = request{name, "=", version}
		}
		r.name = strings.TrimSuffix(r.name, ":"+debs["dpkg"].Architecture)
		if !strings.ContainsAny(r.name, "*?[") {
			requests = append(requests, r)
			continue
		}
		if known == nil {
			output, err := t.call.MustQuery(t.call.AptQuery("apt-cache", "pkgnames"))
			if err != nil {
				return nil, err
			}
			known = strings.Fields(output.Stdout)
			slices.Sort(known)
		}
		count := len(requests)
		for _, name := range known {
			// Only a pattern with an architecture takes in foreign packages.
			if fnmatch.Match(r.name, name) && (strings.Contains(r.name, ":") || !strings.Contains(name, ":")) {
				requests = append(requests, request{name, r.operator, r.version})
			}
		}
		if len(requests) == count && t.State != "absent" {
			return nil, t.unavailable("No package(s) matching '%s' available", r.name)
		}
	}
	return requests, nil
}

func (t *aptTask) unavailable(format string, args ...any) error {
	return t.call.UnlessAptUpdates(system.Missing(format, args...))
}

func (t *aptTask) remove(names []string) error {
	debs, err := t.call.Debs()
	if err != nil {
		return err
	}
	requests, err := t.requests(names, debs, slices.Sorted(maps.Keys(debs)))
	if err != nil {
		return err
	}
	expected := map[string]change.PackageState{}
	for _, r := range requests {
		deb := debs[r.name]
		needsPurge := deb.ConfigOnly && t.Purge
		if r.accepts(deb.Version) || needsPurge {
			expected[r.name] = change.PackageState{}
		}
	}
	if len(expected) == 0 {
		return nil
	}
	return t.transact(system.AptTransaction{Expected: expected}, "remove", slices.Sorted(maps.Keys(expected)))
}

// An offer is what apt could install of a package.
type offer struct {
	candidate string           // empty for a virtual package
	versions  []offeredVersion // newest first
}

type offeredVersion struct {
	name     string
	priority int
	ofSource int // the highest priority of its sources; its own differs if a pin names the package
}

// askedPriority is what Ansible gives the versions that a task asks for, unless a pin names them.
const askedPriority = 1001

// best returns the version to install for a request, or "".
func (o *offer) best(r request) (best string) {
	if r.operator != "=" && r.accepts(o.candidate) {
		return o.candidate
	}
	highest := math.MinInt
	for _, version := range o.versions {
		priority := version.priority
		if priority == version.ofSource {
			priority = askedPriority
		}
		if r.accepts(version.name) && priority > highest {
			best, highest = version.name, priority
		}
	}
	return best
}

func (t *aptTask) offers(requests []request) (map[string]*offer, error) {
	args := []string{"policy"}
	if t.DefaultRelease != "" {
		args = append(args, "-t", t.DefaultRelease)
	}
	args = append(args, "--")
	for _, r := range requests {
		args = append(args, r.name)
	}
	output, err := t.call.MustQuery(t.call.AptQuery("apt-cache", args...))
	offers := map[string]*offer{}
	current := new(offer)
	for line := range strings.Lines(output.Stdout) {
		fields := strings.Fields(strings.Replace(line, "***", "   ", 1))
		switch {
		case len(fields) == 1 && line[0] != ' ':
			current = new(offer)
			offers[strings.TrimSuffix(fields[0], ":")] = current
		case len(fields) == 2 && fields[0] == "Candidate:" && fields[1] != "(none)":
			current.candidate = fields[1]
		case len(fields) >= 2 && isVersionRow(line):
			priority, _ := strconv.Atoi(fields[1])
			current.versions = append(current.versions, offeredVersion{fields[0], priority, math.MinInt})
		case len(fields) >= 2 && current.versions != nil: // a source of the last version
			priority, _ := strconv.Atoi(fields[0])
			last := &current.versions[len(current.versions)-1]
			last.ofSource = max(last.ofSource, priority)
		}
	}
	return offers, err
}

// isVersionRow recognises a version in the table of apt-cache policy: it starts in the sixth column,
// after spaces or the stars that mark the installed one.
func isVersionRow(line string) bool {
	rest, ok := strings.CutPrefix(strings.Replace(line, " *** ", "     ", 1), "     ")
	return ok && !strings.HasPrefix(rest, " ")
}

// hasProvider reports whether any known package provides a name. Apt also knows names that are only mentioned.
func (t *aptTask) hasProvider(name string) bool {
	output, _ := t.call.Query(t.call.AptQuery("apt-cache", "showpkg", "--", name))
	_, providers, _ := strings.Cut(output.Stdout, "\nReverse Provides:")
	return strings.TrimSpace(providers) != ""
}

// providerOf returns an installed package that provides a name, or "".
func providerOf(debs map[string]system.Deb, name string) (provider string) {
	for own, deb := range debs {
		if deb.Version != "" && slices.Contains(deb.Provides, name) && (provider == "" || own < provider) {
			provider = own
		}
	}
	return provider
}

func (t *aptTask) install(names []string) error {
	if t.State == "build-dep" {
		return t.transact(system.AptTransaction{}, "build-dep", names)
	}
	debs, err := t.call.Debs()
	if err != nil {
		return err
	}
	requests, err := t.requests(names, debs, nil)
	if err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(requests), func(r request) bool {
		deb := debs[r.name]
		wantsNewest := t.State == "latest" || r.operator == "=" && r.version != deb.Version // of those that match a pattern
		return r.accepts(deb.Version) && !deb.Unfinished && !wantsNewest
	})
	operands, expected, err := t.choose(open, debs)
	if len(open) > 0 { // the versions, and whether there is a newer one, come from the lists
		t.call.OverturnedBy = t.call.StaleAptLists()
	}
	hasWork := len(operands) > 0 || t.State == "fixed"
	if err == nil && hasWork {
		err = t.transact(system.AptTransaction{Expected: expected}, "install", operands)
		if err != nil && !t.call.Simulated() { // Ansible marks them even so
			return cmp.Or(err, t.markManual(requests, debs))
		}
	}
	if errors.Is(err, system.ErrUnknown) && !t.OnlyUpgrade {
		t.assumeInstalled(open, debs)
	}
	if err != nil {
		return err
	}
	return t.markManual(requests, debs)
}

// assumeInstalled adds to a plan the packages that the lists do not offer yet: a run that gets past
// the task has them.
func (t *aptTask) assumeInstalled(requests []request, debs map[string]system.Deb) {
	for _, r := range requests {
		if name, _, _ := strings.Cut(r.name, "/"); debs[name].Version == "" && providerOf(debs, name) == "" {
			version := "unknown"
			if r.operator == "=" {
				version = r.version
			}
			t.call.Record(system.PackageChange(name, debs[name].PackageState, change.PackageState{Version: version}))
		}
	}
}

// choose returns what to tell apt-get to install, and the versions that should come of it.
func (t *aptTask) choose(requests []request, debs map[string]system.Deb) ([]string, map[string]change.PackageState, error) {
	if len(requests) == 0 {
		return nil, nil, nil
	}
	offers, err := t.offers(requests)
	if err != nil {
		return nil, nil, err
	}
	var operands []string
	var providers []request // of virtual packages, which may have newer versions
	expected := map[string]change.PackageState{}
	for _, r := range requests {
		name, release, _ := strings.Cut(r.name, "/")
		o, deb := offers[name], debs[name]
		switch {
		case release != "":
			operands = append(operands, r.String())
			continue
		case o == nil && r.accepts(deb.Version): // pending, from a file
			continue
		case o == nil, o.candidate == "" && o.versions == nil && !t.hasProvider(name):
			return nil, nil, t.unavailable("No package matching '%s' is available", r.name)
		case t.OnlyUpgrade && deb.Version == "":
			continue
		case o.candidate == "" && r.operator == "":
			if provider := providerOf(debs, name); provider == "" {
				operands = append(operands, name)
			} else if t.State == "latest" {
				providers = append(providers, request{name: provider})
			}
			continue
		}
		version := o.best(r)
		if version == "" && r.accepts(deb.Version) {
			continue
		} else if version == "" {
			return nil, nil, t.unavailable("no available installation candidate for %s", r)
		}
		if version != deb.Version || deb.Unfinished {
			operands = append(operands, name+"="+version)
			expected[name] = change.PackageState{Version: version}
		}
	}
	more, alsoExpected, err := t.choose(providers, debs)
	maps.Copy(expected, alsoExpected)
	return append(operands, more...), expected, err
}

// markManual keeps autoremove from taking a package that the task names but that first came as a
// dependency.
func (t *aptTask) markManual(requests []request, debs map[string]system.Deb) error {
	var automatic []string
	for fields := range system.Paragraphs(t.call.ReadText("/var/lib/apt/extended_states")) {
		name := fields["Package"]
		if fields["Auto-Installed"] == "1" && debs[name].Version != "" && fields["Architecture"] == debs["dpkg"].Architecture &&
			slices.ContainsFunc(requests, func(r request) bool { return r.name == name }) {
			automatic = append(automatic, name)
		}
	}
	if len(automatic) == 0 {
		return nil
	}
	command := t.call.AptTool("apt-mark", append([]string{"manual"}, automatic...)...)
	command.Incidental = true
	_, err := t.call.MustEffect(command)
	return err
}
