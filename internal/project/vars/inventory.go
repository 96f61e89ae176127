package vars

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project/playbook"
)

// readsFilesWithInventory reports whether group_vars and host_vars are a part of the inventory. They then rank
// as its own variables do, and those beside the playbook are not read.
func (s *Store) readsFilesWithInventory() bool {
	if stage := s.Config.Text("host_group_vars.stage"); stage != "" {
		return stage == "inventory"
	}
	return s.Config.Text("RUN_VARS_PLUGINS") == "start"
}

// inventoryVars is all that the inventory and the files beside it say about one host.
type inventoryVars struct {
	generation int
	epoch      uint64
	dir        *string
	layers     *playbook.Layer
	groupNames *value.List
	// belowHostFiles is the part of layers that host_vars lie on.
	belowHostFiles *playbook.Layer
}

func (s *Store) readInventory(name string, playDirs []string) (*inventoryVars, error) {
	s.sourceDirs.Do(func() { s.inventoryRoots = s.Inventory.Dirs() })
	found := &inventoryVars{generation: s.Inventory.Generation(), epoch: s.epoch.Load(), dir: s.dir.Load()}
	host := s.Inventory.Host(name)
	if host == nil {
		host = &inventory.Host{Name: name}
	}
	own, groups := s.Inventory.Ancestry(host)
	var err error
	add := func(label string, vars *value.Dict, failure error) {
		if failure != nil {
			err = failure
		} else if vars.Len() > 0 {
			found.layers = found.layers.With(label, vars)
		}
	}
	addWritten := func(dir, name, label string, isHost bool) {
		if written, failure := s.WrittenIn(dir, name, isHost); written != nil || failure != nil {
			add(label+name, written, failure)
		}
	}
	early := s.readsFilesWithInventory()
	addEarly := func(name, label string, isHost bool) {
		for i := 0; i < len(s.inventoryRoots) && early; i++ {
			addWritten(s.inventoryRoots[i], name, label, isHost)
		}
	}
	addFiles := func(dirs, names []string, label string, isHost bool) {
		for _, dir := range dirs {
			added, failure := s.askPlugins(dir, names, isHost)
			add("vars plugin", added.Below, failure)
			for i := 0; i < len(names) && !early; i++ {
				addWritten(dir, names[i], label, isHost)
			}
			add("vars plugin", added.Above, nil)
		}
	}
	names := make([]string, len(groups))
	for i, group := range groups {
		names[i] = group.Name
	}
	for _, level := range s.Config.Precedence {
		which, from, _ := strings.Cut(level, "_")
		chosen, chosenNames := groups[1:], names[1:]
		if which == "all" {
			chosen, chosenNames = groups[:1], names[:1]
		}
		switch from {
		case "inventory":
			for _, group := range chosen {
				found.layers = found.layers.With("inventory group "+group.Name, group.Vars)
				if !group.Added {
					addEarly(group.Name, "inventory group_vars/", false)
				}
			}
		case "plugins_inventory":
			addFiles(s.inventoryRoots, chosenNames, "inventory group_vars/", false)
		case "plugins_play":
			addFiles(playDirs, chosenNames, "playbook group_vars/", false)
		}
	}
	found.layers = found.layers.With("inventory host", own)
	if !host.Added && !host.Implicit {
		addEarly(name, "inventory host_vars/", true)
	}
	found.belowHostFiles = found.layers
	addFiles(s.inventoryRoots, []string{name}, "inventory host_vars/", true)
	addFiles(playDirs, []string{name}, "playbook host_vars/", true)

	slices.Sort(names[1:])
	found.groupNames = value.ListOf(names[1:])
	return found, err
}
