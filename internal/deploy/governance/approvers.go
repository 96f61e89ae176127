package governance

import (
	"slices"
	"strings"

	"fixpoint/internal/lib/fnmatch"
)

// Approvers are globs for actors, and groups as group:NAME. None means everyone.
type Approvers []string

const groupMark = "group:"

// AsMapping implements strict.Mappable, for manent's way to write them.
func (a *Approvers) AsMapping() (into any, done func()) {
	var written struct {
		Groups   []string `json:"groups"`
		Subjects []string `json:"subjects"`
	}
	return &written, func() {
		*a = written.Subjects
		for _, group := range written.Groups {
			*a = append(*a, groupMark+group)
		}
	}
}

// Admits reports whether someone is among the approvers.
func (a Approvals) Admits(actor string, groups []string) bool {
	return len(a.Approvers) == 0 || slices.ContainsFunc(a.Approvers, func(entry string) bool {
		if group, isGroup := strings.CutPrefix(entry, groupMark); isGroup {
			return slices.Contains(groups, group)
		}
		return fnmatch.Match(entry, actor)
	})
}
