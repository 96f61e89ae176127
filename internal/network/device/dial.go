package device

import (
	"context"
	"errors"
	"io"

	"golang.org/x/crypto/ssh"

	"fixpoint/internal/remote/transport"
)

type sshShell struct {
	io.Reader
	io.Writer
	io.Closer
}

// Dial logs in over SSH and opens a shell on a terminal.
func Dial(ctx context.Context, dialer *transport.Dialer, target transport.SSHTarget, options Options) (*Shell, error) {
	client, err := dialer.Dial(ctx, target)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { client.Close() })()
	session, err := client.NewSession()
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	in, inErr := session.StdinPipe()
	out, outErr := session.StdoutPipe()
	if err := errors.Join(inErr, outErr, session.RequestPty("vt100", 24, 511, ssh.TerminalModes{}), session.Shell()); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return Open(ctx, sshShell{out, in, client}, options)
}
