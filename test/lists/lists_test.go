//go:build lab

// Package lists walks the installed Ansible's lists of settings, variables, keywords and flags. Each
// entry must be obeyed, be refused or named in a warning, or stand in testdata/exceptions.txt.
//
// "Obeyed" means that a value given under that name arrives, and that the product's code reads it.
// What it then does is for the tests of each package.
package lists

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// ask runs one of Ansible's programs, without the user's settings and collections, and decodes its JSON.
func ask(t *testing.T, into any, program string, args ...string) {
	t.Helper()
	lab.Need(t, program)
	command := exec.Command(program, args...)
	command.Dir = t.TempDir()
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + command.Dir, "LC_ALL=C.UTF-8", "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=false"}
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, into)
	}
	if err != nil {
		t.Fatalf("%s: %v", program, err)
	}
}

// productCode is all of the product's Go, except for the files that only declare the names in question.
func productCode(t *testing.T, except ...string) string {
	var code strings.Builder
	files := os.DirFS(filepath.Join(lab.Root(), "internal"))
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || slices.Contains(except, path) {
			return err
		}
		text, err := fs.ReadFile(files, path)
		code.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return code.String()
}

// expectOnly compares the entries of a kind that were not seen to be obeyed with the exceptions.
// An exception that is no longer needed is an error too.
func expectOnly(t *testing.T, kind string, unaccounted map[string]bool) {
	t.Helper()
	text, err := os.ReadFile("testdata/exceptions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		names, ofKind := strings.CutPrefix(line, kind+" ")
		if !ofKind {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			if !unaccounted[name] {
				t.Errorf("%s %s needs no exception", kind, name)
			}
			delete(unaccounted, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unaccounted)) {
		t.Errorf("%s %s is neither obeyed nor listed in testdata/exceptions.txt", kind, name)
	}
}
