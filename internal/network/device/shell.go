package device

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	*Stream
	// Prompt is the last that the device showed.
	Prompt string

	prompts, errors []*regexp.Regexp
}

// A RejectedError is a device's refusal of a command.
type RejectedError struct{ Command, Reply string }

func (e *RejectedError) Error() string {
	return Mask(fmt.Sprintf("the device rejected %q: %s", e.Command, e.Reply))
}

var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]|\x1b[=>]| ?--More-- ?|\b+ +\b+|[\r\x00\b]")
})

// Check reports whether the patterns can be used here, where they are Go's and not Python's.
func (o Options) Check() error {
	patterns := slices.Concat(o.Prompts, o.Errors)
	for _, question := range o.LoginQuestions {
		patterns = append(patterns, question.Pattern)
	}
	_, err := compile(patterns)
	return err
}

// Adopt drives a stream on which another has logged in, and which stands at prompt.
func Adopt(stream *Stream, options Options, prompt string) (s *Shell, err error) {
	s = &Shell{Options: options, Stream: stream, Prompt: prompt}
	if len(s.Prompts) == 0 {
		s.Prompts = []string{s.Platform.Prompt}
	}
	if len(s.Errors) == 0 {
		s.Errors = s.Platform.Errors
	}
	var errorsErr error
	s.prompts, err = compile(s.Prompts)
	s.errors, errorsErr = compile(s.Errors)
	return s, errors.Join(err, errorsErr)
}

// Open waits for the first prompt on a stream, and turns paging off.
func Open(ctx context.Context, stream *Stream, options Options) (*Shell, error) {
	s, err := Adopt(stream, options, "")
	if err == nil {
		_, err = s.await(ctx, Command{Questions: s.LoginQuestions})
	}
	if err == nil {
		err = s.setUp(ctx)
	}
	if err != nil {
		stream.Close()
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

func isRejection(err error) bool {
	_, rejected := errors.AsType[*RejectedError](err)
	return rejected
}

func (s *Shell) setUp(ctx context.Context) (err error) {
	for _, choices := range s.Platform.Setup {
		for _, choice := range choices {
			_, err = s.Show(ctx, choice)
			if !isRejection(err) {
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
