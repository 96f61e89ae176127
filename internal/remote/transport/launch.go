package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"fixpoint/internal/lib/shlex"
)

const (
	// startAllowance is added to the connection's timeout for a login shell and PAM to do their work.
	startAllowance = 20 * time.Second
	maxBanner      = 1 << 20
	keptErrors     = 16 << 10
	// MaxOutput is the limit of each output of a command that is collected whole.
	MaxOutput = 256 << 20
)

// A Command is a script to run as some user.
type Command struct {
	Line     string
	Shell    string // by default /bin/sh
	Become   Become
	Timeout  time.Duration // of the connection
	Terminal bool          // an ordinary terminal, which turns \n into \r\n
	Input    []byte        // for Run
	Login    Login
	// AsksPath has the login user tell its PATH before it becomes another: see Shell.LoginPath.
	AsksPath bool
}

// A Login says on whose behalf a Command gives the password of its Become.
type Login struct {
	Passwords *Passwords // may be nil
	Host      string
	Port      int
	User      string
}

// A Shell is a script that has started as its user. Its streams carry any bytes unchanged.
type Shell struct {
	*Process
	talk *dialogue
}

// LoginPath returns the PATH for which the Command has asked.
func (s *Shell) LoginPath() string { return s.talk.loginPath }

// Errors returns the last of what the script wrote to its standard error.
func (s *Shell) Errors() string {
	select {
	case <-s.talk.quiet:
	case <-time.After(200 * time.Millisecond): // a daemon may hold the stream
	}
	s.talk.mu.Lock()
	defer s.talk.mu.Unlock()
	return string(s.talk.errors)
}

// Launch starts a script, gets past banners, lectures and the password prompt, and returns once
// the script itself is running. Nothing of the script has run if it fails.
func Launch(ctx context.Context, conn Conn, command Command) (*Shell, error) {
	return launch(ctx, conn, command, keptErrors)
}

func launch(ctx context.Context, conn Conn, command Command, keep int) (shell *Shell, err error) {
	login, become := command.Login, command.Become
	credential := Credential{Port: login.Port, Login: login.User, Method: become.method(), Password: become.Password}
	if become.method() == "su" {
		credential.Account = cmp.Or(become.User, "root")
	}
	err = login.Passwords.try(ctx, login.Host, credential, func(password string) (err error) {
		if password != become.Password {
			if become.method() == "su" { // it has no way to go without, and a prompt left unanswered may count too
				return become.missingPassword()
			}
			command.Become.Method = become.method() // so that it is not the zero value
			command.Become.Password = ""
		}
		shell, err = launchOnce(ctx, conn, command, keep)
		return err
	})
	return shell, err
}

func launchOnce(ctx context.Context, conn Conn, command Command, keep int) (*Shell, error) {
	terminal := command.Terminal || command.Become.needsTerminal()
	shell, err := attempt(ctx, conn, command, terminal, keep)
	refusal, unexplained := errors.AsType[*becomeError](err)
	if !unexplained {
		return shell, err
	}
	if !terminal && wantsTerminal(refusal.said) {
		return attempt(ctx, conn, command, true, keep)
	}
	// The login itself may be at fault, as with nologin or an expired password.
	plain, loginErr := attempt(ctx, conn, Command{Line: ":", Shell: command.Shell, Timeout: command.Timeout}, false, keptErrors)
	if loginErr != nil {
		return nil, loginErr
	}
	plain.Close()
	return nil, err
}

// A becomeError means that a command ended before its script started, for no reason that we know.
type becomeError struct {
	become Become
	status int
	said   string
}

func (e *becomeError) Error() string {
	return fmt.Sprintf("cannot become %s through %s (status %d): %s", cmp.Or(e.become.User, "root"), e.become.method(), e.status, e.said)
}

// IsBecomeRefusal reports whether err is sudo, doas or su ending before its script, for a reason other than a password.
func IsBecomeRefusal(err error) bool {
	_, ok := errors.AsType[*becomeError](err)
	return ok
}

func attempt(ctx context.Context, conn Conn, command Command, terminal bool, keep int) (*Shell, error) {
	key := letters(32)
	// It starts as Ansible's does, which sudoers rules and log filters look for.
	mark := "BECOME-SUCCESS-" + key
	script := "echo " + mark + " ; " + command.Line
	if terminal && !command.Terminal { // nothing may be sent before the terminal passes all bytes
		script = "echo BECOME-SUCCESS- ; stty raw -echo -iexten || exit; " + script
	}
	prompt := "[sudo via fixpoint, key=" + key + "] password:"
	wrapped, err := command.wrap(ctx, script, prompt)
	if err != nil {
		return nil, err
	}
	if wrapped.Terminal && !terminal {
		return attempt(ctx, conn, command, true, keep)
	}
	line := command.preamble() + wrapped.Line
	prompt = cmp.Or(wrapped.Prompt, prompt)
	if system, ok := conn.(*systemSSH); ok { // each of its commands may be a login, and its turn may be long in coming
		leave, err := system.gate.admit(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	limit := cmp.Or(command.Timeout, DefaultTimeout) + startAllowance
	timedOut := unreachable("Timeout (%s) waiting for the login shell or privilege escalation", limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	process, err := conn.Start(ctx, line, terminal)
	if err != nil {
		return nil, err
	}
	talk := &dialogue{
		process: process, become: command.Become, prompt: prompt, keep: keep,
		outcome: make(chan error, 3), quiet: make(chan struct{}),
	}
	go talk.readErrors()
	go talk.readUntil(mark)
	select {
	case err = <-talk.outcome:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		process.Close()
		return nil, err
	}
	return &Shell{Process: process, talk: talk}, nil
}

func (c Command) preamble() string {
	switch {
	case !c.AsksPath || c.Become == Become{}:
		return ""
	case c.Shell == "" || c.Shell == "/bin/sh": // it would pass PATH on as it is
		return TellPath + "; "
	}
	return shlex.Join(shellCommand(c.Shell, TellPath)) + "; "
}

func (c Command) wrap(ctx context.Context, script, prompt string) (Wrapped, error) {
	shell := cmp.Or(c.Shell, "/bin/sh")
	if c.Become.Plugin != nil {
		return c.Become.Plugin.Wrap(ctx, c.Become, shell, script)
	}
	line, err := c.Become.wrap(shell, script, prompt)
	return Wrapped{Line: line}, err
}

// letters returns random lower-case letters.
func letters(count int) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = 'a' + rand.N[byte](26)
	}
	return string(text)
}
