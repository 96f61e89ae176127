package verify

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/report"
	"fixpoint/internal/report/page"
)

//go:embed verify.html
var body string

// Render returns the report in the format that a file's name asks for.
func (r *Report) Render(name, version string) ([]byte, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".xml":
		return r.junit().XML()
	case ".sarif":
		return indented(r.sarif(version))
	case ".html":
		return r.html()
	}
	return indented(r)
}

func indented(v any) ([]byte, error) {
	text, err := json.MarshalIndent(v, "", "  ")
	return append(text, '\n'), err
}

func (r *Report) html() ([]byte, error) {
	view := page.Page{Title: "fixpoint verify", Headline: r.Headline(), Hosts: r.Hosts, Data: r}
	if r.Rehearsed {
		view.Title += " --rehearse"
	}
	for _, f := range r.Findings {
		if !slices.Contains(view.Statuses, string(f.Effect)) {
			view.Statuses = append(view.Statuses, string(f.Effect))
		}
	}
	if len(r.Accepted) > 0 {
		view.Statuses = append(view.Statuses, "accepted")
	}
	return view.Render(body)
}

// details is all of a finding as plain text.
func (f *Finding) details() string {
	lines := []string{fmt.Sprintf("%q %s, on %s.", f.Task, f.Summary(), hostList(f.Evidence.Hosts)), f.Evidence.Error}
	for _, a := range f.Evidence.Changes {
		lines = append(append(lines, fmt.Sprintf("%s %s: %s", a.Kind, a.Name, a.Detail)), a.Diff...)
	}
	lines = append(lines, f.Remedy.Text)
	if f.Remedy.YAML != "" {
		lines = append(lines, f.Remedy.Lead(), f.Remedy.YAML)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// junit has a case for each task. One that is accepted, not proved or not judged is skipped.
func (r *Report) junit() report.JUnitSuite {
	suite := report.JUnitSuite{Name: "fixpoint verify"}
	for _, row := range r.Tasks {
		c := report.JUnitCase{Name: row.Task, Class: row.Where()}
		isHere := func(f *Finding) bool { return f.Where() == row.Where() }
		if at := slices.IndexFunc(r.Findings, isHere); at >= 0 {
			c.Failure = &report.JUnitProblem{Message: string(r.Findings[at].Effect) + ": " + r.Findings[at].Summary(), Text: r.Findings[at].details()}
		} else if at := slices.IndexFunc(r.Accepted, isHere); at >= 0 {
			c.Skipped = &report.JUnitProblem{Message: "accepted: " + r.Accepted[at].Summary()}
		} else if at := slices.IndexFunc(r.Unwatched, func(n *Note) bool { return n.Where() == row.Where() }); at >= 0 {
			c.Skipped = &report.JUnitProblem{Message: "not proved: " + r.Unwatched[at].Reason}
		} else if at := slices.IndexFunc(r.Unjudged, func(n *Note) bool { return n.Where() == row.Where() }); at >= 0 {
			c.Skipped = &report.JUnitProblem{Message: "not judged: " + r.Unjudged[at].Reason}
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, host := range r.Lost {
		suite.Cases = append(suite.Cases, report.JUnitCase{Name: host, Class: "hosts", Error: &report.JUnitProblem{Message: "it had no whole repeat run"}})
	}
	return suite
}

// These are the parts of SARIF 2.1.0 that the report uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		Full        sarifText `json:"fullDescription"`
		Help        sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule         string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Related      []sarifLocation    `json:"relatedLocations,omitempty"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifSuppression struct {
		Kind string `json:"kind"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (p Place) locations() []sarifLocation {
	address := url.URL{Path: p.File}
	if filepath.IsAbs(p.File) {
		address.Scheme = "file"
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Region.Line = address.String(), max(p.Line, 1)
	return []sarifLocation{location}
}

func rule(id, what, why, help string) sarifRule {
	return sarifRule{id, sarifText{what}, sarifText{what + ". " + why}, sarifText{help}}
}

func (r *Report) sarif(version string) sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "fixpoint verify", version
	run.Tool.Driver.Rules = []sarifRule{
		rule(string(Error), "A task fails on a repeat run", "The playbook can be run only once on a host.",
			"Let the task accept what the first run has left, or guard it with creates or when."),
		rule(string(SideEffect), "A task alters the host on a repeat run", "The host does not come to rest in one state.",
			"Follow the remedy in the result, or tag the task "+AcceptTag+" if it is meant to act on every run."),
		rule(string(NoSideEffect), "A task reports changed on a repeat run, and alters nothing", "It hides real changes, and sets off its handlers.",
			"Let changed_when say when the task has changed something."),
		rule("check_mode", "A task fails or alters the host in check mode", "A run with --check cannot be trusted.",
			"Guard the task with ansible_check_mode, or take its check_mode keyword away."),
		rule("drift", "A task depends on time or on the outside world", "It is stable now, and a later run may change the host.",
			"Pin the version, commit or checksum, and leave dates out of files."),
	}
	for i, f := range slices.Concat(r.Findings, r.Accepted) {
		result := sarifResult{Rule: string(f.Effect), Level: "warning", Message: sarifText{f.details()}, Locations: f.locations()}
		if f.Priority == "high" {
			result.Level = "error"
		}
		if f.Other != nil {
			result.Related = f.Other.locations()
		}
		if i >= len(r.Findings) {
			result.Suppressions = []sarifSuppression{{"inSource"}}
		}
		run.Results = append(run.Results, result)
	}
	add := func(rule string, notes Notes) {
		for _, n := range notes {
			run.Results = append(run.Results, sarifResult{Rule: rule, Level: "note", Message: sarifText{n.Task + ": " + n.Reason + "\n" + n.Remedy.Text}, Locations: n.locations()})
		}
	}
	if r.CheckMode != nil {
		add("check_mode", slices.Concat(r.CheckMode.Failures, r.CheckMode.Altered))
	}
	add("drift", r.Drift)
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

// Numbers returns the numbers of the runs.
func (row *Row) Numbers() []int {
	numbers := make([]int, len(row.Runs))
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}
