package pyworker

import (
	"context"
	"io"
	"os"
	"os/exec"

	"fixpoint/internal/core/value"
)

// DiscoveredFact is the fact that holds the Python that was discovered.
const DiscoveredFact = "discovered_interpreter_python"

// Discover returns the first of the candidates that is there, or "". A version manager's shim may
// be there and not run, so a script is tried first.
func Discover(ctx context.Context, candidates []string) string {
	for _, name := range candidates {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if !isScript(path) || exec.CommandContext(ctx, path, "-S", "-c", "").Run() == nil {
			return path
		}
	}
	return ""
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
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
