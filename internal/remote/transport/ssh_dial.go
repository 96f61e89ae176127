package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote/transport/sshconfig"
)

// An SSHTarget is a host and how to log in to it.
type SSHTarget struct {
	Host                                             string
	Port                                             int
	User, Password                                   string
	PrivateKeyFile, PrivateKey, PrivateKeyPassphrase string
	Args, CommonArgs, ExtraArgs                      string // as for ssh
	Executable                                       string
	HostKeyChecking                                  bool
	Timeout                                          time.Duration
	Retries                                          int
	// Extra algorithms are offered after the usual ones, for old devices.
	Extra ssh.Algorithms
}

func (t *SSHTarget) credential() Credential {
	return Credential{Port: t.Port, Login: t.User, Password: t.Password}
}

// args are the options that Ansible would give ssh, in its order.
func (t *SSHTarget) args() ([]string, error) {
	var own []string
	option := func(when bool, text string) {
		if when {
			own = append(own, "-o", text)
		}
	}
	option(!t.HostKeyChecking, "StrictHostKeyChecking=no")
	option(t.Port != 0, "Port="+strconv.Itoa(t.Port))
	option(t.PrivateKeyFile != "", "IdentityFile="+strconv.Quote(t.PrivateKeyFile))
	option(t.Password == "", "KbdInteractiveAuthentication=no")
	option(t.Password == "", "PasswordAuthentication=no")
	option(t.User != "", "User="+strconv.Quote(t.User))
	option(true, fmt.Sprintf("ConnectTimeout=%d", (cmp.Or(t.Timeout, DefaultTimeout)+time.Second-1)/time.Second))
	args, err := shlex.Split(strings.Join([]string{t.Args, shlex.Join(own), t.CommonArgs, t.ExtraArgs}, " "))
	if err != nil {
		return nil, fmt.Errorf("the arguments for ssh cannot be read: %w", err)
	}
	return args, nil
}

// A Dialer makes the SSH connections of a run. They share its keys, files and jump hosts.
type Dialer struct {
	world    World
	config   func() *sshconfig.Reader
	keys     *keyring
	hostKeys *hostKeys
	asker    *asker

	// Passwords also serves those who become another user on these hosts.
	Passwords Passwords

	mu    sync.Mutex
	jumps map[string]*jump
	gates map[string]gate
}

// NewDialer returns a dialer. ask and warn may be nil.
func NewDialer(world World, ask Ask, warn func(string)) *Dialer {
	if warn == nil {
		warn = func(string) {}
	}
	asker := &asker{world: world, terminal: ask}
	return &Dialer{
		asker: asker,
		world: world,
		config: sync.OnceValue(func() *sshconfig.Reader {
			reader := &sshconfig.Reader{Home: world.Getenv("HOME"), LocalUser: world.Getenv("USER"), Getenv: world.Getenv}
			if account, err := user.Current(); err == nil {
				reader.Home = cmp.Or(reader.Home, account.HomeDir)
				reader.LocalUser = account.Username
			}
			return reader
		}),
		keys:     &keyring{world: world},
		hostKeys: &hostKeys{warn: warn, answers: map[string]bool{}},
		jumps:    map[string]*jump{},
		gates:    map[string]gate{},
	}
}

// Close ends the connections to jump hosts and to ssh-agent.
func (d *Dialer) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, j := range d.jumps {
		go func() { // one may still be connecting
			j.mu.Lock()
			defer j.mu.Unlock()
			if j.client != nil {
				j.client.Close()
			}
		}()
	}
	d.keys.close()
}

// A BeyondError means that only the system's ssh can make the connection.
type BeyondError struct {
	Setting string
	master  bool // the user has a master connection open, which ssh is to use
}

func (e *BeyondError) Error() string { return "the built-in SSH client does not support " + e.Setting }

// Connect logs in with the built-in client, or else arranges for the system's ssh to.
func (d *Dialer) Connect(ctx context.Context, target SSHTarget, trace func(string)) (Conn, error) {
	client, err := d.Dial(ctx, target)
	if beyond, ok := errors.AsType[*BeyondError](err); ok {
		trace("using the system's ssh for " + beyond.Setting)
		return d.connectSystem(ctx, target, beyond)
	}
	if err != nil {
		return nil, err
	}
	return overflowing{client, func(ctx context.Context) (*SSHClient, error) {
		trace("the host allows no more sessions, so connecting once more")
		return d.Dial(ctx, target)
	}}, nil
}

