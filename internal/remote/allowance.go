package remote

import (
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"

	"fixpoint/internal/remote/transport"
)

// An allowance is how many of the controller's open files idle connections may hold. Beyond it a
// connection ends when its work does, so that a fleet of any size fits under `ulimit -n`.
type allowance struct {
	limit int64
	held  atomic.Int64
	warn  func()
}

func newAllowance(warn func(string)) *allowance {
	files := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	// The rest is for connections at work, the project's files, and the runtime.
	const reserved = 16
	a := &allowance{limit: (int64(min(files.Cur, 1<<30)) - reserved) / 2}
	a.warn = sync.OnceFunc(func() {
		warn(fmt.Sprintf("With a limit of %d open files, some hosts are connected to anew for each task. "+
			"Raise `ulimit -n` for a faster run.", files.Cur))
	})
	return a
}

func (a *allowance) exceeded() bool { return a.held.Load() > a.limit }

// covers reports whether that many connections fit, of whatever kind they turn out to be.
func (a *allowance) covers(connections int) bool {
	return int64(connections)*transport.SpawnedFiles <= a.limit
}

// occupy marks a machine as at work until the function that it returns is called.
func (m *machine) occupy() (done func()) {
	m.working.Add(1)
	return func() {
		idle := m.working.Add(-1) == 0
		remote := m.target.Connection != "local" && m.target.View == nil
		if idle && remote && m.pool.files.exceeded() {
			m.pool.files.warn()
			m.reset()
		}
	}
}
