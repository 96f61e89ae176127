package system

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// runCapturing uses pipes of its own, as those of os/exec either wait for a daemon that inherited
// them or lose output to a slow reader.
func runCapturing(ctx context.Context, process *exec.Cmd, stdout, stderr *capture) error {
	outRead, outWrite, err := os.Pipe()
	if err != nil {
		return err
	}
	defer outRead.Close()
	errRead, errWrite, err := os.Pipe()
	if err != nil {
		outWrite.Close()
		return err
	}
	defer errRead.Close()
	process.Stdout = outWrite
	process.Stderr = errWrite
	err = process.Start()
	outWrite.Close()
	errWrite.Close()
	if err != nil {
		return err
	}
	var progress atomic.Int64
	var readers sync.WaitGroup
	readers.Go(func() { stdout.drain(outRead, &progress) })
	readers.Go(func() { stderr.drain(errRead, &progress) })
	drained := make(chan struct{})
	go func() {
		readers.Wait()
		close(drained)
	}()
	err = process.Wait()
	awaitSilence(ctx, &progress, drained, stdout, stderr)
	_ = outRead.SetReadDeadline(time.Now())
	_ = errRead.SetReadDeadline(time.Now())
	<-drained
	return err
}

// awaitSilence returns when the outputs have ended, or when nothing has come for lingerTime.
func awaitSilence(ctx context.Context, progress *atomic.Int64, drained <-chan struct{}, stdout, stderr *capture) {
	const step = lingerTime / 10
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	last := progress.Load()
	for quiet := time.Duration(0); quiet < lingerTime; quiet += step {
		select {
		case <-drained:
			return
		case <-ticker.C:
		}
		now := progress.Load()
		active := now != last || stdout.busy.Load() || stderr.busy.Load()
		if active && ctx.Err() == nil {
			quiet = -step
		}
		last = now
	}
}

type capture struct {
	kept           strings.Builder
	lines, dropped int
	sink           io.Writer
	err            error // from sink
	watch          func([]byte)
	watching       *sync.Mutex
	busy           atomic.Bool // passing a chunk on, perhaps over a slow link
}

func (c *capture) drain(pipe *os.File, progress *atomic.Int64) {
	buffer := make([]byte, 64<<10) // all that a pipe holds
	for {
		n, err := pipe.Read(buffer)
		c.busy.Store(true)
		c.add(buffer[:n])
		c.busy.Store(false)
		if c.dropped == 0 { // a daemon that never stops printing must not hold the task for ever
			progress.Add(1)
		}
		if err != nil {
			return
		}
	}
}

func (c *capture) add(chunk []byte) {
	switch {
	case len(chunk) == 0 || c.err != nil:
	case c.sink != nil:
		_, c.err = c.sink.Write(chunk)
	case c.kept.Len() >= maxOutputBytes || c.lines >= maxOutputLines:
		c.dropped += len(chunk)
	default:
		c.kept.Write(chunk)
		c.lines += bytes.Count(chunk, []byte("\n"))
		if c.watch != nil {
			c.watching.Lock()
			defer c.watching.Unlock()
			c.watch(bytes.Clone(chunk))
		}
	}
}
