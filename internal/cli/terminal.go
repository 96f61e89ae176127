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
type terminal struct{ in, out *os.File }

// userTerminal returns the user, or nil when standard input is no terminal.
func userTerminal() task.Terminal {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return terminal{os.Stdin, os.Stdout}
}

// askSecret asks at the controlling terminal, or without one reads standard input.
func askSecret(ctx context.Context, prompt string) (string, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return terminal{os.Stdin, os.Stderr}.Ask(ctx, prompt, false)
	}
	defer tty.Close()
	return terminal{tty, tty}.Ask(ctx, prompt, false)
}

func (t terminal) Ask(ctx context.Context, prompt string, echo bool) (string, error) {
	fmt.Fprint(t.out, prompt)
	fd := int(t.in.Fd())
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
		if err == nil && b[0] == '\n' || errors.Is(err, io.EOF) && len(line) > 0 {
			return strings.TrimSuffix(string(line), "\r"), nil
		} else if err != nil {
			return "", fmt.Errorf("no answer was given: %w", err)
		}
	}
}

// prepareInteractive lets a program of the user's, such as a password script, talk to them.
func (a *app) prepareInteractive(command *exec.Cmd) {
	a.config.Prepare(command)
	command.Stdin, command.Stderr = os.Stdin, os.Stderr
}
