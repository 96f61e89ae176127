package agent

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
)

// loginStamp changes with the files that shape a new login. Ansible becomes the user anew for each
// task, so the controller restarts a become agent when it does.
func loginStamp() uint64 {
	limits, _ := filepath.Glob("/etc/security/limits.d/*")
	sum := fnv.New64a()
	for _, path := range append(limits, "/etc/passwd", "/etc/shadow", "/etc/group", "/etc/environment", "/etc/default/locale",
		"/etc/security/limits.conf", "/etc/security/pam_env.conf") {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprint(sum, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return sum.Sum64()
}
