//go:build lab

package cases

import (
	"path/filepath"
	"slices"
	"testing"

	"fixpoint/test/lab"
)

// TestFaults runs the cases of testdata/cases/faults that TestFaultsWithoutRoot does not.
func TestFaults(t *testing.T) {
	lab.NeedRoot(t)
	lab.Need(t, "ansible-playbook")
	dirs, _ := filepath.Glob(filepath.Join(faultsDir(), "*", "*"))
	withoutRoot := faultsWithoutRoot(t)
	var names []string
	for _, dir := range dirs {
		name := filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir)
		if !slices.Contains(withoutRoot, name) {
			names = append(names, name)
		}
	}
	runFaults(t, names)
}
