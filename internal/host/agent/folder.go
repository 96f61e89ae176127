package agent

import (
	"os"
	"path/filepath"
)

// enterTemporaryFolder does as Ansible's modules do when a become user starts in another's home. It
// returns the folder, if it could make one.
func enterTemporaryFolder() string {
	own := filepath.Join(os.Getenv("HOME"), ".ansible", "tmp")
	_ = os.MkdirAll(own, 0o700) // an account may have no home
	for _, parent := range []string{own, os.TempDir()} {
		if folder, err := os.MkdirTemp(parent, "ansible-moduletmp-"); err == nil && os.Chdir(folder) == nil {
			return folder
		}
	}
	_ = os.Chdir("/")
	return ""
}
