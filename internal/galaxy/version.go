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
		operator, order := constraint[:len(constraint)-len(wanted)], compareVersions(version, wanted)
		if wanted == "" || wanted == "*" || version == "*" {
			continue
		}
		if !semver.IsValid(canonical(wanted)) || !map[string]bool{
			"": order == 0, "=": order == 0, "==": order == 0, "!=": order != 0, ">": order > 0, ">=": order >= 0, "<": order < 0, "<=": order <= 0,
		}[operator] {
			return false
		}
	}
	return true
}

func isPreRelease(version string) bool { return semver.Prerelease(canonical(version)) != "" }
