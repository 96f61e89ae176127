package transport

import (
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// detachable returns a tunnel through a jump host that closes at once. The jump host itself would
// first wait to deliver what it holds, which takes a quarter of an hour if the host is gone.
func detachable(tunnel net.Conn) net.Conn {
	near, far := net.Pipe()
	carry := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the connection on top reports its own loss
		far.Close()
		tunnel.Close()
	}
	go carry(far, tunnel)
	go carry(tunnel, far)
	return near
}

// A proxyConn is a connection through a ProxyCommand.
type proxyConn struct {
	io.Reader
	io.Writer
	process *Process
	errors  func() string
}

func startProxy(world World, command string) (net.Conn, error) {
	world.WorkDir = ""
	process, err := world.Spawn([]string{"/bin/sh", "-c", "exec " + command}, false)
	if err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	return &proxyConn{process.Stdout, process.Stdin, process, gatherErrors(process, keptErrors)}, nil
}

func (c *proxyConn) Close() error {
	c.process.Close()
	return nil
}

func (*proxyConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*proxyConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*proxyConn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (*proxyConn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (*proxyConn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
