package template

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"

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
	// Some minutes of work; the formats allow a hundred times more.
	maxRounds, maxBcryptCost = 100_000_000, 20
)

// A hashing is a request for a hash in the format of /etc/shadow. The defaults are passlib's.
type hashing struct {
	scheme, password, salt, ident string
	rounds                        int
}

// isNative is false for the schemes that only passlib has.
func (h hashing) isNative() bool {
	return slices.Contains([]string{"md5_crypt", "bcrypt", "sha256_crypt", "sha512_crypt"}, h.scheme)
}

func (h hashing) saltSize() int {
	return cmp.Or(map[string]int{"bcrypt": 22, "sha256_crypt": 16, "sha512_crypt": 16}[h.scheme], 8)
}

func (h hashing) compute() string {
	if len(h.salt) > h.saltSize() || strings.Trim(h.salt, saltCharacters) != "" {
		jinja.Fail("the salt must be at most %d letters, digits, dots and slashes", h.saltSize())
	}
	password, salt := []byte(h.password), []byte(h.salt)
	id, algorithm, rounds := "6", sha512.New, cmp.Or(h.rounds, 656000)
	switch h.scheme {
	case "bcrypt":
		return h.bcrypt()
	case "md5_crypt":
		if h.rounds != 0 {
			jinja.Fail("md5 takes no rounds")
		}
		return fmt.Sprintf("$1$%s$%s", salt, crypt.KeyMD5Crypt(password, salt))
	case "sha256_crypt":
		id, algorithm, rounds = "5", sha256.New, cmp.Or(h.rounds, 535000)
	}
	if rounds < 1000 || rounds > maxRounds {
		jinja.Fail("rounds must be from 1000 to %d", maxRounds)
	}
	if rounds != 5000 {
		id += fmt.Sprintf("$rounds=%d", rounds)
	}
	return fmt.Sprintf("$%s$%s$%s", id, salt, crypt.KeySHACrypt(algorithm, password, salt, rounds))
}

func (h hashing) bcrypt() string {
	ident, cost := cmp.Or(h.ident, "2b"), cmp.Or(h.rounds, 12)
	salt, err := bcrypt.Base64Decode([]byte(h.salt))
	switch {
	case err != nil || len(h.salt) != h.saltSize():
		jinja.Fail("bcrypt needs a salt of exactly %d characters", h.saltSize())
	case ident != "2a" && ident != "2b" && ident != "2y":
		jinja.Fail("ident must be 2a, 2b or 2y")
	case cost < 4 || cost > maxBcryptCost:
		jinja.Fail("rounds must be from 4 to %d", maxBcryptCost)
	}
	const longest = 72 // bcrypt ignores the rest
	key := jinja.Must(bcrypt.Key([]byte(h.password[:min(len(h.password), longest)]), salt, cost))
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, bcrypt.Base64Encode(salt), key)
}

// hash remembers its answers, since each is slow by design and every host asks for the same one.
func (e *Engine) hash(h hashing) string {
	once, _ := e.hashes.LoadOrStore(h, sync.OnceValues(func() (text string, err error) {
		err = jinja.Catch(func() { text = h.compute() })
		return text, err
	}))
	return jinja.Must(once.(func() (string, error))())
}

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

func passwordHash(c *jinja.Call) value.Value {
	h := hashing{scheme: c.Text("hashtype", "sha512"), password: string(textBytes(c.In)), ident: c.Text("ident", "")}
	h.scheme = cmp.Or(shortSchemes()[h.scheme], h.scheme)
	if !h.isNative() {
		return giveWay(c, FilterPlugin, "password_hash", "the scheme "+h.scheme)
	}
	h.rounds = whole(jinja.NewDict("rounds", c.Arg("rounds")), "rounds", 0)
	if !c.Is("salt") {
		renderer(c).vary()
		h.salt = randomText(pyrand.Unseeded(), saltCharacters, c.Int("salt_size", h.saltSize()))
		return h.compute()
	}
	h.salt = jinja.Str(c.Arg("salt"))
	return renderer(c).engine.hash(h)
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

// hashInPython has the installed Ansible hash a password, with passlib.
func (r *Renderer) hashInPython(h hashing) string {
	hasher := r.installed(Hasher, "")
	if hasher == nil {
		jinja.Fail("the scheme %s needs Ansible's own Python: install ansible-core and passlib", h.scheme)
	}
	call := PluginCall{Args: []value.Value{h.password, h.scheme}, Keywords: jinja.NewDict(), Variables: r.Variables(), Site: r.site}
	for name, text := range map[string]string{"salt": h.salt, "ident": h.ident} {
		if text != "" {
			call.Keywords.Set(name, text)
		}
	}
	return jinja.Str(jinja.Must(hasher(r.budget.Context, call)))
}

// HashPassword hashes the answer to a prompt. Without a salt it makes one, of saltSize or else the scheme's own size.
func (r *Renderer) HashPassword(password, scheme, salt string, saltSize int) (hash string, err error) {
	h := hashing{scheme: cmp.Or(shortSchemes()[scheme], scheme), password: password, salt: salt}
	err = jinja.Catch(func() {
		if salt == "" && (h.isNative() || saltSize > 0) {
			h.salt = randomText(pyrand.Unseeded(), saltCharacters, cmp.Or(saltSize, h.saltSize()))
		}
		if h.isNative() {
			hash = h.compute()
		} else {
			hash = r.hashInPython(h)
		}
	})
	r.engine.secret(hash)
	return hash, err
}

func shortSchemes() map[string]string {
	return map[string]string{"md5": "md5_crypt", "blowfish": "bcrypt", "sha256": "sha256_crypt", "sha512": "sha512_crypt"}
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
