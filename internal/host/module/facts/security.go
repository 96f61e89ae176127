package facts

import (
	"cmp"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
)

func selinux(p *probe) {
	facts := value.NewDict("status", "disabled")
	if p.SELinux() {
		config := p.Settings("/etc/selinux/config")
		mode := "permissive"
		if p.ReadText("/sys/fs/selinux/enforce") == "1" {
			mode = "enforcing"
		}
		facts = value.NewDict("status", "enabled", "policyvers", number(p.ReadText("/sys/fs/selinux/policyvers")),
			"config_mode", cmp.Or(config["SELINUX"], "unknown"), "mode", mode, "type", cmp.Or(config["SELINUXTYPE"], "unknown"))
	}
	p.set("selinux_python_present", true, "selinux", facts)
}

func apparmor(p *probe) {
	status := "disabled"
	if p.Exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	p.set("apparmor", value.NewDict("status", status))
}

func capabilities(p *probe) {
	if !p.HasProgram("capsh") {
		p.set("system_capabilities_enforced", "N/A", "system_capabilities", "N/A")
		return
	}
	_, rest, _ := strings.Cut(p.ReadText("/proc/self/status"), "CapEff:")
	line, _, _ := strings.Cut(rest, "\n")
	held, _ := strconv.ParseUint(strings.TrimSpace(line), 16, 64)
	enforced := "True"
	names := []string{""}
	if held == 1<<(number(p.ReadText("/proc/sys/kernel/cap_last_cap"))+1)-1 {
		enforced, names = "False", nil
	} else if held != 0 {
		current, _, _ := strings.Cut(p.ask("capsh", "--print"), "\n")
		names = strings.Split(strings.TrimSpace(append(strings.Split(current, "="), "")[1]), ",")
	}
	p.set("system_capabilities_enforced", enforced, "system_capabilities", value.ListOf(names))
}
