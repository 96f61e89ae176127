package accounts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

// AuthorizedKey keeps SSH keys in a user's authorized_keys, or out of it.
type AuthorizedKey struct {
	User          string  `arg:"user,required" ret:"user" doc:"Whose file it is."`
	Key           string  `arg:"key,required" ret:"key" doc:"Public keys, one a line, or an http, https or file URL that has them."`
	State         string  `arg:"state" ret:"state" default:"present" choices:"absent,present" doc:"Whether they should be there."`
	Path          *string `arg:"path,path" ret:"path" doc:"The file, instead of the one in the user's home."`
	ManageDir     bool    `arg:"manage_dir" ret:"manage_dir" default:"true" doc:"Make the file's folder, and keep it private to the user."`
	Options       *string `arg:"key_options" ret:"key_options" doc:"Options to put before each key."`
	Comment       *string `arg:"comment" ret:"comment" doc:"A comment to replace each key's own."`
	Exclusive     bool    `arg:"exclusive" ret:"exclusive" default:"false" doc:"Remove everything else from the file."`
	Follow        bool    `arg:"follow" ret:"follow" default:"false" doc:"Write through a link instead of replacing it."`
	ValidateCerts bool    `arg:"validate_certs" ret:"validate_certs" default:"true" doc:"Check the certificate of a URL's server."`
}

// An authorization is a line of the file. One that is no key has only a blob: its text.
type authorization struct {
	options             []string
	kind, blob, comment string
	rank                int // its place in the file
}

// splitUnquoted splits text at the separators that stand outside double quotes.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	var parts []string
	start := 0
	for i, c := range text + separators[:1] {
		separates := !quoted && strings.ContainsRune(separators, c)
		switch {
		case i == len(text) || separates:
			if i > start {
				parts = append(parts, text[start:i])
			}
			start = i + 1
		case c == '"' && !escaped:
			quoted = !quoted
		}
		escaped = c == '\\' && !escaped
	}
	return parts
}

