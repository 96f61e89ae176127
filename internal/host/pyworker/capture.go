package pyworker

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	maxOutput = 64 << 20
	// After a module has ended, a daemon that holds its output is waited for no longer than this.
	daemonGrace = time.Second
	// A cancelled module has this long to clean up.
	killGrace = 3 * time.Second
)

// A child is a running module, the leader of its own process group.
type child struct {
	pid  int
	wait func() (int, error)
}

// capture starts a module and collects its output. It ends the module if ctx ends, or if the
// output has no end.
func capture(ctx context.Context, start func(stdout, stderr *os.File) (*child, error)) (Outcome, error) {
	var readers, writers [2]*os.File
	for i := range readers {
		var err error
		readers[i], writers[i], err = os.Pipe()
		if err != nil {
			return Outcome{}, err
		}
		defer readers[i].Close()
		defer writers[i].Close()
	}
	running, err := start(writers[0], writers[1])
	if err != nil {
		return Outcome{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var texts [2]strings.Builder
	var reading sync.WaitGroup
	for i := range readers {
		writers[i].Close()
		reading.Go(func() {
			if n, _ := io.Copy(&texts[i], io.LimitReader(readers[i], maxOutput)); n == maxOutput {
				stop(fmt.Errorf("it printed more than %d MB", maxOutput>>20))
			}
		})
	}
	ended := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		_ = syscall.Kill(-running.pid, syscall.SIGTERM) // it may have ended just now
		select {
		case <-ended:
		case <-time.After(killGrace):
			_ = syscall.Kill(-running.pid, syscall.SIGKILL)
			_ = syscall.Kill(running.pid, syscall.SIGKILL)
		}
	})
	status, err := running.wait()
	spare()
	close(ended)
	for _, reader := range readers {
		_ = reader.SetReadDeadline(time.Now().Add(daemonGrace)) // pipes always take one
	}
	reading.Wait()
	return Outcome{Stdout: texts[0].String(), Stderr: texts[1].String(), Status: status, Stopped: context.Cause(ctx)}, err
}
