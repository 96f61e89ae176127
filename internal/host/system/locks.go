package system

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	lockPollInterval = 2 * time.Millisecond
	// Any user can take an abstract socket's name, and must not be able to stop an edit that way.
	lockWaitLimit = time.Minute
)

// editLocks are the locks that this process holds. The zero value is ready.
type editLocks struct {
	held sync.Map // name to a channel that is closed on release
}

// An editLock excludes the other requests of this agent and, on Linux, other users' agents and
// async jobs.
type editLock struct {
	name    string
	release func()
}

func (l *editLocks) acquire(ctx context.Context, name string) (*editLock, error) {
	released := make(chan struct{})
	for {
		holder, taken := l.held.LoadOrStore(name, released)
		if !taken {
			break
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	socket := claimOnHost(ctx, name)
	lock := &editLock{name: name, release: func() {
		if socket != nil {
			socket.Close()
		}
		l.held.Delete(name)
		close(released)
	}}
	if err := ctx.Err(); err != nil {
		lock.release()
		return nil, err
	}
	return lock, nil
}

// claimOnHost binds an abstract socket, which only one process can do at a time. Unlike a lock
// file it needs no folder that all users may write, and it ends with its process. It returns nil
// where that cannot be done.
func claimOnHost(ctx context.Context, name string) *net.UnixConn {
	if runtime.GOOS != "linux" {
		return nil
	}
	address := &net.UnixAddr{Name: fmt.Sprintf("@fixpoint-edit-%x", sha256.Sum256([]byte(name)))}
	for limit := time.Now().Add(lockWaitLimit); ctx.Err() == nil && time.Now().Before(limit); time.Sleep(lockPollInterval) {
		if socket, err := net.ListenUnixgram("unixgram", address); !errors.Is(err, syscall.EADDRINUSE) {
			return socket
		}
	}
	return nil
}
