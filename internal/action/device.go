package action

import (
	"context"

	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
)

// A Device is the task's host, where that is reached with network_cli.
type Device interface {
	// Shell returns the device's session, which is the action's alone until it returns.
	Shell(ctx context.Context) (*device.Shell, error)
	// Record notes the commands that the task sends or would send, and how the device respells them.
	Record(commands []string, spellings []conftree.Spelling)
	// AllowsRemovals reports whether commands that cisco.ios would not have sent may remove or shut down.
	AllowsRemovals() bool
}
