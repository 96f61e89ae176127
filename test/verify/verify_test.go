//go:build lab

package verify

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/verify"
	"fixpoint/test/lab"
)

func TestCases(t *testing.T) {
	lab.NeedRoot(t)
	lab.EachCase(t, "verify", func(t *testing.T, dir string) { lab.Tool(t, "score", "verify", dir) })
}

func caseFile(name, file string) string {
	return filepath.Join(lab.Root(), "testdata/cases/verify", name, file)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func play(t *testing.T, hosts *lab.Lab, site string) {
	t.Helper()
	if out, err := exec.Command(lab.Binary(t), "play", "-i", hosts.Inventory, site).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// run verifies a playbook, and fails the test unless it ends with status.
func run(t *testing.T, hosts *lab.Lab, status int, args ...string) (*verify.Report, string) {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "report.json")
	command := exec.Command(lab.Binary(t), append([]string{"verify", "-i", hosts.Inventory, "--report", saved}, args...)...)
	out, _ := command.CombinedOutput()
	var report verify.Report
	if command.ProcessState.ExitCode() != status || json.Unmarshal(read(t, saved), &report) != nil {
		t.Fatalf("status %d, want %d\n%s", command.ProcessState.ExitCode(), status, out)
	}
	return &report, string(out)
}

// apply returns a copy of a playbook with the remedies applied to the tasks that they are for.
func apply(t *testing.T, site string, remedies map[string]verify.Remedy) string {
	t.Helper()
	var plays []map[string]any
	if err := yaml.Unmarshal(read(t, site), &plays); err != nil {
		t.Fatal(err)
	}
	for _, entry := range plays[0]["tasks"].([]any) {
		task := entry.(map[string]any)
		if remedy, wanted := remedies[task["name"].(string)]; wanted {
			applyTo(t, task, remedy)
		}
	}
	fixed := filepath.Join(t.TempDir(), "fixed.yml")
	content, err := yaml.Marshal(plays)
	if err != nil || os.WriteFile(fixed, content, 0o644) != nil {
		t.Fatal(err)
	}
	return fixed
}

func applyTo(t *testing.T, task map[string]any, remedy verify.Remedy) {
	t.Helper()
	var keys map[string]any
	if err := yaml.Unmarshal([]byte(remedy.YAML), &keys); err != nil || len(keys) == 0 {
		t.Errorf("%s: no YAML in %+v: %v", task["name"], remedy, err)
	}
	if remedy.Replaces {
		for _, module := range []string{"command", "shell", "lineinfile"} {
			delete(task, module)
			delete(task, "ansible.builtin."+module)
		}
	}
	for key, setting := range keys {
		options, had := task[key].(map[string]any)
		if !had {
			task[key] = setting
			continue
		}
		for name, v := range setting.(map[string]any) {
			options[name] = v
		}
	}
}

func TestRemedies(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 2)
	play(t, hosts, caseFile("uri-post-conflict", "setup.yml"))
	report, out := run(t, hosts, 3, "testdata/faults.yml", "--limit", hosts.Host(1), "--no-check-mode")
	remedies := map[string]verify.Remedy{}
	for _, f := range report.Findings {
		remedies[f.Task] = f.Remedy
	}
	if len(remedies) != len(report.Tasks)-1 {
		t.Fatalf("%d findings in %d tasks\n%s", len(remedies), len(report.Tasks), out)
	}
	report, out = run(t, hosts, 0, apply(t, "testdata/faults.yml", remedies), "--limit", hosts.Host(2), "--no-check-mode")
	if slices.ContainsFunc(report.Tasks, func(row *verify.Row) bool { return row.Runs[0] == "failed" }) {
		t.Errorf("a remedy fails:\n%s", out)
	}
	const state = "cat /etc/names /etc/boot.conf; stat -c %a /srv/current/; id -gn metrics; grep -c ^sam /etc/security/limits.conf; ls /etc/token /etc/issue.net 2>/dev/null; true"
	if got := hosts.Sh(t, 2, state); got != "192.0.2.1 db\n192.0.2.2 db\nOPTIONS=\"quiet console=ttyS0\"\n750\nmetrics\n2\n/etc/token" {
		t.Errorf("the remedies leave:\n%s", got)
	}
}

