//go:build lab

// Package pages tests the reports' pages in a real browser.
package pages

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// helpers let a script use the page as a person does, and say what it then shows.
const helpers = `
const said = [];
const set = (id, text) => {
  const field = document.getElementById(id);
  field.value = text;
  field.dispatchEvent(new Event(id === "search" ? "input" : "change"));
};
const see = selector => said.push([...document.querySelectorAll(selector)].filter(e => e.checkVisibility())
  .map(e => e.textContent.trim().split("/").pop()).join(","));
`

// browse writes a command's page, runs a script in it, and returns what the script has seen.
func browse(t *testing.T, command, script string) string {
	t.Helper()
	lab.Need(t, "chromium")
	dir := t.TempDir()
	page := filepath.Join(dir, "page.html")
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	fixpoint := exec.Command(lab.Binary(t), append(strings.Fields(command), "-c", "local", "--report", page)...)
	fixpoint.Dir = dir
	out, _ := fixpoint.CombinedOutput()
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	driver := "<script>" + helpers + script + `; document.title = said.join(" | ")</script></body>`
	if err := os.WriteFile(page, []byte(strings.Replace(string(content), "</body>", driver, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	shown, err := exec.CommandContext(t.Context(), "chromium", append(flags, "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+page)...).Output()
	title := regexp.MustCompile(`<title>(.*)</title>`).FindSubmatch(shown)
	if err != nil || title == nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	return html.UnescapeString(string(title[1]))
}

func TestPlanPage(t *testing.T) {
	got := browse(t, "plan -i web1,web2,db1 plan.yml", `
		see("#plans td:last-child"); see("#plan-1 code");
		set("search", "INNER"); see("summary code");
		document.getElementById("unfold").click(); see("#plan-1 code");
		set("search", "tidy"); see("summary code");
		set("search", ""); set("host", "db1"); see("#plans td:last-child");
		set("host", ""); set("status", "remove"); see("h4");
		set("status", ""); see("img")`)
	const want = "db1,web1, web2 | old,new | new | new,inner | old | db1 | Tidy <img src=x> | "
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestVerifyPage(t *testing.T) {
	got := browse(t, "verify -i web1, verify.yml --no-check-mode --runs 2", `
		see("summary b"); set("search", "touch"); see("summary b");
		set("search", ""); set("status", "side_effect"); see("summary b")`)
	if want := "Stamp,Touch | Touch | Stamp"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
