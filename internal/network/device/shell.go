package device

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// settleTime is the silence after which a line that only looks like a prompt is taken for one.
	settleTime   = 100 * time.Millisecond
	maxReplySize = 64 << 20
)

// A Command is a line to send, and the answers to what it may ask.
type Command struct {
	Text      string
	Questions []Question
	NoNewline bool // after an answer
	SendOnly  bool // do not wait for a prompt
}

// A Question is answered once, when the output so far matches its pattern.
type Question struct{ Pattern, Answer string }

// Options say how to talk to one device.
type Options struct {
	Platform        *Platform
	Timeout         time.Duration // for each command
	LoginQuestions  []Question
	Prompts, Errors []string     // in place of the platform's
	Trace           func(string) // may be nil; secrets are masked
}

// A Shell is one session with a device. It serves one task at a time.
type Shell struct {
	Options

	conn            io.ReadWriteCloser
	chunks          chan []byte
	closed          chan struct{}
	closeOnce       sync.Once
	prompts, errors []*regexp.Regexp
	prompt          string
}

// A RejectedError is a device's refusal of a command.
type RejectedError struct{ Command, Reply string }

func (e *RejectedError) Error() string {
	return Mask(fmt.Sprintf("the device rejected %q: %s", e.Command, e.Reply))
}

var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]|\x1b[=>]| ?--More-- ?|\b+ +\b+|[\r\x00\b]")
})

