package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/python"
)

// checkAllowed returns an error if the settings forbid the module that name has resolved to.
func (r *Resolver) checkAllowed(name string, module *Module) error {
	if err := r.config.CheckRestrictions(); err != nil {
		return err
	}
	if module.Kind == Directive { // Ansible does not load these as modules, so its filter passes them too
		return nil
	}
	for _, entry := range r.config.RejectedModules {
		if entry == name || r.standsFor(entry, module) {
			return fmt.Errorf("the module %s may not run: %s is on the module_rejectlist of plugin_filters_cfg", name, entry)
		}
	}
	collection, _ := python.Split(module.FQCN)
	return r.checkAnsibleVersion(collection)
}

// standsFor reports whether an entry of the reject list is some name of module: its short or full
// one, an alias, or one that redirects to it.
func (r *Resolver) standsFor(entry string, module *Module) bool {
	if builtinName(entry) == builtinName(module.FQCN) {
		return true
	}
	if listed, err := r.find(entry, nil); err == nil {
		return listed.FQCN == module.FQCN
	}
	return entry == module.Name // as a collections keyword would let it be written
}

// checkAnsibleVersion obeys collections_on_ansible_version_mismatch = error.
func (r *Resolver) checkAnsibleVersion(collection string) error {
	if r.config.Text("COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH") != "error" {
		return nil
	}
	dir, installed := r.Finder.CollectionDir(collection)
	if !installed {
		return nil
	}
	path := filepath.Join(dir, "meta", "runtime.yml")
	text, _ := os.ReadFile(path) // without it, the collection requires nothing
	data, err := source.ParseYAML(source.Text(text), path)
	if err != nil {
		return err
	}
	runtime, _ := data.(*value.Dict)
	if required := runtime.Text("requires_ansible"); !meets(AnsibleVersion, required) {
		return fmt.Errorf("the collection %s requires Ansible %s, and this is %s", collection, required, AnsibleVersion)
	}
	return nil
}

// AnsibleVersion is the ansible-core that fixpoint behaves as.
const AnsibleVersion = "2.20.3"

// meets reports whether a release meets Python's version specifiers, such as ">=2.15,<2.19".
// What follows the numbers of a version, as in 2.15.0rc1, is passed over.
func meets(version, specifiers string) bool {
	for specifier := range strings.SplitSeq(specifiers, ",") {
		specifier = strings.ReplaceAll(specifier, " ", "")
		wanted := strings.TrimLeft(specifier, "<>=!~")
		operator := strings.TrimSuffix(specifier, wanted)
		order := compareReleases(version, wanted)
		if stem, isWildcard := strings.CutSuffix(wanted, "*"); isWildcard && strings.HasPrefix(version+".", stem) {
			order = 0
		}
		holds := true
		switch operator {
		case "==", "===":
			holds = order == 0
		case "!=":
			holds = order != 0
		case "<":
			holds = order < 0
		case "<=":
			holds = order <= 0
		case ">":
			holds = order > 0
		case ">=":
			holds = order >= 0
		case "~=":
			holds = order >= 0 && strings.HasPrefix(version, wanted[:strings.LastIndex(wanted, ".")+1])
		}
		if !holds {
			return false
		}
	}
	return true
}

func compareReleases(a, b string) int {
	numbers := func(version string) []int {
		n := make([]int, 3)
		_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2]) // the missing ones are 0
		return n
	}
	return slices.Compare(numbers(a), numbers(b))
}
