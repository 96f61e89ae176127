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
	"mime"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// GetURL downloads a file.
type GetURL struct {
	access
	User     string `arg:"url_username" alias:"username" doc:"The user to log in as."`
	Dest     string `arg:"dest,required,path" doc:"The file, or a folder in which the server names it."`
	Checksum string `arg:"checksum" default:"" doc:"What the content must have, as sha256:digest or sha256:URL. A file that has it is not downloaded again."`
	Backup   bool   `arg:"backup" default:"false" doc:"Keep the old content beside the file."`
	Timeout  int    `arg:"timeout" default:"10" doc:"Seconds that the server may stay silent."`
	TmpDest  string `arg:"tmp_dest,path" doc:"The folder that holds the download until it is whole."`
	system.Attributes
}

type checksum struct {
	digest func() hash.Hash
	hex    string
}

// Run implements module.Module.
func (m GetURL) Run(c *module.Call) (any, error) {
	if m.needsPython() {
		return module.Fallback("ansible.builtin.get_url")
	}
	ask := request{access: m.access, method: "GET", user: m.User, timeout: m.Timeout}
	result := value.NewDict("url", m.URL, "dest", m.Dest, "checksum_dest", nil, "checksum_src", nil, "elapsed", 0)
	wanted, err := m.expected(c, ask)
	if err != nil {
		return result, err
	}
	if old, _ := c.Stat(m.Dest); old.IsRegular() {
		ask.since = old.Modified
		if wanted != nil && !m.Force {
			ask.Force = wanted.verify(c, m.Dest) != nil
			if !ask.Force {
				return result, m.keep(c, result)
			}
		}
	}
	if m.TmpDest != "" {
		if !c.IsDir(m.TmpDest) {
			return result, system.Missing("%s directory does not exist.", m.TmpDest)
		}
		c.PlaceScratch(m.TmpDest)
	}
	if c.CheckMode() { // Ansible only asks whether there is something to download
		ask.method = "HEAD"
	}
	began := time.Now()
	answer, err := ask.send(c)
	if err != nil {
		return result, err
	}
	defer answer.Body.Close()
	result.Update(value.NewDict("status_code", answer.StatusCode, "msg", answer.message()))
	if answer.StatusCode == http.StatusNotModified {
		return result, nil
	} else if answer.StatusCode != http.StatusOK {
		result.Set("response", answer.message())
		return result, module.Failf("Request failed")
	}
	err = m.store(c, answer, wanted, result)
	result.Set("elapsed", int(time.Since(began).Seconds()))
	return result, err
}

func (m GetURL) keep(c *module.Call, result *value.Dict) error {
	_, err := c.SetAttributes(c.RealPath(m.Dest), m.Attributes)
	result.Set("msg", "file already exists")
	if c.Changed() {
		result.Set("msg", "file already exists but file attributes changed")
	}
	return err
}

// fileName returns the name that a server suggests, which cannot lead out of a folder.
func (r *response) fileName() string {
	_, terms, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	if name := filepath.Base(terms["filename"]); filepath.IsLocal(name) && name != "." {
		return name
	}
	return baseName(r.url)
}

func (m GetURL) store(c *module.Call, answer *response, wanted *checksum, result *value.Dict) error {
	dest := m.Dest
	if c.IsDir(dest) {
		dest = filepath.Join(dest, answer.fileName())
	} else if folder, _ := filepath.Split(dest); !c.IsDir(cmp.Or(folder, ".")) {
		return system.Missing("Destination %s does not exist", filepath.Dir(dest))
	}
	result.Set("dest", dest)
	if c.CheckMode() {
		result.Set("changed", true)
		return nil
	}
	download, err := c.ScratchFile("download", 0o600, answer.Body)
	if err != nil {
		return fmt.Errorf("the download broke off: %w", err)
	}
	content, err := c.ContentOf(download)
	if err != nil {
		return err
	}
	result.Update(value.NewDict("src", download, "checksum_src", content.SHA1))
	if old, err := c.SHA1(dest); err == nil {
		result.Set("checksum_dest", old)
		if old == content.SHA1 {
			dest = c.RealPath(dest)
		}
	}
	if wanted != nil {
		if err := wanted.verify(c, download); err != nil {
			return module.Failf("The checksum for %s did not match %s; %w.", dest, wanted.hex, err)
		}
	}
	written, err := c.WriteFile(dest, content, system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup})
	sum, _ := c.Hash(download, md5.New())
	result.Set("md5sum", sum)
	if written.Backup != "" {
		result.Set("backup_file", written.Backup)
	}
	return err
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
		address, parseErr := url.Parse(strings.TrimSpace(m.URL))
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
			digest, file = sum, strings.TrimPrefix(tagged, "(")
		}
		file = strings.TrimPrefix(strings.TrimLeft(file, " *"), "./")
		if file == name || file == plain {
			return digest
		}
	}
	return ""
}
