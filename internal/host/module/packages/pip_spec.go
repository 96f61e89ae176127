package packages

import (
	"errors"
	"slices"
	"strings"
)

// specs returns the requirements, and joins again what a comma parted in "name>1,<2".
func (t *pipTask) specs() (specs []string, err error) {
	for _, name := range t.Names {
		for part := range strings.SplitSeq(name, ",") {
			last := len(specs) - 1
			part = strings.TrimSpace(part)
			switch {
			case part == "":
			case last >= 0 && continuesSpec(specs[last], part):
				specs[last] += "," + part
			default:
				specs = append(specs, part)
			}
		}
	}
	switch {
	case t.Version == nil || *t.Version == "" || specs == nil:
	case t.State == "latest":
		return nil, errors.New("version is incompatible with state=latest")
	case len(specs) > 1 || !isLocation(specs[0]) && strings.ContainsAny(specs[0], "<>="):
		return nil, errors.New("'version' goes with a single name that has no version of its own")
	case isLocation(specs[0]) || bound(*t.Version) == "": // roles count on Ansible leaving out such as "latest"
		t.call.Warn("Ignoring version %q, which makes no requirement with this name.", *t.Version)
	default:
		specs[0] += bound(*t.Version)
	}
	return specs, nil
}

// bound returns the option version as it follows a name, or "" if it is neither a version nor a comparison.
func bound(version string) string {
	version = strings.TrimSpace(version)
	switch {
	case strings.IndexAny(version, "0123456789") == 0:
		return "==" + version
	case strings.IndexAny(version, "<>=!~") == 0:
		return version
	}
	return ""
}

// isLocation reports whether a spec is a path or a URL.
func isLocation(spec string) bool { return strings.Contains(spec, "/") || strings.HasPrefix(spec, ".") }

// isVersionControlURL reports whether a spec starts with a scheme such as git+https.
func isVersionControlURL(spec string) bool {
	tool, _, found := strings.Cut(spec, "+")
	return found && slices.Contains([]string{"git", "hg", "svn", "bzr"}, tool)
}

// continuesSpec reports whether part is another bound on a version, or another extra within brackets.
func continuesSpec(spec, part string) bool {
	isBound := strings.ContainsAny(part[:1], "<>=!") || strings.HasPrefix(part, "~=")
	return isBound || strings.Count(spec, "[") > strings.Count(spec, "]")
}

func projectName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(strings.TrimSpace(name)))
}

// satisfied reports whether an installed version meets a requirement such as name>=1.2,!=1.5.
func satisfied(spec string, versions map[string]string) bool {
	at := strings.IndexAny(spec+"=", "<>=!~")
	have, installed := versions[projectName(spec[:at])]
	// 1.0 is 1.0.0, and a pre-release comes before its release.
	ordered := func(version string) string {
		version, _, _ = strings.Cut(version, "+")
		suffix := strings.TrimLeft(version, "0123456789.")
		release := strings.TrimSuffix(strings.TrimSuffix(version, suffix), ".")
		for strings.HasSuffix(release, ".0") {
			release = strings.TrimSuffix(release, ".0")
		}
		if suffix != "" && !strings.HasPrefix(suffix, "post") {
			suffix = "~" + suffix
		}
		return release + suffix
	}
	for clause := range strings.SplitSeq(strings.ReplaceAll(spec[at:], " ", ""), ",") {
		version := strings.TrimLeft(clause, "<>=!~")
		relation := strings.TrimSuffix(clause, version)
		order := compareRPMVersions(ordered(have), ordered(version))
		if prefix, wild := strings.CutSuffix(version, "*"); wild && strings.HasPrefix(have+".", prefix) {
			order = 0
		}
		switch relation {
		case "":
		case "!=":
			installed = installed && order != 0
		case "~=":
			installed = installed && order >= 0 && strings.HasPrefix(have+".", version[:strings.LastIndexByte(version, '.')+1])
		default:
			installed = installed && strings.Contains(relation, []string{"<", "=", ">"}[order+1])
		}
	}
	return installed
}
