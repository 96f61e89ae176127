//go:build lab

package cases

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// onKind runs, on another kind of lab host, the cases of testdata/cases/hosts/FOLDER and some of the module cases.
func onKind(t *testing.T, kind, folder string, moduleCases []string) {
	lab.NeedRoot(t)
	t.Setenv("LAB_KIND", kind)
	cases := filepath.Join(lab.Root(), "testdata", "cases")
	dirs, _ := filepath.Glob(filepath.Join(cases, "hosts", folder, "*"))
	if len(dirs) == 0 {
		t.Fatalf("no cases for %s", folder)
	}
	for _, name := range moduleCases {
		dirs = append(dirs, filepath.Join(cases, "modules", name))
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "checks", dir)
		})
	}
}

func TestDebian13(t *testing.T) {
	lab.Need(t, "ansible-playbook")
	entries, err := os.ReadDir(filepath.Join(lab.Root(), "testdata", "cases", "modules"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if !slices.Contains(strings.Fields(onlyOnDebian12), entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	onKind(t, "debian13", "debian13", names)
}

// The first two record Debian 12's name and its apt-key. dnf 4 needs no second host.
const onlyOnDebian12 = `host-corners ping-setup rpm-groups-modules rpm-packages`

// The other module cases set up or inspect their host with GNU's tools, Python, apt or systemd.
func TestBusyBox(t *testing.T) {
	onKind(t, "busybox", "busybox", strings.Fields(`blockinfile copy-content copy-trees file-modes file-states
		files-corners ini-file lineinfile replace slurp-fetch-tempfile`))
}
