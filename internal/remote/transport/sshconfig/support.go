package sshconfig

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// honoured reports whether the built-in client does what a setting asks, or loses nothing by
// leaving it. Any other goes to the system's ssh, as does a value that cannot be read: ssh then
// obeys it or says what is wrong with it. So no restriction is ever dropped.
func (s *Settings) honoured(keyword string) bool {
	setting := strings.ToLower(s.Get(keyword))
	among := func(choices string) bool { return slices.Contains(strings.Fields(choices), setting) }
	off := among("no false none")
	switch keyword {
	// Obeyed.
	case "hostname", "user", "identityfile", "certificatefile", "identityagent", "forwardagent",
		"userknownhostsfile", "globalknownhostsfile", "hostkeyalias", "proxyjump", "proxycommand",
		"connecttimeout", "connectionattempts", "serveraliveinterval", "serveralivecountmax",
		"ciphers", "macs", "kexalgorithms", "hostkeyalgorithms", "pubkeyacceptedalgorithms", "casignaturealgorithms",
		"preferredauthentications", "sendenv", "setenv", "ignoreunknown":
		return true
	case "identitiesonly", "hashknownhosts", "batchmode", "gssapiauthentication",
		"pubkeyauthentication", "passwordauthentication", "kbdinteractiveauthentication":
		return among("yes no true false")
	case "stricthostkeychecking":
		return among("yes no true false off ask accept-new")
	case "addressfamily":
		return among("any inet inet6")
	case "port", "requiredrsasize", "numberofpasswordprompts":
		_, err := strconv.ParseUint(setting, 10, 16)
		return err == nil

	// These concern only ssh's own messages and speed, or a feature that another setting turns on.
	case "controlmaster", "controlpath", "controlpersist", "compression", "loglevel", "tcpkeepalive", "ipqos",
		"requesttty", "addkeystoagent", "updatehostkeys", "visualhostkey", "fingerprinthash", "protocol",
		"forwardx11trusted", "forwardx11timeout", "escapechar", "useroaming", "gssapidelegatecredentials",
		"gssapikexalgorithms", "hostbasedacceptedalgorithms", "exitonforwardfailure", "xauthlocation", "syslogfacility",
		"obscurekeystroketiming", "warnweakcrypto":
		return true

	case "usekeychain": // only Apple's ssh knows it
		return off || s.ignoredOffMacOS(keyword)
	case "sessiontype": // here "none" asks for something
		return setting == "default"
	}
	return off
}

func (s *Settings) ignoredOffMacOS(keyword string) bool {
	return runtime.GOOS != "darwin" && MatchesHost(s.Get("ignoreunknown"), keyword)
}
