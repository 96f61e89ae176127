package template

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/pyrand"
)

// Some minutes of work; the formats allow a hundred times more.
const maxRounds, maxBcryptCost = 100_000_000, 20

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
