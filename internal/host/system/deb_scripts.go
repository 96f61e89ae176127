package system

import (
	"archive/tar"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/shlex"
)

// packageScripts are what a package does as it is installed, as far as that can be read. Debian's
// policy fixes the commands with which it makes accounts and starts services.
type packageScripts struct {
	name          string
	text          string // with its plain variables filled in
	users, groups []string
	units         []broughtUnit
	services      []string // that have init scripts
}

type broughtUnit struct {
	path string
	file change.FileState
}

func (p *packageScripts) read(header *tar.Header, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, maxBroughtText))
	switch path.Base(header.Name) {
	case "control":
		for fields := range Paragraphs(string(data)) {
			p.name = fields["Package"]
		}
	case "preinst", "postinst":
		p.readScript(strings.ReplaceAll(string(data), "\\\n", " "))
	}
	return err
}

func (p *packageScripts) readScript(script string) {
	assignment := regexp.MustCompile(`^\s*(\w+)=["']?([\w./-]+)["']?\s*$`)
	account := regexp.MustCompile(`(?:^|[\s;&|(/])(adduser|useradd|addgroup|groupadd)\s+(-[^;&|<>]*?)(?:\s+\d?>|[;&|\n]|$)`)
	variables := map[string]string{}
	for line := range strings.Lines(script) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		line = os.Expand(line, func(name string) string {
			if text, known := variables[name]; known {
				return text
			}
			return "$" + name
		})
		p.text += line
		if parts := assignment.FindStringSubmatch(line); parts != nil {
			variables[parts[1]] = parts[2]
		} else if parts := account.FindStringSubmatch(line); parts != nil {
			words, _ := shlex.Split(parts[2])
			p.noteAccount(parts[1], words)
		}
	}
}

func (p *packageScripts) noteAccount(program string, words []string) {
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1]
	if strings.HasPrefix(name, "-") || strings.ContainsAny(name, "$/ ") {
		return
	}
	if strings.Contains(program, "user") {
		p.users = append(p.users, name)
	}
	if strings.Contains(program, "group") || slices.Contains(words, "--group") {
		p.groups = append(p.groups, name)
	}
}

// readAccounts reads a file of sysusers.d.
func (p *packageScripts) readAccounts(text string) {
	for line := range strings.Lines(text) {
		switch fields := append(strings.Fields(line), "", ""); fields[0] {
		case "u", "u!":
			p.users = append(p.users, fields[1])
			p.groups = append(p.groups, fields[1])
		case "g":
			p.groups = append(p.groups, fields[1])
		}
	}
}

// foreseeScripts records a package's accounts and units, and what else its scripts name.
func (s *System) foreseeScripts(p *packageScripts, policy *int) {
	// What is there already was not brought, and the scripts name it mostly to run or to test it.
	mentions := slices.DeleteFunc(change.PathsIn(p.text), func(name string) bool {
		state, _ := s.Lstat(name)
		return state.Exists() && !state.IsPending()
	})
	record := func(c change.Change) {
		c.Incidental = true
		s.Record(c)
		mentions = append(mentions, accountMention(c.Name)) // only its name is known
	}
	for _, name := range p.groups {
		if group, _ := s.Group(name); !group.Exists() {
			record(groupChange(group, change.GroupState{Name: name, GID: s.freeID("group", AccountOptions{System: true})}))
		}
	}
	for _, name := range p.users {
		if user, _ := s.User(name); !user.Exists() {
			made := s.NewUser(name, true)
			made.UID = s.freeID("passwd", AccountOptions{System: true})
			record(userChange(user, made))
		}
	}
	for _, unit := range p.units {
		if state, known := s.installedState(p.text, unit, policy); known {
			s.recordBrought(unit.path, unit.file)
			step := &change.Step[change.UnitState]{After: state}
			s.Record(change.Change{Kind: change.Unit, Name: path.Base(unit.path), Incidental: true, Unit: step})
			p.services = append(p.services, strings.TrimSuffix(path.Base(unit.path), ".service"))
		}
	}
	mentions = append(mentions, p.services...) // they are there, but one that is started may not stay running
	s.Record(change.Change{Kind: change.Effect, Name: p.name, Incidental: true, Mentions: mentions})
}

// installedState returns how debhelper's parts of the scripts leave a unit. Where they do not enable
// and start it, or it may decline to start, that is not known.
func (s *System) installedState(scripts string, unit broughtUnit, policy *int) (_ change.UnitState, known bool) {
	name := path.Base(unit.path)
	quoted := regexp.QuoteMeta(name)
	short := regexp.QuoteMeta(strings.TrimSuffix(name, ".service"))
	enables := regexp.MustCompile(`deb-systemd-helper enable '?` + quoted).MatchString(scripts)
	onlyIfEarlier := regexp.MustCompile(`deb-systemd-helper debian-installed '?` + quoted).MatchString(scripts)
	starts := regexp.MustCompile(`deb-systemd-invoke (start|\$_dh_action) .*'?` + quoted +
		`|invoke-rc.d (--\S+ )*` + short + ` (start|\$_dh_action)`).MatchString(scripts)
	mayDecline := regexp.MustCompile(`(?m)^(Condition|ExecCondition|Type=oneshot)`).Match(unit.file.Content)
	if !enables || onlyIfEarlier || !starts || mayDecline {
		return change.UnitState{}, false
	}
	return change.UnitState{Scope: "system", Enabled: true, Active: s.mayStart(name, policy)}, true
}

func accountMention(name string) string { return "account " + name }

// AccountBroughtBy returns the pending package that makes a user or group, of which only the name is known, or "".
func (s *System) AccountBroughtBy(name string) string {
	return s.MentionedBy(accountMention(name), false)
}
