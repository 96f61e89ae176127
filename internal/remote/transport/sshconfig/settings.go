package sshconfig

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Settings are the options in force for one host. As in ssh, the first value given wins.
type Settings struct {
	// Beyond names a setting that only the system's ssh can honour, if there is one.
	Beyond string
	// File is the argument of -F.
	File string

	reader            *Reader
	alias             string
	values            map[string][]string
	final, wantsFinal bool
}

// Resolve returns the settings of `ssh ARGS HOST`.
func (r *Reader) Resolve(host string, args []string) (*Settings, error) {
	s := &Settings{reader: r, alias: host, values: map[string][]string{}}
	if err := s.parseArgs(args); err != nil {
		return nil, err
	}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		s.alias = host[at+1:]
		s.set(directive{keyword: "user", words: []string{host[:at]}})
	}
	if err := r.applyFiles(s); err != nil {
		return nil, err
	}
	if s.wantsFinal {
		s.final = true
		if err := r.applyFiles(s); err != nil {
			return nil, err
		}
	}
	for keyword, words := range s.values {
		if !honoured(keyword, strings.ToLower(words[0])) && !Matches(strings.Split(strings.ToLower(s.Get("ignoreunknown")), ","), keyword) {
			s.Beyond = keyword
		}
	}
	return s, nil
}

func (s *Settings) parseArgs(args []string) error {
	withArgument := map[byte]string{'i': "identityfile", 'p': "port", 'l': "user", 'J': "proxyjump", 'c': "ciphers", 'm': "macs", 'S': "controlpath", 'o': "", 'F': ""}
	switches := map[byte]string{'A': "forwardagent yes", 'a': "forwardagent no", '4': "addressfamily inet", '6': "addressfamily inet6"}
	for len(args) > 0 {
		flags, isFlag := strings.CutPrefix(args[0], "-")
		if !isFlag {
			s.Beyond = args[0]
			return nil
		}
		for args = args[1:]; flags != ""; {
			flag := flags[0]
			flags = flags[1:]
			keyword, takesArgument := withArgument[flag]
			if !takesArgument {
				if d, err := parseDirective(switches[flag]); err == nil {
					s.set(d)
				} else if strings.IndexByte("CqvtTxkM2", flag) < 0 {
					s.Beyond = "-" + string(flag)
					return nil
				}
				continue
			}
			if flags == "" {
				if len(args) == 0 {
					return fmt.Errorf("ssh option -%c needs an argument", flag)
				}
				flags, args = args[0], args[1:]
			}
			if err := s.option(flag, keyword, flags); err != nil {
				return err
			}
			flags = ""
		}
	}
	return nil
}

func (s *Settings) option(flag byte, keyword, argument string) error {
	switch flag {
	case 'F':
		s.File = argument
	case 'o':
		d, err := parseDirective(argument)
		if err != nil {
			return fmt.Errorf("ssh option -o %s: %w", argument, err)
		}
		s.set(d)
	default:
		s.set(directive{keyword: keyword, words: []string{argument}})
	}
	return nil
}

func (s *Settings) set(d directive) {
	switch d.keyword {
	case "identityfile", "certificatefile", "sendenv":
		for _, word := range d.words {
			if !slices.Contains(s.values[d.keyword], word) {
				s.values[d.keyword] = append(s.values[d.keyword], word)
			}
		}
		return
	case "proxyjump", "proxycommand": // whichever comes first shuts out the other
		if s.values["proxyjump"] != nil || s.values["proxycommand"] != nil {
			return
		}
	case "challengeresponseauthentication":
		d.keyword = "kbdinteractiveauthentication"
	case "pubkeyacceptedkeytypes":
		d.keyword = "pubkeyacceptedalgorithms"
	}
	if s.values[d.keyword] == nil {
		s.values[d.keyword] = d.words
	}
}

