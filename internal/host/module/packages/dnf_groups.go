package packages

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/host/system"
)

// isDnf4 reports whether the program is the one to which @name may mean a module as well as a group.
func (t *dnfTask) isDnf4() bool { return t.program != "yum" && !t.isDnf5() }

// listsModule reports whether a listing of modules has an entry. A fault
// that keeps dnf from listing comes up again in the next command.
func (t *dnfTask) listsModule(args ...string) bool {
	output, err := t.call.MustQuery(t.command("module", append([]string{"list", "--quiet"}, args...)...))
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
	if t.listsModule(name) {
		t.addModule(work, name)
		return nil
	}
	found, err := t.findGroup(name)
	if err != nil {
		return err
	}
	t.addGroup(work, name, found)
	return nil
}

// A dnfGroup is a group of packages, or an environment, which is a group of groups.
type dnfGroup struct {
	id                     string
	environment, installed bool
}

type unknownGroupError struct{ name string }

func (e unknownGroupError) Error() string { return "No group " + e.name + " available." }

// findGroup returns what the repositories know by a name. A group goes before an environment.
func (t *dnfTask) findGroup(name string) (dnfGroup, error) {
	output, err := t.call.MustQuery(t.command("group", "list", "--quiet", "hidden", "ids", name))
	groups := parseGroups(output.Stdout)
	at := slices.IndexFunc(groups, func(g dnfGroup) bool { return !g.environment })
	if groups != nil {
		return groups[max(at, 0)], nil
	}
	err = errors.Join(unknownGroupError{name}, err)
	if t.call.HasPending() && !t.call.CheckMode() { // dnf does not see a pending repository
		err = errors.Join(err, system.ErrUnknown)
	}
	return dnfGroup{}, err
}

// parseGroups reads headings such as "Installed Environment Groups:", each with lines of "   Name (id)".
func parseGroups(listing string) (groups []dnfGroup) {
	entry := regexp.MustCompile(`^ .*\((\S+)\)`)
	heading := ""
	for line := range strings.Lines(listing) {
		match := entry.FindStringSubmatch(line)
		if match == nil {
			heading = line
			continue
		}
		groups = append(groups, dnfGroup{
			id:          match[1],
			environment: strings.Contains(heading, "Environment"),
			installed:   strings.HasPrefix(heading, "Installed"),
		})
	}
	return groups
}

// addGroup treats an environment as Ansible does: update_only does not hold it back, and the results do not name it.
func (t *dnfTask) addGroup(work *dnfWork, name string, group dnfGroup) {
	latest := t.State == "latest"
	done := ""
	switch {
	case t.removing():
		work.remove = append(work.remove, "@"+name)
	case latest && group.installed:
		work.upgrade = append(work.upgrade, "@"+name)
		done = "upgraded"
	case latest && t.UpdateOnly && !group.environment:
	default:
		work.install = append(work.install, "@"+name)
		done = "installed"
	}
	if done != "" && !group.environment {
		t.results.Append("Group " + group.id + " " + done + ".")
	}
}

func (t *dnfTask) addModule(work *dnfWork, name string) {
	enabled := t.listsModule("--enabled", name)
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
