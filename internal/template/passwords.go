package template

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/pyrand"
)

const (
	lowercase      = "abcdefghijklmnopqrstuvwxyz"
	uppercase      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decimal        = "0123456789"
	punctuation    = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	saltCharacters = lowercase + uppercase + decimal + "./"
)

func randomText(source *pyrand.Random, characters string, length int) string {
	jinja.CheckItems(length)
	choices, text := []rune(characters), make([]rune, length)
	if len(choices) == 0 {
		jinja.Fail("there are no characters to choose from")
	}
	for i := range text {
		text[i] = choices[source.Below(len(choices))]
	}
	return string(text)
}

// A storedPassword is the line in a password file.
type storedPassword struct{ password, salt, ident string }

func (s storedPassword) String() string {
	line := s.password
	if s.salt != "" {
		line += " salt=" + s.salt
	}
	if s.ident != "" {
		line += " ident=" + s.ident
	}
	return line + "\n"
}

func parsePassword(line string) (s storedPassword) {
	s.password = strings.TrimRightFunc(line, unicode.IsSpace)
	if i := strings.LastIndex(s.password, " salt="); i >= 0 {
		s.salt, s.ident, _ = strings.Cut(s.password[i+len(" salt="):], " ident=")
		s.password = s.password[:i]
	}
	return s
}

func passwordLookup(c *jinja.Call, term string) value.Value {
	r, options := world(c), c.Keywords()
	path, inline, _ := strings.Cut(term, " ")
	if strings.Contains(inline, "=") {
		options = jinja.NewDict() // Ansible then ignores the keywords
		path = strings.TrimSpace(path + " " + parseOptions(inline, options, "length", "encrypt", "chars", "ident", "seed"))
	} else {
		path = term
	}
	path = r.engine.ExpandUser(path)
	if !filepath.IsAbs(path) {
		path = r.engine.absolute(filepath.Join(r.site.BaseDir, path))
	}
	path = filepath.Clean(r.engine.ExpandVars(path))
	h := hashing{scheme: jinja.Str(orElse(options.Field("encrypt"), ""))}
	stored := r.engine.keepPassword(path, func(s storedPassword, found bool) storedPassword {
		if !found {
			s.password = generatePassword(options)
		}
		if h.scheme != "" && s.salt == "" {
			s.salt = randomText(pyrand.Unseeded(), saltCharacters, h.saltSize())
		}
		if ident := jinja.Str(orElse(options.Field("ident"), "")); ident != "" && s.ident != "" && ident != s.ident {
			jinja.Fail("The ident parameter provided (%s) does not match the stored one (%s).", ident, s.ident)
		} else if h.scheme == "bcrypt" {
			s.ident = cmp.Or(s.ident, ident, "2b")
		}
		return s
	})
	r.engine.secret(stored.password)
	if h.scheme == "" {
		return stored.password
	}
	h.password, h.salt, h.ident = stored.password, stored.salt, stored.ident
	if !h.isNative() {
		return r.engine.secret(r.hashInPython(h))
	}
	return r.engine.secret(r.engine.hash(h))
}

func generatePassword(options *jinja.Dict) string {
	var characters strings.Builder
	names := orElse(options.Field("chars"), jinja.NewList("ascii_letters", "digits", ".,:-_"))
	if text, ok := jinja.Text(names); ok {
		if strings.Contains(text, ",,") {
			characters.WriteByte(',')
		}
		names = jinja.Strings(strings.Split(text, ","))
	}
	for _, name := range jinja.Items(names) {
		characters.WriteString(cmp.Or(map[string]string{
			"ascii_letters": lowercase + uppercase, "ascii_lowercase": lowercase, "ascii_uppercase": uppercase,
			"digits": decimal, "hexdigits": decimal + "abcdefABCDEF", "octdigits": decimal[:8], "punctuation": punctuation,
			"whitespace": " \t\n\r\v\f", "printable": decimal + lowercase + uppercase + punctuation + " \t\n\r\v\f",
		}[jinja.Str(name)], jinja.Str(name)))
	}
	source := pyrand.Unseeded()
	if seed := options.Field("seed"); seed != nil {
		source = pyrand.FromText(jinja.Str(seed))
	}
	return randomText(source, strings.NewReplacer(`"`, "", "'", "").Replace(characters.String()), whole(options, "length", 20))
}

// keepPassword reads the file at path, lets complete add what is missing, and stores the result.
// A dry run keeps it in memory, so that every host still sees the same one.
func (e *Engine) keepPassword(path string, complete func(s storedPassword, found bool) storedPassword) storedPassword {
	if path == os.DevNull {
		return complete(storedPassword{}, false)
	}
	e.passwordLock.Lock()
	defer e.passwordLock.Unlock()
	before, found := e.unsaved[path]
	if !found {
		data, err := os.ReadFile(path)
		found = !errors.Is(err, fs.ErrNotExist)
		if found {
			before = parsePassword(string(jinja.Must(data, err)))
		}
	}
	after := complete(before, found)
	switch {
	case found && after == before:
	case e.options.DryRun:
		e.unsaved[path] = after
	default:
		err := e.options.WritePassword(path, after.String(), found)
		if errors.Is(err, fs.ErrExist) { // another run was first
			return parsePassword(string(jinja.Must(os.ReadFile(path))))
		}
		jinja.Throw(err)
	}
	return after
}

// InheritPasswords takes over the passwords that an earlier dry run, now ended, generated.
func (e *Engine) InheritPasswords(earlier *Engine) { e.unsaved = earlier.unsaved }

// WritePrivate makes a file appear whole, readable by its owner alone. Unless it may replace one, a
// file that is there gives fs.ErrExist.
func WritePrivate(path, text string, replace bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".password-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	if !replace {
		// A link fails if the file has appeared meanwhile; not every file system has links.
		if err := os.Link(file.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(file.Name(), realPath("/", path, new(maxLinks)))
}
