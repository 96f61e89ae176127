package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"fixpoint/internal/lib/clock"
)

const ctrlC = "\x03"

// Pause implements task.Terminal. The terminal is raw meanwhile, so that Ctrl-C is a key and no signal.
func (t terminal) Pause(ctx context.Context, echo bool, wait time.Duration) (answer string, err error) {
	fd := descriptor(t.in)
	if !inForeground(fd) { // to touch the terminal would stop the program
		if wait > 0 {
			return "", clock.Sleep(ctx, wait)
		}
		return t.Ask(ctx, "", echo)
	}
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // it fails only on a terminal that has gone
	interrupted := false
	if wait > 0 {
		interrupted, err = t.sleep(ctx, wait)
	} else {
		answer, err = t.editLine(ctx, echo)
		interrupted = errors.Is(err, io.EOF)
	}
	if !interrupted {
		return answer, err
	}
	fmt.Fprint(t.out, "Press 'C' to continue the play or 'A' to abort\r\n")
	key, err := keyboard{ctx, fd}.await("cCaA" + ctrlC)
	if err == nil && !strings.EqualFold(key, "c") {
		err = errors.New("user requested abort")
	}
	return "", err
}

func inForeground(fd int) bool {
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}

// sleep waits for a time, and reports whether Ctrl-C has cut that short.
func (t terminal) sleep(ctx context.Context, wait time.Duration) (interrupted bool, err error) {
	fmt.Fprint(t.out, "(Ctrl-C and then C continues early, Ctrl-C and then A aborts)\r\n")
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_, err = keyboard{waiting, descriptor(t.in)}.await(ctrlC)
	if err != nil { // the time is up, or the terminal has gone
		<-waiting.Done()
	}
	return err == nil, ctx.Err()
}

// editLine reads a line. Ctrl-C gives io.EOF.
func (t terminal) editLine(ctx context.Context, echo bool) (string, error) {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard{ctx, descriptor(t.in)}, t.out}, "")
	if echo {
		return editor.ReadLine()
	}
	return editor.ReadPassword("")
}

// A keyboard reads a key at a time until its context ends, so that it takes nothing that is meant for the next prompt.
type keyboard struct {
	ctx context.Context
	fd  int
}

func (k keyboard) Read(key []byte) (int, error) {
	for k.ctx.Err() == nil {
		var ready unix.FdSet
		ready.Set(k.fd)
		patience := unix.NsecToTimeval(int64(50 * time.Millisecond))
		n, err := unix.Select(k.fd+1, &ready, nil, nil, &patience)
		if n == 0 || errors.Is(err, unix.EINTR) {
			continue
		}
		if n, _ := unix.Read(k.fd, key[:1]); n < 1 {
			return 0, errors.New("no answer was given: the terminal has gone")
		}
		return 1, nil
	}
	return 0, k.ctx.Err()
}

// await returns the first of some keys that is pressed.
func (k keyboard) await(keys string) (string, error) {
	for key := make([]byte, 1); ; {
		if _, err := k.Read(key); err != nil || strings.Contains(keys, string(key)) {
			return string(key), err
		}
	}
}
