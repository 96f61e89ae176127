package files

import (
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/lib/pytext"
)

// INIFile keeps an option in an INI file, or an option or section out of it.
type INIFile struct {
	Path           string         `arg:"path,required,path" alias:"dest" doc:"The file."`
	Section        string         `arg:"section" doc:"The section; without one, the lines before the first."`
	Conditions     []iniCondition `arg:"section_has_values" doc:"Of sections with one name, take the first that has these options."`
	Option         string         `arg:"option" doc:"The option; without one, the whole section."`
	Value          *string        `arg:"value" doc:"Its value."`
	Values         []string       `arg:"values" doc:"Its values, a line each."`
	State          string         `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be there."`
	Exclusive      bool           `arg:"exclusive" default:"true" doc:"Also replace or remove the option's lines with other values."`
	NoExtraSpaces  bool           `arg:"no_extra_spaces" default:"false" doc:"Write no spaces around the equals sign."`
	IgnoreSpaces   bool           `arg:"ignore_spaces" default:"false" doc:"Leave a line that differs only in those spaces."`
	AllowNoValue   bool           `arg:"allow_no_value" default:"false" doc:"Accept an option without a value."`
	ModifyInactive bool           `arg:"modify_inactive_option" default:"true" doc:"Take over a line that is commented out."`
	Create         bool           `arg:"create" default:"true" doc:"Make the file if it is missing."`
	Follow         bool           `arg:"follow" default:"false" doc:"Write through a link instead of replacing it."`
	Backup         bool           `arg:"backup" default:"false" doc:"Keep the old content beside the file."`
	system.Attributes
}

type iniCondition struct {
	Option string   `arg:"option,required" doc:"An option that the section must have."`
	Value  *string  `arg:"value" doc:"The value that it must have."`
	Values []string `arg:"values" doc:"Values of which it must have one."`
}

// Rules says which options go together.
func (INIFile) Rules() argspec.Rules { return iniCondition{}.Rules() }

func (iniCondition) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"value", "values"}}}
}

func (c iniCondition) values() (distinct []string) {
	if c.Value != nil {
		return []string{*c.Value}
	}
	for _, v := range c.Values {
		if !slices.Contains(distinct, v) {
			distinct = append(distinct, v)
		}
	}
	return distinct
}

// Run implements module.Module.
func (m INIFile) Run(c *module.Call) (any, error) {
	m.Values = iniCondition{Value: m.Value, Values: m.Values}.values()
	if m.State == "present" && !m.AllowNoValue && len(m.Values) == 0 {
		return nil, errors.New("the parameter 'value(s)' must be defined if state=present and allow_no_value=False")
	}
	before, exists, err := editing{Path: m.Path, Encoding: "utf-8"}.read(c)
	if err != nil {
		return nil, err
	} else if !exists && !m.Create {
		return value.NewDict("rc", rcMissing), system.Missing("Destination %s does not exist!", m.Path)
	}
	before = pytext.EvenLineEnds(strings.TrimPrefix(before, "\ufeff"))
	ended := strings.TrimSuffix(before, "\n") + "\n"
	lines, message := m.edit(linesOf(ended))
	after := strings.Join(lines, "")
	lackedLineEnd := before != "" && ended != before
	edited := message != "OK" || lackedLineEnd
	var written system.Written
	path := m.Path
	if m.Follow {
		path = c.RealPath(path)
	}
	if edited {
		if _, err = c.MakeDirs(pypath.Dir(path), system.Attributes{}); err == nil {
			options := system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup, Staged: true}
			written, err = c.WriteFile(path, system.Bytes([]byte(after)), options)
		}
	} else if exists && !c.CheckMode() { // Ansible's check does not look at the attributes
		_, err = c.SetAttributes(path, m.Attributes)
	}
	result := value.NewDict("msg", message, "path", m.Path, "diff", c.TextDiff(m.Path, before, after))
	if edited && m.Backup && !c.CheckMode() { // also if there was no file to keep
		result.Set("backup_file", written.Backup)
	}
	return result, err
}

// readOption returns the value that a line gives an option, even in a comment.
func readOption(line, option string) (text string, active, ok bool) {
	line = strings.TrimLeft(strings.TrimSuffix(line, "\n"), " \t")
	commented := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
	active = !commented || strings.HasPrefix(line, option)
	if !active {
		line = strings.TrimLeft(line[1:], " \t")
	}
	line, ok = strings.CutPrefix(line, option)
	text, assigned := strings.CutPrefix(strings.TrimLeft(line, " \t"), "=")
	nameEnds := assigned || text == ""
	return strings.TrimLeft(text, " \t"), active, ok && nameEnds
}

