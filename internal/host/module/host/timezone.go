package host

import (
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

const (
	localTime = "/etc/localtime"
	zones     = "/usr/share/zoneinfo/"
)

// Timezone sets the host's time zone, and what its hardware clock shows.
type Timezone struct {
	Name  *string `arg:"name" doc:"The zone, such as Europe/Oslo."`
	Clock string  `arg:"hwclock" alias:"rtc" choices:"local,UTC" doc:"The time that the hardware clock keeps."`
}

// Rules says which options go together.
func (Timezone) Rules() argspec.Rules {
	return argspec.Rules{RequiredOneOf: [][]string{{"hwclock", "name"}}}
}

// Run implements module.Module. It reads the files that timedatectl would, which saves starting its service.
func (m Timezone) Run(c *module.Call) (any, error) {
	link, _ := c.Lstat(localTime)
	zone, isNamed := strings.CutPrefix(strings.TrimPrefix(link.Target, ".."), zones)
	if !isNamed || c.ServiceManager() != "systemd" || !c.HasProgram("timedatectl") || !c.Exists("/run/dbus/system_bus_socket") {
		return module.Fallback("community.general.timezone")
	}
	before, after := value.NewDict(), value.NewDict()
	var executed []string
	set := func(option, setting, current, wanted string, args ...string) error {
		before.Set(option, current)
		after.Set(option, wanted)
		if current == wanted {
			return nil
		}
		command := c.Tool("timedatectl", args...)
		executed = append(executed, "executed `"+strings.Join(command.Args, " ")+"`")
		_, err := c.Perform(command, system.SettingChange(setting, current, wanted))
		return err
	}
	if m.Name != nil {
		if state, _ := c.Stat(zones + *m.Name); !state.IsRegular() {
			return nil, system.Missing("Error message:\ngiven timezone %q is not available", *m.Name)
		}
	}
	if m.Clock != "" {
		const setting = "hardware clock"
		current := "UTC"
		if strings.HasSuffix(c.ReadText("/etc/adjtime"), "\nLOCAL") {
			current = "local"
		}
		isLocal := map[string]string{"local": "yes", "UTC": "no"}[m.Clock]
		if err := set("hwclock", setting, c.Setting(setting, current), m.Clock, "set-local-rtc", isLocal); err != nil {
			return nil, err
		}
	}
	if m.Name != nil {
		if err := set("name", "time zone", zone, *m.Name, "set-timezone", *m.Name); err != nil {
			return nil, err
		}
		if zone != *m.Name && c.Simulated() {
			if err := c.Symlink(".."+zones+*m.Name, localTime); err != nil {
				return nil, err
			}
		}
	}
	result := value.NewDict("diff", value.NewDict("before", before, "after", after))
	if len(executed) > 0 && !c.CheckMode() {
		result.Set("msg", strings.Join(executed, "\n"))
	}
	return result, nil
}
