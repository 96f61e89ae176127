package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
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
}

// A Shell is a script that has started as its user. Its streams carry any bytes unchanged.
type Shell struct {
	*Process
	talk *dialogue
}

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

func launch(ctx context.Context, conn Conn, command Command, keep int) (*Shell, error) {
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

// IsUnknownUser reports whether err is sudo, doas or su saying that the account to become is not there.
func IsUnknownUser(err error) bool {
	refusal, ok := errors.AsType[*becomeError](err)
	return ok && (strings.Contains(refusal.said, "unknown user") || strings.Contains(refusal.said, "does not exist"))
}

func attempt(ctx context.Context, conn Conn, command Command, terminal bool, keep int) (*Shell, error) {
	key := rand.Text()[:12]
	// The quotes keep the mark out of any message that repeats the command.
	mark, script := "fixpoint-started-"+key, `echo fixpoint-"started"-`+key+"; "+command.Line
	if terminal && !command.Terminal {
		script = "stty raw -echo -iexten || exit; " + script
	}
	prompt := "[sudo via fixpoint, key=" + key + "] password:"
	line, err := command.Become.wrap(cmp.Or(command.Shell, "/bin/sh"), script, prompt)
	if err != nil {
		return nil, err
	}
	if system, ok := conn.(*systemSSH); ok { // each of its commands is a login, and its turn may be long in coming
		leave, err := system.gate.admit(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	limit := cmp.Or(command.Timeout, DefaultTimeout) + startAllowance
	ctx, cancel := context.WithTimeoutCause(ctx, limit, unreachable("Timeout (%s) waiting for the login shell or privilege escalation", limit))
	defer cancel()
	process, err := conn.Start(ctx, line, terminal)
	if err != nil {
		return nil, err
	}
	talk := &dialogue{process: process, become: command.Become, prompt: prompt, keep: keep, outcome: make(chan error, 3), quiet: make(chan struct{})}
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

// A dialogue watches both outputs of a command until its script starts.
type dialogue struct {
	process *Process
	become  Become
	prompt  string
	keep    int
	outcome chan error
	quiet   chan struct{} // closed at the end of standard error

	mu       sync.Mutex
	errors   []byte
	answered bool
	started  bool
}

func (d *dialogue) conclude(err error) {
	select {
	case d.outcome <- err:
	default:
	}
}

// hear answers a prompt at the end of heard, and returns heard without it. The caller holds mu.
func (d *dialogue) hear(heard []byte) []byte {
	if d.started {
		return heard
	}
	start := bytes.LastIndexByte(heard, '\n') + 1
	if !d.become.asks(string(heard[start:]), d.prompt) {
		return heard
	}
	switch {
	case d.become.Password == "":
		d.conclude(fmt.Errorf("Missing %s password", d.become.method())) //nolint:staticcheck // Ansible's words
	case d.answered:
		d.conclude(d.incorrect())
	default:
		d.answered = true
		_, _ = io.WriteString(d.process.Stdin, d.become.Password+"\n") // if it has ended, its output says why
	}
	return heard[:start]
}

func (d *dialogue) incorrect() error {
	return fmt.Errorf("Incorrect %s password", d.become.method()) //nolint:staticcheck // Ansible's words
}

func (d *dialogue) readErrors() {
	defer close(d.quiet)
	buffer := make([]byte, 2048)
	for {
		n, err := d.process.Stderr.Read(buffer)
		d.mu.Lock()
		d.errors = d.hear(append(d.errors, buffer[:n]...))
		d.errors = d.errors[max(0, len(d.errors)-d.keep):]
		d.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (d *dialogue) readUntil(mark string) {
	var heard []byte
	buffer := make([]byte, 2048)
	for len(heard) < maxBanner {
		n, err := d.process.Stdout.Read(buffer)
		heard = append(heard, buffer[:n]...)
		_, after, _ := bytes.Cut(heard, []byte(mark))
		_, rest, found := bytes.Cut(after, []byte("\n"))
		d.mu.Lock()
		d.started = found
		heard = d.hear(heard)
		d.mu.Unlock()
		if found {
			d.process.Stdout = io.MultiReader(bytes.NewReader(rest), d.process.Stdout)
			d.conclude(nil)
			return
		}
		if err != nil {
			d.conclude(d.explain(heard))
			return
		}
	}
	d.conclude(unreachable("the login shell printed more than %d KB before running anything", maxBanner>>10))
}

// explain says why the command ended before its script started.
func (d *dialogue) explain(output []byte) error {
	status, err := d.process.Wait()
	errorText := (&Shell{talk: d}).Errors()
	said := strings.TrimSpace(strings.ReplaceAll(string(output[max(0, len(output)-keptErrors):])+errorText, "\r", ""))
	lower := strings.ToLower(said)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil:
		return unreachable("%s", strings.TrimSpace(err.Error()+" "+said))
	case d.become == (Become{}):
		return unreachable("the login shell ended with status %d before running anything: %s", status, said)
	case wantsTerminal(said):
	case d.answered && (strings.Contains(lower, "authentication fail") || strings.Contains(lower, "incorrect password")):
		return d.incorrect()
	case d.become.Password == "" && (strings.Contains(lower, "password is required") || strings.Contains(lower, "authentication required") || strings.Contains(lower, "authorization required")):
		return fmt.Errorf("Missing %s password", d.become.method()) //nolint:staticcheck // Ansible's words
	}
	return &becomeError{d.become, status, said}
}
