package packages

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
)

// An rpm is one build of a package.
type rpm struct{ name, epoch, version, release, arch string }

const rpmFormat = `%{NAME}|%|EPOCH?{%{EPOCH}}||%{VERSION}|%{RELEASE}|%|ARCH?{%{ARCH}}|\n`

func parseRPMs(text string) (all []rpm) {
	for line := range strings.Lines(text) {
		if f := strings.Split(strings.TrimSpace(line), "|"); len(f) == 5 {
			all = append(all, rpm{f[0], f[1], f[2], f[3], f[4]})
		}
	}
	return all
}

// evr returns the whole version, as [epoch:]version-release.
func (p rpm) evr() string {
	if cmp.Or(p.epoch, "0") == "0" {
		return p.version + "-" + p.release
	}
	return p.epoch + ":" + p.version + "-" + p.release
}

func (p rpm) String() string { return p.name + "-" + p.evr() + "." + p.arch }

// nameInBuild returns the name in what String has written.
func nameInBuild(build string) string {
	parts := strings.Split(build, "-")
	return strings.Join(parts[:max(len(parts)-2, 0)], "-")
}

func (p rpm) withEVR(evr string) rpm {
	if epoch, rest, ok := strings.Cut(evr, ":"); ok {
		p.epoch = epoch
		evr = rest
	}
	p.version, p.release, _ = strings.Cut(evr, "-")
	return p
}

// installedRPMs returns what is installed under a root, with a plan's changes.
func installedRPMs(c *module.Call, root string) ([]rpm, error) {
	output, err := c.MustQuery(c.Tool("rpm", "--root", root, "--query", "--all", "--queryformat", rpmFormat))
	all := parseRPMs(output.Stdout)
	pending := c.PendingPackages()
	for name, state := range pending {
		fresh := rpm{name: name, arch: c.Uname().Machine}
		if at := slices.IndexFunc(all, func(p rpm) bool { return p.name == name }); at >= 0 {
			fresh.arch = all[at].arch
		}
		all = slices.DeleteFunc(all, func(p rpm) bool { return p.name == name })
		if state.Version != "" {
			all = append(all, fresh.withEVR(state.Version))
		}
	}
	slices.SortStableFunc(all, func(a, b rpm) int { return strings.Compare(a.name, b.name) })
	return all, err
}

// compare orders the package against [epoch:]version[-release], by the parts that are given.
func (p rpm) compare(evr string) int {
	other := rpm{epoch: p.epoch}.withEVR(evr)
	return cmp.Or(compareRPMVersions(cmp.Or(p.epoch, "0"), cmp.Or(other.epoch, "0")), compareRPMVersions(p.version, other.version),
		compareRPMVersions(p.release, cmp.Or(other.release, p.release)))
}

// compareRPMVersions goes run by run, in the order: a tilde, the end, a caret, letters, a number.
func compareRPMVersions(a, b string) int {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	next := func(text *string) (rank, size int, run string) {
		*text = strings.TrimLeftFunc(*text, func(c rune) bool { return !strings.ContainsRune(digits+letters+"~^", c) })
		if *text == "" {
			return 1, 0, ""
		}
		whole := *text
		switch {
		case whole[0] == '~' || whole[0] == '^':
			*text = whole[1:]
			return strings.IndexByte("~ ^", whole[0]), 0, ""
		case whole[0] > '9':
			*text = strings.TrimLeft(whole, letters)
			return 3, 0, strings.TrimSuffix(whole, *text)
		}
		*text = strings.TrimLeft(whole, digits)
		run = strings.TrimLeft(strings.TrimSuffix(whole, *text), "0")
		return 4, len(run), run
	}
	for a != "" || b != "" {
		rankA, sizeA, runA := next(&a)
		rankB, sizeB, runB := next(&b)
		if order := cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(sizeA, sizeB), strings.Compare(runA, runB)); order != 0 {
			return order
		}
	}
	return 0
}
