package resource

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
)

func (b *Blocks) nameOf(block *value.Dict) string {
	return strings.ToLower(conftree.InterfaceName(value.Str(block.Get(b.Key))))
}

// Commands implements Model. It first removes the blocks that the state takes away. Then it renders
// each wanted block and the device's own through the same patterns, and sends the lines that differ.
func (b *Blocks) Commands(state string, config value.Value, text string) (commands []Command, err error) {
	if under, ok := config.(*value.Dict); ok {
		config = under.Get(b.Under)
	}
	wanted, present := Items(config), b.parse(text)
	find := func(blocks []*value.Dict, like *value.Dict) *value.Dict {
		if i := slices.IndexFunc(blocks, func(block *value.Dict) bool { return b.nameOf(block) == b.nameOf(like) }); i >= 0 {
			return blocks[i]
		}
		return nil
	}
	add := func(more []Command, failure error) {
		commands = append(commands, more...)
		err = cmp.Or(err, failure)
	}
	removing := state == Deleted || state == Purged
	for _, have := range present {
		want := find(wanted, have)
		unlisted := state == Overridden && want == nil
		allGo := state == Deleted && len(wanted) == 0
		named := removing && want != nil
		if unlisted || allGo || named {
			more, err := b.remove(state, have)
			add(b.markUnmatched(more, want, have), err)
		}
	}
	for i := 0; i < len(wanted) && !removing; i++ {
		have := find(present, wanted[i])
		more, err := b.change(state, wanted[i], have)
		if state == Replaced {
			more = b.markUnmatched(more, wanted[i], have)
		}
		add(more, err)
	}
	return commands, err
}

// markUnmatched flags removals in a block that is named otherwise than on the device, since cisco.ios
// would not have found it.
func (b *Blocks) markUnmatched(commands []Command, want, have *value.Dict) []Command {
	name, shown := want.Text(b.Key), have.Text(b.Key)
	if want == nil || have == nil || name == shown || name == strings.Replace(shown, "Loopback", "loopback", 1) {
		return commands
	}
	for i, command := range commands {
		negates := strings.HasPrefix(command.Text, "no ") && command.Text != "no shutdown"
		removesVLAN := strings.Contains(command.Text, " vlan remove ")
		shutsUnasked := command.Text == "shutdown" && want.Get("enabled") != false
		commands[i].Beyond = command.Beyond || negates || removesVLAN || shutsUnasked
	}
	return commands
}

func (b *Blocks) remove(state string, have *value.Dict) ([]Command, error) {
	header, _ := b.Header.Render(have, nil)
	switch {
	case b.Permanent != nil && b.Permanent(have):
		return nil, nil
	case state == Purged, state == Deleted && b.DeletedGoes, state == Overridden && b.UnlistedGoes:
		return Plain(Negate(header.Text)), nil
	}
	reset := b.Reset.Copy()
	reset.Set(b.Key, have.Get(b.Key))
	return b.change(Deleted, reset, have)
}

// change returns the commands for one block, after its header. have is nil if it does not exist.
func (b *Blocks) change(state string, given, have *value.Dict) ([]Command, error) {
	exists := have != nil
	given, have = given.Copy(), have.Copy()
	if b.Normalize != nil {
		b.Normalize(given)
		b.Normalize(have)
	}
	want := given
	if state == Merged {
		want = b.merge(have, given)
	}
	header, ok := b.Header.Render(want, nil)
	if !ok {
		return nil, UnsaidError("config", b.Key+": "+value.Repr(given.Get(b.Key)))
	}
	var commands []Command
	rendered, custom := map[*value.Dict][]Line{want: {header}}, []string(nil)
	for i := range b.Settings {
		setting := &b.Settings[i]
		if setting.Custom == nil {
			commands = append(commands, setting.commands(state, setting.slots(want, rendered), setting.slots(have, nil), exists)...)
			continue
		}
		more, err := setting.Custom.Commands(given, have, state == Merged)
		if err != nil {
			return nil, err
		}
		commands = append(commands, more...)
		custom = append(custom, setting.Custom.Declare(&argspec.Spec{}))
	}
	for data, lines := range rendered {
		if path := Unsaid(data, "", lines, append(custom, "area_id")...); path != "" {
			return nil, UnsaidError(header.Text, path)
		}
	}
	headerCreates := !exists && b.UnlistedGoes
	if len(commands) == 0 && !headerCreates {
		return nil, nil
	}
	return append(Plain(header.Text), commands...), nil
}

// merge lays a block over another, matching the items of lists by their keys.
func (b *Blocks) merge(have, want *value.Dict) *value.Dict {
	merged := value.Merge(have, want)
	for _, setting := range b.Settings {
		if len(setting.Each) == 1 && Get(have, setting.Each[0].Path) != nil {
			Put(merged, setting.Each[0].Path, Get(have, setting.Each[0].Path))
			for _, item := range Items(Get(want, setting.Each[0].Path)) {
				setting.Each[0].upsert(merged, item)
			}
		}
	}
	for _, setting := range b.Settings {
		if len(setting.Each) < 2 {
			continue
		}
		outer, inner := setting.Each[0], setting.Each[1]
		for _, old := range Items(Get(have, outer.Path)) {
			holder := outer.upsert(merged, value.NewDict(outer.Keys[0], old.Get(outer.Keys[0])))
			added := Items(Get(holder, inner.Path))
			for i, item := range slices.Concat(Items(Get(old, inner.Path)), added) {
				if i == 0 {
					Put(holder, inner.Path, nil)
				}
				inner.upsert(holder, item)
			}
		}
	}
	return merged
}

// A slot is a place for one line. Another line in the same slot replaces it.
type slot struct {
	key  string
	line Line
	undo string
}

// slots renders a setting, and notes in rendered which lines were made from which data.
func (s *Setting) slots(block *value.Dict, rendered map[*value.Dict][]Line) (slots []slot) {
	var visit func(data, outer *value.Dict, lists []List, key string)
	visit = func(data, outer *value.Dict, lists []List, key string) {
		if len(lists) > 0 {
			for _, item := range Items(Get(data, lists[0].Path)) {
				visit(item, data, lists[1:], key+lists[0].keyOf(item))
			}
			return
		}
		line, ok := s.Line.Render(data, outer)
		if rendered != nil {
			rendered[data] = append(rendered[data], line)
		}
		if undo, _ := s.Undo.Render(data, outer); ok {
			slots = append(slots, slot{key, line, cmp.Or(undo.Text, Negate(line.Text))})
		}
	}
	visit(block, nil, s.Each, "")
	return slots
}

func (s *Setting) commands(state string, want, have []slot, exists bool) []Command {
	var additions, removals []Command
	for _, w := range want {
		i := slices.IndexFunc(have, func(h slot) bool { return h.key == w.key })
		inForce := exists && w.line.Text == s.Default
		if i >= 0 {
			inForce = have[i].line.Canonical == w.line.Canonical
		}
		if !inForce {
			additions = append(additions, Command{Text: w.line.Text, Beyond: s.Beyond && w.line.Text == "shutdown"})
		}
	}
	for _, h := range have {
		replaced := slices.ContainsFunc(want, func(w slot) bool { return w.key == h.key })
		sticks := s.Sticky && state != Deleted
		if !replaced && !sticks && h.line.Text != s.Default {
			removals = append(removals, Command{Text: h.undo, Beyond: s.Beyond && h.undo != "no shutdown"})
		}
	}
	if s.RemoveFirst {
		return append(removals, additions...)
	}
	return append(additions, removals...)
}
