package files

import (
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/lib/pytext"
)

// Replace replaces every match of a pattern in a file.
type Replace struct {
	editing
	Regexp  string `arg:"regexp,required" doc:"What to look for; ^ and $ match at each line."`
	Replace string `arg:"replace" default:"" doc:"What takes its place, with \\1 or \\g<name> for a group."`
	After   string `arg:"after" doc:"Work only after the first match of this."`
	Before  string `arg:"before" doc:"Work only before a match of this."`
}

// Run implements module.Module.
func (m Replace) Run(c *module.Call) (any, error) {
	if c.IsDir(m.Path) {
		return value.NewDict("rc", rcFolder), module.Failf("Path %s is a directory !", m.Path)
	}
	text, exists, err := m.read(c)
	if err != nil {
		return nil, err
	} else if !exists {
		return value.NewDict("rc", rcMissing), system.Missing("Path %s does not exist !", m.Path)
	}
	text = pytext.EvenLineEnds(text) // as Ansible reads it, and writes it if it changes
	start, end, bounds, err := m.region(text)
	if err != nil {
		return nil, err
	} else if start < 0 {
		return value.NewDict("rc", 0, "msg", "Pattern for before/after params did not match the given file: "+bounds), nil
	}
	pattern, err := pyre.Compile(m.Regexp, pyre.Multiline)
	if err != nil {
		return nil, fmt.Errorf("regexp: %w", err)
	}
	replaced, count, err := pattern.Sub(m.Replace, text[start:end], 0)
	if err != nil {
		return nil, module.Failf("Unable to process replace due to error: %w", err)
	}
	message := ""
	edited := replaced != text[start:end]
	if edited {
		message = fmt.Sprintf("%d replacements made", count)
	}
	after := text[:start] + replaced + text[end:]
	result, err := m.save(c, text, after, edited, message)
	result.Set("rc", 0)
	result.Delete("diff")
	if edited {
		c.AddDiff("before_header", m.Path, "before", text, "after_header", m.Path, "after", after)
	}
	return result, err
}

// region returns the part of text between after and before, which starts at -1 if there is none.
func (m Replace) region(text string) (start, end int, bounds string, err error) {
	if m.After == "" && m.Before == "" {
		return 0, len(text), "", nil
	}
	between := ".*"
	if m.After != "" && m.Before != "" {
		between = ".*?"
	}
	bounds = m.After + "(?P<subsection>" + between + ")" + m.Before
	pattern, err := pyre.Compile(bounds, pyre.DotAll)
	if err != nil {
		return 0, 0, "", fmt.Errorf("after or before: %w", err)
	}
	match, err := pattern.Search(text)
	if match == nil {
		return -1, -1, bounds, err
	}
	start, end = match.Span(pattern.Index("subsection"))
	return start, end, bounds, nil
}
