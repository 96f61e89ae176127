package web

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"net/url"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/lib/rawurl"
	"fixpoint/internal/lib/shlex"
)

// sameServer reports whether credentials meant for one address may go to another.
func sameServer(from, to *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Scheme == "https" {
			return cmp.Or(u.Port(), "443")
		}
		return cmp.Or(u.Port(), "80")
	}
	upgraded := from.Scheme == "http" && to.Scheme == "https" && port(from) == "80" && port(to) == "443"
	sameEndpoint := from.Scheme == to.Scheme && port(from) == port(to)
	if !upgraded && !sameEndpoint {
		return false
	}
	return strings.EqualFold(from.Hostname(), to.Hostname())
}

// isPrivate reports whether a header is meant for one server alone, as X-Api-Key is.
func isPrivate(header string) bool {
	header = strings.ToLower(header)
	return header == "host" || slices.ContainsFunc([]string{"auth", "cookie", "token", "key", "secret", "passw", "session", "credential"},
		func(word string) bool { return strings.Contains(header, word) })
}

func withoutLogin(address string) string {
	if parsed, err := rawurl.Parse(address); err == nil {
		return rawurl.String(parsed)
	}
	return "the url"
}

func netrcLogin(c *module.Call, host string) (user, password string) {
	words, _ := shlex.SplitComments(c.ReadText(cmp.Or(c.Getenv("NETRC"), c.ExpandUser("~/.netrc"))))
	for i, ours := 0, false; i+1 < len(words); i++ {
		switch word := words[i]; {
		case ours && word == "machine", ours && word == "default":
			return user, password
		case word == "default":
			ours = true
			continue
		case word == "machine":
			ours = words[i+1] == host
		case ours && word == "login", ours && word == "user":
			user = words[i+1]
		case ours && word == "password":
			password = words[i+1]
		}
		i++
	}
	return user, password
}

func (r request) basic() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(r.user+":"+r.Password))
}

// answerChallenge returns the Authorization that a server has asked for, or "".
func (r request) answerChallenge(challenges []string, address *url.URL) (authorization string) {
	for _, challenge := range challenges {
		if scheme, terms, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "Digest") {
			if answer := r.digest(parseTerms(terms), address); answer != "" {
				return answer
			}
		} else if strings.Contains(strings.ToLower(challenge), "basic") {
			authorization = r.basic()
		}
	}
	return authorization
}

func parseTerms(text string) map[string]string {
	terms := map[string]string{}
	for text != "" {
		name, rest, _ := strings.Cut(strings.TrimLeft(text, ", "), "=")
		end := ","
		if strings.HasPrefix(rest, `"`) {
			rest, end = rest[1:], `"`
		}
		terms[strings.ToLower(name)], text, _ = strings.Cut(rest, end)
	}
	return terms
}

// digest follows RFC 7616.
func (r request) digest(terms map[string]string, address *url.URL) string {
	algorithm := cmp.Or(terms["algorithm"], "MD5")
	hashes := map[string]func() hash.Hash{"MD5": md5.New, "SHA": sha1.New, "SHA-256": sha256.New}
	newHash, ok := hashes[strings.ToUpper(algorithm)]
	if !ok {
		return ""
	}
	sum := func(parts ...string) string {
		digest := newHash()
		digest.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(digest.Sum(nil))
	}
	answer := fmt.Sprintf(`Digest username=%q, realm=%q, nonce=%q, uri=%q, algorithm=%s`,
		r.user, terms["realm"], terms["nonce"], rawurl.Target(address), algorithm)
	if opaque, ok := terms["opaque"]; ok {
		answer += fmt.Sprintf(", opaque=%q", opaque)
	}
	nonces := terms["nonce"]
	if terms["qop"] != "" {
		ours := rand.Text()
		nonces += ":00000001:" + ours + ":auth"
		answer += fmt.Sprintf(", qop=auth, nc=00000001, cnonce=%q", ours)
	}
	return answer + fmt.Sprintf(", response=%q", sum(sum(r.user, terms["realm"], r.Password), nonces, sum(r.method, rawurl.Target(address))))
}
