package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"fixpoint/internal/remote/transport/sshconfig"
)

// A login is one attempt to log in to a host.
type login struct {
	dialer   *Dialer
	target   *SSHTarget
	settings *sshconfig.Settings
	timeout  time.Duration
	watchdog *time.Timer
	hostKey  *hostKeyPolicy

	offered  []string // the methods that the server takes
	problems []string // keys that could not be used
	beyond   string   // a way to log in that the system's ssh has and we lack
}

func (l *login) config() (*ssh.ClientConfig, error) {
	chosen, err := algorithms(l.settings, l.target.Extra)
	if err != nil {
		return nil, err
	}
	policy, err := l.dialer.hostKeys.policy(l.settings)
	if err != nil {
		return nil, err
	}
	l.hostKey = policy
	return &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: chosen.KeyExchanges, Ciphers: chosen.Ciphers, MACs: chosen.MACs},
		User:              l.settings.User(),
		HostKeyAlgorithms: policy.order(chosen.HostKeys),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			l.watchdog.Reset(l.timeout + startAllowance) // the host answers; PAM may be slow
			return policy.check(key)
		},
		Auth: l.methods(),
		AuthCallback: func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
			l.offered = state.AllowedMethods
			return nil, nil
		},
	}, nil
}

func (l *login) methods() []ssh.AuthMethod {
	var methods []ssh.AuthMethod
	for name := range strings.SplitSeq(cmp.Or(l.settings.Get("preferredauthentications"), "publickey,password,keyboard-interactive"), ",") {
		switch {
		case name == "publickey" && l.settings.Is("pubkeyauthentication", true):
			methods = append(methods, ssh.PublicKeysCallback(l.signers))
		case l.target.Password == "":
		case name == "password" && l.settings.Is("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(l.password))
		case name == "keyboard-interactive" && l.settings.Is("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
				password, err := l.password()
				return slices.Repeat([]string{password}, len(questions)), err
			}))
		}
	}
	return methods
}

// password is withheld from a host whose key has changed, as ssh does even with checking off.
func (l *login) password() (string, error) {
	if l.hostKey.changed {
		return "", &hostKeyError{"the host's key has changed, so the password was not sent"}
	}
	return l.target.Password, nil
}

// patiently runs something that may wait for the user.
func (l *login) patiently(wait func()) {
	l.watchdog.Stop()
	wait()
	l.watchdog.Reset(l.timeout + startAllowance)
}

func (l *login) handshake(ctx context.Context, conn net.Conn, config *ssh.ClientConfig) (*SSHClient, error) {
	watched := watch(conn)
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	session, channels, requests, err := ssh.NewClientConn(watched, "", config)
	if !stop() && err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		conn.Close()
		if proxy, ok := conn.(*proxyConn); ok && l.offered == nil {
			err = fmt.Errorf("%w %s", err, strings.TrimSpace(proxy.errors()))
		}
		return nil, l.explain(err)
	}
	return newSSHClient(ssh.NewClient(session, channels, requests), watched, l), nil
}

func (l *login) explain(err error) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return &BeyondError{fmt.Sprintf("the host's %s (%s)", mismatch.What, strings.Join(mismatch.RequestedAlgorithms, ","))}
	}
	if refused, ok := errors.AsType[*hostKeyError](err); ok {
		return refused
	}
	if !strings.Contains(err.Error(), "unable to authenticate") {
		return err
	}
	if slices.Contains(l.offered, "gssapi-with-mic") && l.settings.Is("gssapiauthentication", false) && l.target.Password == "" {
		l.beyond = "GSSAPIAuthentication"
	}
	if l.beyond != "" {
		return &BeyondError{l.beyond}
	}
	text := fmt.Sprintf("%s@%s: Permission denied (%s)", l.settings.User(), l.settings.HostName(), strings.Join(l.offered, ","))
	if l.target.Password != "" {
		text = "Invalid/incorrect password: " + text
	}
	return errors.New(strings.Join(append([]string{text}, l.problems...), "; "))
}
