// Package pypath follows Python's os.path, which unlike Go's does not clean what it returns.
package pypath

import (
	"cmp"
	"strings"
)

// Join puts name under folder. An absolute name stands alone.
func Join(folder, name string) string {
	if folder == "" || strings.HasPrefix(name, "/") {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// Base is what follows the last slash.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Dir is what precedes Base, without its last slashes unless they are all of it.
func Dir(path string) string {
	folder := strings.TrimSuffix(path, Base(path))
	return cmp.Or(strings.TrimRight(folder, "/"), folder)
}
