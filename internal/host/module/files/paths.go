package files

import (
	"fixpoint/internal/host/module"
	"fixpoint/internal/lib/pypath"
)

// checkFolders fails if the way to a path leads through something that is no folder. Python's stat
// tells that from a missing file, and so Ansible's modules do.
func checkFolders(c *module.Call, path string) error {
	for folder := pypath.Dir(path); folder != ""; folder = pypath.Dir(folder) {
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
