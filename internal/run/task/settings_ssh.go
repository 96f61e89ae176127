package task

import (
	"strings"
	"time"

	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
)

func (s settings) readSSH(target *remote.Target) {
	defaults := s.config().Connection
	target.Host = s.text(target.Name, "ansible_ssh_host", "ansible_host")
	target.Port = s.number(s.k.Number(playbook.Port, defaults.Port), "ansible_ssh_port", "ansible_port")
	target.User = s.text(target.User, "ansible_ssh_user", "ansible_user")
	target.Password = s.text(defaults.Password, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
	if file := s.text(defaults.PrivateKeyFile, "ansible_ssh_private_key_file", "ansible_private_key_file"); file != "" {
		target.PrivateKeyFile = s.config().Abs(file)
	}
	target.PrivateKey = s.text(defaults.PrivateKey, "ansible_ssh_private_key", "ansible_private_key")
	target.PrivateKeyPassphrase = s.text(defaults.PrivateKeyPassphrase, "ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase")
	target.SSHArgs = s.text(defaults.SSHArgs, "ansible_ssh_args")
	target.SSHCommonArgs = s.text(defaults.SSHCommonArgs, "ansible_ssh_common_args")
	target.SSHExtraArgs = s.text(defaults.SSHExtraArgs, "ansible_ssh_extra_args")
	target.SSHExecutable = s.text(defaults.SSHExecutable, "ansible_ssh_executable")
	target.HostKeyChecking = s.flag(defaults.HostKeyChecking, "ansible_ssh_host_key_checking", "ansible_host_key_checking")
	target.Timeout = time.Duration(s.number(defaults.Timeout, "ansible_ssh_timeout")) * time.Second
	target.Retries = s.number(defaults.Retries, "ansible_ssh_retries")
	if strings.Contains(s.connection(), "paramiko") || s.isDevice() {
		s.readParamiko(target)
		return
	}
	target.NoTerminal = !s.flag(s.config().Bool("ssh.use_tty"), "ansible_ssh_use_tty")
	if s.text(s.config().Text("ssh.password_mechanism"), "ansible_ssh_password_mechanism") == "disable" {
		target.Password = ""
	}
	if provider := s.text(s.config().Text("ssh.pkcs11_provider"), "ansible_ssh_pkcs11_provider"); provider != "" {
		addOptions(target, "PKCS11Provider="+provider, "PreferredAuthentications=publickey") // so the password is the token's PIN
	}
}

func addOptions(target *remote.Target, options ...string) {
	for _, option := range options {
		target.SSHExtraArgs += " -o " + shlex.Quote(option)
	}
}

// readParamiko lays the settings of Ansible's other SSH client over those that the two share.
func (s settings) readParamiko(target *remote.Target) {
	cfg := s.config()
	// own reports whether a setting is given, and no variable that both clients read outranks it.
	own := func(setting string, shared ...string) bool {
		return cfg.IsSet(setting) && s.Var(shared...) == nil
	}
	number := func(setting string) int {
		v, _ := cfg.Setting(setting)
		n, _ := v.(int)
		return n
	}
	if own("paramiko_ssh.remote_user", "ansible_ssh_user", "ansible_user") && s.k.text(playbook.RemoteUser) == "" {
		target.User = cfg.Text("paramiko_ssh.remote_user")
	}
	if own("paramiko_ssh.port", "ansible_ssh_port", "ansible_port") && s.k.Number(playbook.Port, 0) == 0 {
		target.Port = number("paramiko_ssh.port")
	}
	if own("paramiko_ssh.private_key_file", "ansible_ssh_private_key_file", "ansible_private_key_file") {
		target.PrivateKeyFile = cfg.Abs(cfg.Text("paramiko_ssh.private_key_file"))
	}
	if own("paramiko_ssh.host_key_checking", "ansible_ssh_host_key_checking", "ansible_host_key_checking") {
		target.HostKeyChecking = cfg.Bool("paramiko_ssh.host_key_checking")
	}
	if own("paramiko_ssh.timeout", "ansible_ssh_timeout") {
		target.Timeout = time.Duration(number("paramiko_ssh.timeout")) * time.Second
	}
	target.Host = s.text(target.Host, "ansible_paramiko_host")
	target.Port = s.number(target.Port, "ansible_paramiko_port")
	target.User = s.text(target.User, "ansible_paramiko_user")
	target.Password = s.text(target.Password, "ansible_paramiko_password", "ansible_paramiko_pass")
	target.HostKeyChecking = s.flag(target.HostKeyChecking, "ansible_paramiko_host_key_checking")
	target.Timeout = time.Duration(s.number(int(target.Timeout/time.Second), "ansible_paramiko_timeout")) * time.Second
	if cfg.IsSet("paramiko_ssh.banner_timeout") { // here one limit covers connecting and the greeting
		setting, _ := cfg.Setting("paramiko_ssh.banner_timeout")
		seconds, _ := setting.(float64)
		target.Timeout = max(target.Timeout, time.Duration(seconds*float64(time.Second)))
	}
	target.NoTerminal = !cfg.Bool("paramiko_ssh.pty")
	if file := s.text("", "ansible_paramiko_private_key_file"); file != "" {
		target.PrivateKeyFile = cfg.Abs(file)
	}
	if proxy := s.text(cfg.Text("paramiko_ssh.proxy_command"), "ansible_paramiko_proxy_command"); proxy != "" {
		addOptions(target, "ProxyCommand="+proxy)
	}
	if cfg.Bool("paramiko_ssh.host_key_auto_add") {
		addOptions(target, "StrictHostKeyChecking=accept-new")
	}
	if !cfg.Bool("paramiko_ssh.record_host_keys") { // new keys go to the first file
		addOptions(target, "UserKnownHostsFile=/dev/null ~/.ssh/known_hosts")
	}
	if !cfg.Bool("paramiko_ssh.look_for_keys") && target.PrivateKeyFile == "" {
		addOptions(target, "IdentityFile=none")
	}
}
