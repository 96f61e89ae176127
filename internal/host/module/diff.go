package module

import (
	"bytes"
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

// AddDiff adds to the result's diff, if one is wanted. Its keys are Ansible's: before, after,
// before_header, after_header, prepared and so on.
func (c *Call) AddDiff(pairs ...value.Value) {
	if c.WantsDiff {
		c.diffs = append(c.diffs, value.NewDict(pairs...))
	}
}

// DiffList returns what AddDiff was given, for a module whose diff is always a list.
func (c *Call) DiffList() *value.List { return value.NewList(c.diffs...) }

// Diff returns what AddDiff was given: nil, one dict or a list of them.
func (c *Call) Diff() value.Value {
	switch len(c.diffs) {
	case 0:
		return nil
	case 1:
		return c.diffs[0]
	}
	return value.NewList(c.diffs...)
}

// TextDiff returns the diff of an edit to a file. Ansible's editing modules return it, with empty sides, even if none is wanted.
func (c *Call) TextDiff(path, before, after string) *value.Dict {
	if !c.WantsDiff {
		before, after = "", ""
	}
	header := path + " (content)"
	return value.NewDict("before", before, "after", after, "before_header", header, "after_header", header)
}

// DiffContent adds the diff of a file that is about to get content, which came from source.
func (c *Call) DiffContent(path, source string, content system.Content) {
	if !c.WantsDiff {
		return
	}
	var pairs []value.Value
	side := func(name, end, header string, size int64, read func() ([]byte, error)) {
		if c.MaxDiffSize > 0 && size > int64(c.MaxDiffSize) {
			pairs = append(pairs, end+"_larger", c.MaxDiffSize)
		} else if data, _ := read(); bytes.IndexByte(data, 0) >= 0 {
			pairs = append(pairs, end+"_binary", 1)
		} else {
			pairs = append(pairs, name+"_header", header, name, string(data))
		}
	}
	if state, _ := c.Stat(path); state.IsRegular() {
		side("before", "dst", path, state.Size, func() ([]byte, error) { return c.ReadFile(path) })
	} else if !state.Exists() {
		pairs = append(pairs, "before", "")
	}
	side("after", "src", source, content.Size, content.ReadAll)
	c.AddDiff(pairs...)
}

// AttributesDiff returns the diff of a file's owner, mode, label and flags. It has sides only if they differ.
func AttributesDiff(path string, step system.FileStep) *value.Dict {
	header := path + " (file attributes)"
	diff := value.NewDict("before_header", header, "after_header", header)
	before, after := value.NewDict(), value.NewDict()
	CompareAttributes(before, after, step)
	if before.Len() > 0 {
		diff.Update(value.NewDict("before", before, "after", after))
	}
	return diff
}

// CompareAttributes notes the attributes that differ in the two sides of a diff.
func CompareAttributes(before, after *value.Dict, step system.FileStep) {
	note := func(key string, old, now value.Value) {
		if old != now {
			before.Set(key, old)
			after.Set(key, now)
		}
	}
	note("owner", step.Before.UID, step.After.UID)
	note("group", step.Before.GID, step.After.GID)
	note("mode", FormatMode(step.Before.Mode), FormatMode(step.After.Mode))
	note("secontext", step.Before.Label, step.After.Label)
	note("attributes", step.Before.Flags, step.After.Flags)
}

// FormatMode writes permissions as Ansible's results do.
func FormatMode(mode uint32) string { return fmt.Sprintf("0%03o", mode) }
