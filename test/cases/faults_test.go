//go:build lab

package cases

import (
	"path/filepath"
	"testing"

	"fixpoint/test/lab"
)

// TestFaults runs each folder of testdata/cases/faults/KIND: a recorded run, or a script that says what must hold.
func TestFaults(t *testing.T) {
	lab.NeedRoot(t)
	lab.Need(t, "ansible-playbook")
	dirs, _ := filepath.Glob(filepath.Join(lab.Root(), "testdata", "cases", "faults", "*", "*"))
	if len(dirs) == 0 {
		t.Fatal("no cases")
	}
	for _, dir := range dirs {
		kind := filepath.Base(filepath.Dir(dir))
		t.Run(kind+"/"+filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "checks", dir)
		})
	}
}
