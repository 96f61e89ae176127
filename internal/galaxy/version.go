package galaxy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

func canonical(version string) string {
	return "v" + strings.TrimPrefix(strings.TrimSpace(version), "v")
}

func compareVersions(a, b string) int { return semver.Compare(canonical(a), canonical(b)) }

var tagPart = regexp.MustCompile(`\d+|[a-z]+|[^\da-z.]+`)

// compareTags orders the releases of a role, whose names follow no scheme: part by part, numbers by their value.
func compareTags(a, b string) int {
	parts := func(tag string) []string { return tagPart.FindAllString(strings.TrimPrefix(tag, "v"), -1) }
	isNumber := func(part string) bool { return part[0] >= '0' && part[0] <= '9' }
	return slices.CompareFunc(parts(a), parts(b), func(a, b string) int {
		switch {
		case isNumber(a) && isNumber(b):
			a = strings.TrimLeft(a, "0")
			b = strings.TrimLeft(b, "0")
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		case isNumber(a):
			return 1
		case isNumber(b):
			return -1
		}
		return cmp.Compare(a, b)
	})
}

// satisfies reports whether a version meets constraints such as ">=1.2,<2".
func satisfies(version, constraints string) bool {
	for constraint := range strings.SplitSeq(constraints, ",") {
		constraint = strings.TrimSpace(constraint)
		wanted := strings.TrimLeft(constraint, "<>=!")
		operator := strings.TrimSuffix(constraint, wanted)
		order := compareVersions(version, wanted)
		if wanted == "" || wanted == "*" || version == "*" {
			continue
		}
		if !semver.IsValid(canonical(wanted)) || !holds(operator, order) {
			return false
		}
	}
	return true
}

// holds reports whether the outcome of a comparison is one that the operator accepts.
func holds(operator string, order int) bool {
	switch operator {
	case "", "=", "==":
		return order == 0
	case "!=":
		return order != 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	}
	return false
}

func isPreRelease(version string) bool { return semver.Prerelease(canonical(version)) != "" }
