package packages

import (
	"cmp"
	"strings"

	"fixpoint/internal/lib/fnmatch"
)

// splitRelation takes apart a spec such as "name >= 1.2".
func splitRelation(spec string) (name, relation, version string) {
	at := strings.IndexAny(spec, "<=>")
	if at < 0 {
		return spec, "", ""
	}
	version = strings.TrimLeft(spec[at:], "<=>")
	return strings.TrimSpace(spec[:at]), spec[at : len(spec)-len(version)], strings.TrimSpace(version)
}

func isPattern(spec string) bool { return strings.ContainsAny(spec, "*?[") }

func (p rpm) matches(spec string) bool {
	if name, relation, version := splitRelation(spec); relation != "" {
		return name == p.name && strings.Contains(relation, []string{"<", "=", ">"}[p.compare(version)+1])
	}
	prefix := "-"
	if strings.Contains(spec, ":") { // otherwise a pattern for the version could match the epoch
		prefix += cmp.Or(p.epoch, "0") + ":"
	}
	for _, version := range []string{"", prefix + p.version, prefix + p.version + "-" + p.release} {
		if fnmatch.Match(spec, p.name+version) || fnmatch.Match(spec, p.name+version+"."+p.arch) {
			return true
		}
	}
	return false
}

// askedVersion returns the version of this package that a spec names, or "".
func (p rpm) askedVersion(spec string) string {
	if version, ok := strings.CutPrefix(spec, p.name+"-"); ok && version != "" && version[0] >= '0' && version[0] <= '9' {
		return strings.TrimSuffix(version, "."+p.arch)
	}
	return ""
}
