package transport

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// A Service is what a session asks for. The zero value is a shell on a terminal.
type Service struct{ Command, Subsystem string }

type session struct {
	io.Reader
	io.Writer
	close func()
}

func (s session) Close() error {
	s.close()
	return nil
}

// Session logs in for one session alone, as network devices want: many run no commands, or allow no second session.
func (d *Dialer) Session(ctx context.Context, target SSHTarget, service Service) (io.ReadWriteCloser, error) {
	client, err := d.Dial(ctx, target)
	if beyond, ok := errors.AsType[*BeyondError](err); ok {
		return d.systemSession(ctx, target, beyond, service)
	} else if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { client.Close() })()
	opened, err := client.NewSession()
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	in, inErr := opened.StdinPipe()
	out, outErr := opened.StdoutPipe()
	switch {
	case service.Command != "":
		err = opened.Start(service.Command)
	case service.Subsystem != "":
		err = opened.RequestSubsystem(service.Subsystem)
	default:
		err = errors.Join(opened.RequestPty("vt100", 24, 511, ssh.TerminalModes{}), opened.Shell())
	}
	if err := errors.Join(inErr, outErr, err); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return session{out, in, func() { client.Close() }}, nil
}

func (d *Dialer) systemSession(ctx context.Context, target SSHTarget, reason *BeyondError, service Service) (opened io.ReadWriteCloser, err error) {
	args := []string{"-tt", target.Host}
	if service.Command != "" {
		args = []string{"-T", target.Host, service.Command}
	} else if service.Subsystem != "" {
		args = []string{"-T", "-s", target.Host, service.Subsystem}
	}
	err = d.Passwords.try(ctx, target.Host, target.credential(), func(password string) error {
		target.Password = password
		system, err := newSystemSSH(d.world, target, d.systemGate(&target), reason)
		if err != nil {
			return err
		}
		process, err := system.world.Spawn(slices.Concat(system.argv[:1], []string{"-o", "ControlMaster=no"}, system.argv[1:], args), false)
		if err != nil {
			return errors.Join(err, system.Close())
		}
		opened = session{withComplaint(process), process.Stdin, func() {
			process.Close()
			system.Close()
		}}
		return nil
	})
	return opened, err
}

// withComplaint returns ssh's output, which ends in an error with its own words if it has failed.
func withComplaint(ssh *Process) io.Reader {
	output, feed := io.Pipe()
	go func() {
		complaint := make(chan []byte)
		go func() {
			text, _ := io.ReadAll(ssh.Stderr) // whatever it has said
			complaint <- text
		}()
		_, err := io.Copy(feed, ssh.Stdout)
		said := strings.TrimSpace(string(<-complaint))
		if status, _ := ssh.Wait(); status != 0 {
			err = unreachable("Failed to connect to the host via ssh: %s", said)
		}
		feed.CloseWithError(err)
	}()
	return output
}
