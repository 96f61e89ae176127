package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote/transport"
)

// A View is a throwaway copy of a machine, kept by root's agent there until the pool is closed. A
// Target that names it reaches the view alone. Once lost, it is never built again, so no later task
// can meet a host that lacks what the earlier ones did.
type View struct {
	*Keeper        // a module that it runs, runs on the host itself
	login   string // who the builder's target logs in as
	environ []string
}

// BuildView builds a view of a machine, for which the user or become must be root.
func (p *Pool) BuildView(ctx context.Context, target Target, become Become, limits wire.View) (*View, error) {
	var login ExecResult
	var loginErr error
	var asking sync.WaitGroup
	asking.Go(func() { login, loginErr = p.Session(target, Become{}).Feed(ctx, "id -un; cat /proc/self/environ", nil) })
	defer asking.Wait()
	keeper, err := p.Keeper(target, become)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	_, err = keeper.Run(ctx, &wire.Request{View: &limits})
	asking.Wait()
	if cmp.Or(err, loginErr) != nil {
		keeper.Close()
		return nil, cmp.Or(err, loginErr)
	}
	p.Session(target, become).trace("view built in %s", since(began))
	v := &View{Keeper: keeper}
	var environ string
	v.login, environ, _ = strings.Cut(login.Stdout, "\n")
	// These describe the one session that was asked.
	passing := []string{"", "_", "PWD", "SHLVL", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "XDG_SESSION_ID", "DBUS_SESSION_BUS_ADDRESS"}
	v.environ = slices.DeleteFunc(strings.Split(environ, "\x00"), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(passing, name)
	})
	return v, nil
}

// A viewConn logs in to a view.
type viewConn struct {
	view      *View
	user, dir string
}

func (viewConn) Alive(context.Context) bool { return true }
func (viewConn) Files() int                 { return 0 }
func (viewConn) Close() error               { return nil }

type nothingToClose struct{ io.Writer }

func (nothingToClose) Close() error { return nil }

func (c viewConn) Start(_ context.Context, line string, terminal bool) (*transport.Process, error) {
	input, stdin := io.Pipe()
	stdout, output := io.Pipe()
	stderr, errorOutput := io.Pipe()
	call, err := c.view.send(&wire.Request{
		Entry:    &wire.Entry{User: cmp.Or(c.user, c.view.login), Line: line, Dir: c.dir, Environ: c.view.environ, Terminal: terminal},
		Files:    []wire.File{{Lazy: true, Size: 1 << 20, Open: func() (io.ReadCloser, error) { return input, nil }}},
		Download: output, Output: func(chunk []byte) { _, _ = errorOutput.Write(bytes.Clone(chunk)) }, // nobody may be reading
	})
	if err != nil {
		return nil, err
	}
	ctx, hangUp := context.WithCancel(context.Background())
	wait := sync.OnceValues(func() (int, error) {
		reply, err := call.Wait(ctx)
		input.Close()
		output.Close()
		errorOutput.Close()
		if err != nil {
			return 0, err
		} else if reply.Result.Is("failed") {
			return 0, &UnreachableError{Err: errors.New(reply.Result.Text("msg"))}
		}
		status, _ := reply.Result.Get("rc").(int)
		return status, nil
	})
	go func() { _, _ = wait() }()
	process := &transport.Process{Stdin: stdin, Stdout: stdout, Stderr: stderr, Wait: wait, Close: func() {
		stdin.Close()
		stdout.Close()
		stderr.Close()
		hangUp()
	}}
	if terminal {
		process.Stdin = nothingToClose{stdin}
	}
	return process, nil
}
