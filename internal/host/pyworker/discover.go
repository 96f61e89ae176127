package pyworker

import (
	"fixpoint/internal/core/value"
)

// DiscoveredFact is the fact that holds the Python that was discovered.
const DiscoveredFact = "discovered_interpreter_python"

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
