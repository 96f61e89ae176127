package task

import (
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// isUnknown reports whether a plan cannot know v, or a part of it, and if so notes why.
func (it *Item) isUnknown(v value.Value) bool {
	switch v := v.(type) {
	case value.Unknown:
		it.unknown = v.Task
		return true
	case *value.List:
		for _, item := range v.All() {
			if it.isUnknown(item) {
				return true
			}
		}
	case *value.Dict:
		for _, item := range v.All() {
			if it.isUnknown(item) {
				return true
			}
		}
	}
	return false
}

// withoutContent keeps of a no_log task's changes only what was touched.
func withoutContent(changes []change.Change) []change.Change {
	hidden := make([]change.Change, len(changes))
	for i, c := range changes {
		switch c.Kind {
		case change.Effect:
			c.Name = "(hidden by no_log)"
		case change.Crontab:
			c.Crontab = &change.Step[string]{}
		case change.Setting:
			c.Setting = &change.Step[string]{After: "(hidden by no_log)"}
		case change.File:
			step := *c.File
			step.Before.Content, step.Before.HasContent = nil, false
			step.After.Content, step.After.HasContent = nil, false
			c.File = &step
		}
		hidden[i] = c
	}
	return hidden
}
