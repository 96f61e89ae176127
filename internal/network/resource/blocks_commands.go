package resource

import (
	"cmp"
	"slices"
	"strings"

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
	wanted, listed := Items(config), map[string]*value.Dict{}
	for _, want := range wanted {
		listed[b.nameOf(want)] = want
	}
	add := func(more []Command, failure error) {
		commands = append(commands, more...)
		err = cmp.Or(err, failure)
	}
	removing := state == Deleted || state == Purged
	present := map[string]Shown{}
	var names []string
	for _, have := range b.parse(text) {
		name := b.nameOf(have.Facts)
		present[name] = have
		names = append(names, name)
		want := listed[name]
		unlisted := state == Overridden && want == nil
		allGo := state == Deleted && len(wanted) == 0
		named := removing && want != nil
		if unlisted || allGo || named {
			more, err := b.remove(state, have)
			add(b.markUnmatched(more, want, have.Facts), err)
		}
	}
	if removing {
		return commands, err
	}
	if state == Merged {
		InOrderOf(wanted, names, b.nameOf)
	}
	for _, want := range wanted {
		have := present[b.nameOf(want)]
		more, err := b.change(state, want, have, state == Overridden && b.NameResets && want.Len() == 1)
		if state == Replaced {
			more = b.markUnmatched(more, want, have.Facts)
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

func (b *Blocks) remove(state string, have Shown) ([]Command, error) {
	header, _ := b.Header.Render(have.Facts, nil)
	whole := state == Purged || state == Deleted && b.DeletedGoes || state == Overridden && b.UnlistedGoes
	switch {
	case b.Permanent != nil && b.Permanent(have.Facts):
		return nil, nil
	case whole && len(have.Unread) > 0 && b.Read != nil: // a table's rows may stand for lines elsewhere
		return nil, UnreadError(have.Unread[0])
	case whole:
		return Plain(Negate(header.Text)), nil
	}
	reset := b.Reset.Copy()
	reset.Set(b.Key, have.Facts.Get(b.Key))
	return b.change(state, reset, have, true)
}

// change returns the commands for one block, after its header. The shown block is empty if it does not exist.
func (b *Blocks) change(state string, given *value.Dict, shown Shown, resetting bool) ([]Command, error) {
	if state != Merged && len(shown.Unread) > 0 {
		return nil, UnreadError(shown.Unread[0])
	}
	c := comparison{state: state, resetting: resetting, exists: shown.Facts != nil, given: given.Copy(), have: shown.Facts.Copy()}
	if b.Normalize != nil {
		b.Normalize(c.given)
		b.Normalize(c.have)
	}
	c.want = c.given
	if state == Merged {
		c.want = b.merge(c.have, c.given)
	}
	header, ok := b.Header.Render(c.want, nil)
	if !ok {
		return nil, UnsaidError("config", b.Key+": "+value.Repr(given.Get(b.Key)))
	}
	commands, err := c.commands(header, b.Settings)
	headerCreates := !c.exists && b.UnlistedGoes
	if err != nil || len(commands) == 0 && !headerCreates {
		return nil, err
	}
	if b.Arrange != nil {
		b.Arrange(state, c.want, c.have, commands)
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
