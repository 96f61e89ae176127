package web

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"errors"
	"hash"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/rawurl"
)

type checksum struct {
	digest func() hash.Hash
	hex    string
}

func (s *checksum) verify(c *module.Call, path string) error {
	got, err := c.Hash(path, s.digest())
	if errors.Is(err, system.ErrUnknown) && c.Simulated() {
		return nil // a plan has put it there, and has not kept it
	} else if err == nil && got != s.hex {
		return errors.New("it was " + got)
	}
	return err
}

func (m GetURL) expected(c *module.Call, ask request) (*checksum, error) {
	if m.Checksum == "" {
		return nil, nil
	}
	algorithm, text, ok := strings.Cut(m.Checksum, ":")
	if !ok {
		return nil, module.Failf("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	digest, ok := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
		"sha3_256": func() hash.Hash { return sha3.New256() }, "sha3_512": func() hash.Hash { return sha3.New512() },
	}[strings.ToLower(algorithm)]
	if !ok {
		return nil, module.FallbackError{} // Python's hashlib has more
	}
	text = strings.TrimSpace(text)
	if strings.Contains(text, "://") {
		ask.URL = text
		list, err := ask.read(c)
		address, parseErr := rawurl.Parse(m.URL)
		if err := cmp.Or(err, parseErr); err != nil {
			return nil, err
		}
		text = listedDigest(string(list), baseName(address))
		if text == "" {
			return nil, module.Failf("Unable to find a checksum for file '%s' in '%s'", baseName(address), withoutLogin(ask.URL))
		}
	}
	text = strings.NewReplacer(" ", "", ":", "", "-", "", "\u200b", "").Replace(strings.ToLower(text))
	if text == "" || strings.Trim(text, "0123456789abcdef") != "" {
		return nil, module.Failf("The checksum format is invalid")
	}
	return &checksum{digest, text}, nil
}

// The lines of sha256sum, and those of its --tag and of openssl.
var (
	plainSum  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\S+)\s+\*?(.+)$`) })
	taggedSum = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]+ ?\((.+)\) ?= (\w+)$`) })
)

// listedDigest finds a file's digest in a list of them.
func listedDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	plain := rawurl.Unescape(name)
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		var digest, file string
		if found := taggedSum().FindStringSubmatch(line); found != nil {
			digest, file = found[2], found[1]
		} else if found := plainSum().FindStringSubmatch(line); found != nil {
			digest, file = found[1], found[2]
		}
		file = strings.TrimLeft(strings.TrimPrefix(file, "./"), "/")
		if digest != "" && (file == name || file == plain) {
			return digest
		}
	}
	return ""
}