// These run in a view, which must also last from run to run and leave the host as it was.
func TestRehearsed(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 1)
	t.Run("check mode's remedies", func(t *testing.T) {
		report, out := run(t, hosts, 3, "testdata/check.yml", "--rehearse", "--fail-on", "check_mode")
		c := report.CheckMode
		if c.ReachesEnd || len(c.Failures) != 1 || len(c.Skipped) != 2 || len(report.Findings) > 0 {
			t.Fatal(out)
		}
		fixed := apply(t, "testdata/check.yml", map[string]verify.Remedy{"probe": c.Skipped[0].Remedy, "needs the file": c.Failures[0].Remedy})
		report, out = run(t, hosts, 0, fixed, "--rehearse", "--fail-on", "check_mode")
		if left := report.CheckMode.Skipped; len(left) != 1 || left[0].Task != "may delete" || left[0].Remedy != (verify.Remedy{}) {
			t.Error(out)
		}
	})
	t.Run("the downgrade's remedy", func(t *testing.T) {
		play(t, hosts, caseFile("upgrade-then-pin", "setup.yml"))
		site := caseFile("upgrade-then-pin", "site.yml")
		report, _ := run(t, hosts, 3, site, "--rehearse", "--no-check-mode")
		failing := report.Findings[0]
		report, out := run(t, hosts, 3, apply(t, site, map[string]verify.Remedy{failing.Task: failing.Remedy}), "--rehearse", "--no-check-mode", "--runs", "2")
		if failing.Effect != verify.Error || report.Findings[0].Effect == verify.Error {
			t.Error(out)
		}
	})
	t.Run("tags, sections and formats", func(t *testing.T) {
		dir := t.TempDir()
		report, out := run(t, hosts, 3, "testdata/sections.yml", "--rehearse", "--ignore-path", "/srv/state",
			"--report", dir+"/r.xml", "--report", dir+"/r.sarif", "--report", dir+"/r.html")
		if len(report.Findings) != 1 || report.Findings[0].Evidence.Course != verify.Grows || len(report.Accepted) != 1 ||
			len(report.Drift) != 1 || len(report.Unwatched) != 1 || len(report.CheckMode.Altered) != 1 {
			t.Error(out)
		}
		var junit struct {
			Failures int `xml:"failures,attr"`
		}
		var sarif struct{ Runs []struct{ Results []any } }
		if xml.Unmarshal(read(t, dir+"/r.xml"), &junit) != nil || junit.Failures != 1 || json.Unmarshal(read(t, dir+"/r.sarif"), &sarif) != nil || len(sarif.Runs[0].Results) != 4 {
			t.Errorf("JUnit %+v, SARIF %+v", junit, sarif)
		}
		page := string(read(t, dir+"/r.html"))
		if all := out + page + string(read(t, dir+"/r.xml")); strings.Contains(all, "hunter2") || strings.Contains(page, "<b>secret") {
			t.Error("a secret or markup got into a report")
		}
	})
	if got := hosts.Sh(t, 1, "ls -d /etc/made.conf /etc/accepted /etc/hidden /usr/share/widget 2>/dev/null; true"); got != "" {
		t.Errorf("the host has %s", got)
	}
}

func TestHostStopsAtItsError(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 2, "--light")
	site := filepath.Join(t.TempDir(), "site.yml")
	tasks := `[{shell: "echo x >>/etc/count"}, {command: "mkdir /etc/once", when: "inventory_hostname == groups.lab[0]"}]`
	if err := os.WriteFile(site, []byte("- {hosts: all, gather_facts: false, become: true, tasks: "+tasks+"}"), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, hosts, 3, site)
	if got := hosts.Sh(t, 1, "wc -l </etc/count") + hosts.Sh(t, 2, "wc -l </etc/count"); got != "23" {
		t.Errorf("the hosts ran %c and %c times", got[0], got[1])
	}
	again := exec.Command(lab.Binary(t), "verify", "-i", hosts.Inventory, site)
	if out, _ := again.CombinedOutput(); again.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "fatal: ["+hosts.Host(1)) {
		t.Errorf("a first run that fails is not shown as play's:\n%s", out)
	}
}
