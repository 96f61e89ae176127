package packages

import (
	"fmt"
	"strings"
)

// isDnf4 reports whether the program is the one to which @name may mean a module as well as a group.
func (t *dnfTask) isDnf4() bool { return t.program != "yum" && !t.isDnf5() }

// lists reports whether a listing of groups or modules has an entry. A fault
// that keeps dnf from listing comes up again in the transaction.
func (t *dnfTask) lists(kind string, args ...string) bool {
	output, err := t.call.MustQuery(t.command(kind, append([]string{"list", "--quiet"}, args...)...))
	return err == nil && strings.TrimSpace(output.Stdout) != ""
}

// addGroupOrModule adds to the work what the state asks of the name after an @.
func (t *dnfTask) addGroupOrModule(work *dnfWork, name string) error {
	if strings.HasPrefix(name, "-") {
		return fmt.Errorf("%q is not a group or module", name)
	}
	if err := t.dropUnknownRepos(); err != nil {
		return err
	}
	if t.lists("module", name) {
		t.addModule(work, name)
	} else {
		t.addGroup(work, name)
	}
	return nil
}

func (t *dnfTask) addGroup(work *dnfWork, name string) {
	latest := t.State == "latest"
	switch {
	case t.removing():
		work.remove = append(work.remove, "@"+name)
	// As flags, hidden and installed exclude each other.
	case latest && t.lists("group", "hidden", "installed", name):
		work.upgrade = append(work.upgrade, "@"+name)
		t.results.Append("Group " + name + " upgraded.")
	case latest && t.UpdateOnly:
	default:
		work.install = append(work.install, "@"+name)
		t.results.Append("Group " + name + " installed.")
	}
}

func (t *dnfTask) addModule(work *dnfWork, name string) {
	enabled := t.lists("module", "--enabled", name)
	switch {
	case t.removing() && !enabled:
	case t.removing():
		work.remove = append(work.remove, "@"+name)
		work.reset = append(work.reset, name)
		t.results.Append("Module " + name + " removed.")
	case !enabled:
		work.install = append(work.install, "@"+name)
		t.switchStreams = true
		t.results.Append("Module " + name + " installed.")
	case t.State == "latest":
		work.upgrade = append(work.upgrade, "@"+name)
		t.results.Append("Module " + name + " upgraded.")
	default:
		work.install = append(work.install, "@"+name)
	}
}

// resetModules lets go of the streams of removed modules. Ansible does so only along with a change of packages.
func (t *dnfTask) resetModules(names []string) error {
	if names == nil || !t.call.Changed() {
		return nil
	}
	reset := t.command("module", append([]string{"reset", "--assumeyes"}, names...)...)
	reset.Incidental = true
	_, err := t.call.MustEffect(reset)
	return err
}
