package device

import (
	"context"
	"net"
	"sync"

	cli "fixpoint/internal/network/device"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/remote"
)

// Lines are the logins that are open. Runs that follow one another may share them. The zero value has none.
type Lines struct {
	open sync.Map // by address
}

// An address tells one line from another.
type address struct {
	target   remote.Target // with the connection's name
	platform string
}

// Close hangs up on every device.
func (all *Lines) Close() {
	var group sync.WaitGroup
	for _, known := range all.open.Range {
		group.Go(func() {
			l := known.(*line)
			l.Lock()
			defer l.Unlock()
			l.hangUp()
		})
	}
	group.Wait()
}

func (all *Lines) to(device address) *line {
	known, _ := all.open.LoadOrStore(device, &line{address: device})
	return known.(*line)
}

// A line is the way to one device. A task holds its lock for as long as it uses it.
//
// Whichever of the shell and the plugins is needed first logs in. The other finds the terminal at a prompt.
type line struct {
	sync.Mutex
	address

	stream *cli.Stream
	prompt string // where the plugins have left it
	raised bool   // by enable
	shell  *cli.Shell

	plugins  *plugins.Device
	borrower net.Conn // their end of the stream
	takeBack func()   // set while they have it
}

func (l *line) hangUp() {
	if l.plugins != nil {
		l.lend()
		l.plugins.Close()
	}
	l.recall()
	if l.borrower != nil {
		l.borrower.Close()
	}
	if l.stream != nil {
		l.stream.Close()
	}
	l.stream, l.shell, l.plugins, l.borrower = nil, nil, nil, nil
	l.prompt, l.raised = "", false
}

// dropIfBroken lets the next user start afresh, if the device or the plugins' process has gone.
func (l *line) dropIfBroken() {
	if l.stream != nil && !l.stream.Alive() || l.plugins != nil && !l.plugins.Alive() {
		l.hangUp()
	}
}

func (l *line) lend() {
	if l.borrower != nil && l.takeBack == nil {
		l.takeBack = l.stream.Lend(l.borrower)
	}
}

func (l *line) recall() {
	if l.takeBack != nil {
		l.takeBack()
		l.takeBack = nil
	}
}

func (l *line) dial(ctx context.Context, pool *remote.Pool) (err error) {
	l.stream, err = cli.Dial(ctx, pool.Dialer(), l.target.SSH())
	return err
}

// connect makes the shell ready for a command.
func (l *line) connect(ctx context.Context, pool *remote.Pool, options cli.Options) (err error) {
	l.recall()
	switch {
	case l.shell != nil:
		l.shell.Timeout = options.Timeout
		l.shell.Trace = options.Trace
	case l.stream != nil:
		l.shell, err = cli.Adopt(l.stream, options, l.prompt)
	default:
		if err := l.dial(ctx, pool); err != nil {
			return err
		}
		l.shell, err = cli.Open(ctx, l.stream, options)
		return err
	}
	l.stream.Discard()
	return err
}

// connectPlugins gives the plugins the terminal. They wait for a prompt, so one that has passed is repeated.
func (l *line) connectPlugins(ctx context.Context, pool *remote.Pool, borrower net.Conn) error {
	if l.stream == nil {
		if err := l.dial(ctx, pool); err != nil {
			return err
		}
	} else if _, err := borrower.Write([]byte("\r\n" + l.shell.Prompt)); err != nil {
		return err
	}
	l.borrower = borrower
	go l.stream.TypeFrom(borrower)
	l.lend()
	return nil
}

// raise enters or leaves the device's privileged mode.
func (l *line) raise(ctx context.Context, enable bool, password string) (err error) {
	switch {
	case enable == l.raised:
		return nil
	case enable:
		err = l.shell.Enable(ctx, password)
	default:
		err = l.shell.Disable(ctx)
	}
	l.raised = enable && err == nil
	return err
}
