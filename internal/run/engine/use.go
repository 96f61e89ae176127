package engine

import (
	"fmt"
	"hash/fnv"
	"path/filepath"
)

// A use identifies a place in the tree as the run unfolds it: a digest of the way there, through
// playbook, play, section, blocks, roles and includes. So a task has the same one in every run of
// the same project, whichever hosts reach it, and another for each use of its role or file.
type use uint64

// within returns the use of a part of u.
func (u use) within(names ...any) use {
	sum := fnv.New64a()
	fmt.Fprintln(sum, uint64(u), names)
	return use(sum.Sum64())
}

func (u use) String() string { return fmt.Sprintf("%016x", uint64(u)) }

// relative names a file in the same way wherever the project has been put.
func (b *batch) relative(path string) string {
	if name, err := filepath.Rel(b.play.Dir, path); err == nil {
		return name
	}
	return path
}
