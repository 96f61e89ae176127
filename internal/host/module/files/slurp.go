package files

import (
	"cmp"
	_ "crypto/md5" // for crypto.Hash
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Slurp returns a file's content.
type Slurp struct {
	Src string `arg:"src,required,path" alias:"path" doc:"The file."`
}

// Run implements module.Module.
func (m Slurp) Run(c *module.Call) (any, error) {
	const maxSize = 256 << 20
	state, err := c.Stat(m.Src)
	if state.IsDir() {
		return nil, module.Failf("Source is a directory and must be a file: %s", m.Src)
	}
	if state.Size > maxSize {
		return nil, fmt.Errorf("%s is larger than %d MB; use fetch", m.Src, maxSize>>20)
	}
	data, readErr := c.ReadFile(m.Src)
	err = cmp.Or(err, readErr)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, system.Missing("File not found: %s", m.Src)
	case errors.Is(err, fs.ErrPermission):
		return nil, module.Failf("File is not readable: %s", m.Src)
	case err != nil:
		return nil, module.Failf("Unable to slurp file: %w", err)
	}
	return value.NewDict("content", base64.StdEncoding.EncodeToString(data), "source", m.Src, "encoding", "base64"), nil
}
