package verify

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/report"
)

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func hostList(hosts []string) string {
	const most = 5
	if len(hosts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(hosts[:most], ", "), len(hosts)-most)
	}
	return strings.Join(hosts, ", ")
}

// Where is the task's file and line.
func (p Place) Where() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Headline is the verdict in a sentence.
func (r *Report) Headline() string {
	high := len(slices.DeleteFunc(slices.Clone(r.Findings), func(f *Finding) bool { return f.Priority != "high" }))
	verdict := fmt.Sprintf("Not idempotent: %s (%d high, %d low)", count(len(r.Findings), "finding"), high, len(r.Findings)-high)
	if len(r.Findings) == 0 {
		verdict = "Idempotent: no findings"
		if len(r.Unwatched)+len(r.Lost) > 0 || r.EndedEarly {
			verdict = "No findings, but not proved"
		}
	}
	verdict += fmt.Sprintf(" in %s on %s", count(r.Runs, "run"), count(len(r.Hosts), "host"))
	if len(r.Accepted) > 0 {
		verdict += fmt.Sprintf("; %d accepted", len(r.Accepted))
	}
	if len(r.Unwatched) > 0 {
		verdict += "; " + count(len(r.Unwatched), "task") + " not wholly watched"
	}
	if len(r.Unjudged) > 0 {
		verdict += "; " + count(len(r.Unjudged), "task") + " not judged, having run only in run 1"
	}
	if len(r.Lost) > 0 {
		verdict += "; no whole repeat run on " + hostList(r.Lost)
	}
	return verdict + "."
}

// Summary says what the task does on a repeat run.
func (f *Finding) Summary() string {
	var what string
	switch {
	case f.Silent:
		what = "reports ok and alters the host"
	case f.Effect == Error:
		what = "fails"
	case len(f.Evidence.Handlers) > 0 && len(f.Evidence.Ignored) > 0:
		what = fmt.Sprintf("sets off the handler %q", f.Evidence.Handlers[0].Task)
	case len(f.Evidence.Ignored) > 0:
		what = "reports changed and alters nothing outside the ignored paths"
	case len(f.Evidence.Handlers) > 0:
		what = fmt.Sprintf("alters nothing itself, but sets off the handler %q", f.Evidence.Handlers[0].Task)
	case len(f.Evidence.Changes) == 0 && f.Evidence.Unwatched != "":
		what = "reports changed"
	case f.Effect == SideEffect:
		what = "alters the host"
	default:
		what = "reports changed and alters nothing"
	}
	what += fmt.Sprint(" in run ", f.Evidence.Run)
	switch f.Evidence.Course {
	case Settles:
		what += ", then settles"
	case Repeats:
		what += ", and on every run"
	case Grows:
		what += ", and adds more on every run"
	case Stops, NotKnown:
	}
	if f.Other != nil {
		what += fmt.Sprintf(", because of %q (%s)", f.Other.Task, f.Other.Where())
	}
	return what
}

// Lead introduces a remedy's YAML.
func (r Remedy) Lead() string {
	if r.Replaces {
		return "In place of the module:"
	}
	return "Set on the task:"
}

// Verdict says how check mode fares.
func (c *CheckMode) Verdict() string {
	parts := []string{"reaches the end"}
	if !c.ReachesEnd {
		parts[0] = "does not reach the end"
	}
	if len(c.Skipped) > 0 {
		parts = append(parts, "skips "+count(len(c.Skipped), "task"))
	}
	if len(c.Altered) > 0 {
		parts = append(parts, "alters the hosts")
	} else {
		parts = append(parts, "was not seen to alter the hosts")
	}
	switch {
	case c.QuietWhenConverged == nil:
	case *c.QuietWhenConverged:
		parts = append(parts, "reports no change once converged")
	default:
		parts = append(parts, "is not quiet once converged")
	}
	return "--check " + strings.Join(parts, ", ") + ". " + c.Error
}

type printer struct{ *report.Screen }

func (p printer) line(color report.Color, format string, args ...any) {
	p.Print(color, strings.TrimRight(report.Printable(fmt.Sprintf(format, args...), "\t"), " "))
}

