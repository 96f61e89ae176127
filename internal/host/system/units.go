package system

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// Systemd is one of a host's service managers.
type Systemd struct {
	sys   *System
	scope string
	flags []string
}

// Systemd returns the manager for a scope: system, user or global. The flags go to every systemctl.
func (s *System) Systemd(scope string, flags ...string) Systemd {
	if scope != "system" {
		flags = append([]string{"--" + scope}, flags...)
	}
	return Systemd{s, scope, flags}
}

func (m Systemd) command(args ...string) Command {
	command := m.sys.Tool("systemctl", slices.Concat(m.flags, args)...)
	if m.sys.Getenv("XDG_RUNTIME_DIR") == "" {
		command.Env = append(command.Env, fmt.Sprintf("XDG_RUNTIME_DIR=/run/user/%d", os.Geteuid()))
	}
	return command
}

// Offline reports whether no manager is there to answer, as in a chroot.
func (m Systemd) Offline() bool { return m.sys.Getenv("SYSTEMD_OFFLINE") == "1" || m.sys.IsChroot() }

// IsChroot reports whether our root is another than that of the first process.
func (s *System) IsChroot() bool {
	ours, _ := realStat("/", true)
	if first, _ := realStat("/proc/1/root/.", true); first.Exists() {
		return first.ID != ours.ID || s.Getenv("debian_chroot") != ""
	}
	return s.Getenv("debian_chroot") != ""
}

// Manage runs daemon-reload or daemon-reexec, which do not make a task changed.
func (m Systemd) Manage(verb string) error {
	command := m.command(verb)
	command.Incidental = true
	command.Description = "systemctl " + verb
	_, err := m.sys.MustEffect(command)
	return err
}

// A Unit is what systemd knows of a name.
type Unit struct {
	Name       string // with its suffix
	Found      bool
	Properties [][2]string // as systemctl show lists them; none when the manager did not answer
	State      change.UnitState
}

// Property returns one of Properties, or "".
func (u *Unit) Property(name string) string {
	for _, property := range u.Properties {
		if property[0] == name {
			return property[1]
		}
	}
	return ""
}

func (u *Unit) setProperty(name, text string) {
	u.Properties = append(slices.DeleteFunc(u.Properties, func(p [2]string) bool { return p[0] == name }), [2]string{name, text})
}

func unitName(name string) string {
	suffixes := []string{".service", ".socket", ".timer", ".target", ".mount", ".automount", ".path", ".swap", ".slice", ".scope", ".device"}
	if slices.Contains(suffixes, filepath.Ext(name)) || filepath.IsAbs(name) {
		return name
	}
	return name + ".service"
}

func parseProperties(text string) (properties [][2]string) {
	open := false // the command line in an Exec property may span lines
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		name, content, found := strings.Cut(line, "=")
		switch {
		case open:
			properties[len(properties)-1][1] += "\n" + line
		case found:
			properties = append(properties, [2]string{name, strings.TrimSpace(content)})
			open = strings.HasPrefix(name, "Exec") && strings.HasPrefix(content, "{")
		}
		open = open && !strings.HasSuffix(strings.TrimSpace(line), "}")
	}
	return properties
}

// Unit looks a unit up. If exact, it asks the unit files whether it is enabled or masked, and
// does not trust what the manager remembers of that.
func (m Systemd) Unit(name string, exact bool) (*Unit, error) {
	if _, err := m.sys.FindProgram("systemctl"); err != nil {
		return nil, err
	}
	unit := &Unit{Name: unitName(name), State: change.UnitState{Scope: m.scope}}
	shown, err := m.sys.Query(m.command("show", "--", name))
	if err != nil {
		return nil, err
	}
	if shown.Code == 0 {
		unit.Properties = parseProperties(shown.Stdout)
	}
	load, fileState := unit.Property("LoadState"), unit.Property("UnitFileState")
	script := strings.TrimSuffix(name, ".service")
	hasScript := m.sys.Exists("/etc/init.d/" + script)
	loaded := load != "" && load != "not-found"
	unit.Found = loaded || hasScript
	linked := false
	if exact || load == "" {
		answer, err := m.sys.Query(m.command("is-enabled", "-l", "--", name))
		if err != nil {
			return nil, err
		}
		var links string
		fileState, links, _ = strings.Cut(answer.Stdout, "\n")
		linked = strings.TrimSpace(links) != ""
		if load == "" && fileState != "" && fileState != "not-found" {
			unit.Found = true
		}
		if !unit.Found && shown.Code != 0 && strings.Contains(shown.Stderr, "connect to") {
			return nil, &ExitError{Program: "systemctl", Output: shown}
		}
	}
	unit.State.Active = slices.Contains([]string{"active", "activating", "reloading"}, unit.Property("ActiveState"))
	unit.State.Masked = fileState == "masked"
	unit.State.Enabled = slices.Contains([]string{"enabled", "static", "generated", "transient"}, fileState)
	if fileState == "alias" || fileState == "indirect" {
		// As in Ansible, such a unit counts as enabled only if systemctl also lists links for it.
		unit.State.Enabled = linked
	}
	if (fileState == "" || unit.State.Masked) && hasScript && m.scope == "system" { // a mask leaves the script's links
		unit.State.Enabled = len(m.sys.Glob("/etc/rc?.d/S??"+script)) > 0
	}
	if m.sys.pending != nil {
		m.overlay(unit)
	}
	if problem := unit.Property("LoadError"); problem != "" && unit.Found && !slices.Contains([]string{"masked", "not-found"}, load) {
		return nil, fmt.Errorf("error loading unit file '%s': %s", name, problem)
	}
	return unit, nil
}

