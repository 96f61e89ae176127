package files

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// Tempfile makes a private file or folder with a new name.
type Tempfile struct {
	State  string `arg:"state" default:"file" choices:"file,directory" doc:"What to make."`
	Path   string `arg:"path,path" doc:"The folder to make it in; by default the host's temporary one."`
	Prefix string `arg:"prefix" default:"ansible." doc:"How its name starts."`
	Suffix string `arg:"suffix" default:"" doc:"How its name ends."`
}

// Run implements module.Module.
func (m Tempfile) Run(c *module.Call) (_ any, err error) {
	for _, folder := range []string{c.Getenv("TMPDIR"), c.Getenv("TEMP"), c.Getenv("TMP"), "/tmp", "/var/tmp"} {
		if m.Path == "" && c.Can(system.Write, folder) {
			m.Path = folder
		}
	}
	path := ""
	for path == "" || c.Exists(path) {
		path, _ = filepath.Abs(pypath.Join(cmp.Or(m.Path, "."), m.Prefix+strings.ToLower(rand.Text()[:8])+m.Suffix))
	}
	switch {
	case !c.IsDir(pypath.Dir(path)):
		return nil, system.Missing("No such file or directory: '%s'", path)
	case m.State == "file":
		_, err = c.WriteFile(path, system.Bytes(nil), system.WriteOptions{Attributes: system.Attributes{Mode: 0o600}})
	default:
		err = c.MakeDir(path, 0o700)
	}
	return value.NewDict("path", path), err
}
