package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"fixpoint/internal/run/task"
)

// A terminal asks the user.
type terminal struct {
	in  io.Reader
	out io.Writer
}

// descriptor returns the file descriptor of a stream, or -1 if it is no file.
func descriptor(stream any) int {
	if file, ok := stream.(*os.File); ok {
		return int(file.Fd())
	}
	return -1
}

// userTerminal returns the user, or nil when standard input is no terminal.
func (a *app) userTerminal() task.Terminal {
	if !term.IsTerminal(descriptor(a.call.In)) {
		return nil
	}
	return terminal{a.call.In, a.call.Out}
}

// input asks at standard input, whatever that is.
func (a *app) input() task.Asker {
	if a.call.In == nil {
		return nil
	}
	return terminal{a.call.In, a.call.Out}
}

// askSecret asks at the controlling terminal, or without one reads standard input.
func (a *app) askSecret(ctx context.Context, prompt string) (string, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return terminal{a.call.In, a.call.Err}.Ask(ctx, prompt, false)
	}
	defer tty.Close()
	return terminal{tty, tty}.Ask(ctx, prompt, false)
}

func (t terminal) Ask(ctx context.Context, prompt string, echo bool) (string, error) {
	fmt.Fprint(t.out, prompt)
	fd := descriptor(t.in)
	state, notTerminal := term.GetState(fd)
	type answer struct {
		text string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		if echo || notTerminal != nil {
			text, err := readLine(t.in)
			answered <- answer{text, err}
			return
		}
		text, err := term.ReadPassword(fd)
		fmt.Fprintln(t.out)
		answered <- answer{string(text), err}
	}()
	select {
	case a := <-answered:
		return a.text, a.err
	case <-ctx.Done():
		if notTerminal == nil {
			_ = term.Restore(fd, state) // the program is ending
		}
		return "", ctx.Err()
	}
}

// readLine reads a byte at a time, so that it takes nothing that is meant for the next prompt.
func readLine(in io.Reader) (string, error) {
	var line []byte
	for b := make([]byte, 1); ; line = append(line, b[0]) {
		_, err := io.ReadFull(in, b)
		lineEnded := err == nil && b[0] == '\n'
		inputEnded := errors.Is(err, io.EOF) && len(line) > 0
		if lineEnded || inputEnded {
			return strings.TrimSuffix(string(line), "\r"), nil
		} else if err != nil {
			return "", fmt.Errorf("no answer was given: %w", err)
		}
	}
}

// prepareInteractive lets a program of the user's, such as a password script, talk to them.
func (a *app) prepareInteractive(command *exec.Cmd) {
	a.config.Prepare(command)
	command.Stdin = a.call.In
	command.Stderr = a.call.Err
}
