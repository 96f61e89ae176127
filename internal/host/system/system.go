// Package system is a module's only door to a host. It records each change with its before and
// after. A live system makes the change; a simulated one lays it over the real state, where every
// later read sees it.
package system

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
)

// Options say how a System serves one request.
type Options struct {
	Cache *Cache
	// Pending makes the system a simulated one, which adds its changes there.
	Pending *Overlay
	// CheckMode makes a simulation as lenient as Ansible's --check, which cannot know what earlier
	// tasks would have made: an unknown owner only warns, and a folder need not be there.
	CheckMode bool
	Record    bool // keep content and owners' names in the changes
	Env       map[string]string
	Output    func(chunk []byte) // receives the output of effects as it arrives
	// NeedsOutput makes it an error, and not a warning, that an effect prints more than is kept.
	NeedsOutput    bool
	Hold           *wire.Hold
	ScratchFolders []string // to try before the usual ones
	// LabelledByMount, if set, replaces the usual types of file system whose files all have one SELinux context.
	LabelledByMount []string
	Python          string // see wire.Request
	// Disturbed, if set, is called when the request turns out not to be Quiet.
	Disturbed func()
}

// A System is a host as one request sees it. Only its reading methods may be used concurrently.
type System struct {
	ctx     context.Context
	options Options
	pending *Overlay // nil when live

	changes  []change.Change
	warnings []string
	held     held
	disturbs atomic.Bool
	stale    atomic.Pointer[string] // see ReadStale

	scratch       *os.File
	scratchParent string
}

// New returns a System, which the caller must Close.
func New(ctx context.Context, options Options) *System {
	if options.Cache == nil {
		options.Cache = new(Cache)
	}
	return &System{ctx: ctx, options: options, pending: options.Pending}
}

// HasPending reports whether a simulation holds any change that counts.
func (s *System) HasPending() bool { return s.pending != nil && s.pending.altered }

// Context ends when the request is cancelled.
func (s *System) Context() context.Context { return s.ctx }

// Sleep waits, unless the request is cancelled first.
func (s *System) Sleep(d time.Duration) error {
	s.Disturb()
	select {
	case <-time.After(d):
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

// CheckMode reports whether this is Ansible's --check. It is for copying a quirk of what a module
// reports there, never for deciding whether to change something.
func (s *System) CheckMode() bool { return s.options.CheckMode }

// Simulated reports whether changes are only recorded. Whoever asks may act on the answer, so the request is no longer Quiet.
func (s *System) Simulated() bool {
	s.Disturb()
	return s.pending != nil
}

// Disturb says that the request does more than read its host. It is for what no change records, such as asking a server.
func (s *System) Disturb() {
	s.disturbs.Store(true)
	if s.options.Disturbed != nil {
		s.options.Disturbed()
	}
}

// Quiet reports whether the request has only read its host so far, in a way that is the same live and simulated.
func (s *System) Quiet() bool { return len(s.changes) == 0 && !s.disturbs.Load() }

// Changes returns what this request has changed so far.
func (s *System) Changes() []change.Change { return s.changes }

// Changed reports whether any change so far makes the task changed.
func (s *System) Changed() bool {
	return slices.ContainsFunc(s.changes, func(c change.Change) bool { return !c.Incidental })
}

// Record notes a change that the caller has made, or in a simulation would make.
func (s *System) Record(c change.Change) {
	s.changes = append(s.changes, c)
	if s.pending != nil {
		s.pending.Apply(c)
	}
}

// Do records an effect that is no process, such as a request to an API, and performs it if live.
func (s *System) Do(description string, perform func() error) error {
	effect := change.Change{Kind: change.Effect, Name: description}
	if err := s.Admit(effect); err != nil {
		return err
	}
	s.Record(effect)
	if s.Simulated() {
		return nil
	}
	return perform()
}

// Warn adds a warning to the task's result.
func (s *System) Warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, text) {
		s.warnings = append(s.warnings, text)
	}
}

// Warnings returns what Warn was given.
func (s *System) Warnings() []string { return s.warnings }

type missingError string

func (e missingError) Error() string      { return string(e) }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }

// Missing returns an error saying that a file, program, account, package or unit is not there.
// It matches fs.ErrNotExist, and a plan takes it for unknown if a pending effect may bring the thing.
func Missing(format string, args ...any) error { return missingError(fmt.Sprintf(format, args...)) }

// An UnknownAfter is an ErrUnknown that names the pending change which is its cause.
type UnknownAfter struct{ Change string }

func (UnknownAfter) Error() string { return ErrUnknown.Error() }
func (UnknownAfter) Unwrap() error { return ErrUnknown }

// ErrUnknown means that a simulation does not have what was asked for.
var ErrUnknown = errors.New("not known until the change is made")
