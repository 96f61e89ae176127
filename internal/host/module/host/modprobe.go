package host

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

const (
	loadedAtBoot  = "/etc/modules-load.d"
	moduleOptions = "/etc/modprobe.d"
)

// Modprobe loads or unloads a kernel module, now and at boot.
type Modprobe struct {
	Name       string `arg:"name,required" doc:"The module."`
	Params     string `arg:"params" default:"" doc:"Its options, as name=value with spaces between."`
	State      string `arg:"state" default:"present" choices:"absent,present" doc:"Whether it is loaded now."`
	Persistent string `arg:"persistent" default:"disabled" choices:"disabled,absent,present" doc:"Whether it is loaded at boot; disabled leaves that alone."`
}

// Run implements module.Module.
func (m Modprobe) Run(c *module.Call) (any, error) {
	if _, err := c.FindProgram("modprobe"); err != nil {
		return nil, err
	}
	result := value.NewDict("name", m.Name, "params", m.Params, "state", m.State)
	if err := m.load(c, result); err != nil || m.Persistent == "disabled" {
		return result, err
	}
	return result, m.persist(c)
}

func (m Modprobe) found(c *module.Call) (state string, err error) {
	loaded, err := c.ReadFile("/proc/modules")
	if err != nil || strings.Contains("\n"+string(loaded), "\n"+strings.ReplaceAll(m.Name, "-", "_")+" ") {
		return "present", err
	}
	builtIn, err := c.ReadFile("/lib/modules/" + c.Uname().Release + "/modules.builtin")
	if strings.Contains(string(builtIn)+"\n", "/"+m.Name+".ko\n") {
		return "present", err
	}
	return "absent", err
}

func (m Modprobe) load(c *module.Call, result *value.Dict) error {
	found, err := m.found(c)
	name := "kernel module " + m.Name
	current := c.Setting(name, found)
	if err != nil || current == m.State {
		return err
	}
	args := []string{"-r", m.Name}
	if m.State == "present" {
		args, err = shlex.Split(m.Params)
		if err != nil {
			return err
		}
		args = slices.Insert(args, 0, m.Name)
	}
	made := system.SettingChange(name, current, m.State)
	if c.Simulated() {
		if output, err := c.MustQuery(c.Tool("modprobe", slices.Insert(args, 0, "-n")...)); err != nil {
			return missingIf(c.PendingArrivals() != "" && output.Code != 0, err)
		}
		c.Record(made)
		return nil
	}
	if err := c.Admit(made); err != nil {
		return err
	}
	if _, err := c.Perform(c.Tool("modprobe", args...)); err != nil {
		return err
	}
	// The name may be an alias, or stand for a command that loads nothing.
	found, err = m.found(c)
	if found == m.State || m.State == "absent" {
		c.Record(made)
	} else if output, _ := c.Query(c.Tool("modprobe", slices.Insert(args, 0, "-n", "--first-time")...)); output.Code != 0 {
		c.Warn("%s", output.Stderr)
	}
	return err
}

// missingIf marks a failure as one that a pending package may mend.
func missingIf(mayArrive bool, err error) error {
	if mayArrive {
		return system.Missing("%v", err)
	}
	return err
}

func (m Modprobe) persist(c *module.Call) error {
	const rest = ` *(?:[#;].*)?$`
	name := regexp.QuoteMeta(m.Name)
	loads := mentionsIn(c, loadedAtBoot, regexp.MustCompile(`(?m)^ *(`+name+`)`+rest))
	options := mentionsIn(c, moduleOptions, regexp.MustCompile(`(?m)^options `+name+` (\w+=\S+)`+rest))
	if m.Persistent == "absent" {
		if err := loads.commentOut(c); err != nil {
			return err
		}
		return options.commentOut(c)
	}
	if len(loads.values) == 0 {
		if err := overwrite(c, filepath.Join(loadedAtBoot, m.Name+".conf"), m.Name+"\n"); err != nil {
			return err
		}
	}
	wanted := strings.Fields(m.Params)
	if slices.Equal(slices.Compact(slices.Sorted(slices.Values(wanted))), slices.Sorted(maps.Keys(options.values))) {
		return nil
	}
	if err := options.commentOut(c); err != nil {
		return err
	}
	for i, option := range wanted {
		wanted[i] = "options " + m.Name + " " + option
	}
	return overwrite(c, filepath.Join(moduleOptions, m.Name+".conf"), strings.Join(wanted, "\n")+"\n")
}

// mentions are the lines about a module in a folder's files.
type mentions struct {
	pattern *regexp.Regexp
	files   map[string]string // those that have any, with their content
	values  map[string]bool   // what the pattern's group has matched
}

func mentionsIn(c *module.Call, folder string, pattern *regexp.Regexp) mentions {
	found := mentions{pattern, map[string]string{}, map[string]bool{}}
	names, _ := c.ReadDir(folder)
	for _, name := range names {
		path := filepath.Join(folder, name)
		text, _, _ := c.ReadAsLines(path)
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			found.files[path] = text
			found.values[match[1]] = true
		}
	}
	return found
}

func (m mentions) commentOut(c *module.Call) error {
	for _, path := range slices.Sorted(maps.Keys(m.files)) {
		lines := slices.Collect(strings.Lines(m.pattern.ReplaceAllString(m.files[path], "#$0")))
		if err := overwrite(c, path, strings.Join(lines, "\n")); err != nil { // Ansible too puts a blank line after each
			return err
		}
	}
	return nil
}

func overwrite(c *module.Call, path, text string) error {
	_, err := c.WriteFile(c.RealPath(path), system.Bytes([]byte(text)), system.WriteOptions{})
	return err
}
