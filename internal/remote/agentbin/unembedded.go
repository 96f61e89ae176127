//go:build !agents

package agentbin

import (
	"io/fs"

	"fixpoint"
)

func embedded() map[string]string { return nil }

func source() fs.FS { return fixpoint.AgentSource() }
