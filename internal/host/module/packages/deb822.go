package packages

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/pgp"
	"fixpoint/internal/host/module/web"
	"fixpoint/internal/host/system"
)

const keyringsFolder = "/etc/apt/keyrings"

// Deb822Repository keeps a .sources file for apt.
type Deb822Repository struct {
	deb822Fields
	State         string      `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be there."`
	Mode          value.Value `arg:"mode" default:"0644" doc:"The file's permissions."`
	InstallPython bool        `arg:"install_python_debian" default:"false" doc:"Has no effect, as python3-debian is not needed."`
}

type deb822Fields struct {
	Name            string   `arg:"name,required" doc:"The source's name, from which its files get theirs."`
	Types           []string `arg:"types" default:"deb" choices:"deb,deb-src" doc:"Binary packages, sources or both."`
	URIs            []string `arg:"uris" doc:"The archive's addresses."`
	Suites          []string `arg:"suites" doc:"Its releases, or a path with a trailing slash."`
	Components      []string `arg:"components" doc:"Its parts, such as main."`
	SignedBy        *string  `arg:"signed_by" doc:"Its key: a URL, a file on the host, fingerprints or the armored text."`
	Architectures   []string `arg:"architectures" doc:"The architectures to fetch."`
	Languages       []string `arg:"languages" doc:"The translations to fetch."`
	Targets         []string `arg:"targets" doc:"The indexes to fetch."`
	Enabled         *bool    `arg:"enabled" doc:"Whether apt uses it."`
	Trusted         *bool    `arg:"trusted" doc:"Trust it without a signature."`
	AllowInsecure   *bool    `arg:"allow_insecure" doc:"Accept it unsigned."`
	AllowWeak       *bool    `arg:"allow_weak" doc:"Accept a weak signature."`
	AllowDowngrade  *bool    `arg:"allow_downgrade_to_insecure" doc:"Accept it if it was signed before and is now unsigned."`
	ByHash          *bool    `arg:"by_hash" doc:"Fetch indexes by their hashes."`
	PDiffs          *bool    `arg:"pdiffs" doc:"Fetch differences instead of whole indexes."`
	CheckDate       *bool    `arg:"check_date" doc:"Refuse a release from the future."`
	CheckValidUntil *bool    `arg:"check_valid_until" doc:"Refuse a release that has expired."`
	DateMaxFuture   *int     `arg:"date_max_future" doc:"How many seconds ahead a release may be."`
	InReleasePath   *string  `arg:"inrelease_path" doc:"Where its InRelease file is."`
}

// givenOptions returns the text of each field of a tagged struct that has a value, by option.
func givenOptions(fields any, yes, no string, separator func(option string) string) map[string]string {
	given := map[string]string{}
	for field, slot := range reflect.ValueOf(fields).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("arg"), ",")
		if slot.IsZero() {
			continue
		}
		switch v := reflect.Indirect(slot).Interface().(type) {
		case bool:
			given[name] = no
			if v {
				given[name] = yes
			}
		case []string:
			given[name] = strings.Join(v, separator(name))
		default:
			given[name] = fmt.Sprint(v)
		}
	}
	return given
}

func (m Deb822Repository) slug() string {
	words := strings.FieldsFunc("."+strings.ToLower(m.Name)+".", func(c rune) bool { return c == '_' || unicode.IsSpace(c) })
	return strings.Map(func(c rune) rune {
		if c == '-' || isASCIIAlphanumeric(c) {
			return c
		}
		return -1
	}, strings.Join(words, "-"))
}

// Run implements module.Module.
func (m Deb822Repository) Run(c *module.Call) (any, error) {
	dest := sourcesFolder + "/" + m.slug() + ".sources"
	key := keyringsFolder + "/" + m.slug()
	result := value.NewDict("repo", nil, "dest", dest, "key_filename", nil)
	if m.State == "absent" {
		result.Set("key_filename", key+".gpg")
		for _, path := range []string{dest, key + ".asc", key + ".gpg"} {
			if err := c.Remove(path); err != nil {
				return nil, err
			}
		}
		return result, nil
	}
	if m.SignedBy != nil && hasScheme(*m.SignedBy) {
		path, err := saveKey(c, *m.SignedBy, key)
		if err != nil {
			return nil, err
		}
		m.SignedBy = &path
		result.Set("key_filename", path)
	}
	if m.SignedBy != nil && c.Exists(*m.SignedBy) {
		result.Set("key_filename", *m.SignedBy)
	}
	text := m.paragraph()
	result.Set("repo", text)
	_, err := c.WriteFile(dest, system.Bytes([]byte(text)), system.WriteOptions{Attributes: system.Attributes{Mode: m.Mode}})
	return result, err
}

// hasScheme tells an address from a path, fingerprints and an armored key.
func hasScheme(text string) bool {
	return regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+.-]*:`).MatchString(text) && !pgp.IsArmored([]byte(text))
}

func saveKey(c *module.Call, address, stem string) (string, error) {
	data, err := web.Read(c, address, true)
	if err != nil {
		return "", err
	}
	if len(data) == 0 { // which must not take the place of a key that works
		return "", errors.New("what signed_by names is empty")
	}
	path := stem + ".gpg"
	if pgp.IsArmored(data) {
		path = stem + ".asc"
	}
	key := system.Bytes(data)
	if !c.Holds(path, key) {
		if err := openKeyrings(c); err != nil {
			return "", err
		}
	}
	_, err = c.WriteFile(path, key, system.WriteOptions{Attributes: system.Attributes{Mode: 0o644}})
	return path, err
}

// openKeyrings lets apt, which checks signatures as a user of its own, into the folder of keys.
func openKeyrings(c *module.Call) error {
	attributes := system.Attributes{Owner: "root", Group: "root", Mode: 0o755}
	if !c.IsDir(keyringsFolder) {
		_, err := c.MakeDirs(keyringsFolder, attributes)
		return err
	}
	_, err := c.SetAttributes(c.RealPath(keyringsFolder), attributes)
	return err
}

func (m Deb822Repository) paragraph() string {
	var text strings.Builder
	given := givenOptions(m.deb822Fields, "yes", "no", func(string) string { return " " })
	for _, option := range slices.Sorted(maps.Keys(given)) {
		words := strings.Split(option, "_")
		for i, word := range words {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		field := strings.Join(words, "-")
		switch option {
		case "name":
			field = "X-Repolib-Name"
		case "uris":
			field = "URIs"
		}
		text.WriteString(field + ":" + fieldText(given[option]) + "\n")
	}
	return text.String()
}

// fieldText returns what follows the colon. Text with a line's end anywhere goes on lines of its own.
func fieldText(content string) string {
	if content == "" {
		return ""
	}
	if !strings.Contains(content, "\n") {
		return " " + content
	}
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(content)) {
		text.WriteString("\n    " + cmp.Or(strings.TrimSpace(line), "."))
	}
	return text.String()
}
