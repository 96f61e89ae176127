package packages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Debconf answers a package's question, or lists the answers.
type Debconf struct {
	Name     string      `arg:"name,required" alias:"pkg" doc:"The package."`
	Question string      `arg:"question" alias:"selection,setting" doc:"The question."`
	Type     string      `arg:"vtype" choices:"boolean,error,multiselect,note,password,seen,select,string,text,title" doc:"Its type."`
	Value    value.Value `arg:"value" alias:"answer" doc:"The answer; a list for multiselect."`
	Unseen   bool        `arg:"unseen" default:"false" doc:"Do not mark the question as seen."`
}

// Rules says which options go together.
func (Debconf) Rules() argspec.Rules {
	return argspec.Rules{RequiredTogether: [][]string{{"question", "vtype", "value"}}}
}

// Run implements module.Module.
func (m Debconf) Run(c *module.Call) (any, error) {
	shown, err := c.MustQuery(c.AptTool("debconf-show", m.Name))
	if err != nil {
		return nil, err
	}
	answers := value.NewDict()
	for line := range strings.Lines(shown.Stdout) {
		question, answer, _ := strings.Cut(strings.TrimLeft(line, "* "), ":")
		answers.Set(question, c.Setting("debconf "+question, strings.TrimSpace(answer)))
	}
	unchanged := value.NewDict("msg", "", "current", answers)
	if m.Question == "" {
		return unchanged, nil
	} else if m.Type == "" || m.Value == nil {
		return nil, fmt.Errorf("the question %s needs a vtype and a value", m.Question)
	}
	setting, answer, old := "debconf "+m.Question, m.answer(), answers.Text(m.Question)
	const unanswered = "(no answer)"
	if !answers.Has(m.Question) {
		old = unanswered
	}
	recorded := answer
	if m.Type == "password" {
		ask := c.AptTool("debconf-communicate", m.Name)
		ask.Stdin = strings.NewReader("GET " + m.Question + "\n")
		if reply, _ := c.Query(ask); reply.Code == 0 {
			old = system.PasswordDigest("=" + strings.TrimSuffix(strings.TrimPrefix(reply.Stdout, "0 "), "\n"))
		}
		recorded = system.PasswordDigest("=" + answer)
	}
	old = c.Setting(setting, old)
	if old == recorded || m.Type == "multiselect" && sortedChoices(strings.Split(old, ",")) == answer {
		return unchanged, nil
	}
	set := c.AptTool("debconf-set-selections")
	if m.Unseen {
		set.Args = append(set.Args, "-u")
	}
	set.Stdin = strings.NewReader(strings.Join([]string{m.Name, m.Question, m.Type, answer}, " ") + "\n")
	output, err := c.Perform(set, system.SettingChange(setting, old, recorded))
	if m.Type == "password" {
		answer = "(password omitted)"
	}
	before, after := answers.Copy(), answers.Copy()
	before.Set(m.Question, answers.Text(m.Question))
	after.Set(m.Question, answer)
	c.AddDiff("before", before, "after", after)
	return value.NewDict("msg", output.Stderr, "current", value.NewDict(m.Question, answer), "previous", value.NewDict(m.Question, answers.Text(m.Question))), err
}

func (m Debconf) answer() string {
	text := value.Str(m.Value)
	switch m.Type {
	case "boolean":
		return strings.ToLower(text)
	case "multiselect":
		list, isList := m.Value.(*value.List)
		if !isList {
			return text
		}
		var choices []string
		for _, choice := range list.Items() {
			choices = append(choices, value.Str(choice))
		}
		return sortedChoices(choices)
	}
	return text
}

func sortedChoices(choices []string) string {
	for i, choice := range choices {
		choices[i] = strings.TrimSpace(choice)
	}
	slices.Sort(choices)
	return strings.Join(choices, ", ")
}

// Selections says what dpkg should do with a package, such as hold it.
type Selections struct {
	Name      string `arg:"name,required" doc:"The package."`
	Selection string `arg:"selection,required" choices:"install,hold,deinstall,purge" doc:"What is wanted of it."`
}

// Run implements module.Module.
func (m Selections) Run(c *module.Call) (any, error) {
	debs, err := c.Debs()
	listed, listErr := c.Query(c.AptTool("dpkg", "--get-selections", "--", m.Name))
	if err := cmp.Or(err, listErr); err != nil {
		return nil, err
	}
	deb, before := debs[m.Name], ""
	if fields := strings.Fields(listed.Stdout); len(fields) > 1 {
		before = fields[1]
	}
	if _, pending := c.PendingPackages()[m.Name]; pending && deb.Version != "" {
		before = "install"
	}
	before = c.Setting("selection "+m.Name, before)
	if before == "" {
		return nil, system.Missing("Failed to find package '%s' to perform selection '%s'.", m.Name, m.Selection)
	}
	if before != m.Selection {
		set := c.AptTool("dpkg", "--set-selections")
		set.Stdin = strings.NewReader(m.Name + " " + m.Selection + "\n")
		if _, err = c.Perform(set, system.SettingChange("selection "+m.Name, before, m.Selection)); err != nil {
			return nil, err
		}
		after := deb.PackageState
		after.Held = m.Selection == "hold"
		if after != deb.PackageState {
			c.Record(system.PackageChange(m.Name, deb.PackageState, after))
		}
	}
	return value.NewDict("before", before, "after", m.Selection), nil
}
