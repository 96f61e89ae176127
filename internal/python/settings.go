package python

import (
	"cmp"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/load/config"
)

// These settings shape a module's process under Ansible, so they hold for native modules too.

// Chosen returns the interpreter that is set or was discovered for a host, or "".
func Chosen(cfg *config.Config, vars Vars) string {
	chosen := cmp.Or(vars.text("ansible_python_interpreter"), cfg.Text("INTERPRETER_PYTHON"))
	if strings.HasPrefix(chosen, "auto") {
		return vars.text(pyworker.DiscoveredFact)
	}
	return chosen
}

// Candidates lists the interpreters among which to discover a host's Python, or nil if that is known.
func Candidates(cfg *config.Config, vars Vars) []string {
	if Chosen(cfg, vars) != "" {
		return nil
	}
	var names []string
	switch given := vars("ansible_interpreter_python_fallback").(type) {
	case nil:
		// A minimal RHEL 8 has only the last.
		return append(append(names, cfg.List("INTERPRETER_PYTHON_FALLBACK")...), "/usr/libexec/platform-python")
	case *value.List:
		for _, name := range given.Items() {
			names = append(names, value.Str(name))
		}
	default:
		names = strings.Fields(strings.ReplaceAll(value.Str(given), ",", " "))
	}
	return append(names, "/usr/bin/python3")
}

// OpenFiles returns the soft limit on open files that a module is to have, or 0.
func OpenFiles(cfg *config.Config, vars Vars) int {
	limit, _ := strconv.Atoi(cmp.Or(vars.text("ansible_python_module_rlimit_nofile"), cfg.Text("PYTHON_MODULE_RLIMIT_NOFILE")))
	return max(limit, 0)
}

// Log says how a module writes to the host's syslog. It is nil under no_target_syslog.
func Log(cfg *config.Config, vars Vars, name string) *wire.Log {
	silent, set := value.Bool(vars("ansible_no_target_syslog"))
	if !set {
		silent = cfg.Bool("DEFAULT_NO_TARGET_SYSLOG")
	}
	if silent {
		return nil
	}
	return &wire.Log{
		Name:     name,
		Facility: cmp.Or(vars.text("ansible_syslog_facility"), cfg.Text("DEFAULT_SYSLOG_FACILITY")),
		Prefix:   cmp.Or(vars.text("ansible_target_log_info"), cfg.Text("TARGET_LOG_INFO")),
	}
}
