package verify

import (
	"path/filepath"
	"regexp"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

// drift returns the tasks that are stable now, and depend on time or on the outside world.
func (h *history) drift(unstable map[taskID]*Finding) Notes {
	notes, judged := Notes{}, map[hostTask]bool{}
	clock := regexp.MustCompile(`\{[{%][^}]*(\bnow\(|date_time\b|\bstrftime\b|['"]date[ '"]|template_run_date)`)
	commit := regexp.MustCompile(`^([0-9a-f]{7,64}|v?\d+\.\d[\w.+-]*)$`) // or a release's tag
	sources := map[string]string{}
	for _, r := range h.runs {
		for _, o := range r.outcomes {
			key := hostTask{o.host, o.id()}
			if unstable[o.id()] != nil || o.status == event.Skipped || judged[key] {
				continue
			}
			judged[key] = true
			for _, it := range o.items {
				args := it.args
				switch {
				case it.status == event.Skipped || args == nil:
				case args.Text("state") == "latest", o.is("apt") && upgrades(args):
					notes.add(h, o, "it installs whatever is newest", remedy("Use state: present, with a version where it matters."))
				case o.is("git") && !commit.MatchString(args.Text("version")) && args.Get("update") != false:
					notes.add(h, o, "it follows a branch", remedy("Set version to a commit or a release's tag."))
				case o.downloadsUnchecked(args):
					notes.add(h, o, "it takes whatever a URL serves", remedy("Download with get_url and a checksum."))
				case o.local && !it.setsVariables:
				case clock.MatchString(allText(o.task.Args)),
					o.is("template") && clock.MatchString(h.templateSource(o, args.Text("src"), sources)):
					notes.add(h, o, "it uses the date or the time", remedy("Leave the date out of what is written to the host."))
				}
			}
		}
	}
	return notes
}

func upgrades(args *value.Dict) bool {
	upgrade := args.Get("upgrade")
	on, isFlag := value.Bool(upgrade)
	return upgrade != nil && (on || !isFlag)
}

func (o *outcome) downloadsUnchecked(args *value.Dict) bool {
	switch {
	case o.is("get_url"):
		return args.Text("checksum") == ""
	case o.is("unarchive"):
		return strings.Contains(args.Text("src"), "://")
	}
	return o.is("apt") && strings.Contains(args.Text("deb"), "://")
}

// templateSource returns the text of a task's template, from the usual places.
func (h *history) templateSource(o *outcome, name string, known map[string]string) string {
	dir := filepath.Dir(o.task.Pos.File)
	role, _, _ := strings.Cut(dir+"/", "/tasks/")
	folders := []string{role + "/templates", dir + "/templates", dir, o.run.bookDir + "templates", o.run.bookDir}
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if _, read := known[path]; !read {
			content, _ := h.ReadFile(path) // it is in one of them at most
			known[path] = string(content)
		}
		if known[path] != "" {
			return known[path]
		}
	}
	return ""
}
