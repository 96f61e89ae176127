package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"fixpoint/internal/remote/transport/sshconfig"
)

const (
	defaultAliveInterval = 15 * time.Second
	defaultAliveCount    = 3
	// A connection that has been silent for longer is tested before it is given a task.
	trustedSilence = 5 * time.Second
)

// An SSHClient is a connection of the built-in client. It closes itself when the host stops answering.
type SSHClient struct {
	*ssh.Client
	conn         *watchedConn
	timeout      time.Duration
	env          [][2]string
	term         string
	forwardAgent bool
	ended        chan struct{}
	silent       atomic.Bool
	roundTrip    atomic.Int64
}

func newSSHClient(client *ssh.Client, conn *watchedConn, l *login) *SSHClient {
	c := &SSHClient{Client: client, conn: conn, timeout: l.timeout, ended: make(chan struct{}), term: "dumb"}
	for _, entry := range l.dialer.world.Environ {
		name, text, _ := strings.Cut(entry, "=")
		if name == "TERM" {
			c.term = text
		}
		if sshconfig.Matches(l.settings.All("sendenv"), name) {
			c.env = append(c.env, [2]string{name, text})
		}
	}
	for _, entry := range l.settings.All("setenv") {
		name, text, _ := strings.Cut(entry, "=")
		c.env = append(c.env, [2]string{name, text})
	}
	if l.settings.Is("forwardagent", false) && !l.hostKey.changed {
		socket := l.dialer.keys.agentSocket(l.settings)
		if setting := l.settings.Get("forwardagent"); strings.ContainsAny(setting, "/$") {
			socket = os.Expand(l.settings.Path(setting), l.dialer.world.Getenv)
		}
		c.forwardAgent = socket != "" && agent.ForwardToRemote(client, socket) == nil
	}
	go func() {
		_ = client.Wait() // each session reports its own loss
		close(c.ended)
	}()
	interval := l.settings.Duration("serveraliveinterval", defaultAliveInterval)
	if l.settings.Get("serveraliveinterval") != "0" {
		go c.keepAlive(interval, l.settings.Int("serveralivecountmax", defaultAliveCount))
	}
	return c
}

// ping returns a channel that tells whether the host answered or the connection ended.
func (c *SSHClient) ping() <-chan error {
	answer := make(chan error, 1)
	go func() {
		_, _, err := c.SendRequest("keepalive@openssh.com", true, nil)
		answer <- err
	}()
	return answer
}

func (c *SSHClient) keepAlive(interval time.Duration, count int) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for unanswered := 0; ; {
		select {
		case <-c.ended:
			return
		case <-ticker.C:
		}
		if c.conn.silence() < interval {
			unanswered = 0
			continue
		}
		unanswered++
		if unanswered > count {
			c.silent.Store(true)
			c.Close()
			return
		}
		c.ping()
	}
}

// Alive reports whether the host still answers.
func (c *SSHClient) Alive(ctx context.Context) bool {
	select {
	case <-c.ended:
		return false
	default:
	}
	if c.conn.silence() < trustedSilence {
		return true
	}
	select {
	case err := <-c.ping():
		return err == nil
	case <-ctx.Done():
		return true
	case <-time.After(c.timeout):
		c.silent.Store(true)
		c.Close()
		return false
	}
}

// Files is the socket, the pipes to a ProxyCommand, or nothing behind a jump host.
func (c *SSHClient) Files() int {
	if _, spawned := c.conn.Conn.(*proxyConn); spawned {
		return filesPerProcess
	} else if c.conn.socket == nil {
		return 0
	}
	return 1
}

func (c *SSHClient) lost() error {
	if c.silent.Load() {
		return unreachable("the host stopped answering")
	}
	return unreachable("the connection to the host was lost")
}