// Print writes the report for the terminal.
func (r *Report) Print(screen *report.Screen) {
	p := printer{screen}
	if len(r.Findings) > 0 {
		screen.Banner("FINDINGS")
	}
	for _, f := range r.Findings {
		p.finding(f)
	}
	if len(r.Findings)+len(r.Accepted) > 0 {
		screen.Banner("RUNS")
		p.grid(r)
	}
	if len(r.Accepted) > 0 {
		screen.Banner("ACCEPTED")
	}
	for _, f := range r.Accepted {
		p.line(report.Plain, "%s (%s): %s", f.Task, f.Where(), f.Summary())
	}
	if len(r.Unwatched) > 0 {
		screen.Banner("NOT WATCHED")
		p.notes("", r.Unwatched)
	}
	if len(r.Unjudged) > 0 {
		screen.Banner("NOT JUDGED")
		p.notes("", r.Unjudged)
	}
	if c := r.CheckMode; c != nil {
		screen.Banner("CHECK MODE")
		p.line(report.Plain, "%s", c.Verdict())
		p.notes("fails: ", c.Failures)
		p.notes("alters: ", c.Altered)
		p.notes("skips: ", c.Skipped)
		p.notes("changes: ", c.Changed)
	}
	if len(r.Drift) > 0 {
		screen.Banner("DRIFT")
		p.notes("", r.Drift)
	}
	screen.Print(report.Plain, "")
	color := report.OK
	if len(r.Findings) > 0 {
		color = report.Error
	}
	p.line(color, "%s", r.Headline())
}

func (p printer) finding(f *Finding) {
	const maxChanges, maxLines = 3, 8
	color := report.Changed
	if f.Priority == "high" {
		color = report.Error
	}
	p.line(color, "%s  %s  (%s)", strings.ToUpper(f.Priority), f.Task, f.Where())
	p.line(report.Plain, "  %s, %s, %s; on %s", f.Effect, f.Cause, f.Scope, hostList(f.Evidence.Hosts))
	p.line(report.Plain, "  It %s.", f.Summary())
	if f.Evidence.Error != "" {
		p.line(report.Error, "    %.300s", f.Evidence.Error)
	}
	shown := f.Evidence.Changes[:min(len(f.Evidence.Changes), maxChanges)]
	for _, a := range shown {
		p.line(report.Plain, "    %s %s: %s", a.Kind, a.Name, a.Detail)
		for _, line := range a.Diff[:min(len(a.Diff), maxLines)] {
			p.line(report.DiffColor(line), "      %.160s", line)
		}
	}
	if more := len(f.Evidence.Changes) - len(shown) + f.Evidence.More; more > 0 {
		p.line(report.Plain, "    and %d more", more)
	}
	if f.Evidence.Unwatched != "" {
		p.line(report.Warn, "    not proved: %s", f.Evidence.Unwatched)
	}
	if f.Remedy.YAML == "" {
		p.line(report.Plain, "  %s", f.Remedy.Text)
	} else {
		p.line(report.Plain, "  %s %s", f.Remedy.Text, f.Remedy.Lead())
	}
	for line := range strings.Lines(f.Remedy.YAML) {
		p.line(report.OK, "    %s", line)
	}
	p.Print(report.Plain, "")
}

func (p printer) notes(prefix string, notes Notes) {
	const most = 10
	for _, note := range notes[:min(len(notes), most)] {
		p.line(report.Plain, "  %s%s (%s): %.200s", prefix, note.Task, note.Where(), note.Reason)
		if note.Remedy.YAML != "" {
			p.line(report.OK, "    %s", strings.ReplaceAll(strings.TrimSpace(note.Remedy.YAML), "\n", ", "))
		} else if note.Remedy.Text != "" {
			p.line(report.Plain, "    %s", note.Remedy.Text)
		}
	}
	if len(notes) > most {
		p.line(report.Plain, "  %s%d more, listed by --report", prefix, len(notes)-most)
	}
}

// grid shows the tasks that are not quiet in every repeat run.
func (p printer) grid(r *Report) {
	cells := func(texts []string) (line string) {
		for _, text := range texts {
			line += fmt.Sprintf("%-10s", text)
		}
		return line
	}
	var heads []string
	for n := range r.Runs {
		heads = append(heads, fmt.Sprint("run ", n+1))
	}
	p.line(report.Plain, "%stask", cells(heads))
	quiet := 0
	for _, row := range r.Tasks {
		if slices.ContainsFunc(row.Runs[1:], func(status string) bool { return status != "" && status != "ok" && status != "skipped" }) {
			name := row.Task
			if row.Handler {
				name += " (handler)"
			}
			p.line(report.Plain, "%s%s", cells(row.Runs), name)
		} else {
			quiet++
		}
	}
	if quiet > 0 {
		p.line(report.Plain, "%s%s with nothing to do after run 1", cells(make([]string, r.Runs)), count(quiet, "other task"))
	}
}
