package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"fixpoint/test/lab"
)

func TestStep(t *testing.T) {
	const plays = `
- hosts: localhost
  gather_facts: false
  handlers: [{name: restart, debug: }]
  pre_tasks: [{name: edit, debug: , changed_when: true, notify: restart}]
- hosts: localhost
  gather_facts: false
  tasks: [{name: later, debug: }]
`
	for name, c := range map[string]struct{ typed, want string }{
		"a declined handler stays due": {"y\nn\ny\nn\n", `(?s)HANDLER: restart.*HANDLER: restart.*RUNNING HANDLER.*ok=2 `},
		"continue ends with the play":  {"c\nn\n", `(?s)RUNNING HANDLER.*Perform task: TASK: later.*ok=2 `},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			book := filepath.Join(t.TempDir(), "site.yml")
			if err := os.WriteFile(book, []byte(plays), 0o600); err != nil {
				t.Fatal(err)
			}
			command := exec.Command(lab.Binary(t), "play", "--step", book)
			command.Env = []string{"FIXPOINT_ANSIBLE=none", "HOME=" + t.TempDir()}
			command.Stdin = typing(t, c.typed)
			output, err := command.CombinedOutput()
			if err != nil || !regexp.MustCompile(c.want).Match(output) {
				t.Errorf("%v, and\n%s", err, output)
			}
		})
	}
}
