package action

import (
	"context"

	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
)

// A Device is the task's host, where that is reached with a persistent connection such as network_cli.
type Device interface {
	// Reached reports whether the host is one.
	Reached() bool
	// Platform returns the device's kind, or why Shell cannot drive it.
	Platform() (*device.Platform, error)
	// Shell returns the device's session, which is the action's alone until it returns.
	Shell(ctx context.Context) (*device.Shell, error)
	// LogInAnew hangs up, and returns once the device has let it in again.
	LogInAnew(ctx context.Context) error

	// Admit returns an error unless commands that may alter the device may be sent now.
	Admit(commands []string) error
	// Record notes the commands that the task sends or would send, and how the device respells them.
	Record(commands []string, spellings []conftree.Spelling)
	// Plan keeps commands that a plan does not send for later tasks, which find them in Planned.
	Plan(commands []string)
	Planned() []ios.Batch
	// AllowsRemovals reports whether commands that cisco.ios would not have sent may remove or shut down.
	AllowsRemovals() bool
}

// A NoOriginalError says why a native module cannot give way, and what to do about it.
type NoOriginalError struct{ Remedy string }

func (e *NoOriginalError) Error() string { return e.Remedy }
