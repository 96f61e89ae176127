package files

import (
	"cmp"
	"path/filepath"
	"strings"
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
