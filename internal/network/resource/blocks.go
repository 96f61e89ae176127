package resource

import (
	"cmp"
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

	// Reset is what a deleted block is set to, beyond having its settings removed.
	Reset *value.Dict
	// DeletedGoes and UnlistedGoes remove whole blocks, in the states deleted and overridden.
	DeletedGoes, UnlistedGoes bool

	// These may be nil.
	Read      func(text string) []*value.Dict // in place of parsing lines
	Complete  func(block *value.Dict)         // adds what the device does not print
	Normalize func(block *value.Dict)         // makes both sides comparable
	Permanent func(block *value.Dict) bool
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
	// RemoveFirst sends a list's removals before its additions.
	RemoveFirst bool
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

func (b *Blocks) parse(text string) (blocks []*value.Dict) {
	if b.Read != nil {
		return b.Read(text)
	}
	for _, header := range conftree.Parse(text).Children {
		block, _ := b.Header.Parse(header.Text)
		if block == nil {
			continue
		}
		if b.Complete != nil {
			b.Complete(block)
		}
		for _, line := range header.Children {
			for i := 0; i < len(b.Settings) && !b.Settings[i].parse(line.Text, block); {
				i++
			}
		}
		blocks = append(blocks, block)
	}
	if b.Sorted {
		slices.SortStableFunc(blocks, func(x, y *value.Dict) int { return cmp.Compare(x.Text(b.Key), y.Text(b.Key)) })
	}
	return blocks
}

// Parse implements Model.
func (b *Blocks) Parse(text string) value.Value {
	blocks := b.parse(text)
	switch {
	case b.Under == "":
		return value.ListOf(blocks)
	case len(blocks) == 0:
		return value.NewDict()
	}
	return value.NewDict(b.Under, value.ListOf(blocks))
}