// honoured reports whether the built-in client does what a setting asks, or loses nothing by it.
func honoured(keyword, setting string) bool {
	switch keyword {
	case "hostname", "user", "port", "identityfile", "certificatefile", "identitiesonly", "identityagent",
		"userknownhostsfile", "globalknownhostsfile", "stricthostkeychecking", "hostkeyalias", "hashknownhosts",
		"proxyjump", "proxycommand", "connecttimeout", "connectionattempts", "serveraliveinterval", "serveralivecountmax",
		"ciphers", "macs", "kexalgorithms", "hostkeyalgorithms", "pubkeyacceptedalgorithms", "preferredauthentications",
		"pubkeyauthentication", "passwordauthentication", "kbdinteractiveauthentication", "forwardagent",
		"sendenv", "setenv", "addressfamily", "batchmode", "gssapiauthentication", "ignoreunknown":
		return true
	case "controlmaster", "controlpath", "controlpersist", "compression", "loglevel", "tcpkeepalive", "ipqos",
		"requesttty", "addkeystoagent", "usekeychain", "updatehostkeys", "visualhostkey", "fingerprinthash", "protocol",
		"numberofpasswordprompts", "forwardx11trusted", "forwardx11timeout", "escapechar", "useroaming",
		"gssapidelegatecredentials", "gssapikexalgorithms", "casignaturealgorithms", "requiredrsasize", "rekeylimit",
		"exitonforwardfailure", "xauthlocation", "syslogfacility", "obscurekeystroketiming", "warnweakcrypto":
		return true
	}
	return setting == "no" || setting == "none" || setting == "false"
}

// Get returns a setting, or "". The keyword is in lower case.
func (s *Settings) Get(keyword string) string {
	if words := s.values[keyword]; len(words) > 0 {
		return words[0]
	}
	return ""
}

// All returns every word of a setting.
func (s *Settings) All(keyword string) []string { return s.values[keyword] }

// Is returns a setting of yes or no.
func (s *Settings) Is(keyword string, otherwise bool) bool {
	switch strings.ToLower(s.Get(keyword)) {
	case "":
		return otherwise
	case "no", "false", "off":
		return false
	}
	return true
}

// Int returns a setting that is a positive number.
func (s *Settings) Int(keyword string, otherwise int) int {
	if n, err := strconv.Atoi(s.Get(keyword)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

// Duration returns a setting such as 30 or 2m.
func (s *Settings) Duration(keyword string, otherwise time.Duration) time.Duration {
	if d, err := time.ParseDuration(s.Get(keyword)); err == nil && d > 0 {
		return d
	}
	return cmp.Or(time.Duration(s.Int(keyword, 0))*time.Second, otherwise)
}

// HostName is the real name or address of the host.
func (s *Settings) HostName() string {
	return strings.ReplaceAll(cmp.Or(s.Get("hostname"), "%h"), "%h", s.alias)
}

// Port is the host's port.
func (s *Settings) Port() string { return cmp.Or(s.Get("port"), "22") }

// User is the account to log in to.
func (s *Settings) User() string { return cmp.Or(s.Get("user"), s.reader.LocalUser) }

// Expand replaces ssh's tokens, such as %h.
func (s *Settings) Expand(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer("%%", "%", "%h", s.HostName(), "%p", s.Port(), "%r", s.User(), "%n", s.alias,
		"%d", s.reader.Home, "%u", s.reader.LocalUser, "%i", strconv.Itoa(os.Getuid()), "%l", local, "%L", short,
		"%k", cmp.Or(s.Get("hostkeyalias"), s.alias)).Replace(text)
}

// Path expands ~, ${VARIABLE} and tokens in a file's name.
func (s *Settings) Path(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "%d" + path[1:]
	}
	if strings.Contains(path, "${") {
		path = os.Expand(path, s.reader.Getenv)
	}
	return s.Expand(path)
}

// Algorithms applies a list such as "+a,b", "-a*" or "a,b" to the defaults, keeping to those available.
func (s *Settings) Algorithms(keyword string, defaults, available []string) []string {
	setting := s.Get(keyword)
	if setting == "" {
		return defaults
	}
	patterns := strings.Split(strings.TrimLeft(setting, "+-^"), ",")
	var named []string
	for _, pattern := range patterns {
		for _, name := range available {
			if Matches([]string{pattern}, name) && !slices.Contains(named, name) {
				named = append(named, name)
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(defaults), func(name string) bool { return slices.Contains(named, name) })
	switch setting[0] {
	case '-':
		return others
	case '^':
		return append(named, others...)
	case '+':
		return append(slices.Clone(defaults), slices.DeleteFunc(named, func(name string) bool { return slices.Contains(defaults, name) })...)
	}
	return named
}
