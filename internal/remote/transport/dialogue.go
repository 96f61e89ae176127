package transport

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// A dialogue watches both outputs of a command until its script starts.
type dialogue struct {
	process *Process
	become  Become
	prompt  string
	keep    int
	outcome chan error
	quiet   chan struct{} // closed at the end of standard error

	loginPath string // set before the outcome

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
		d.conclude(d.become.missingPassword())
	case d.answered:
		d.conclude(d.become.incorrectPassword())
	default:
		d.answered = true
		_, _ = io.WriteString(d.process.Stdin, d.become.Password+"\n") // if it has ended, its output says why
	}
	return heard[:start]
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
		// A message that repeats the command has the mark too, but not at the end of a line.
		_, rest, found := bytes.Cut(heard, []byte(mark+"\n"))
		if !found {
			_, rest, found = bytes.Cut(heard, []byte(mark+"\r\n"))
		}
		d.mu.Lock()
		d.started = found
		heard = d.hear(heard)
		d.mu.Unlock()
		if found {
			d.loginPath, _ = CutPath(string(heard))
			d.process.Stdout = io.MultiReader(bytes.NewReader(rest), d.process.Stdout)
			d.conclude(nil)
			return
		}
		if err != nil {
			_, output := CutPath(string(heard))
			d.conclude(d.explain(output))
			return
		}
	}
	d.conclude(unreachable("the login shell printed more than %d KB before running anything", maxBanner>>10))
}

// explain says why the command ended before its script started.
func (d *dialogue) explain(output string) error {
	status, err := d.process.Wait()
	errorText := (&Shell{talk: d}).Errors()
	said := strings.TrimSpace(strings.ReplaceAll(output[max(0, len(output)-keptErrors):]+errorText, "\r", ""))
	lower := strings.ToLower(said)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil:
		return unreachable("%s", strings.TrimSpace(err.Error()+" "+said))
	case d.become == (Become{}):
		return unreachable("the login shell ended with status %d before running anything: %s", status, said)
	case wantsTerminal(said):
	case d.answered && d.become.method() == "su": // it speaks the host's language, and has no other reason to refuse
		return d.become.incorrectPassword()
	case d.answered && containsAny(lower, "authentication fail", "incorrect password"):
		return d.become.incorrectPassword()
	case d.become.Password == "" && wantsPassword(lower):
		return d.become.missingPassword()
	}
	return &becomeError{d.become, status, said}
}