// Open waits for the first prompt on conn, and turns paging off.
func Open(ctx context.Context, conn io.ReadWriteCloser, options Options) (*Shell, error) {
	s := &Shell{Options: options, conn: conn, chunks: make(chan []byte, 16), closed: make(chan struct{})}
	go s.pump()
	if len(s.Prompts) == 0 {
		s.Prompts = []string{s.Platform.Prompt}
	}
	if len(s.Errors) == 0 {
		s.Errors = s.Platform.Errors
	}
	var err, errorsErr error
	s.prompts, err = compile(s.Prompts)
	s.errors, errorsErr = compile(s.Errors)
	if err = errors.Join(err, errorsErr); err == nil {
		_, err = s.await(ctx, Command{Questions: s.LoginQuestions})
	}
	if err == nil {
		err = s.setUp(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func compile(patterns []string) (compiled []*regexp.Regexp, err error) {
	compiled = make([]*regexp.Regexp, len(patterns))
	for i := 0; i < len(patterns) && err == nil; i++ {
		compiled[i], err = regexp.Compile(patterns[i])
	}
	return compiled, err
}

func (s *Shell) pump() {
	defer close(s.chunks)
	buffer := make([]byte, 16<<10)
	for {
		n, err := s.conn.Read(buffer)
		select {
		case s.chunks <- append([]byte(nil), buffer[:n]...):
		case <-s.closed:
			return
		}
		if err != nil {
			return
		}
	}
}

// Close hangs up.
func (s *Shell) Close() {
	s.closeOnce.Do(func() {
		close(s.closed)
		s.conn.Close()
	})
}

// Alive reports whether the session can take another command. What the device has said unasked is dropped.
func (s *Shell) Alive() bool {
	for {
		select {
		case <-s.closed:
			return false
		case _, open := <-s.chunks:
			if !open {
				return false
			}
		default:
			return true
		}
	}
}

func isRejection(err error) bool {
	_, rejected := errors.AsType[*RejectedError](err)
	return rejected
}

func (s *Shell) setUp(ctx context.Context) (err error) {
	for _, choices := range s.Platform.Setup {
		for _, choice := range choices {
			if _, err = s.Show(ctx, choice); !isRejection(err) {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	for _, command := range s.Platform.Optional {
		if _, err := s.Show(ctx, command); err != nil && !isRejection(err) {
			return err
		}
	}
	return nil
}

// CheckLine refuses text that would reach the device as more than one command.
func CheckLine(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
		return fmt.Errorf("%q holds a line break or another control character, so it is not sent", Mask(text))
	}
	return nil
}

// Run sends a command and returns its reply.
func (s *Shell) Run(ctx context.Context, command Command) (string, error) {
	reply, err := s.exchange(ctx, command)
	if err == nil && matchesAny(s.errors, reply) {
		err = &RejectedError{Command: command.Text, Reply: reply}
	}
	return reply, err
}

// Show runs a command of our own. A refusal comes in the first lines, so that a description which
// reads like an error does not fail a whole configuration.
func (s *Shell) Show(ctx context.Context, text string) (string, error) {
	reply, err := s.exchange(ctx, Command{Text: text})
	lines := strings.SplitN(reply, "\n", 3)
	for _, line := range lines[:min(len(lines), 2)] {
		if err == nil && !strings.HasPrefix(line, " ") && matchesAny(s.errors, line) {
			err = &RejectedError{Command: text, Reply: reply}
		}
	}
	return reply, err
}

func matchesAny(patterns []*regexp.Regexp, text string) bool {
	for _, pattern := range patterns {
		if pattern.MatchString(text) {
			return true
		}
	}
	return false
}

func (s *Shell) exchange(ctx context.Context, command Command) (string, error) {
	err := CheckLine(command.Text)
	for _, question := range command.Questions {
		err = errors.Join(err, CheckLine(strings.TrimSuffix(question.Answer, "\r")))
	}
	if err != nil {
		return "", err
	}
	if s.Trace != nil {
		s.Trace("send: " + Mask(command.Text))
	}
	if err := s.write(command.Text + "\r"); err != nil || command.SendOnly {
		return "", err
	}
	output, err := s.await(ctx, command)
	var kept []string
	for i, line := range strings.Split(output, "\n") {
		if (i > 0 || !strings.HasSuffix(strings.TrimSpace(line), strings.TrimSpace(command.Text))) && !strings.Contains(line, s.prompt) {
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), err
}

func (s *Shell) write(text string) error {
	_, err := io.WriteString(s.conn, text)
	if err != nil {
		s.Close()
	}
	return err
}

// await reads up to the next prompt. After an error, the session is out of step, and is closed.
func (s *Shell) await(ctx context.Context, command Command) (output string, err error) {
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	unasked := append([]Question(nil), command.Questions...)
	var raw []byte
	var settled <-chan time.Time
	answered, deadline := 0, time.After(s.Timeout)
	for {
		select {
		case chunk, open := <-s.chunks:
			if raw = append(raw, chunk...); !open || len(raw) > maxReplySize {
				return "", fmt.Errorf("the device hung up, or went on without end, after %s", lastOutput(raw))
			}
		case <-settled:
			return s.finish(raw), nil
		case <-deadline:
			return "", fmt.Errorf("no prompt came within %s of %q (see ansible_command_timeout), after %s", s.Timeout, Mask(command.Text), lastOutput(raw))
		case <-ctx.Done():
			return "", ctx.Err()
		}
		recent := raw[max(answered, len(raw)-512):]
		answer, asked, err := s.answer(string(recent), &unasked, command.NoNewline)
		line, atLineStart := lastLine(raw)
		switch settled = nil; {
		case err != nil:
			return "", err
		case asked:
			if answered = len(raw); s.write(answer) != nil {
				return "", errors.New("the device hung up")
			}
		case !matchesAny(s.prompts, line):
		case atLineStart && s.prompt != "" && hostOf(line) == hostOf(s.prompt):
			return s.finish(raw), nil
		default:
			settled = time.After(settleTime)
		}
	}
}

func (s *Shell) answer(recent string, unasked *[]Question, noNewline bool) (answer string, asked bool, err error) {
	if strings.HasSuffix(strings.TrimSpace(recent), "--More--") {
		return " ", true, nil
	}
	for i, question := range *unasked {
		pattern, err := regexp.Compile("(?i)" + question.Pattern)
		if err != nil {
			return "", false, fmt.Errorf("the prompt %q is not valid: %w", question.Pattern, err)
		}
		if pattern.MatchString(noise().ReplaceAllString(recent, "")) {
			*unasked = append((*unasked)[:i], (*unasked)[i+1:]...)
			if !noNewline && !strings.HasSuffix(question.Answer, "\r") {
				question.Answer += "\r"
			}
			return question.Answer, true, nil
		}
	}
	return "", false, nil
}

func lastLine(raw []byte) (line string, whole bool) {
	tail := noise().ReplaceAllString(string(raw[max(0, len(raw)-512):]), "")
	i := strings.LastIndexByte(tail, '\n')
	return tail[i+1:], i >= 0
}

func hostOf(prompt string) string { return prompt[:strings.IndexAny(prompt+"#", "(>#")] }

func (s *Shell) finish(raw []byte) string {
	line, _ := lastLine(raw)
	s.prompt = strings.TrimSpace(line)
	return strings.TrimSuffix(noise().ReplaceAllString(string(raw), ""), line)
}

func lastOutput(raw []byte) string {
	if len(raw) == 0 {
		return "no output"
	}
	return fmt.Sprintf("%q", Mask(noise().ReplaceAllString(string(raw[max(0, len(raw)-200):]), "")))
}
