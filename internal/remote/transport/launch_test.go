package transport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBecomeDialogue(t *testing.T) {
	const sudo = `#!/bin/sh
echo "We trust you have received the usual lecture" >&2; printf 'banner without an end'
while [ "$1" != -u ]; do
  case $1 in -p) prompt=$2 ;; -n) echo "sudo: a password is required" >&2; exit 1 ;; esac; shift
done
while printf %s "$prompt" >&2; read -r word; do [ "$word" = "se cret" ] && shift 2 && exec "$@"; done`
	exe := filepath.Join(t.TempDir(), "sudo")
	if err := os.WriteFile(exe, []byte(sudo), 0o700); err != nil {
		t.Fatal(err)
	}
	conn := Local(World{Environ: os.Environ()}, "/bin/sh")
	for password, want := range map[string]string{"se cret": "it's \x00\r\n", "wrong": "Incorrect sudo password", "": "Missing sudo password"} {
		result, err := Run(t.Context(), conn, Command{
			Line: `printf "it's "; head -c 3`, Input: []byte("\x00\r\n"), Become: Become{Exe: exe, Password: password},
		})
		got := result.Stdout
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("password %q: got %q, want %q", password, got, want)
		}
	}
	if err := (Become{Method: "pbrun"}).Check(); err == nil || !strings.Contains(err.Error(), "pbrun") {
		t.Errorf("an unknown method gave %v", err)
	}
}

func TestRunKeepsOutputsApart(t *testing.T) {
	result, err := Run(t.Context(), Local(World{WorkDir: "/"}, "/bin/sh"), Command{Line: "pwd; echo oops >&2; exit 4"})
	if want := (Result{Stdout: "/\n", Stderr: "oops\n", Status: 4}); err != nil || result != want {
		t.Errorf("got %+v, %v", result, err)
	}
}