func isKeyType(word string) bool {
	return slices.ContainsFunc([]string{"ssh-", "ecdsa-sha2-", "sk-", "rsa-sha2-", "webauthn-sk-"},
		func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func parseAuthorization(line string) authorization {
	words := splitUnquoted(strings.ReplaceAll(strings.TrimSpace(line), `\#`, "#"), " \t")
	at := slices.IndexFunc(words, isKeyType)
	if at < 0 || at+1 == len(words) || words[0][0] == '#' {
		return authorization{blob: line}
	}
	return authorization{options: splitUnquoted(strings.Join(words[:at], " "), ","), kind: words[at], blob: words[at+1], comment: strings.Join(words[at+2:], " ")}
}

func (a authorization) String() string {
	if a.kind == "" {
		return a.blob + "\n"
	}
	return strings.TrimLeft(strings.Join(a.options, ",")+" "+a.kind, " ") + " " + a.blob + " " + a.comment + "\n"
}

func (a authorization) sameBlob(b authorization) bool { return a.blob == b.blob }

func (a authorization) equals(b authorization) bool {
	return a.blob == b.blob && a.kind == b.kind && a.comment == b.comment &&
		slices.Equal(slices.Sorted(slices.Values(a.options)), slices.Sorted(slices.Values(b.options)))
}

func (m AuthorizedKey) wanted(c *module.Call) (keys []authorization, err error) {
	text := []byte(m.Key)
	if strings.HasPrefix(m.Key, "http") || strings.HasPrefix(m.Key, "file://") {
		text, err = web.Read(c, m.Key, m.ValidateCerts)
		if err != nil {
			return nil, err
		}
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key := parseAuthorization(line)
		if key.kind == "" {
			return nil, fmt.Errorf("invalid key specified: %s", line)
		}
		if m.Options != nil {
			key.options = splitUnquoted(strings.TrimSpace(*m.Options), ",")
		}
		if m.Comment != nil {
			key.comment = strings.TrimRight(*m.Comment, "\r\n") // as a YAML block ends
		}
		if strings.Count(key.String(), "\n") > 1 {
			return nil, fmt.Errorf("comment and key_options must be one line each")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Run implements module.Module.
func (m AuthorizedKey) Run(c *module.Call) (any, error) {
	user, err := c.User(m.User)
	if err != nil {
		return nil, err
	}
	needsUser := !c.CheckMode() || m.Path == nil
	if needsUser && !user.Exists() {
		return nil, system.Missing("Failed to lookup user %s: no such user", m.User)
	}
	path := *cmp.Or(m.Path, new(filepath.Join(user.Home, ".ssh/authorized_keys")))
	target := path
	if m.Follow {
		target = c.RealPath(path)
	}
	wanted, err := m.wanted(c)
	if err != nil {
		return nil, err
	}
	before, _, err := c.ReadAsLines(path)
	if err != nil {
		return nil, err
	}
	if after, edited := m.edit(before, wanted); edited {
		c.AddDiff("before_header", path, "before", before, "after_header", target, "after", after)
		err = m.write(c, user, filepath.Dir(path), target, after)
	}
	return struct {
		AuthorizedKey
		File string `ret:"keyfile"`
	}{m, path}, err
}

func (m AuthorizedKey) edit(before string, wanted []authorization) (after string, edited bool) {
	var lines []authorization
	for i, line := range slices.Collect(strings.Lines(before)) {
		entry := parseAuthorization(strings.TrimRight(line, "\r\n"))
		entry.rank = i
		lines = append(slices.DeleteFunc(lines, entry.sameBlob), entry)
	}
	distinct := len(lines)
	for i, key := range wanted {
		key.rank = distinct + i // as in Ansible, which is before the end if lines were repeated
		if m.State == "absent" && slices.ContainsFunc(lines, key.sameBlob) {
			lines = slices.DeleteFunc(lines, key.sameBlob)
			edited = true
		} else if m.State == "present" && !slices.ContainsFunc(lines, key.equals) {
			lines = append(slices.DeleteFunc(lines, key.sameBlob), key)
			edited = true
		}
	}
	slices.SortStableFunc(lines, func(a, b authorization) int { return a.rank - b.rank })
	var text strings.Builder
	for _, line := range lines {
		if m.State == "present" && m.Exclusive && !slices.ContainsFunc(wanted, line.sameBlob) {
			edited = true
		} else {
			text.WriteString(line.String())
		}
	}
	return text.String(), edited
}

// write takes the folder to manage apart from the file, since a link may lead to a folder that others share.
func (m AuthorizedKey) write(c *module.Call, user change.UserState, folder, path, text string) error {
	private := system.Attributes{Mode: 0o700}.WithDefaultLabel() // sshd may read no other
	setsOwner := c.Identity().EffectiveUID == 0 || c.Identity().EffectiveUID != user.UID
	if user.Exists() && setsOwner {
		private.Owner = strconv.Itoa(user.UID)
		private.Group = strconv.Itoa(user.GID)
	}
	if m.ManageDir && !c.CheckMode() && !c.IsDir(filepath.Dir(folder)) { // or we would make a home that belongs to root
		return system.Missing("Failed to create directory %s : %s does not exist", folder, filepath.Dir(folder))
	}
	if _, err := c.MakeDirs(folder, system.Attributes{}); err != nil {
		return err
	}
	// The user may have linked the folder to any other, so a link's target is never given to them.
	if state, _ := c.Lstat(folder); m.ManageDir && state.IsDir() {
		if _, err := c.SetAttributes(folder, private); err != nil {
			return err
		}
	}
	if _, err := c.MakeDirs(filepath.Dir(path), system.Attributes{}); err != nil {
		return err
	}
	private.Mode = 0o600
	if us := c.Identity().EffectiveUID; us != 0 && us != user.UID { // we cannot give it away, and the user must read it
		private = system.Attributes{}.WithDefaultLabel()
	}
	_, err := c.WriteFile(path, system.Bytes([]byte(text)), system.WriteOptions{Attributes: private})
	return err
}
