//go:build lab

package rehearse

import (
	"path/filepath"
	"testing"

	"fixpoint/test/lab"
)

// A real run makes its changes in just the form in which a plan or a rehearsal has noted them.
func TestSavedPlansApply(t *testing.T) {
	lab.NeedRoot(t)
	for _, name := range []string{"user-then-chown", "unit-then-start", "package-config-service", "shell-output-used"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "score", "apply", filepath.Join(lab.Root(), "testdata/cases/predict", name))
		})
	}
}