// overlay lays pending unit files and states over what systemd said.
func (m Systemd) overlay(unit *Unit) {
	if path, file := m.pendingFile(unit.Name); path != "" {
		if !unit.Found {
			text := m.sys.ReadText(path)
			unit.State.Enabled = !strings.Contains(text, "[Install]") // static
			unit.setProperty("UnitFileState", "disabled")
			if unit.State.Enabled {
				unit.setProperty("UnitFileState", "static")
			}
		}
		unit.Found = true
		unit.Properties = slices.DeleteFunc(unit.Properties, func(p [2]string) bool { return p[0] == "LoadError" })
		unit.State.Masked = file.Target == os.DevNull
		unit.setProperty("LoadState", "loaded")
		unit.setProperty("FragmentPath", path)
	} else if fragment := unit.Property("FragmentPath"); fragment != "" && !m.sys.Exists(fragment) && !unit.State.Active {
		unit.Found = false
		unit.setProperty("LoadState", "not-found")
	}
	state, pending := m.sys.pending.units[unitKey{m.scope, unit.Name}]
	if !pending {
		return
	}
	state.Bounced = ""
	if state.Active && !unit.State.Active {
		unit.setProperty("ActiveState", "active")
		unit.setProperty("SubState", "running")
	} else if !state.Active && unit.State.Active {
		unit.setProperty("ActiveState", "inactive")
		unit.setProperty("SubState", "dead")
	}
	if state.Enabled != unit.State.Enabled || state.Masked != unit.State.Masked {
		unit.setProperty("UnitFileState", "disabled")
		if state.Enabled {
			unit.setProperty("UnitFileState", "enabled")
		}
	}
	if state.Masked {
		unit.setProperty("UnitFileState", "masked")
		unit.setProperty("LoadState", "masked")
	}
	unit.State = state
}

// pendingFile returns the file of a unit, or of its template, if a simulation wrote it.
func (m Systemd) pendingFile(name string) (string, change.FileState) {
	names := []string{name}
	if prefix, _, instance := strings.Cut(name, "@"); instance {
		names = append(names, prefix+"@"+filepath.Ext(name))
	}
	kind := "system"
	folders := []string{"/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"}
	if m.scope != "system" {
		kind = "user"
		folders = append([]string{m.sys.ExpandUser("~/.config")}, folders...)
	}
	for _, name := range names {
		for _, folder := range folders {
			path := filepath.Join(folder, "systemd", kind, name)
			if state, _ := m.sys.Lstat(path); state.IsPending() {
				return path, state
			}
		}
	}
	return "", change.FileState{}
}

// Control does start, stop, restart, reload, enable, disable, mask or unmask, and updates the
// unit's State.
func (m Systemd) Control(unit *Unit, verb string) error {
	after := unit.State
	switch verb {
	case "start", "stop":
		after.Active = verb == "start"
	case "restart", "reload":
		after.Active = true
		after.Bounced = verb
	case "enable", "disable":
		after.Enabled = verb == "enable"
	case "mask", "unmask":
		after.Masked = verb == "mask"
	}
	if m.sys.Simulated() && !m.sys.CheckMode() {
		if after.Masked && slices.Contains([]string{"start", "restart", "enable"}, verb) {
			return fmt.Errorf("failed to %s %s: Unit %[2]s is masked", verb, unit.Name)
		}
		if err := m.sys.needRoot("systemctl"); err != nil && m.scope != "user" {
			return err
		}
	}
	step := &change.Step[change.UnitState]{Before: unit.State, After: after}
	_, err := m.sys.Perform(m.command(verb, "--", unit.Name), change.Change{Kind: change.Unit, Name: unit.Name, Unit: step})
	if err == nil {
		unit.State = after
	}
	return err
}