// locate returns the lines of the section, with its heading. start is -1 if there is none.
func (m INIFile) locate(lines []string) (start, end int) {
	for ; start <= len(lines); start = end {
		end = start
		if m.Section != "" {
			end++
		}
		for end < len(lines) && !strings.HasPrefix(lines[end], "[") {
			end++
		}
		if m.Section == "" {
			return 0, end
		}
		if start < len(lines) && m.isHeading(lines[start]) && m.meetsConditions(lines[start:end]) {
			return start, end
		}
	}
	return -1, -1
}

func (m INIFile) isHeading(line string) bool {
	line, opened := strings.CutPrefix(line, "[")
	line, named := strings.CutPrefix(strings.TrimSpace(line), strings.TrimSpace(m.Section))
	return opened && named && strings.HasPrefix(strings.TrimSpace(line), "]")
}

func (m INIFile) meetsConditions(section []string) bool {
	for _, condition := range m.Conditions {
		wanted := condition.values()
		if !slices.ContainsFunc(section, func(line string) bool {
			text, _, ok := readOption(line, condition.Option)
			fits := len(wanted) == 0 || slices.Contains(wanted, text)
			return ok && fits
		}) {
			return false
		}
	}
	return true
}

func (m INIFile) edit(lines []string) (_ []string, message string) {
	start, end := m.locate(lines)
	switch {
	case start < 0 && m.State == "present":
		return m.addSection(lines)
	case start < 0, start == end && m.State == "absent", m.Option == "" && m.State == "present":
		return lines, "OK"
	case m.Option == "":
		return slices.Delete(lines, start, end), "section removed"
	}
	section := slices.Clone(lines[start:end])
	message = "option changed"
	if m.State == "absent" {
		section = slices.DeleteFunc(section, func(line string) bool {
			text, active, ok := readOption(line, m.Option)
			unwanted := m.Exclusive || slices.Contains(m.Values, text)
			return ok && active && unwanted
		})
	} else {
		var missing []string
		section, missing = m.reuse(section)
		if len(missing) > 0 {
			at := len(section)
			for at > 0 && strings.ContainsAny(strings.TrimLeft(section[at-1], " \t")[:1], "#;\n") {
				at--
			}
			section = slices.Insert(section, at, missing...)
			message = "option added"
		}
	}
	if slices.Equal(section, lines[start:end]) {
		return lines, "OK"
	}
	return slices.Concat(lines[:start], section, lines[end:]), message
}

// assignments returns the lines that give an option these values.
func (m INIFile) assignments(option string, values ...string) (lines []string) {
	equals := " = "
	if m.NoExtraSpaces {
		equals = "="
	}
	for _, v := range values {
		lines = append(lines, option+equals+v+"\n")
	}
	if len(values) == 0 && m.AllowNoValue {
		return []string{option + "\n"}
	}
	return lines
}

// reuse fits the wanted values into the lines that the option has, and returns the lines still missing.
func (m INIFile) reuse(section []string) (_, missing []string) {
	values := slices.Clone(m.Values)
	bare := len(m.Values) == 0
	var spare []int
	for i, line := range section {
		text, active, ok := readOption(line, m.Option)
		at := slices.Index(values, text)
		sameValue := !bare || text == ""
		switch {
		case !ok, !active && !m.ModifyInactive:
			continue
		case at < 0 && !bare:
			spare = append(spare, i)
			continue
		case m.IgnoreSpaces && active && sameValue:
		case bare, text == "" && m.AllowNoValue:
			section[i] = m.Option + "\n"
		default:
			section[i] = m.assignments(m.Option, text)[0]
		}
		if bare {
			return section, nil
		}
		values = slices.Delete(values, at, at+1)
	}
	if bare || len(values) > 0 {
		missing = m.assignments(m.Option, values...)
	}
	if !m.Exclusive || m.AllowNoValue {
		return section, missing
	}
	for _, i := range spare {
		section[i] = ""
		if len(missing) > 0 {
			section[i] = missing[0]
			missing = missing[1:]
		}
	}
	return slices.DeleteFunc(section, func(line string) bool { return line == "" }), missing
}

func (m INIFile) addSection(lines []string) (_ []string, message string) {
	lines = append(lines, "["+m.Section+"]\n")
	for _, condition := range m.Conditions {
		if condition.Option != m.Option {
			lines = append(lines, m.assignments(condition.Option, condition.values()...)...)
		} else if !m.Exclusive {
			m.Values = iniCondition{Values: slices.Concat(m.Values, condition.values())}.values()
		}
	}
	if m.Option == "" {
		return lines, "only section added"
	}
	return append(lines, m.assignments(m.Option, m.Values...)...), "section and option added"
}
