package report

import (
	"slices"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// ContentDiff returns the lines of a change's diff, without headers. It has none where the content
// is withheld, or is not known as text.
func ContentDiff(c change.Change, context int) []string {
	before, after, known := c.Sides()
	if !known || c.Withheld {
		return nil
	}
	lines := DiffLinesOf([]*value.Dict{value.NewDict("before", before, "after", after)}, context)
	return slices.DeleteFunc(lines, func(line string) bool {
		return line == "" || line == "--- before" || line == "+++ after"
	})
}
