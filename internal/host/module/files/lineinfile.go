package files

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/lib/pytext"
)

// LineInFile keeps one line in a file, or all of a kind out of it.
type LineInFile struct {
	State        string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the line should be there."`
	Line         *string `arg:"line" alias:"value" doc:"The line."`
	Regexp       *string `arg:"regexp" alias:"regex" doc:"Finds the line to replace (the last that matches) or the lines to remove."`
	SearchString *string `arg:"search_string" doc:"Like regexp, but plain text."`
	Backrefs     bool    `arg:"backrefs" default:"false" doc:"Fill groups of regexp into line, and do nothing without a match."`
	InsertAfter  *string `arg:"insertafter" doc:"A new line goes after the last match of this, or at EOF."`
	InsertBefore *string `arg:"insertbefore" doc:"A new line goes before the last match of this, or at BOF."`
	FirstMatch   bool    `arg:"firstmatch" default:"false" doc:"Use the first match instead of the last."`
	Create       bool    `arg:"create" default:"false" doc:"Make the file if it is missing."`
	editing
}

// Rules says which options go together.
func (LineInFile) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{
		{"insertbefore", "insertafter"}, {"regexp", "search_string"}, {"backrefs", "search_string"},
	}}
}

// Run implements module.Module.
func (m LineInFile) Run(c *module.Call) (any, error) {
	if pattern := cmp.Or(m.Regexp, m.SearchString); pattern != nil && *pattern == "" {
		c.Warn("An empty regexp or search_string matches every line, so the last line is replaced rather than one added.")
	}
	switch {
	case c.IsDir(m.Path):
		return value.NewDict("rc", rcFolder), module.Failf("Path %s is a directory !", m.Path)
	case m.State == "present" && m.Backrefs && m.Regexp == nil:
		return nil, errors.New("regexp is required with backrefs=true")
	case m.State == "present" && m.Line == nil:
		return nil, errors.New("line is required with state=present")
	case m.Line == nil && m.Regexp == nil && m.SearchString == nil:
		return nil, errors.New("one of line, search_string, or regexp is required with state=absent")
	}
	before, exists, err := m.read(c)
	switch {
	case err != nil:
		return nil, err
	case !exists && m.State == "absent":
		return value.NewDict("msg", "file not present"), nil
	case !exists && !m.Create:
		return value.NewDict("rc", rcMissing), system.Missing("Destination %s does not exist !", m.Path)
	}
	// Ansible reads the file as text, so an edit leaves every line with a plain newline.
	before = pytext.EvenLineEnds(before)
	lines := linesOf(before)
	message := ""
	result := value.NewDict()
	if m.State == "present" {
		lines, message, err = m.ensure(lines)
	} else {
		count := len(lines)
		lines, err = m.without(lines)
		result.Set("found", count-len(lines))
		if count > len(lines) {
			message = fmt.Sprintf("%d line(s) removed", count-len(lines))
		}
	}
	if err != nil {
		return nil, err
	}
	saved, err := m.save(c, before, strings.Join(lines, ""), message != "", message)
	result.Set("backup", saved.Text("backup_file"))
	saved.Delete("backup_file")
	result.Update(saved)
	return result, err
}

type lineTest func(line string) (bool, error)

func matching(pattern string) (lineTest, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression %q: %w", pattern, err)
	}
	return re.Contains, nil
}

func (m LineInFile) isLine(line string) (bool, error) {
	return strings.TrimSuffix(line, "\n") == *m.Line, nil
}

// wanted returns the test for the lines that the task is about.
func (m LineInFile) wanted() (lineTest, error) {
	switch {
	case m.Regexp != nil:
		return matching(*m.Regexp)
	case m.SearchString != nil:
		return func(line string) (bool, error) { return strings.Contains(line, *m.SearchString), nil }, nil
	}
	return m.isLine, nil
}

// findLine returns the index of the first or last line that passes, or -1.
func findLine(lines []string, first bool, test lineTest) (int, error) {
	for i := range lines {
		if !first {
			i = len(lines) - 1 - i
		}
		if ok, err := test(lines[i]); ok || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func (m LineInFile) without(lines []string) ([]string, error) {
	test, err := m.wanted()
	if err != nil {
		return nil, err
	}
	var kept []string
	for _, line := range lines {
		if unwanted, err := test(line); err != nil {
			return nil, err
		} else if !unwanted {
			kept = append(kept, line)
		}
	}
	return kept, nil
}

// ensure returns the lines with the wanted one among them, and a message unless it was there.
func (m LineInFile) ensure(lines []string) ([]string, string, error) {
	test, err := m.wanted()
	if err != nil {
		return nil, "", err
	}
	text := *m.Line
	searches := m.Regexp != nil || m.SearchString != nil
	at, err := findLine(lines, m.FirstMatch && searches, test)
	if err == nil && at >= 0 && m.Backrefs {
		text, err = expand(*m.Regexp, lines[at], text)
	} else if err == nil && at < 0 {
		at, err = m.findItself(lines)
	}
	if err != nil {
		return nil, "", err
	}
	if at >= 0 {
		text = strings.TrimSuffix(text, "\n") + "\n"
		if lines[at] == text {
			return lines, "", nil
		}
		lines[at] = text
		return lines, "line replaced", nil
	}
	if m.Backrefs {
		return lines, "", nil
	}
	at, err = insertionPoint(lines, m.InsertAfter, m.InsertBefore, m.FirstMatch)
	if err != nil {
		return nil, "", err
	}
	return insertLines(lines, at, text+"\n"), "line added", nil
}

// findItself returns the index of the line as it is wanted, or -1. With firstmatch, Ansible looks no further than
// the place where it would insert it.
func (m LineInFile) findItself(lines []string) (int, error) {
	if anchor := cmp.Or(m.InsertAfter, m.InsertBefore); m.FirstMatch && anchor != nil && *anchor != "BOF" {
		at, err := insertionPoint(lines, m.InsertAfter, m.InsertBefore, true)
		if err != nil {
			return -1, err
		}
		lines = lines[:min(at+1, len(lines))]
	}
	return findLine(lines, false, m.isLine)
}

func expand(pattern, line, replacement string) (string, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return "", err
	}
	match, err := re.Search(line)
	if err != nil {
		return "", err
	}
	return match.Expand(replacement)
}

// insertionPoint returns where new lines go. Without an anchor that matches, that is the end.
func insertionPoint(lines []string, after, before *string, first bool) (int, error) {
	anchor, offset := before, 0
	if after != nil {
		anchor, offset = after, 1
	}
	switch {
	case anchor == nil, *anchor == "", after != nil && *after == "EOF":
		return len(lines), nil
	case *anchor == "BOF":
		return 0, nil
	}
	test, err := matching(*anchor)
	if err != nil {
		return 0, err
	}
	at, err := findLine(lines, first, test)
	if at < 0 {
		return len(lines), err
	}
	return at + offset, err
}
