//go:build agents

package agentbin

import _ "embed"

// Only `make build` sets the tag, just after making these, so a stale agent is never embedded.
var (
	//go:embed embedded/amd64.gz
	amd64 string
	//go:embed embedded/arm64.gz
	arm64 string
)

func embedded() map[string]string { return map[string]string{"amd64": amd64, "arm64": arm64} }