// Dial logs in with the built-in client. Its error is a *BeyondError or an *UnreachableError.
func (d *Dialer) Dial(ctx context.Context, target SSHTarget) (*SSHClient, error) {
	var client *SSHClient
	err := d.Passwords.try(ctx, target.Host, target.credential(), func(password string) (err error) {
		target.Password = password
		client, err = d.dialTarget(ctx, &target)
		return err
	})
	if _, beyond := errors.AsType[*BeyondError](err); err != nil && !beyond {
		return nil, unreachable("Failed to connect to the host via ssh: %w", err)
	}
	return client, err
}

func (d *Dialer) dialTarget(ctx context.Context, target *SSHTarget) (*SSHClient, error) {
	args, err := target.args()
	if err != nil {
		return nil, err
	}
	// A name may be put into a ProxyCommand, and may have come from a cloud's inventory.
	if strings.Contains(target.Host, " ") {
		return nil, fmt.Errorf("%q contains invalid characters", target.Host)
	}
	for _, name := range []string{target.Host, strings.ReplaceAll(target.User, `\`, "")} {
		if strings.HasPrefix(name, "-") || strings.ContainsAny(name, "'`\"$\\;&<>|(){}\n\r\t") {
			return nil, fmt.Errorf("%q contains invalid characters", name)
		}
	}
	if target.Executable != "" && target.Executable != "ssh" {
		return nil, &BeyondError{Setting: "ssh_executable"}
	}
	return d.dial(ctx, target, args, 0)
}

const (
	maxJumps       = 16
	turnedAwayMost = 4
)

func (d *Dialer) dial(ctx context.Context, target *SSHTarget, args []string, depth int) (*SSHClient, error) {
	settings, err := d.config().Resolve(target.Host, args)
	switch {
	case err != nil:
		return nil, err
	case settings.Beyond != "":
		return nil, &BeyondError{Setting: settings.Beyond}
	case depth > maxJumps:
		return nil, errors.New("the jump hosts form a loop")
	}
	retries := max(target.Retries, settings.Int("connectionattempts", 1)-1)
	for try := 0; ; try++ {
		login := &login{dialer: d, target: target, settings: settings}
		client, err := d.dialOnce(ctx, login, depth)
		_, netFailed := errors.AsType[*net.OpError](err)
		turnedAway := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
		passing := netFailed || turnedAway || errors.Is(err, errTimedOut)
		var pause time.Duration
		switch {
		case login.passwordSent:
			return client, err
		case turnedAway && depth == 0 && try < turnedAwayMost:
			pause = rand.N(100 * time.Millisecond << try)
		case passing && try < retries:
			pause = min(time.Second<<min(try, 5)-time.Second, 30*time.Second)
		default:
			return client, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, err
		}
	}
}

var errTimedOut = errors.New("Connection timed out") //nolint:staticcheck // ssh's words

func (d *Dialer) dialOnce(ctx context.Context, login *login, depth int) (*SSHClient, error) {
	settings := login.settings
	config, err := login.config()
	if err != nil {
		return nil, err
	}
	var via *SSHClient
	if hops := settings.Get("proxyjump"); hops != "" && hops != "none" {
		via, err = d.jumpHost(ctx, settings.Expand(hops), login, depth)
		if err != nil {
			return nil, err
		}
	}
	address := net.JoinHostPort(settings.HostName(), settings.Port())
	proxy := settings.Get("proxycommand")
	if proxy == "none" {
		proxy = ""
	}
	leave, err := d.gate(cmp.Or(proxy, settings.Get("proxyjump")+" "+address)).admit(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	login.timeout = settings.Duration("connecttimeout", DefaultTimeout)
	login.watchdog = time.AfterFunc(login.timeout, func() { cancel(errTimedOut) })
	defer login.watchdog.Stop()
	var conn net.Conn
	switch {
	case via != nil:
		conn, err = via.DialContext(ctx, "tcp", address)
		if err == nil {
			conn = detachable(conn)
		}
	case proxy != "":
		conn, err = startProxy(d.world, settings.Expand(proxy))
	default:
		conn, err = new(net.Dialer).DialContext(ctx, network(settings), address)
	}
	var client *SSHClient
	if err == nil {
		client, err = login.handshake(ctx, conn, config)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to host %s port %s: %w", settings.HostName(), settings.Port(), cmp.Or(context.Cause(ctx), err))
	}
	return client, nil
}

func network(settings *sshconfig.Settings) string {
	switch strings.ToLower(settings.Get("addressfamily")) {
	case "inet":
		return "tcp4"
	case "inet6":
		return "tcp6"
	}
	return "tcp"
}
