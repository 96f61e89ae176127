package accounts

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/fnmatch"
)

// KnownHosts keeps a host's SSH keys in a known_hosts file, or out of it.
type KnownHosts struct {
	Name     string  `arg:"name,required" ret:"name" alias:"host" doc:"The host, as [name]:port for a port other than 22."`
	Key      *string `arg:"key" ret:"key" doc:"Its lines, as ssh-keyscan prints them. Leave it out to remove them all."`
	Path     string  `arg:"path,path" ret:"path" default:"~/.ssh/known_hosts" doc:"The file."`
	HashHost bool    `arg:"hash_host" ret:"hash_host" default:"false" doc:"Write a hash in place of the host's name."`
	State    string  `arg:"state" ret:"state" default:"present" choices:"absent,present" doc:"Whether the key should be there."`
}

type hostKey struct{ marker, hosts, kind, blob string }

func parseHostKey(line string) (key hostKey) {
	words := strings.Fields(line)
	if len(words) > 0 && words[0][0] == '@' {
		key.marker = words[0]
		words = words[1:]
	}
	if len(words) >= 3 && words[0][0] != '#' {
		key.hosts = words[0]
		key.kind = words[1]
		key.blob = words[2]
	}
	return key
}

func hashHost(name string, salt []byte) string {
	digest := hmac.New(sha1.New, salt)
	digest.Write([]byte(name))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(digest.Sum(nil))
}

func (k hostKey) hashed() bool { return strings.HasPrefix(k.hosts, "|1|") }

// covers reports whether ssh would use the line for a host.
func (k hostKey) covers(name string) (covered bool) {
	if k.hashed() {
		salt, _ := base64.StdEncoding.DecodeString(strings.Split(k.hosts, "|")[2])
		return hashHost(name, salt) == k.hosts
	}
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pattern != "" && fnmatch.Match(strings.ReplaceAll(pattern, "[", "[[]"), name) {
			covered = true
			if negated {
				return false
			}
		}
	}
	return covered
}

// Run implements module.Module.
func (m KnownHosts) Run(c *module.Call) (any, error) {
	name := strings.ToLower(m.Name)
	given, err := m.given(name)
	if err != nil {
		return value.NewDict("rc", 1), err
	}
	before, existed, err := c.ReadAsLines(m.Path)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(before))
	if given == nil {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			old := parseHostKey(line)
			return old.marker == "" && old.covers(name)
		})
	}
	var added []string
	for _, line := range given {
		key := parseHostKey(line)
		at := slices.IndexFunc(lines, func(line string) bool {
			old := parseHostKey(line)
			if old.hashed() && key.hashed() && old.covers(name) {
				old.hosts = key.hosts
			}
			return old == key
		})
		if at >= 0 && m.State == "present" {
			continue
		}
		if at < 0 && key.marker == "" {
			at = slices.IndexFunc(lines, func(line string) bool {
				old := parseHostKey(line)
				return old.marker == "" && old.kind == key.kind && old.covers(name) && !slices.Contains(given, line)
			})
		}
		if at >= 0 {
			lines = slices.Delete(lines, at, at+1)
		}
		if m.State == "present" {
			added = append(added, line)
		}
	}
	after := strings.Join(lines, "")
	if added != nil && after != "" && !strings.HasSuffix(after, "\n") {
		after += "\n"
	}
	after += strings.Join(added, "")
	if after != before {
		_, err = c.WriteFile(m.Path, system.Bytes([]byte(after)), system.WriteOptions{})
	}
	result := argspec.Result(m)
	nothingToRemove := m.State == "absent" && given != nil && after == before
	if c.CheckMode() && !nothingToRemove {
		result = value.NewDict()
	}
	header := m.Path
	if !existed {
		header = "/dev/null"
	}
	result.Set("diff", value.NewDict("before_header", header, "after_header", m.Path, "before", before, "after", after))
	return result, err
}

// given returns the lines of key as they would be written.
func (m KnownHosts) given(name string) (lines []string, err error) {
	noKey := m.Key == nil || *m.Key == ""
	switch {
	case noKey && m.State == "absent":
		return nil, nil
	case m.Key == nil:
		return nil, module.Failf("No key specified when adding a host")
	case strings.Contains(name, ","):
		return nil, errors.New("name must be one host, not a list of them")
	}
	covered := false
	for line := range strings.Lines(*m.Key) {
		key := parseHostKey(line)
		if key.kind == "" {
			continue
		}
		covered = covered || key.covers(name)
		if m.HashHost && key.covers(name) {
			line = strings.Replace(line, key.hosts, hashHost(name, []byte(rand.Text()[:sha1.Size])), 1)
		}
		lines = append(lines, strings.TrimRight(line, "\r\n")+"\n")
	}
	if !covered {
		return nil, module.Failf("Host parameter does not match hashed host field in supplied key")
	}
	return lines, nil
}
