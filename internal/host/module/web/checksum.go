package web

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"net/url"
	"strings"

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
		return nil, fmt.Errorf("there is no checksum algorithm %q", algorithm)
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

// listedDigest finds a file's digest in what sha256sum prints, with or without --tag.
func listedDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	plain, _ := url.PathUnescape(name)
	for line := range strings.Lines(list) {
		digest, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if tagged, sum, ok := strings.Cut(file, ") = "); ok {
			digest = sum
			file = strings.TrimPrefix(tagged, "(")
		}
		file = strings.TrimPrefix(strings.TrimLeft(file, " *"), "./")
		if file == name || file == plain {
			return digest
		}
	}
	return ""
}
