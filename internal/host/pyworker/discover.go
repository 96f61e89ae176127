package pyworker

import (
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/value"
)

// DiscoveredFact is the fact that holds the Python that was discovered.
const DiscoveredFact = "discovered_interpreter_python"

// findIn returns the program of this name in one of a PATH's folders, or "".
func findIn(search, name string) string {
	for _, folder := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// isScript precedes every task, so it spares the file Go's poller.
func isScript(path string) bool {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer unix.Close(file)
	var start [2]byte
	_, _ = unix.Read(file, start[:])
	return string(start[:]) == "#!"
}

// AddDiscovered adds to a result the fact of a Python that was discovered, if one was.
func AddDiscovered(result *value.Dict, path string) {
	if path != "" {
		facts := result.Dict("ansible_facts").Copy()
		facts.Set(DiscoveredFact, path)
		result.Set("ansible_facts", facts)
	}
}

// DropDiscovered undoes AddDiscovered.
func DropDiscovered(result *value.Dict) {
	facts := result.Dict("ansible_facts")
	if _, had := facts.Delete(DiscoveredFact); had && facts.Len() == 0 {
		result.Delete("ansible_facts")
	}
}
