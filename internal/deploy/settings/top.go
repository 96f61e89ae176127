package settings

import (
	"os"
	"path/filepath"
)

// FindTop returns the top of the project that dir is in: the nearest folder with the settings or,
// failing that, with a state or environments. Without any it is dir, and found is false.
func FindTop(dir string) (top string, found bool) {
	for _, marks := range [][]string{{File}, {filepath.Join(".fixpoint", "state.db"), "envconfig"}} {
		for top := dir; ; top = filepath.Dir(top) {
			if hasAny(top, marks) && (top == dir || !isShared(top)) {
				return top, true
			}
			if top == filepath.Dir(top) {
				break
			}
		}
	}
	return dir, false
}

func hasAny(dir string, names []string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// isShared reports whether dir is one such as /tmp, in which anyone could have left settings.
func isShared(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode()&0o002 != 0 && info.Mode()&os.ModeSticky != 0
}
