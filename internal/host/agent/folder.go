package agent

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// leaveUnreadableFolder does as Ansible's modules do when a become user starts in another's home:
// they work in a temporary folder of their own. It returns that folder, if it made one.
func leaveUnreadableFolder(start string) (temporary string) {
	if unix.Access(start, unix.R_OK) == nil {
		return ""
	}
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
