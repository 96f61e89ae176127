package files

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pyre"
)

// BlockInFile keeps lines between two markers.
type BlockInFile struct {
	State          string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the block should be there."`
	Block          string  `arg:"block" alias:"content" default:"" doc:"The lines; if empty, the block is removed."`
	Marker         string  `arg:"marker" default:"# {mark} ANSIBLE MANAGED BLOCK" doc:"The line before and after the block."`
	MarkerBegin    string  `arg:"marker_begin" default:"BEGIN" doc:"What replaces {mark} before the block."`
	MarkerEnd      string  `arg:"marker_end" default:"END" doc:"What replaces {mark} after the block."`
	InsertAfter    *string `arg:"insertafter" doc:"A new block goes after the last match of this, or at EOF."`
	InsertBefore   *string `arg:"insertbefore" doc:"A new block goes before the last match of this, or at BOF."`
	AppendNewline  bool    `arg:"append_newline" default:"false" doc:"Keep a blank line between the block and what follows."`
	PrependNewline bool    `arg:"prepend_newline" default:"false" doc:"Keep a blank line between the block and what precedes it."`
	Create         bool    `arg:"create" default:"false" doc:"Make the file if it is missing."`
	editing
}

// Rules says which options go together.
func (BlockInFile) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"insertbefore", "insertafter"}}}
}

// Run implements module.Module.
func (m BlockInFile) Run(c *module.Call) (any, error) {
	if c.IsDir(m.Path) {
		return value.NewDict("rc", rcFolder), module.Failf("Path %s is a directory !", m.Path)
	}
	before, exists, err := m.read(c)
	switch {
	case err != nil:
		return nil, err
	case !exists && !m.Create:
		return value.NewDict("rc", rcMissing), system.Missing("Path %s does not exist !", m.Path)
	case !exists && m.State == "absent":
		return value.NewDict("msg", "File "+m.Path+" not present"), nil
	}
	after, err := m.edit(before)
	if err != nil {
		return nil, err
	}
	message := "Block inserted"
	switch {
	case !exists:
		message = "File created"
	case before == after:
		message = ""
	case m.State == "absent" || m.Block == "":
		message = "Block removed"
	}
	return m.save(c, before, after, message != "", message)
}

func (m BlockInFile) edit(text string) (string, error) {
	opening := strings.ReplaceAll(m.Marker, "{mark}", m.MarkerBegin) + "\n"
	closing := strings.ReplaceAll(m.Marker, "{mark}", m.MarkerEnd) + "\n"
	lines := linesOf(text)
	first := -1
	last := -1
	for i, line := range lines {
		if line == opening {
			first = i
		}
		if line == closing {
			last = i
		}
	}
	at := min(first, last)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(first, last)+1)
	} else {
		var err error
		at, err = m.insertionPoint(text, lines)
		if err != nil {
			return "", err
		}
	}
	var block []string
	if m.State == "present" {
		if m.PrependNewline && at > 0 && lines[at-1] != "\n" {
			block = append(block, "\n")
		}
		if m.Block != "" {
			block = append(block, opening, strings.TrimSuffix(m.Block, "\n")+"\n", closing)
		}
		if m.AppendNewline && at < len(lines) && lines[at] != "\n" {
			block = append(block, "\n")
		}
	}
	return strings.Join(insertLines(lines, at, block...), ""), nil
}

// insertionPoint lets an anchor that starts with (?m) span lines; then its first match counts.
func (m BlockInFile) insertionPoint(text string, lines []string) (int, error) {
	if m.InsertAfter != nil && *m.InsertAfter == "BOF" { // unlike in lineinfile, this is a pattern
		m.InsertAfter = new("(?:BOF)")
	}
	re, err := pyre.Compile(*cmp.Or(m.InsertAfter, m.InsertBefore, new("")), 0)
	if err != nil || re.Flags()&pyre.Multiline == 0 {
		return insertionPoint(lines, m.InsertAfter, m.InsertBefore, false)
	}
	match, err := re.Search(text)
	if match == nil {
		return len(lines), err
	}
	start, end := match.Span(0)
	if m.InsertAfter == nil {
		return strings.Count(text[:start], "\n"), nil
	}
	return min(strings.Count(text[:end], "\n")+1, len(lines)), nil
}
