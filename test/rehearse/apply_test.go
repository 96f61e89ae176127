//go:build lab

package rehearse

import (
	"path/filepath"
	"regexp"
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

func TestWhatACommandWritesOtherwiseInEachRehearsalIsMarked(t *testing.T) {
	hosts := lab.Up(t, 1)
	book := playbook(t, `{shell: "date +%N >/srv/new; date +%N >>/etc/motd; echo same >/srv/same"}, {lineinfile: {path: /srv/new, line: end}}`)
	out, err := rehearse(t, hosts, book, "--out", filepath.Join(t.TempDir(), "site.plan")).CombinedOutput()
	for pattern, wanted := range map[string]bool{
		"/srv/new .*content differs on every run": true, "/etc/motd .*content differs on every run": true,
		"file +/srv/same .*differs": false, "keeps changing": false,
	} {
		if err != nil || regexp.MustCompile(pattern).Match(out) != wanted {
			t.Errorf("%q should be there: %v (%v)\n%s", pattern, wanted, err, out)
		}
	}
}
