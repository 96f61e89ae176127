package host

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/facts"
	"fixpoint/internal/host/system"
)

const hostnameFile = "/etc/hostname"

// Hostname sets the host's name, now and for the next boot.
type Hostname struct {
	Name string `arg:"name,required" doc:"The name."`
	Use  string `arg:"use" choices:"alpine,debian,freebsd,generic,macos,macosx,darwin,openbsd,openrc,redhat,sles,solaris,systemd" doc:"The way to set it; all but systemd, debian and alpine run through Python."`
}

// Run implements module.Module.
func (m Hostname) Run(c *module.Call) (any, error) {
	if m.Use == "" && c.ServiceManager() == "systemd" {
		m.Use = "systemd"
	}
	if m.Use == "" && c.OSRelease()["ID"] == "alpine" {
		m.Use = "alpine"
	}
	if !slices.Contains([]string{"systemd", "debian", "alpine"}, m.Use) {
		return module.Fallback("ansible.builtin.hostname")
	}
	if len(m.Name) > 64 {
		return nil, errors.New("name cannot be longer than 64 characters, try a shorter name")
	}
	current := c.Setting("hostname", c.Uname().Node)
	permanent := ""
	for line := range strings.Lines(c.ReadText(hostnameFile)) {
		if line[0] != '#' {
			permanent = cmp.Or(permanent, strings.TrimSpace(line))
		}
	}
	result := value.NewDict("name", m.Name)
	if current != m.Name || permanent != m.Name {
		if err := m.rename(c, current, permanent); err != nil {
			return nil, err
		}
		if current == m.Name {
			current = permanent
		}
		result.Set("diff", value.NewDict("before", "hostname = "+current+"\n", "after", "hostname = "+m.Name+"\n"))
	}
	short, _, _ := strings.Cut(m.Name, ".")
	node := m.Name
	if c.CheckMode() {
		node = c.Uname().Node
	}
	full := facts.FullName(c.System, node)
	_, domain, _ := strings.Cut(full, ".")
	result.Set("ansible_facts", value.NewDict(
		"ansible_hostname", short, "ansible_nodename", m.Name, "ansible_fqdn", full, "ansible_domain", domain))
	return result, nil
}

func (m Hostname) rename(c *module.Call, current, permanent string) error {
	if permanent != m.Name { // or a pretty name would be lost for nothing
		if err := m.keepForBoot(c); err != nil {
			return err
		}
	}
	now := c.Tool("hostnamectl", "--transient", "set-hostname", "--", m.Name)
	if m.Use == "alpine" {
		now = c.Tool("hostname", "--", m.Name)
	}
	_, err := c.Perform(now, system.SettingChange("hostname", current, m.Name))
	return err
}

func (m Hostname) keepForBoot(c *module.Call) error {
	if m.Use != "alpine" {
		output, err := c.Perform(c.Tool("hostnamectl", "--pretty", "--static", "set-hostname", "--", m.Name))
		if err != nil || !output.Simulated {
			return err
		}
	}
	// In a container the file is a mount point, and can only be written in place.
	options := system.WriteOptions{Attributes: system.Attributes{UnsafeWrites: true}}
	_, err := c.WriteFile(c.RealPath(hostnameFile), system.Bytes([]byte(m.Name+"\n")), options)
	return err
}
