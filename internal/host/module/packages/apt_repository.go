package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/pgp"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

const (
	mainSources   = "/etc/apt/sources.list"
	sourcesFolder = "/etc/apt/sources.list.d"
)

// AptRepository keeps a one-line source in apt's lists, or out of them.
type AptRepository struct {
	Repo          string      `arg:"repo,required" doc:"The source's line, or ppa:owner/name."`
	State         string      `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be there."`
	Filename      string      `arg:"filename" doc:"The name of its file, without .list; by default made from its address."`
	Mode          value.Value `arg:"mode" doc:"Permissions of the file that it is added to; by default 0644 for a new one."`
	Codename      string      `arg:"codename" doc:"The release to use for a PPA, instead of the host's."`
	UpdateCache   bool        `arg:"update_cache" alias:"update-cache" default:"true" doc:"Fetch the package lists after a change, and undo it if that fails."`
	Retries       int         `arg:"update_cache_retries" default:"5" doc:"How often to try fetching them."`
	RetryMaxDelay int         `arg:"update_cache_retry_max_delay" default:"12" doc:"The longest wait between tries, in seconds."`
	ValidateCerts bool        `arg:"validate_certs" default:"true" doc:"Check the certificates of the servers that have a PPA's key."`
	InstallPython bool        `arg:"install_python_apt" default:"true" doc:"Has no effect, as python3-apt is not needed."`
}

// parseSource returns a line's source with its spacing evened out, which is "" if it has none.
func parseSource(line string) (source, comment string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, comment, _ = strings.Cut(line, "#")
	if words := strings.Fields(line); len(words) > 0 && slices.Contains([]string{"deb", "deb-src"}, words[0]) {
		source = strings.Join(words, " ")
	}
	return source, strings.TrimSpace(comment), !disabled
}

func fileNameFrom(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool {
		return !isASCIIAlphanumeric(c)
	}), "_")
}

func isASCIIAlphanumeric(c rune) bool {
	return c <= unicode.MaxASCII && unicode.In(c, unicode.Letter, unicode.Digit)
}

// addressOf returns a source's address without its scheme and login.
func addressOf(source string) string {
	_, rest, _ := strings.Cut(source, " ")
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	address, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	if _, plain, ok := strings.Cut(address, "://"); ok {
		address = plain
	}
	return address[strings.IndexByte(address, '@')+1:]
}

type listEdit struct {
	path, before, after string
	existed, appended   bool
}

// Run implements module.Module.
func (m AptRepository) Run(c *module.Call) (any, error) {
	source, _, enabled := parseSource(m.Repo)
	name := fileNameFrom(addressOf(source))
	ppa, isPPA := strings.CutPrefix(m.Repo, "ppa:")
	if isPPA {
		codename := cmp.Or(m.Codename, c.OSRelease()["VERSION_CODENAME"])
		if !strings.Contains(ppa, "/") {
			ppa += "/ppa"
		}
		source = fmt.Sprintf("deb https://ppa.launchpadcontent.net/%s/ubuntu %s main", ppa, codename)
		name = fileNameFrom(m.Repo + "_" + codename)
	}
	if source == "" || !enabled || addressOf(source) == "" {
		return nil, module.Failf("Invalid repository string: %s", m.Repo)
	}
	home := cmp.Or(m.Filename, name) + ".list"
	if !filepath.IsAbs(home) {
		home = filepath.Join(sourcesFolder, home)
	}
	edits, err := m.edits(c, source, home)
	if err == nil && isPPA && edits != nil && m.State == "present" {
		err = m.trustPPA(c, ppa, name)
	}
	if err == nil {
		err = m.commit(c, edits)
	}
	if err != nil {
		return nil, err
	}
	added, removed := value.NewList(), value.NewList()
	for _, edit := range edits {
		from, to := edit.path, edit.path
		if edit.before == "" {
			from = "/dev/null"
			added.Append(edit.path)
		} else if edit.after == "" {
			to = "/dev/null"
			removed.Append(edit.path)
		}
		c.AddDiff("before", edit.before, "after", edit.after, "before_header", from, "after_header", to)
	}
	return value.NewDict("repo", m.Repo, "state", m.State, "sources_added", added, "sources_removed", removed, "diff", c.DiffList()), nil
}

func (m AptRepository) edits(c *module.Call, source, home string) (edits []listEdit, err error) {
	found := false
	for _, path := range append([]string{mainSources}, c.Glob(sourcesFolder+"/*.list")...) {
		edit := listEdit{path: path}
		edit.before, edit.existed, err = c.ReadIfThere(path)
		if err != nil {
			return nil, err
		}
		var after strings.Builder
		for line := range strings.Lines(edit.before) {
			own, comment, enabled := parseSource(line)
			found = found || own == source
			switch {
			case own != source || enabled == (m.State == "present"):
				after.WriteString(line)
			case !enabled && comment != "":
				after.WriteString(source + " # " + comment + "\n")
			case !enabled:
				after.WriteString(source + "\n")
			}
		}
		edit.after = after.String()
		if edit.after != edit.before {
			edits = append(edits, edit)
		}
	}
	if found || m.State == "absent" {
		return edits, nil
	}
	before, existed, err := c.ReadIfThere(home)
	after := source + "\n"
	if before != "" {
		after = strings.TrimSuffix(before, "\n") + "\n" + after
	}
	return []listEdit{{home, before, after, existed, true}}, err
}

func (m AptRepository) commit(c *module.Call, edits []listEdit) (err error) {
	put := func(edit listEdit, text string) error {
		if text == "" {
			return c.Remove(edit.path)
		}
		var options system.WriteOptions
		if !edit.existed {
			options.Mode = cmp.Or[value.Value](m.Mode, 0o644)
		} else if edit.appended && text == edit.after {
			options.Mode = m.Mode
		}
		if _, err := c.MakeDirs(filepath.Dir(edit.path), system.Attributes{}); err != nil {
			return err
		}
		_, err := c.WriteFile(c.RealPath(edit.path), system.Bytes([]byte(text)), options)
		return err
	}
	for _, edit := range edits {
		if err := put(edit, edit.after); err != nil {
			return err
		}
	}
	if edits == nil || !m.UpdateCache {
		return nil
	}
	update := aptTask{Apt: Apt{CacheValidTime: -1 << 30, Retries: m.Retries, RetryMaxDelay: m.RetryMaxDelay, LockTimeout: 60}, call: c}
	if _, err = update.refresh(); err != nil {
		for _, edit := range edits {
			err = errors.Join(err, put(edit, edit.before))
		}
	}
	return err
}

// trustPPA asks Launchpad which key signs an archive, and adds that key.
func (m AptRepository) trustPPA(c *module.Call, ppa, name string) error {
	owner, archive, _ := strings.Cut(ppa, "/")
	data, err := web.Read(c, "https://api.launchpad.net/1.0/~"+owner+"/+archive/"+archive, m.ValidateCerts)
	if err != nil {
		return err
	}
	parsed, _ := value.ParseJSON(string(data))
	described, _ := parsed.(*value.Dict)
	id := pgp.NormalID(described.Text("signing_key_fingerprint"))
	if id == "" {
		return fmt.Errorf("the archive ppa:%s has no signing key", ppa)
	}
	key := AptKey{Keyserver: "hkps://keyserver.ubuntu.com", ValidateCerts: m.ValidateCerts}
	if _, found := key.trusted(c, id); found {
		return nil
	}
	key.Keyring = aptKeyring + ".d/" + name + ".gpg"
	return key.add(c, id, nil)
}
