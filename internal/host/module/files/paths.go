package files

import (
	"cmp"
	"path/filepath"
	"strings"

	"fixpoint/internal/host/module"
)

// joinPath is Python's os.path.join, which cleans nothing.
func joinPath(folder, name string) string {
	if strings.HasPrefix(name, "/") || folder == "" {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// parentOf is Python's os.path.dirname.
func parentOf(path string) string {
	folder, _ := filepath.Split(path)
	return cmp.Or(strings.TrimRight(folder, "/"), folder)
}

// checkFolders fails if the way to a path leads through something that is no folder. Python's stat
// tells that from a missing file, and so Ansible's modules do.
func checkFolders(c *module.Call, path string) error {
	for folder := parentOf(path); folder != ""; folder = parentOf(folder) {
		state, _ := c.Stat(folder)
		if state.IsDir() {
			break
		}
		if state.Exists() {
			return module.Failf("Not a directory: %s", folder)
		}
	}
	return nil
}
