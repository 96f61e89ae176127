//go:build agents

package agentbin

import (
	"embed"
	"io/fs"
)

// Only `make build` sets the tag, just after making these, so a stale agent is never embedded.
var (
	//go:embed embedded/amd64.gz
	amd64 string
	//go:embed embedded/arm64.gz
	arm64 string
)

func embedded() map[string]string { return map[string]string{"amd64": amd64, "arm64": arm64} }

// source is empty: with every agent inside, none is built.
func source() fs.FS { return embed.FS{} }
