package cases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

func faultsDir() string { return filepath.Join(lab.Root(), "testdata", "cases", "faults") }

// faultsWithoutRoot returns the KIND/NAME of the cases that need no root, no lab and no Ansible.
func faultsWithoutRoot(t *testing.T) []string {
	text, err := os.ReadFile(filepath.Join(faultsDir(), "without-root.txt"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(text))
}

// runFaults runs cases side by side. Each is a recorded run, or a script that says what must hold.
func runFaults(t *testing.T, names []string) {
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "checks", filepath.Join(faultsDir(), name))
		})
	}
}

func TestFaultsWithoutRoot(t *testing.T) { runFaults(t, faultsWithoutRoot(t)) }
