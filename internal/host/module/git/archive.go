package git

import (
	"cmp"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/host/system"
)

func (k *checkout) writeArchive() {
	if k.Archive == "" || k.err != nil {
		return
	}
	formats := map[string]string{".zip": "zip", ".tar": "tar", ".gz": "tar.gz", ".tgz": "tgz"}
	format, ok := formats[filepath.Ext(k.Archive)]
	if !ok {
		k.err = errors.New("archive must end in .zip, .tar, .tar.gz or .tgz")
		return
	}
	var made string
	made, k.err = k.call.ScratchFile("archive", 0o600, strings.NewReader(""))
	revision := "HEAD"
	if k.Bare || !k.Update { // nothing has moved HEAD to the version
		revision = k.Version
	}
	k.ask("archive", "--format="+format, "--prefix="+k.ArchivePrefix, "--output="+made, revision)
	content, err := k.call.ContentOf(made)
	k.err = cmp.Or(k.err, err)
	if k.err == nil {
		k.err = k.placeArchive(content)
	}
}

// placeArchive puts it where git would: a relative path starts at dest, and umask holds.
func (k *checkout) placeArchive(content system.Content) error {
	path := k.Archive
	if !filepath.IsAbs(path) {
		path = k.Dest + "/" + path
	}
	var options system.WriteOptions
	if k.base.Umask != "" && !k.call.Holds(path, content) {
		umask, _ := strconv.ParseUint(k.base.Umask, 8, 9) // ParseUmask wrote it
		options.Mode = 0o666 &^ int(umask)
	}
	_, err := k.call.WriteFile(path, content, options)
	return err
}
