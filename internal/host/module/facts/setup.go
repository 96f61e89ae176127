// Package facts holds the modules that describe a host.
package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/fnmatch"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Setup]("ansible.builtin.setup", "Gather facts about a host.").OnlyReading().WithFacts(),
	}
}

// Setup gathers facts.
type Setup struct {
	Subsets  []string `arg:"gather_subset" default:"all" doc:"Which groups of facts to gather; a leading ! leaves one out."`
	Filter   []string `arg:"filter" default:"" doc:"Return only facts that match one of these patterns."`
	FactPath string   `arg:"fact_path,path" default:"/etc/ansible/facts.d" doc:"The folder of local facts."`
	Timeout  int      `arg:"gather_timeout" default:"10" doc:"Seconds to wait for a mount or a program that describes the host."`
}

// A probe is one collector's view of the host. Collectors run side by side, and only read.
type probe struct {
	*system.System
	options  Setup
	facts    *value.Dict // without their prefix
	warnings []string
}

func (p *probe) set(pairs ...value.Value) {
	for i := 0; i < len(pairs); i += 2 {
		p.facts.Set(pairs[i], pairs[i+1])
	}
}

func (p *probe) timeout() time.Duration {
	return time.Duration(max(p.options.Timeout, 1)) * time.Second
}

// ask returns what a program prints, or "" if it is not there or fails.
func (p *probe) ask(program string, args ...string) string {
	command := p.Tool(program, args...)
	command.Timeout = p.timeout()
	output, err := p.MustQuery(command)
	if err != nil {
		return ""
	}
	return output.Stdout
}

// listed returns the names in a folder in its own order, which Ansible's facts keep.
func (p *probe) listed(folder string) []string {
	names, _ := p.ReadDirUnsorted(folder)
	return names
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}

// orNone returns text, or None for no text.
func orNone(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

// A collector gathers one subset.
type collector struct {
	name    string
	minimal bool
	collect func(*probe)
	aliases string // other subsets that mean this one
	needs   string // subsets that come with it
}

func collectors() []collector {
	return []collector{
		{"platform", true, platform, "system kernel kernel_version machine python_version architecture machine_id", ""},
		{"distribution", true, distribution, "distribution_version distribution_release distribution_major_version os_family", ""},
		{"lsb", true, lsb, "", ""},
		{"selinux", true, selinux, "", ""},
		{"apparmor", true, apparmor, "", ""},
		{"chroot", false, chroot, "is_chroot", ""},
		{"fips", true, func(p *probe) { p.set("fips", p.ReadText("/proc/sys/crypto/fips_enabled") == "1") }, "", ""},
		{"python", true, python, "", ""},
		{"caps", true, capabilities, "system_capabilities system_capabilities_enforced", ""},
		{"pkg_mgr", true, func(p *probe) { p.set("pkg_mgr", p.PackageManager()) }, "", "distribution"},
		{"service_mgr", true, func(p *probe) { p.set("service_mgr", p.ServiceManager()) }, "", "platform distribution"},
		{"cmdline", true, kernelArguments, "", ""},
		{"date_time", true, dateTime, "", ""},
		{"env", true, environment, "", ""},
		{"loadavg", false, load, "", ""},
		{"ssh_pub_keys", true, hostKeys, "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public " +
			"ssh_host_key_ecdsa_public ssh_host_key_ed25519_public", ""},
		{"user", true, user, "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids", ""},
		{"systemd", false, systemd, "", ""},
		{"virtual", false, virtual, "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host", ""},
		{"hardware", false, hardware, "processor processor_cores processor_count mounts devices", "platform"},
		{"dns", true, resolver, "", ""},
		{"fibre_channel_wwn", false, fibreChannel, "", ""},
		{"network", false, network, "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses", "platform distribution"},
		{"iscsi", false, iscsi, "", ""},
		{"nvme", false, nvme, "", ""},
		{"local", true, local, "", ""},
		{"facter", false, facter, "", ""},
		{"ohai", false, func(p *probe) { foreign(p, "ohai") }, "", ""},
	}
}

func (c collector) subsets() []string { return append(strings.Fields(c.aliases), c.name) }

// choose returns the collectors that subsets ask for. A subset that is named outright wins over
// one that is left out.
func choose(subsets []string) ([]collector, error) {
	all := collectors()
	valid := []string{"all"}
	for _, c := range all {
		valid = append(valid, c.subsets()...)
	}
	for _, subset := range subsets {
		if !strings.HasPrefix(subset, "!") && subset != "min" && !slices.Contains(valid, subset) {
			slices.Sort(valid)
			return nil, module.Failf("Bad subset '%s' given to Ansible. gather_subset options allowed: %s", subset, strings.Join(valid, ", "))
		}
	}
	has := func(subset string) bool { return slices.Contains(subsets, subset) }
	var wanted []string
	for _, c := range all {
		inMinimum := c.minimal && !has("!min")
		// As in Ansible, all with !min keeps those minimal collectors that have other names too.
		partOfAll := !c.minimal || c.aliases != ""
		inAll := partOfAll && has("all") && !has("!all")
		implied := inMinimum || inAll
		if has("!" + c.name) {
			implied = false
		}
		if implied || slices.ContainsFunc(c.subsets(), has) {
			wanted = append(append(wanted, c.name), strings.Fields(c.needs)...)
		}
	}
	return slices.DeleteFunc(all, func(c collector) bool { return !slices.Contains(wanted, c.name) }), nil
}

// Run implements module.Module.
func (m Setup) Run(c *module.Call) (any, error) {
	if len(m.Subsets) == 0 {
		m.Subsets = []string{"all"}
	}
	chosen, err := choose(m.Subsets)
	if err != nil {
		return nil, err
	}
	finished := make([]chan *probe, len(chosen))
	for i, collector := range chosen {
		finished[i] = make(chan *probe, 1)
		go func() {
			p := &probe{System: c.System, options: m, facts: value.NewDict()}
			defer func() {
				if cause := recover(); cause != nil {
					p.warnings = append(p.warnings, fmt.Sprintf("gathering the %s facts failed: %v", collector.name, cause))
				}
				finished[i] <- p
			}()
			collector.collect(p)
		}()
	}
	facts := value.NewDict()
	for i, collector := range chosen {
		p := <-finished[i]
		prefix := "ansible"
		if collector.name == "facter" || collector.name == "ohai" {
			prefix = collector.name
		}
		for name, fact := range p.facts.Named() {
			m.keep(facts, prefix+"_"+strings.ReplaceAll(name, "-", "_"), fact)
		}
		for _, warning := range p.warnings {
			c.Warn("%s", warning)
		}
	}
	m.keep(facts, "gather_subset", value.ListOf(m.Subsets))
	m.keep(facts, "module_setup", true)
	return value.NewDict("ansible_facts", facts), c.Context().Err()
}

func (m Setup) keep(facts *value.Dict, name string, fact value.Value) {
	if len(m.Filter) == 0 || slices.ContainsFunc(m.Filter, func(pattern string) bool {
		return fnmatch.Match(cmp.Or(pattern, "*"), name) || fnmatch.Match("ansible_"+pattern, name)
	}) {
		facts.Set(name, fact)
	}
}
