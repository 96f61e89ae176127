package transport

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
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

func TestAWrongBecomePasswordIsTriedOnce(t *testing.T) {
	exe := filepath.Join(t.TempDir(), "sudo")
	const sudo = `#!/bin/sh
while [ "$1" != -u ]; do case $1 in -p) prompt=$2 ;; esac; shift; done
[ "$2" = open ] && shift 2 && exec "$@"
[ -n "$prompt" ] || { echo "sudo: a password is required" >&2; exit 1; }
while printf %s "$prompt" >&2; read -r word; do echo "$word" >>"$0.tries"; done`
	if err := os.WriteFile(exe, []byte(sudo), 0o700); err != nil {
		t.Fatal(err)
	}
	login := Login{Passwords: new(Passwords)}
	become := func(user string) error {
		command := Command{Line: ":", Login: login, Become: Become{Exe: exe, User: user, Password: "wrong"}}
		_, err := Run(t.Context(), Local(World{}, "/bin/sh"), command)
		return err
	}
	var all sync.WaitGroup
	for _, user := range []string{"root", "app", "db", "root"} {
		all.Go(func() {
			if err := become(user); err == nil || err.Error() != "Incorrect sudo password" {
				t.Errorf("%s: %v", user, err)
			}
		})
	}
	all.Wait()
	if err := become("open"); err != nil {
		t.Errorf("a rule that needs no password: %v", err)
	}
	if tries, _ := os.ReadFile(exe + ".tries"); string(tries) != "wrong\n" {
		t.Errorf("tries: %q", tries)
	}
}