// Start runs a command in a new session.
func (c *SSHClient) Start(ctx context.Context, command string, terminal bool) (*Process, error) {
	type outcome struct {
		process *Process
		err     error
	}
	started := make(chan outcome)
	go func() {
		process, err := c.start(command, terminal)
		select {
		case started <- outcome{process, err}:
		case <-ctx.Done():
			if err == nil {
				process.Close()
			}
		}
	}()
	select {
	case o := <-started:
		return o.process, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// RoundTrip is the kernel's measure, which a busy host or controller does not swell. Where the socket may end
// short of the host, as a tunnel's does, it is how long the host last took to accept a command.
func (c *SSHClient) RoundTrip() time.Duration {
	accepting := time.Duration(c.roundTrip.Load())
	peer, isTCP := c.conn.RemoteAddr().(*net.TCPAddr)
	if c.conn.socket == nil || !isTCP || peer.IP.IsLoopback() {
		return accepting
	}
	return cmp.Or(leastRoundTrip(c.conn.socket), accepting)
}

// start uses a bare channel because ssh.Session spends a round trip on each variable and setting.
func (c *SSHClient) start(command string, terminal bool) (*Process, error) {
	channel, requests, err := c.OpenChannel("session", nil)
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		return nil, unreachable("the host refused a session: %w", refusal)
	} else if err != nil {
		return nil, c.lost()
	}
	status, exited := -1, make(chan struct{})
	go func() {
		defer close(exited)
		for request := range requests {
			status = exitStatus(request, status)
			_ = request.Reply(false, nil) // does nothing unless one is wanted
		}
	}()
	// A failure of these shows in the answer to exec.
	for _, entry := range c.env {
		_, _ = channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{entry[0], entry[1]}))
	}
	if c.forwardAgent {
		_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if terminal {
		_, _ = channel.SendRequest("pty-req", false, ssh.Marshal(struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}{Term: c.term, Modes: "\x00"}))
	}
	began := time.Now()
	if ok, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{command})); err != nil {
		return nil, c.lost()
	} else if !ok {
		channel.Close()
		return nil, unreachable("the host refused to run a command")
	}
	c.roundTrip.Store(int64(time.Since(began)))
	return &Process{
		Stdin: channelInput{channel}, Stdout: channel, Stderr: channel.Stderr(),
		Wait: func() (int, error) {
			<-exited
			if status < 0 {
				return 0, c.lost()
			}
			return status, nil
		},
		Close: sync.OnceFunc(func() { go channel.Close() }), // a write may be stuck
	}, nil
}

// An overflowing connection gives a command a connection of its own when sshd allows no more
// sessions on the first (MaxSessions).
type overflowing struct {
	*SSHClient
	dial func(context.Context) (*SSHClient, error)
}

func (o overflowing) Start(ctx context.Context, command string, terminal bool) (*Process, error) {
	process, err := o.SSHClient.Start(ctx, command, terminal)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
		return process, err
	}
	spare, err := o.dial(ctx)
	if err != nil {
		return nil, err
	}
	process, err = spare.Start(ctx, command, terminal)
	if err != nil {
		spare.Close()
		return nil, err
	}
	process.Close = func() { spare.Close() }
	return process, nil
}

func exitStatus(request *ssh.Request, otherwise int) int {
	var exit struct{ Status uint32 }
	var signal struct {
		Name string
		Rest []byte `ssh:"rest"`
	}
	switch {
	case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
		return int(exit.Status)
	case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
		numbers := map[string]int{
			"HUP": 1, "INT": 2, "QUIT": 3, "ILL": 4, "ABRT": 6, "FPE": 8, "KILL": 9, "SEGV": 11, "PIPE": 13, "ALRM": 14, "TERM": 15,
		}
		return 128 + cmp.Or(numbers[signal.Name], 127)
	}
	return otherwise
}

type channelInput struct{ ssh.Channel }

func (c channelInput) Close() error { return c.CloseWrite() }

// A watchedConn notes when it last heard from the host.
type watchedConn struct {
	net.Conn
	socket syscall.RawConn // nil behind a proxy
	born   time.Time
	heard  atomic.Int64 // since born
}

func watch(conn net.Conn) *watchedConn {
	watched := &watchedConn{Conn: conn, born: time.Now()}
	if tcp, ok := conn.(*net.TCPConn); ok {
		watched.socket, _ = tcp.SyscallConn()
	}
	return watched
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.heard.Store(int64(time.Since(c.born)))
	if c.socket != nil {
		acknowledgeNow(c.socket)
	}
	return n, err
}

func (c *watchedConn) silence() time.Duration {
	return time.Since(c.born) - time.Duration(c.heard.Load())
}
