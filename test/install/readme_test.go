//go:build lab

package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// In the README a line with "$ " is a command, and "..." stands for output that is left out.
func TestTheReadmeShowsRealOutput(t *testing.T) {
	hosts := lab.Up(t, 1)
	readme, err := os.ReadFile(filepath.Join(lab.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(readme), "web1", hosts.Host(1))
	examples := regexp.MustCompile("(?m)^\\$ fixpoint (.*)\n((?:\n|[^$`\n].*\n)*)").FindAllStringSubmatch(text, -1)
	if len(examples) < 2 {
		t.Fatalf("found %d examples, want those of plan and verify", len(examples))
	}
	for _, example := range examples {
		out := sh(t, lab.Root(), `"$1" `+example[1]+` -u deploy --ssh-common-args "-F $2" || [[ $? == 3 ]]`, lab.Binary(t), hosts.File("ssh_config"))
		contains(t, out, strings.Split(strings.TrimSpace(example[2]), "...\n")...)
	}
	if left := hosts.Sh(t, 1, "getent passwd reports; find /etc -name reports.conf"); left != "" {
		t.Errorf("the host was changed: %s", left)
	}
}
