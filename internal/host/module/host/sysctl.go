package host

import (
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Sysctl keeps a kernel setting in a file, and in force.
type Sysctl struct {
	Name         string `arg:"name,required" alias:"key" doc:"The setting, such as vm.swappiness."`
	Value        string `arg:"value" alias:"val" doc:"Its value."`
	State        string `arg:"state" default:"present" choices:"present,absent" doc:"Whether the file should have it."`
	File         string `arg:"sysctl_file,path" default:"/etc/sysctl.conf" doc:"The file."`
	Reload       bool   `arg:"reload" default:"true" doc:"Load the file after a change."`
	Set          bool   `arg:"sysctl_set" default:"false" doc:"Also set the running kernel's value directly."`
	IgnoreErrors bool   `arg:"ignoreerrors" default:"false" doc:"Pass over settings that the kernel lacks."`
}

// Rules says which options go together.
func (Sysctl) Rules() argspec.Rules {
	return argspec.Rules{RequiredIf: []argspec.RequiredIf{{Option: "state", Is: "present", Needs: []string{"value"}}}}
}

// Run implements module.Module.
func (m Sysctl) Run(c *module.Call) (any, error) {
	m.Name = strings.TrimSpace(m.Name)
	m.Value = strings.TrimSpace(m.Value)
	present := m.State == "present"
	switch on, isBool := value.Bool(m.Value); {
	case c.Uname().System != "Linux":
		return module.Fallback("ansible.posix.sysctl")
	case m.Name == "":
		return nil, errors.New("name cannot be blank")
	case m.Value == "" && present:
		return nil, errors.New("value cannot be blank")
	case on:
		m.Value = "1"
	case isBool:
		m.Value = "0"
	}
	before, _, err := c.ReadAsLines(m.File)
	if err != nil {
		return nil, err
	}
	after, edited := m.edit(before)
	path := m.Name
	if first := strings.IndexAny(path, "./"); first >= 0 && path[first] == '.' {
		path = strings.NewReplacer(".", "/", "/", ".").Replace(path)
	}
	running := c.Setting("sysctl "+m.Name, c.ReadText("/proc/sys/"+path))
	var takesEffect []change.Change
	stale := present && !slices.Equal(strings.Fields(running), strings.Fields(m.Value))
	if stale {
		takesEffect = append(takesEffect, system.SettingChange("sysctl "+m.Name, running, m.Value))
	}
	if m.Set && stale {
		if err := m.apply(c, takesEffect, "-w", m.Name+"="+m.Value); err != nil {
			return nil, err
		}
		takesEffect = nil
	}
	if edited {
		if _, err := c.WriteFile(c.RealPath(m.File), system.Bytes([]byte(after)), system.WriteOptions{}); err != nil {
			return nil, err
		}
	}
	changed := edited || stale
	if m.Reload && changed {
		return nil, m.apply(c, takesEffect, "-p", m.File)
	}
	return nil, nil
}

// edit returns the file as it would be written, and whether the setting's value there differs.
func (m Sysctl) edit(before string) (after string, edited bool) {
	var text strings.Builder
	seen := map[string]string{}
	for line := range strings.Lines(before) {
		line = strings.TrimSpace(line)
		name, setting, assigns := strings.Cut(line, "=")
		if !assigns || line[0] == '#' || line[0] == ';' {
			text.WriteString(line + "\n")
			continue
		}
		name = strings.TrimSpace(name)
		setting = strings.TrimSpace(setting)
		_, repeated := seen[name]
		seen[name] = setting
		if name == m.Name {
			setting = m.Value
		}
		removed := name == m.Name && m.State == "absent"
		if !repeated && !removed {
			text.WriteString(name + "=" + setting + "\n")
		}
	}
	old, found := seen[m.Name]
	if m.State == "absent" {
		return text.String(), found
	} else if !found {
		text.WriteString(m.Name + "=" + m.Value + "\n")
	}
	return text.String(), old != m.Value
}

func (m Sysctl) apply(c *module.Call, changes []change.Change, args ...string) error {
	if m.IgnoreErrors {
		args = append([]string{"-e"}, args...)
	}
	output, err := c.Perform(c.Tool("sysctl", args...), changes...)
	// sysctl exits with 0 even after the kernel has refused a value.
	if strings.Contains(output.Stderr, `": Invalid argument`) || strings.Contains(output.Stderr, `": Read-only file system`) {
		err = errors.New(output.Stderr)
	}
	if err != nil {
		return module.Failf("Failed to reload sysctl: %w", err)
	}
	return nil
}
