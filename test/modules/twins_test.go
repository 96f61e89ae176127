//go:build lab

package modules

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/host/module/catalog"
	"fixpoint/test/lab"
)

func TestEveryModuleHasTrials(t *testing.T) {
	output, err := exec.Command(filepath.Join(lab.Root(), "tools/twins/run"), "--list").Output()
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Fields(string(output))
	for _, declaration := range catalog.All() {
		if !slices.Contains(listed, declaration.Name) {
			t.Errorf("tools/twins has no trials of %s", declaration.Name)
		}
	}
}

func TestModulesBesideTheirOriginals(t *testing.T) {
	lab.NeedRoot(t)
	lab.Need(t, "ansible-playbook")
	lab.Tool(t, "twins/run", "--seeds", "1-2")
}
