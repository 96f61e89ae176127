// Package fixpoint holds the agent's source, for builds that have no agents inside, such as those of
// `go install`. It is at the top because embedding cannot reach above its own folder.
package fixpoint

import "embed"

//go:embed go.mod go.sum cmd/fixpoint-agent
//go:embed internal/agent internal/argspec internal/change internal/charset internal/fault internal/fnmatch
//go:embed internal/module internal/pyre internal/python/worker internal/shlex internal/system internal/value
//go:embed internal/wholefile internal/wire
var agentSource embed.FS

// AgentSource is a Go module in which ./cmd/fixpoint-agent builds.
func AgentSource() embed.FS { return agentSource }
