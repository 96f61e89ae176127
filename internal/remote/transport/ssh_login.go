package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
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

	keys         []ssh.Signer // still to be offered
	keyFailed    bool         // the one that the server accepted could not sign
	passwordSent bool

	offered  []string // the methods that the server takes
	problems []string // keys that could not be used
	beyond   string   // a way to log in that the system's ssh has and we lack
}

func (l *login) config() (*ssh.ClientConfig, error) {
	chosen, err := algorithms(l.settings, l.target.Extra)
	if err != nil {
		return nil, err
	}
	policy := l.dialer.hostKeys.policy(l.settings, l.ask)
	l.hostKey = policy
	var first ssh.PublicKey
	return &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: chosen.KeyExchanges, Ciphers: chosen.Ciphers, MACs: chosen.MACs},
		User:              l.settings.User(),
		HostKeyAlgorithms: policy.order(chosen.HostKeys),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) (err error) {
			if first != nil { // the keys of a connection are renewed now and then
				return sameHostKey(first, key)
			}
			first = key
			l.patiently(func() { err = policy.check(key) })
			return err
		},
		Auth:         l.methods(),
		AuthCallback: l.next,
	}, nil
}

var errDenied = errors.New("unable to authenticate")

// next is called after each method that did not complete the login.
func (l *login) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	l.offered = state.AllowedMethods
	if l.keyFailed && slices.Contains(l.offered, "publickey") {
		l.keyFailed = false
		return ssh.PublicKeys(l.keys...), nil
	}
	return nil, nil
}

func (l *login) methods() []ssh.AuthMethod {
	const usual = "publickey,password,keyboard-interactive"
	mayPrompt := !l.settings.Is("batchmode", false) && l.settings.Get("numberofpasswordprompts") != "0"
	var methods []ssh.AuthMethod
	for name := range strings.SplitSeq(cmp.Or(l.settings.Get("preferredauthentications"), usual), ",") {
		switch {
		case name == "publickey" && l.settings.Is("pubkeyauthentication", true):
			methods = append(methods, ssh.PublicKeysCallback(l.signers))
		case l.target.Password == "" || !mayPrompt:
		case name == "password" && l.settings.Is("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(l.password))
		case name == "keyboard-interactive" && l.settings.Is("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(l.answer))
		}
	}
	return methods
}

// password gives the password once, whichever method asks.
func (l *login) password() (string, error) {
	switch {
	case l.hostKey.changed: // ssh withholds it then even with checking off
		return "", &hostKeyError{"the host's key has changed, so the password was not sent"}
	case l.passwordSent, l.beyond != "": // the system's ssh will try the key that we lack, and then the password
		return "", errDenied
	}
	l.passwordSent = true
	return l.target.Password, nil
}

func (l *login) answer(_, _ string, questions []string, _ []bool) ([]string, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	password, err := l.password()
	return slices.Repeat([]string{password}, len(questions)), err
}

func (l *login) ask(prompt string, echo bool) (string, error) {
	if l.settings.Is("batchmode", false) {
		return "", errNobodyToAsk
	}
	return l.dialer.asker.ask(prompt, echo)
}

// patiently stops the clock while wait runs, which may wait for the user.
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
		return nil, l.explain(err, ctx.Err() != nil)
	}
	return newSSHClient(ssh.NewClient(session, channels, requests), watched, l), nil
}

func (l *login) explain(err error, timedOut bool) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return &BeyondError{Setting: fmt.Sprintf("the host's %s (%s)", mismatch.What, strings.Join(mismatch.RequestedAlgorithms, ","))}
	}
	if refused, ok := errors.AsType[*hostKeyError](err); ok {
		return refused
	}
	// A server may also refuse a password by hanging up.
	refused := l.passwordSent && !timedOut
	if !refused && !strings.Contains(err.Error(), errDenied.Error()) {
		return err
	}
	if beyond := l.otherWay(); beyond != nil && !l.passwordSent {
		return beyond
	}
	text := fmt.Sprintf("%s@%s: Permission denied (%s)", l.settings.User(), l.settings.HostName(), strings.Join(l.offered, ","))
	denial := errors.New(strings.Join(append([]string{text}, l.problems...), "; "))
	if refused {
		return refusedError{fmt.Errorf("Invalid/incorrect password: %w", denial)} //nolint:staticcheck // Ansible's words
	}
	return missingError{denial}
}

// otherWay returns a way to log in that the system's ssh has, if there is one.
func (l *login) otherWay() *BeyondError {
	master, err := os.Stat(l.settings.Path(l.settings.Get("controlpath")))
	switch {
	case err == nil && master.Mode().Type() == os.ModeSocket:
		return &BeyondError{Setting: "an open master connection", master: true}
	case l.beyond != "":
		return &BeyondError{Setting: l.beyond}
	case slices.Contains(l.offered, "gssapi-with-mic") && l.settings.Is("gssapiauthentication", false):
		return &BeyondError{Setting: "GSSAPIAuthentication"}
	}
	return nil
}
