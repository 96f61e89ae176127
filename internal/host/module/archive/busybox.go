package archive

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/lib/fnmatch"
)

// isBusyBox reports whether a program is one of BusyBox's applets, which are links to it.
func isBusyBox(c *module.Call, program string) bool {
	path, _ := c.FindProgram(program)
	return filepath.Base(c.RealPath(path)) == "busybox"
}

// excludes reports whether GNU tar would leave a member out: a pattern matches some run of its path's parts.
// BusyBox's tar may lack --exclude.
func (m Unarchive) excludes(name string) bool {
	return slices.ContainsFunc(m.Exclude, func(pattern string) bool {
		return fnmatch.Match("*/"+strings.TrimRight(pattern, "/")+"/*", "/"+name+"/")
	})
}

// stripComponents returns a member's name as it is unpacked. BusyBox's tar lists it as it is stored.
func (m Unarchive) stripComponents(name string) string {
	_, rest, _ := strings.Cut(strings.Join(m.ExtraOpts, " "), "--strip-components")
	var count int
	_, _ = fmt.Sscan(strings.TrimPrefix(rest, "="), &count) // without the option it stays 0
	for range count {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

// decompression returns the flag for an archive's kind, which BusyBox's tar may not find out by itself.
func decompression(c *module.Call, archive string) []string {
	flags := map[string][]string{"TgzArchive": {"-z"}, "TarBzipArchive": {"-j"}, "TarXzArchive": {"-J"}}
	handler, _ := handlerOf(c, archive) // Run has reported any error
	return flags[handler]
}
