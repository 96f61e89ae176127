package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Result is the outcome of a command.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end. With no become, shell or input, its line goes to the login shell
// as it is, so it also works where that is no POSIX shell.
func Run(ctx context.Context, conn Conn, command Command) (Result, error) {
	process, errorText, err := begin(ctx, conn, command)
	if err != nil {
		return Result{}, err
	}
	defer process.Close()
	if len(command.Input) > 0 {
		// The input may be on a terminal, which cannot be half closed: the command must know its length.
		go func() { _, _ = process.Stdin.Write(command.Input) }()
	} else {
		process.Stdin.Close()
	}
	var result Result
	done := make(chan error, 1)
	go func() {
		var err error
		result.Stdout, err = collect(process.Stdout)
		if err == nil {
			result.Status, err = process.Wait()
			result.Stderr = errorText()
		}
		if _, lost := errors.AsType[*UnreachableError](err); lost {
			err = unreachable("%s", strings.TrimSpace(err.Error()+" "+result.Stderr))
		}
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
}

func begin(ctx context.Context, conn Conn, command Command) (*Process, func() string, error) {
	if command.Become != (Become{}) || command.Shell != "" || len(command.Input) > 0 {
		shell, err := launch(ctx, conn, command, MaxOutput)
		if err != nil {
			return nil, nil, err
		}
		return shell.Process, shell.Errors, nil
	}
	process, err := conn.Start(ctx, command.Line, command.Terminal)
	if err != nil {
		return nil, nil, err
	}
	return process, gatherErrors(process, MaxOutput), nil
}

// gatherErrors reads a process's standard error, and returns a way to get the last of it.
func gatherErrors(process *Process, keep int) func() string {
	talk := &dialogue{process: process, keep: keep, started: true, quiet: make(chan struct{})}
	go talk.readErrors()
	return (&Shell{talk: talk}).Errors
}

func collect(output io.Reader) (string, error) {
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(output, MaxOutput+1))
	if n > MaxOutput {
		return "", fmt.Errorf("the command printed more than the limit of %d MB", MaxOutput>>20)
	}
	return text.String(), err
}
