package galaxy

import (
	"strings"

	"golang.org/x/mod/semver"
)

func canonical(version string) string {
	return "v" + strings.TrimPrefix(strings.TrimSpace(version), "v")
}

func compareVersions(a, b string) int { return semver.Compare(canonical(a), canonical(b)) }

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
