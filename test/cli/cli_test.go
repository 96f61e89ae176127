// Package cli tests the commands from outside, on localhost, with the scripts in testdata.
package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"fixpoint/test/lab"
)

func TestScripts(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"fixpoint", "ansible", "ansible-playbook", "ansible-vault", "ansible-inventory"} {
		if err := os.Symlink(lab.Binary(t), filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":/usr/local/bin:/usr/bin:/bin")
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("ROOT", lab.Root())
			env.Setenv("FIXPOINT_ANSIBLE", "none")
			return os.Chmod(env.WorkDir, 0o755) // an ansible.cfg that anyone could write is not read
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "resave": resave},
	})
}

// exits is the script command `exits STATUS PROGRAM ARGS...`.
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := script.Exec(args[1], args[2:]...).(*exec.ExitError); ok { //nolint:errorlint // never wrapped
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// resave is the script command `resave ENCODING LINE-END FILE...`, which copies each clean/FILE to FILE.
func resave(script *testscript.TestScript, _ bool, args []string) {
	encoder := map[string]encoding.Encoding{
		"utf8": unicode.UTF8, "bom": unicode.UTF8BOM, "latin1": charmap.ISO8859_1,
		"utf16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	}[args[0]].NewEncoder()
	lineEnd := map[string]string{"lf": "\n", "crlf": "\r\n", "cr": "\r"}[args[1]]
	for _, name := range args[2:] {
		text, err := encoder.String(strings.ReplaceAll(script.ReadFile("clean/"+name), "\n", lineEnd))
		script.Check(err)
		script.Check(os.WriteFile(script.MkAbs(name), []byte(text), 0o600))
	}
}
