package verify

import (
	"path/filepath"
	"regexp"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/host/module"
)

// drift returns the tasks that are stable now, and depend on time or on the outside world.
func (h *history) drift(unstable map[taskID]*Finding) Notes {
	notes, judged := Notes{}, map[hostTask]bool{}
	clock := regexp.MustCompile(`\{[{%][^}]*(\bnow\(|date_time\b|\bstrftime\b|['"]date[ '"]|template_run_date)`)
	sources := map[string]string{}
	for _, r := range h.runs {
		for _, o := range r.outcomes {
			key := hostTask{o.host, o.id()}
			if unstable[o.id()] != nil || o.status == event.Skipped || judged[key] {
				continue
			}
			judged[key] = true
			declared, native := o.declaration()
			for _, it := range o.items {
				args := it.args
				if it.status == event.Skipped || args == nil {
					continue
				}
				follows := module.Steady
				if native && declared.Drifts != nil {
					follows = declared.Drifts(args)
				}
				switch {
				case follows == module.Newest, args.Text("state") == "latest": // any module means the same by that
					notes.add(h, o, "it installs whatever is newest", remedy("Use state: present, with a version where it matters."))
				case follows == module.Branch:
					notes.add(h, o, "it follows a branch", remedy("Set version to a commit or a release's tag."))
				case follows == module.UncheckedURL:
					notes.add(h, o, "it takes whatever a URL serves", remedy("Download with get_url and a checksum."))
				case o.local && !it.setsVariables:
				case clock.MatchString(allText(o.task.Args)),
					native && declared.Renders && clock.MatchString(h.templateSource(o, args.Text("src"), sources)):
					notes.add(h, o, "it uses the date or the time", remedy("Leave the date out of what is written to the host."))
				}
			}
		}
	}
	return notes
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
