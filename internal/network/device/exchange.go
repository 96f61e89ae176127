package device

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
)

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
		isEcho := i == 0 && strings.HasSuffix(strings.TrimSpace(line), strings.TrimSpace(command.Text))
		if !isEcho && !strings.Contains(line, s.Prompt) {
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
			raw = append(raw, chunk...)
			if !open && s.cause != nil && !errors.Is(s.cause, io.EOF) {
				return "", s.cause
			} else if !open || len(raw) > maxReplySize {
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
		settled = nil
		switch {
		case err != nil:
			return "", err
		case asked:
			answered = len(raw)
			if s.write(answer) != nil {
				return "", errors.New("the device hung up")
			}
		case !matchesAny(s.prompts, line):
		case atLineStart && s.Prompt != "" && hostOf(line) == hostOf(s.Prompt):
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
	s.Prompt = strings.TrimSpace(line)
	return strings.TrimSuffix(noise().ReplaceAllString(string(raw), ""), line)
}

func lastOutput(raw []byte) string {
	if len(raw) == 0 {
		return "no output"
	}
	return fmt.Sprintf("%q", Mask(noise().ReplaceAllString(string(raw[max(0, len(raw)-200):]), "")))
}
