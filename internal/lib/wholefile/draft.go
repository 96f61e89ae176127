package wholefile

import (
	"cmp"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Draft makes a new file at path from what fill writes, for the caller to rename or remove. Where
// the file system allows, it gets its name only when whole, so a process that is killed meanwhile
// leaves nothing behind.
func Draft(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	if unnamed, err := createUnnamed(path, mode); err == nil {
		defer unnamed.Close()
		if err := fill(unnamed); err != nil {
			return err
		}
		if giveName(unnamed, path) == nil {
			return unnamed.Close()
		}
		fill = func(named io.Writer) error { // naming needs /proc, which a chroot may lack
			_, err := io.Copy(named, io.NewSectionReader(unnamed, 0, 1<<62))
			return err
		}
	}
	named, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return cmp.Or(fill(named), named.Close())
}

// DraftPrefix starts the name of every draft.
const DraftPrefix = ".fixpoint."

// Beside returns an unused name in the folder of path.
func Beside(path string) string { return folderOf(path) + DraftPrefix + rand.Text() }

// folderOf does not clean the path, which would be wrong where .. follows a link.
func folderOf(path string) string {
	folder, _ := filepath.Split(strings.TrimRight(path, "/"))
	return cmp.Or(folder, "./")
}
