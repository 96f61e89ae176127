package resource

import (
	"cmp"
	"slices"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// A comparison holds one block as it is wanted against the device's.
type comparison struct {
	state     string
	resetting bool // the task deletes the block's settings
	exists    bool
	// want is given, laid over have if the state merges.
	given, want, have *value.Dict

	rendered map[*value.Dict][]Line // which lines were made from which of want's data
}

// A slot is a place for one line. Another line in the same slot replaces it.
type slot struct {
	key  string
	item string // the key in its outermost list
	data *value.Dict
	line Line
	undo string
}

// An itemCommand knows which item of a list it is for.
type itemCommand struct {
	Command
	item string
}

func (c *comparison) commands(header Line, settings []Setting) (commands []Command, err error) {
	c.rendered = map[*value.Dict][]Line{c.want: {header}}
	needNoLine := []string{"area_id"}
	for len(settings) > 0 {
		first := settings[0]
		if first.Custom != nil {
			more, err := first.Custom.Commands(c.given, c.have, c.state == Merged)
			if err != nil {
				return nil, err
			}
			commands = append(commands, more...)
			needNoLine = append(needNoLine, first.Custom.Declare(&argspec.Spec{}))
			settings = settings[1:]
			continue
		}
		n := 1
		for n < len(settings) && first.sharesList(settings[n]) {
			n++
		}
		commands = append(commands, c.itemByItem(settings[:n])...)
		settings = settings[n:]
	}
	for data, lines := range c.rendered {
		if path := Unsaid(data, "", lines, needNoLine...); path != "" {
			return nil, UnsaidError(header.Text, path)
		}
	}
	return commands, nil
}

func (s Setting) sharesList(other Setting) bool {
	return len(s.Each) > 0 && len(other.Each) > 0 && s.Each[0].Path == other.Each[0].Path
}

// itemByItem compares settings that share a list, and keeps together the commands for each of its items.
func (c *comparison) itemByItem(settings []Setting) []Command {
	var all []itemCommand
	for _, s := range settings {
		all = append(all, c.compare(s, s.slots(c.want, c.rendered), s.slots(c.have, nil))...)
	}
	if len(settings) > 1 {
		list := settings[0].Each[0]
		var order []string
		for _, item := range slices.Concat(Items(Get(c.want, list.Path)), Items(Get(c.have, list.Path))) {
			order = append(order, list.keyOf(item))
		}
		InOrderOf(all, order, func(command itemCommand) string { return command.item })
	}
	commands := make([]Command, len(all))
	for i, command := range all {
		commands[i] = command.Command
	}
	return commands
}

// slots renders a setting, and notes in rendered which lines were made from which data.
func (s Setting) slots(block *value.Dict, rendered map[*value.Dict][]Line) (slots []slot) {
	var visit func(at slot, outer *value.Dict, lists []List)
	visit = func(at slot, outer *value.Dict, lists []List) {
		if len(lists) > 0 {
			for _, item := range Items(Get(at.data, lists[0].Path)) {
				key := lists[0].keyOf(item)
				visit(slot{key: at.key + key, item: cmp.Or(at.item, key), data: item}, at.data, lists[1:])
			}
			return
		}
		line, ok := s.Line.Render(at.data, outer)
		if rendered != nil {
			rendered[at.data] = append(rendered[at.data], line)
		}
		if ok {
			undo, _ := s.Undo.Render(at.data, outer)
			at.line = line
			at.undo = cmp.Or(undo.Text, Negate(line.Text))
			slots = append(slots, at)
		}
	}
	visit(slot{data: block}, nil, s.Each)
	return slots
}

// compare returns a setting's additions, and then its removals.
func (c *comparison) compare(s Setting, want, have []slot) (commands []itemCommand) {
	wanted := map[string]string{}
	for _, w := range want {
		wanted[w.key] = w.line.Canonical
	}
	if s.Displaces != "" && c.state == Merged {
		shared := func(item slot) string { return value.Str(item.data.Get(s.Displaces)) }
		var order []string
		for _, h := range have {
			order = append(order, shared(h))
		}
		InOrderOf(want, order, shared)
	}
	removed := map[string]bool{}
	remove := func(h slot) {
		removed[h.key] = true
		commands = append(commands, itemCommand{Command{Text: h.undo, Beyond: s.Beyond && h.undo != "no shutdown"}, h.item})
	}
	for _, w := range want {
		inForce := c.exists && w.line.Text == s.Default
		if i := slices.IndexFunc(have, func(h slot) bool { return h.key == w.key }); i >= 0 {
			inForce = have[i].line.Canonical == w.line.Canonical
		}
		if inForce {
			continue
		}
		for _, h := range have {
			displaced := s.Displaces != "" && c.state != Merged && h.data.Get(s.Displaces) == w.data.Get(s.Displaces)
			if displaced && !removed[h.key] && wanted[h.key] != h.line.Canonical {
				remove(h)
			}
		}
		commands = append(commands, itemCommand{Command{Text: w.line.Text, Beyond: s.Beyond && w.line.Text == "shutdown"}, w.item})
	}
	stays := s.Kept || s.Sticky && !c.resetting
	for _, h := range have {
		if wanted[h.key] == "" && !removed[h.key] && !stays && h.line.Text != s.Default {
			remove(h)
		}
	}
	return commands
}
