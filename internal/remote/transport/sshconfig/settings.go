package sshconfig

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"maps"
	"os"
	"os/user"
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
	finalName         string // of the host, in the final pass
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
		s.finalName = s.HostName()
		s.final = true
		if err := r.applyFiles(s); err != nil {
			return nil, err
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(s.values)) {
		if !s.honoured(keyword) {
			s.Beyond = keyword
		}
	}
	return s, nil
}

func (s *Settings) set(d directive) {
	switch d.keyword {
	case "sendenv":
		for _, word := range d.words {
			s.sendEnv(word)
		}
		return
	case "identityfile", "certificatefile":
		for _, word := range d.words {
			if !slices.Contains(s.values[d.keyword], word) {
				s.values[d.keyword] = append(s.values[d.keyword], word)
			}
		}
		return
	case "proxyjump", "proxycommand": // whichever comes first shuts out the other
		if s.Get("proxyjump") == "none" && d.keyword == "proxycommand" && d.words[0] != "none" {
			s.Beyond = "ProxyCommand after ProxyJump none" // versions of ssh differ on it
		}
		if s.values["proxyjump"] != nil || s.values["proxycommand"] != nil {
			return
		}
	case "challengeresponseauthentication":
		d.keyword = "kbdinteractiveauthentication"
	case "rsaminsize":
		d.keyword = "requiredrsasize"
	case "pubkeyacceptedkeytypes":
		d.keyword = "pubkeyacceptedalgorithms"
	}
	if s.values[d.keyword] == nil {
		s.values[d.keyword] = d.words
	}
}

// sendEnv adds a pattern, or with a leading "-" removes those that fit it.
func (s *Settings) sendEnv(word string) {
	names := s.values["sendenv"]
	if unwanted, ok := strings.CutPrefix(word, "-"); ok {
		s.values["sendenv"] = slices.DeleteFunc(names, func(name string) bool { return fits(unwanted, name) })
	} else {
		s.values["sendenv"] = append(names, word)
	}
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
	if s.final {
		return s.finalName
	}
	name := strings.NewReplacer("%%", "%", "%h", s.alias).Replace(cmp.Or(s.Get("hostname"), "%h"))
	if strings.ContainsAny(name, ":%") { // an IPv6 address may name an interface
		return name
	}
	return strings.ToLower(name)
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
	hash := fmt.Sprintf("%x", sha1.Sum([]byte(local+s.HostName()+s.Port()+s.User())))
	return strings.NewReplacer("%%", "%", "%h", s.HostName(), "%p", s.Port(), "%r", s.User(), "%n", s.alias, "%C", hash,
		"%d", s.reader.Home, "%u", s.reader.LocalUser, "%i", strconv.Itoa(os.Getuid()), "%l", local, "%L", short,
		"%k", cmp.Or(s.Get("hostkeyalias"), s.alias)).Replace(text)
}

// Path expands ~, ${VARIABLE} and tokens in a file's name.
func (s *Settings) Path(path string) string {
	if first, _, _ := strings.Cut(path, "/"); first == "~" {
		path = "%d" + path[1:]
	} else if name, ok := strings.CutPrefix(first, "~"); ok {
		if account, err := user.Lookup(name); err == nil {
			path = account.HomeDir + path[len(first):]
		}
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
			if fits(pattern, name) && Matches(patterns, name) && !slices.Contains(named, name) {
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
		added := slices.DeleteFunc(named, func(name string) bool { return slices.Contains(defaults, name) })
		return slices.Concat(defaults, added)
	}
	return named
}
