package resource

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
)

// Blocks is the model of a list of things that each have a header, and settings under it.
type Blocks struct {
	Header   Pattern
	Key      string // the option that names a block
	Under    string // the key of config that holds the list, if config is not the list itself
	Settings []Setting
	Sorted   bool // facts are by name, not in the configuration's order
	// Scope matches the lines under a header that are this resource's, whether or not a setting reads them.
	Scope string

	// Reset is what a deleted block is set to, beyond having its settings removed.
	Reset *value.Dict
	// NameResets has overridden treat a block that is only named like one that is not.
	NameResets bool
	// DeletedGoes and UnlistedGoes remove whole blocks, in the states deleted and overridden.
	DeletedGoes, UnlistedGoes bool

	// These may be nil.
	Read      func(text string) []Shown // in place of parsing lines
	Complete  func(block *value.Dict)   // adds what the device does not print
	Normalize func(block *value.Dict)   // makes both sides comparable
	Permanent func(block *value.Dict) bool
	// Arrange reorders a block's commands, where their order depends on more than that of Settings.
	Arrange func(state string, want, have *value.Dict, commands []Command)
}

// A Shown block is one that the device has.
type Shown struct {
	Facts  *value.Dict
	Unread []string
}

// A Setting is one line of a block or, with Each, one for each item of a list.
type Setting struct {
	Line Pattern
	Each []List // outermost first; at most two
	// Undo is the command that removes it, if that is not the line after "no".
	Undo Pattern
	// Default is the line that holds when the configuration has none.
	Default string
	// Sticky leaves it alone in the states replaced and overridden, unless it is mentioned.
	Sticky bool
	// Kept leaves it alone in the state deleted too.
	Kept bool
	// Displaces names an option of a list's items. When replacing, an old item that shares its value with
	// a new one is removed just before that is added.
	Displaces string
	// Beyond says that cisco.ios would never remove it or, for a shutdown, send it.
	Beyond bool
	// Custom stands in for all of the above.
	Custom Custom
}

// A List is where items are, and which of their options tell them apart.
type List struct {
	Path string
	Keys []string
}

// A Custom setting is one that patterns cannot express.
type Custom interface {
	Declare(block *argspec.Spec) (path string)
	Parse(line string, block *value.Dict) bool
	// Commands is given the block as it is wanted, not merged with the one that the device has.
	Commands(want, have *value.Dict, merging bool) ([]Command, error)
}

// Lines makes a setting of each pattern.
func Lines(patterns ...string) []Setting {
	settings := make([]Setting, len(patterns))
	for i, pattern := range patterns {
		settings[i].Line = Compile(pattern)
	}
	return settings
}

// Declare implements Model.
func (b *Blocks) Declare(spec *argspec.Spec) {
	block := ListOption(spec, strings.TrimSuffix("config."+b.Under, "."))
	b.Header.Declare(block, nil)
	Option(block, b.Key).Required = true
	for _, setting := range b.Settings {
		inner, outer := block, block
		for _, list := range setting.Each {
			inner, outer = ListOption(inner, list.Path), inner
		}
		setting.Line.Declare(inner, outer)
		if setting.Custom != nil {
			setting.Custom.Declare(block)
		}
	}
}

func (l List) keyOf(item *value.Dict) (key string) {
	for _, name := range l.Keys {
		key += conftree.CanonicalAddress(value.Str(Get(item, name))) + " "
	}
	return key
}

// upsert merges an item into its list in holder, and returns it.
func (l List) upsert(holder, item *value.Dict) *value.Dict {
	items := Items(Get(holder, l.Path))
	i := slices.IndexFunc(items, func(known *value.Dict) bool { return l.keyOf(known) == l.keyOf(item) })
	if i < 0 {
		i, items = len(items), append(items, nil)
	}
	items[i] = value.Merge(items[i], item)
	Put(holder, l.Path, value.ListOf(items))
	return items[i]
}

func (s *Setting) parse(line string, block *value.Dict) bool {
	if s.Custom != nil {
		return s.Custom.Parse(line, block)
	}
	data, outer := s.Line.Parse(line)
	switch {
	case data == nil:
		return false
	case len(s.Each) == 0:
		block.Update(value.Merge(block, data))
	case len(s.Each) == 1:
		s.Each[0].upsert(block, data)
	default:
		s.Each[1].upsert(s.Each[0].upsert(block, outer), data)
	}
	return true
}

func (b *Blocks) parse(text string) (blocks []Shown) {
	if b.Read != nil {
		return b.Read(text)
	}
	scope := regexp.MustCompile("^(?:" + b.Scope + ")")
	for _, header := range conftree.Parse(text).Children {
		facts, _ := b.Header.Parse(header.Text)
		if facts == nil {
			continue
		}
		if b.Complete != nil {
			b.Complete(facts)
		}
		block := Shown{Facts: facts}
		for _, line := range header.Children {
			read := slices.ContainsFunc(b.Settings, func(s Setting) bool { return s.parse(line.Text, facts) })
			if !read && scope.MatchString(line.Text) {
				block.Unread = append(block.Unread, line.Text)
			}
		}
		blocks = append(blocks, block)
	}
	if b.Sorted {
		slices.SortStableFunc(blocks, func(x, y Shown) int { return cmp.Compare(x.Facts.Text(b.Key), y.Facts.Text(b.Key)) })
	}
	return blocks
}

// Parse implements Model.
func (b *Blocks) Parse(text string) (_ value.Value, unread []string) {
	all := value.NewList()
	for _, block := range b.parse(text) {
		all.Append(block.Facts)
		unread = append(unread, block.Unread...)
	}
	switch {
	case all.Len() == 0:
		return value.NewDict(), unread
	case b.Under == "":
		return all, unread
	}
	return value.NewDict(b.Under, all), unread
}

// Slot implements Model.
func (b *Blocks) Slot(header, line string) string {
	if block, _ := b.Header.Parse(header); block == nil {
		return ""
	}
	for i, setting := range b.Settings {
		block := value.NewDict()
		if !setting.parse(line, block) {
			continue
		}
		slots := setting.slots(block, nil)
		if setting.Custom != nil || len(slots) == 0 {
			return line
		}
		return fmt.Sprint(i, " ", slots[0].key)
	}
	return ""
}
