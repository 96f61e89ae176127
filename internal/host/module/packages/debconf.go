package packages

import (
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
	setting := "debconf " + m.Question
	answer := m.answer(answers.Has(m.Question))
	old := answers.Text(m.Question)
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
	_, isList := m.Value.(*value.List)
	listsChoices := isList && m.Type == "multiselect"
	sameChoices := listsChoices && sortedChoices(strings.Split(old, ",")) == answer
	if old == recorded || sameChoices {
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
	var shownAnswer value.Value = answer
	if !slices.Contains([]string{"password", "boolean", "multiselect"}, m.Type) {
		shownAnswer = m.Value
	}
	if listsChoices && c.CheckMode() {
		shownAnswer = value.ListOf(strings.Split(answer, ", "))
	}
	after.Set(m.Question, shownAnswer)
	diff := value.NewDict()
	if c.WantsDiff {
		diff = value.NewDict("before", before, "after", after)
	}
	previous := value.NewDict(m.Question, answers.Text(m.Question))
	return value.NewDict("msg", output.Stderr, "current", value.NewDict(m.Question, shownAnswer), "previous", previous, "diff", diff), err
}

// answer returns the value as text. Ansible sorts choices only if the question is known.
func (m Debconf) answer(known bool) string {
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
		if known {
			return sortedChoices(choices)
		}
		return strings.Join(choices, ", ")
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
