package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"fixpoint/test/lab"
)

func TestPauseAtATerminal(t *testing.T) {
	for name, c := range map[string]struct {
		pause, cue, typed, want string
		status                  int
	}{
		"continue early": {"{minutes: 1}", "A aborts", "\x03xC", "answer: <>", 0},
		"abort":          {"{minutes: 1}", "A aborts", "\x03a", "user requested abort", 2},
		"time is up":     {"{seconds: 1}", "A aborts", "c\r", "answer: <>", 0},
		"line":           {"{prompt: Who}", "Who:", "zoë\x7fe\r", "answer: <zoe>", 0},
		"line feed":      {"{prompt: Who}", "Who:", "zoë\n", "answer: <zoë>", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			book := filepath.Join(t.TempDir(), "site.yml")
			tasks := "{pause: " + c.pause + ", register: r}, {debug: {msg: 'answer: <{{ r.user_input }}>'}}"
			if err := os.WriteFile(book, []byte("- {hosts: localhost, gather_facts: false, tasks: ["+tasks+"]}"), 0o600); err != nil {
				t.Fatal(err)
			}
			command := exec.Command(lab.Binary(t), "play", book)
			command.Env = []string{"FIXPOINT_ANSIBLE=none", "HOME=" + t.TempDir()}
			screen, err := pty.Start(command)
			if err != nil {
				t.Fatal(err)
			}
			defer screen.Close()
			var shown strings.Builder
			for !strings.Contains(shown.String(), c.cue) {
				if _, err := io.CopyN(&shown, screen, 1); err != nil {
					t.Fatalf("%v after\n%s", err, &shown)
				}
			}
			if _, err := io.WriteString(screen, c.typed); err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(&shown, screen) // it ends in an error when the program closes the terminal
			_ = command.Wait()
			if command.ProcessState.ExitCode() != c.status || !strings.Contains(shown.String(), c.want) {
				t.Errorf("status %d, and\n%s", command.ProcessState.ExitCode(), &shown)
			}
		})
	}
}
