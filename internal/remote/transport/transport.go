// Package transport runs a command on a host and hands back its standard streams: over SSH,
// locally, or in a container, and as another user.
package transport

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

// A Conn is a way into one host.
type Conn interface {
	// Start runs a line in the host's shell. On a terminal, errors arrive among the output.
	Start(ctx context.Context, command string, terminal bool) (*Process, error)
	// Alive reports whether the connection is still worth using.
	Alive(ctx context.Context) bool
	// Files is about how many files it holds open on the controller while agents run on it.
	Files() int
	Close() error
}

const (
	filesPerProcess = 4 // three pipes, and a handle to wait on
	// SpawnedFiles are those of a Conn that starts a program for each agent, of which two are usual.
	SpawnedFiles = 2 * filesPerProcess
)

// A Process is a running command. Both of its outputs must be read.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader
	Stderr io.Reader
	// Wait returns the exit status, which for a signal is 128 plus its number. Its error means
	// that the host was lost first.
	Wait func() (int, error)
	// Close hangs up on the command, without waiting for it.
	Close func()
}

// An UnreachableError means that the host could not be logged in to, or was lost.
type UnreachableError struct{ Err error }

func (e *UnreachableError) Error() string { return e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }

func unreachable(format string, args ...any) error {
	return &UnreachableError{Err: fmt.Errorf(format, args...)}
}

// World is what the controller's process would otherwise supply.
type World struct {
	Environ []string
	WorkDir string
}

// Getenv returns a variable of the world's environment.
func (w World) Getenv(name string) string {
	for i := len(w.Environ) - 1; i >= 0; i-- {
		if text, ok := strings.CutPrefix(w.Environ[i], name+"="); ok {
			return text
		}
	}
	return ""
}

// DefaultTimeout is Ansible's limit for making a connection.
const DefaultTimeout = 10 * time.Second
