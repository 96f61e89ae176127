package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
)

const maxMistakes = 200

// Mistakes collects what is wrong with a set of files, so that all is said at once.
type Mistakes struct{ List []*fault.Error }

// At notes a mistake, once.
func (m *Mistakes) At(pos fault.Pos, format string, args ...any) {
	m.add(fault.At(pos, format, args...))
}

func (m *Mistakes) add(mistake *fault.Error) {
	same := func(known *fault.Error) bool { return known.Pos == mistake.Pos && known.Msg == mistake.Msg }
	if len(m.List) < maxMistakes && !slices.ContainsFunc(m.List, same) {
		m.List = append(m.List, mistake)
	}
}

// Err returns the mistakes in order of place, or nil if there are none.
func (m *Mistakes) Err() error {
	if len(m.List) == 0 {
		return nil
	}
	slices.SortStableFunc(m.List, func(a, b *fault.Error) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return m
}

func (m *Mistakes) Error() string {
	var lines []string
	for _, mistake := range m.List {
		line := mistake.Error()
		if mistake.Hint != "" {
			line += " (" + mistake.Hint + ")"
		}
		lines = append(lines, line)
	}
	switch len(lines) {
	case 1:
		return lines[0]
	case maxMistakes:
		return fmt.Sprintf("the first %d mistakes:\n  %s", len(lines), strings.Join(lines, "\n  "))
	}
	return fmt.Sprintf("%d mistakes:\n  %s", len(lines), strings.Join(lines, "\n  "))
}
