//go:build lab

package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/verify"
	"fixpoint/test/lab"
)

// A taskFile is a role's list of tasks.
type taskFile struct {
	path  string
	tasks []map[string]any
}

func taskFiles(t *testing.T, project string) (files []taskFile) {
	paths, _ := filepath.Glob(project + "/roles/*/tasks/*.yml")
	for _, path := range paths {
		file := taskFile{path: path}
		if err := yaml.Unmarshal(read(t, path), &file.tasks); err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

func findingsOf(report *verify.Report, task map[string]any) []*verify.Finding {
	name, _ := task["name"].(string)
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f *verify.Finding) bool { return !strings.HasSuffix(f.Task, " : "+name) })
}

// Each remedy says what was seen. With all that have YAML applied, those tasks settle, and one run leaves the same state.
func TestRemediesInRoles(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 2, "--light")
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS("testdata/remedies")); err != nil {
		t.Fatal(err)
	}
	verifyOn := func(host int) (*verify.Report, string) {
		return run(t, hosts, 3, project+"/site.yml", "--limit", hosts.Host(host), "--no-check-mode", "--runs", "2", "--ignore-path", "/usr")
	}
	report, out := verifyOn(1)
	if strings.Contains(out, "swordfish") {
		t.Error("a line of a private file is quoted")
	}
	var mended []map[string]any
	for _, file := range taskFiles(t, project) {
		for _, task := range file.tasks {
			label, _ := task["vars"].(map[string]any)
			says, labelled := label["says"].(string)
			findings := findingsOf(report, task)
			if labelled != (len(findings) > 0) {
				t.Errorf("%s has %d findings", task["name"], len(findings))
			}
			for _, f := range findings {
				if !strings.Contains(f.Remedy.Text, says) || (f.Remedy.YAML != "") != (label["mends"] == true) {
					t.Errorf("%s: %+v, want %v", task["name"], f.Remedy, label)
				}
			}
			if len(findings) > 0 && findings[0].Remedy.YAML != "" {
				applyTo(t, task, findings[0].Remedy)
				mended = append(mended, task)
			}
		}
		content, err := yaml.Marshal(file.tasks)
		if err != nil || os.WriteFile(file.path, content, 0o644) != nil {
			t.Fatal(err)
		}
	}
	report, out = verifyOn(2)
	for _, task := range mended {
		if len(findingsOf(report, task)) > 0 {
			t.Errorf("%s does not settle as %v\n%s", task["name"], task, out)
		}
	}
	if original, now := hosts.Sh(t, 1, "cat /etc/state"), hosts.Sh(t, 2, "cat /etc/state"); original != now || original == "" {
		t.Errorf("one run leaves\n%s\nand with the remedies\n%s", original, now)
	}
}
