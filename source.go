// Package fixpoint holds the agent's source, for builds that have no agents inside, such as those of
// `go install`. It is at the top because embedding cannot reach above its own folder.
package fixpoint

import "embed"

//go:embed go.mod go.sum cmd/fixpoint-agent internal/core internal/host internal/lib
var agentSource embed.FS

// AgentSource is a Go module in which ./cmd/fixpoint-agent builds.
func AgentSource() embed.FS { return agentSource }
