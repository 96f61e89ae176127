package system

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// runCapturing uses pipes of its own, as those of os/exec either wait for a daemon that inherited
// them or lose output to a slow reader.
func runCapturing(process *exec.Cmd, stdout, stderr *capture) error {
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
	var readers sync.WaitGroup
	readers.Go(func() { stdout.drain(outRead) })
	readers.Go(func() { stderr.drain(errRead) })
	err = process.Wait()
	_ = outRead.SetReadDeadline(time.Now().Add(lingerTime))
	_ = errRead.SetReadDeadline(time.Now().Add(lingerTime))
	readers.Wait()
	return err
}

type capture struct {
	kept           strings.Builder
	lines, dropped int
	sink           io.Writer
	err            error // from sink
	watch          func([]byte)
	watching       *sync.Mutex
}

func (c *capture) drain(pipe *os.File) {
	buffer := make([]byte, 64<<10) // all that a pipe holds
	for late := false; ; {
		n, err := pipe.Read(buffer)
		c.add(buffer[:n])
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded) && !late:
			late = true
			_ = pipe.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
		case err != nil || late:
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
