package device

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

func (s *Shell) enabled() bool { return strings.HasSuffix(s.Prompt, "#") }

func (s *Shell) privileged(ctx context.Context) (bool, error) {
	check := s.Platform.Privilege
	if !s.enabled() || check[0] == "" {
		return s.enabled(), nil
	}
	reply, err := s.Show(ctx, check[0])
	if isRejection(err) {
		return true, nil // the account may not run the command
	}
	return strings.Contains(reply, check[1]), err
}

// Enable gains full privilege, unless the session has it.
func (s *Shell) Enable(ctx context.Context, password string) error {
	if ok, err := s.privileged(ctx); ok || err != nil {
		return err
	}
	if CheckLine(password) != nil {
		return errors.New("the become password holds a control character")
	}
	// A wrong secret is asked for again, twice.
	const asked = `password: ?$`
	_, err := s.exchange(ctx, Command{Text: "enable", Questions: []Question{{asked, password}, {asked, ""}, {asked, ""}}})
	if err != nil {
		return err
	}
	if ok, err := s.privileged(ctx); ok || err != nil {
		return err
	}
	return errors.New("enable was refused: check ansible_become_password")
}

// Disable gives up what Enable gained.
func (s *Shell) Disable(ctx context.Context) error {
	_, err := s.Show(ctx, "disable")
	return err
}

// LeaveConfiguration returns to the top level, if the session is not there.
func (s *Shell) LeaveConfiguration(ctx context.Context) (err error) {
	if strings.Contains(s.Prompt, "(config") {
		_, err = s.Show(ctx, s.Platform.End)
	}
	return err
}

// Read is Show for a command that needs privilege.
func (s *Shell) Read(ctx context.Context, command string) (string, error) {
	if !s.enabled() {
		return "", errors.New("the operation requires privilege escalation: set ansible_become, with ansible_become_method: enable")
	}
	return s.Show(ctx, command)
}

// A Banner is text that is typed without prompts, between two delimiters.
type Banner struct{ Name, Text, Delimiter string }

// Configure applies commands and then banners. At the first that is rejected it stops, leaves
// configuration mode, and says what had been applied.
func (s *Shell) Configure(ctx context.Context, commands []Command, banners []Banner) error {
	for _, command := range commands {
		if err := CheckLine(command.Text); err != nil {
			return err
		}
	}
	for _, banner := range banners {
		if err := CheckLine(strings.ReplaceAll(banner.Text, "\n", "")); err != nil || strings.Contains(banner.Text, banner.Delimiter) {
			return fmt.Errorf("%s holds a control character or the delimiter %q: choose another multiline_delimiter", banner.Name, banner.Delimiter)
		}
	}
	if _, err := s.Read(ctx, s.Platform.Configure); err != nil {
		return err
	}
	var applied []string
	for _, command := range commands {
		if text := strings.TrimSpace(command.Text); text == s.Platform.End || strings.HasPrefix(text, "!") {
			continue
		}
		if _, err := s.Run(ctx, command); err != nil {
			return s.abandon(ctx, err, applied)
		}
		applied = append(applied, Mask(command.Text))
	}
	for _, banner := range banners {
		if err := s.setBanner(ctx, banner); err != nil {
			return s.abandon(ctx, err, applied)
		}
	}
	return s.LeaveConfiguration(ctx)
}

func (s *Shell) setBanner(ctx context.Context, banner Banner) error {
	lines := banner.Name + " " + banner.Delimiter + "\r" + strings.ReplaceAll(banner.Text, "\n", "\r") + "\r" + banner.Delimiter + "\r"
	if err := s.write(lines); err != nil {
		return err
	}
	_, err := s.await(ctx, Command{Text: banner.Name})
	return err
}

func (s *Shell) abandon(ctx context.Context, cause error, applied []string) error {
	if isRejection(cause) {
		cause = errors.Join(cause, s.LeaveConfiguration(ctx))
	}
	if len(applied) == 0 {
		return fmt.Errorf("%w\nnothing had been applied", cause)
	}
	return fmt.Errorf("%w\nalready applied, and not undone:\n  %s", cause, strings.Join(applied, "\n  "))
}
