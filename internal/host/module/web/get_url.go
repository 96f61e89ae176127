package web

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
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
	if c.Simulated() { // only ask whether there is something to download: an address may work just once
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
		result.Delete("checksum_dest")
		result.Delete("checksum_src")
		return result, nil
	} else if answer.StatusCode != http.StatusOK {
		result.Set("response", answer.message())
		missing := answer.StatusCode == http.StatusNotFound || answer.StatusCode == http.StatusGone
		if c.Simulated() && !c.CheckMode() && !missing {
			return result, system.ErrUnknown // servers refuse HEAD where they allow GET
		}
		return result, module.Failf("Request failed")
	}
	err = m.store(c, answer, wanted, result)
	result.Set("elapsed", int(time.Since(began).Seconds()))
	return result, err
}

func (m GetURL) keep(c *module.Call, result *value.Dict) error {
	_, err := c.SetAttributes(m.Dest, m.Attributes)
	result.Set("msg", "file already exists")
	if c.Changed() {
		result.Set("msg", "file already exists but file attributes changed")
	}
	return err
}

// Servers leave out the quotes around spaces and brackets, which Python allows and Go's parser does not.
var fileNameTerm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|;)\s*filename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]*))`)
})

// suggestedName returns the file name that a server gives, or "".
func (r *response) suggestedName() string {
	found := fileNameTerm().FindStringSubmatch(r.Header.Get("Content-Disposition"))
	if found == nil {
		return ""
	}
	return withinFolder(strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(found[1]) + strings.TrimSpace(found[2]))
}

// withinFolder returns the last part of a name, or "" if that would lead out of a folder.
func withinFolder(name string) string {
	name = filepath.Base(name)
	if filepath.IsLocal(name) && name != "." {
		return name
	}
	return ""
}

func (m GetURL) store(c *module.Call, answer *response, wanted *checksum, result *value.Dict) error {
	dest := m.Dest
	if c.IsDir(dest) {
		dest = filepath.Join(dest, cmp.Or(answer.suggestedName(), baseName(answer.url)))
	} else if folder, _ := filepath.Split(dest); !c.IsDir(cmp.Or(folder, ".")) {
		return system.Missing("Destination %s does not exist", filepath.Dir(dest))
	}
	result.Set("dest", dest)
	if c.CheckMode() {
		result.Set("changed", true)
		result.Delete("status_code")
		if old, err := c.SHA1(dest); err == nil {
			result.Set("checksum_dest", old)
		}
		return nil
	}
	if c.Simulated() {
		return m.foresee(c, dest, answer, wanted)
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
	old, err := c.SHA1(dest)
	if err == nil {
		result.Set("checksum_dest", old)
	}
	if wanted != nil {
		if err := wanted.verify(c, download); err != nil {
			return module.Failf("The checksum for %s did not match %s; %w.", dest, wanted.hex, err)
		}
	}
	sum, _ := c.Hash(download, md5.New())
	result.Set("md5sum", sum)
	if old == content.SHA1 { // a link to the right content stays
		_, err := c.SetAttributes(dest, m.Attributes)
		return err
	}
	written, err := c.WriteFile(dest, content, system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup, Staged: m.TmpDest == ""})
	if written.Backup != "" {
		result.Set("backup_file", written.Backup)
	}
	return err
}

// foresee plans a download that has not been made. The file is known to change only if it is
// missing, or has another checksum than is wanted.
func (m GetURL) foresee(c *module.Call, dest string, answer *response, wanted *checksum) error {
	knownToDiffer := wanted != nil && wanted.verify(c, dest) != nil
	if c.Exists(dest) && !knownToDiffer {
		return system.ErrUnknown
	}
	unseen := system.UnknownContent()
	unseen.Size = max(answer.ContentLength, 0)
	_, err := c.WriteFile(dest, unseen, system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup})
	return err
}
