// Package cases holds fixpoint to the recorded runs of ansible-core in testdata/cases.
package cases

import (
	"path/filepath"
	"testing"

	"fixpoint/test/lab"
)

func TestLanguage(t *testing.T) {
	lab.EachCase(t, "language", func(t *testing.T, dir string) {
		if filepath.Base(dir) == "plugin-inventory-and-vars" {
			lab.Need(t, "ansible-playbook")
		}
		lab.Tool(t, "compare", "check", dir)
	})
}

func TestTemplating(t *testing.T) {
	lab.Tool(t, "templating", filepath.Join(lab.Root(), "testdata/cases/templating.jsonl"))
}

func TestStoredVersion1Opens(t *testing.T) {
	lab.Tool(t, "checks", filepath.Join(lab.Root(), "testdata/cases/stored-v1"))
}

// TestRandomProjects tries a few of the seeds that tools/differ can try many of.
func TestRandomProjects(t *testing.T) {
	lab.Need(t, "ansible-playbook")
	lab.Tool(t, "differ", "1", "8")
}
