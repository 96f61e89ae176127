package device

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

func platformOf(host task.Access) string {
	if v := host.Var("ansible_network_os"); v != nil {
		return value.Str(v)
	}
	return ""
}

// sshTarget is the device as the pools of connections know it.
func (a address) sshTarget() remote.Target {
	target := a.target
	target.Connection = "ssh"
	return target
}

func (d *Devices) address(host task.Access) address {
	target := host.SSHTarget()
	target.Connection = "ansible.netcommon." + shortName(host.Connection())
	if proxy := host.Var("ansible_libssh_proxy_command"); value.Truth(proxy) {
		target.SSHExtraArgs += " -o " + shlex.Quote("ProxyCommand="+value.Str(proxy))
	}
	target.Timeout = d.timeout(host, "ansible_connect_timeout", "PERSISTENT_CONNECT_TIMEOUT")
	if !target.HostKeyChecking { // unlike ssh, network_cli then neither reads nor records keys
		target.SSHExtraArgs += " -o UserKnownHostsFile=/dev/null -o GlobalKnownHostsFile=/dev/null"
	}
	for _, algorithms := range []struct{ option, variable string }{
		{"KexAlgorithms", "ansible_libssh_key_exchange_algorithms"},
		{"HostKeyAlgorithms", "ansible_libssh_hostkeys"},
		{"PubkeyAcceptedAlgorithms", "ansible_libssh_publickey_algorithms"},
	} {
		if names := texts(host.Var(algorithms.variable)); len(names) > 0 {
			list := strings.ReplaceAll(strings.Join(names, ","), " ", "")
			target.SSHExtraArgs += fmt.Sprintf(" -o %s=%s", algorithms.option, list)
		}
	}
	return address{target, platformOf(host)}
}

func (d *Devices) timeout(host task.Access, variable, setting string) time.Duration {
	configured, _ := d.Config.Setting(setting)
	seconds, _ := configured.(int)
	return time.Duration(host.Number(variable, seconds)) * time.Second
}

// texts reads a variable that holds a text or several, each perhaps as a pattern with flags.
func texts(v value.Value) (found []string) {
	items := []value.Value{v}
	if list, ok := v.(*value.List); ok || v == nil {
		items = list.Items()
	}
	for _, item := range items {
		if pattern, ok := item.(*value.Dict); ok {
			item = withFlags(pattern)
		}
		found = append(found, value.Str(item))
	}
	return found
}

// withFlags writes a flag such as re.I into its pattern.
func withFlags(pattern *value.Dict) string {
	if !pattern.Has("flags") {
		return pattern.Text("pattern")
	}
	flag := cmp.Or(strings.TrimPrefix(pattern.Text("flags"), "re."), "i")
	return "(?" + strings.ToLower(flag[:1]) + ")" + pattern.Text("pattern")
}

func (d *Devices) options(s *task.Step) (cli.Options, error) {
	host := s.Access
	platform, err := cli.FindPlatform(platformOf(host))
	options := cli.Options{
		Platform: platform,
		Timeout:  d.timeout(host, "ansible_command_timeout", "PERSISTENT_COMMAND_TIMEOUT"),
		Prompts:  texts(host.Var("ansible_terminal_stdout_re")),
		Errors:   texts(host.Var("ansible_terminal_stderr_re")),
	}
	answers := texts(host.Var("ansible_terminal_initial_answer"))
	for i, prompt := range texts(host.Var("ansible_terminal_initial_prompt")) {
		question := cli.Question{Pattern: prompt}
		if len(answers) > 0 { // the last answer serves the remaining prompts
			question.Answer = answers[min(i, len(answers)-1)]
		}
		options.LoginQuestions = append(options.LoginQuestions, question)
	}
	if d.Trace != nil && !s.NoLog {
		options.Trace = func(step string) { d.Trace(cmp.Or(s.Delegate, s.Host), step) }
	}
	return options, err
}
