package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

// A JUnitSuite is a test suite in JUnit's XML.
type JUnitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     float64     `xml:"time,attr"`
	Cases    []JUnitCase `xml:"testcase"`
}

// A JUnitCase is one test.
type JUnitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *JUnitProblem `xml:"failure"`
	Error   *JUnitProblem `xml:"error"`
	Skipped *JUnitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// A JUnitProblem says why a test did not pass.
type JUnitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// XML counts the suite's cases and returns the document.
func (s JUnitSuite) XML() ([]byte, error) {
	for _, c := range s.Cases {
		s.Tests++
		s.Time += c.Time
		switch {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != nil:
			s.Skipped++
		}
	}
	document, err := xml.MarshalIndent(struct {
		XMLName  xml.Name   `xml:"testsuites"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Suite    JUnitSuite `xml:"testsuite"`
	}{Tests: s.Tests, Failures: s.Failures, Errors: s.Errors, Suite: s}, "", "\t")
	return append([]byte(xml.Header), append(document, '\n')...), err
}

// JUnit writes a file for each playbook, as the junit callback does and with its settings.
type JUnit struct {
	Screen *Screen

	suite   JUnitSuite
	play    string
	started map[*event.Task]time.Time
}

func (j *JUnit) option(name string) bool {
	on, _ := value.Bool(j.Screen.Config.Text("junit." + name))
	return on
}

// Handle implements event.Sink.
func (j *JUnit) Handle(envelope event.Envelope) {
	cfg := j.Screen.Config
	switch e := envelope.Event.(type) {
	case event.PlaybookStart:
		j.suite = JUnitSuite{Name: strings.TrimSuffix(filepath.Base(e.Path), filepath.Ext(e.Path))}
	case event.PlayStart:
		j.play, j.started = e.Name, map[*event.Task]time.Time{}
	case *event.Task:
		j.started[e] = envelope.Time
	case *event.Result:
		isSetup := e.Task.Module == "ansible.builtin.setup" || e.Task.Module == "ansible.builtin.gather_facts"
		wanted := strings.HasPrefix(e.Task.Name, cfg.Text("junit.test_case_prefix")) || e.Status == event.Failed
		if !e.IsItem && wanted && (!isSetup || j.option("include_setup_tasks_in_report")) {
			j.suite.Cases = append(j.suite.Cases, j.testCase(e))
		}
	case event.Recap:
		document, _ := j.suite.XML() // its types all encode
		name := fmt.Sprintf("%s-%.6f.xml", j.suite.Name, float64(time.Now().UnixMicro())/1e6)
		j.Screen.save(filepath.Join(cfg.Abs(cfg.Text("junit.output_dir")), name), document)
	}
}

func (j *JUnit) testCase(e *event.Result) JUnitCase {
	name := fmt.Sprintf("[%s] %s: %s", e.Host, j.play, e.Task.Name)
	var args []string
	for key, v := range e.Task.Args.Named() {
		args = append(args, key+"="+value.Str(v))
	}
	if args != nil && !j.option("hide_task_arguments") {
		name += " " + strings.Join(args, ", ")
	}
	c := JUnitCase{Name: name, Class: j.class(e.Task), Time: time.Since(j.started[e.Task]).Seconds()}
	details, _ := value.JSONStyle{Multiline: true, SortKeys: true}.Encode(abridged(e, 0))
	failed := e.Status == event.Unreachable || e.Status == event.Failed && (!e.Ignored || j.option("fail_on_ignore")) ||
		e.Status == event.Changed && j.option("fail_on_change")
	if strings.Contains(e.Task.Name, "TOGGLE RESULT") {
		failed = !failed
	}
	switch {
	case e.Status == event.Skipped:
		c.Skipped = &JUnitProblem{Message: cmp.Or(e.Data.Text("skip_reason"), "skipped")}
	case failed && !strings.Contains(e.Task.Name, "EXPECTED FAILURE"):
		c.Failure = &JUnitProblem{Message: cmp.Or(e.Data.Text("msg"), "rc="+value.Str(cmp.Or(e.Data.Get("rc"), 0))), Text: details}
	default:
		c.Output = details
	}
	return c
}

func (j *JUnit) class(task *event.Task) string {
	cfg, path := j.Screen.Config, task.Pos.File
	if base := cfg.Text("junit.task_relative_path"); base != "" {
		path, _ = filepath.Rel(cfg.Abs(base), path)
	}
	if prefix := cfg.Text("junit.replace_out_of_tree_path"); prefix != "" && strings.HasPrefix(path, "../") {
		path = prefix + filepath.Base(path)
	}
	if j.option("task_class") {
		return strings.TrimSuffix(path, filepath.Ext(path))
	}
	return fmt.Sprintf("%s:%d", path, task.Pos.Line)
}
