package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"fixpoint/test/lab"
)

func TestTheTaskDebugger(t *testing.T) {
	const broken = `{name: greet, debug: {msg: "hello {{ nobody }}"}`
	for name, c := range map[string]struct {
		play, typed, want string
		status            int
	}{
		"never reached": {`debugger: on_failed, tasks: [{debug: }, {fail: , ignore_errors: true}]`, "", `ok=2 .*ignored=1`, 0},
		"no terminal":   {`tasks: [` + broken + `, debugger: on_failed}]`, "", `no terminal`, 99},
		"bad value":     {`debugger: sometimes, tasks: []`, "", `on_failed`, 4},
		"variable": {`strategy: debug, tasks: [` + broken + `}, {debug: {msg: "{{ nobody is defined }}"}}]`,
			"p task.args\np result._result.failed, host\ntask_vars['nobody'] = 'you'\nu\nr\n",
			`(?s)fatal.*\[localhost\] TASK: greet \(debug\)> .*\{'msg': 'hello \{\{ nobody \}\}'\}.*'localhost'\).*hello you.*false.*ok=2 .*failed=0`, 0},
		"argument": {`debugger: on_failed, tasks: [` + broken + `}]`,
			"p (\ndel task.args['msg']\ntask.args['msg'] = 'in {{ 1 + 1 }}'\nr\n", `(?s)\*\*\*.*"in 2".*ok=1 .*failed=0`, 0},
		"go on":   {`debugger: on_failed, tasks: [` + broken + `}]`, "r\nc\n", `(?s)fatal.*fatal.*ok=0 .*failed=1`, 2},
		"quit":    {`tasks: [{debug: , when: false, debugger: on_skipped}]`, "q\n", `ended in the task debugger`, 99},
		"no_log":  {`tasks: [{debug: , no_log: true, debugger: always}]`, "p result._result\nc\n", `'censored'`, 0},
		"opt out": {`strategy: debug, tasks: [` + broken + `, debugger: never}]`, "", `failed=1`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			book := filepath.Join(t.TempDir(), "site.yml")
			if err := os.WriteFile(book, []byte("- {hosts: localhost, gather_facts: false, "+c.play+"}"), 0o600); err != nil {
				t.Fatal(err)
			}
			command := exec.Command(lab.Binary(t), "play", book)
			command.Env = []string{"FIXPOINT_ANSIBLE=none", "HOME=" + t.TempDir()}
			if c.typed != "" {
				command.Stdin = typing(t, c.typed)
			}
			output, _ := command.CombinedOutput()
			if command.ProcessState.ExitCode() != c.status || !regexp.MustCompile(c.want).Match(output) {
				t.Errorf("status %d, and\n%s", command.ProcessState.ExitCode(), output)
			}
			if runs := 1 + strings.Count("\n"+c.typed, "\nr\n"); strings.Count(string(output), "fatal:") > runs {
				t.Errorf("a failure was reported twice:\n%s", output)
			}
		})
	}
}

// typing returns a terminal at which text and then Ctrl-D have been typed.
func typing(t *testing.T, text string) *os.File {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		keyboard.Close()
		terminal.Close()
	})
	if _, err := io.WriteString(keyboard, text+"\x04"); err != nil {
		t.Fatal(err)
	}
	return terminal
}
