// Package catalog lists the native modules and runs them.
package catalog

import (
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/accounts"
	"fixpoint/internal/host/module/archive"
	"fixpoint/internal/host/module/commands"
	"fixpoint/internal/host/module/facts"
	"fixpoint/internal/host/module/files"
	"fixpoint/internal/host/module/firewall"
	"fixpoint/internal/host/module/git"
	"fixpoint/internal/host/module/host"
	"fixpoint/internal/host/module/packages"
	"fixpoint/internal/host/module/services"
	"fixpoint/internal/host/module/web"
)

var declarations = sync.OnceValue(func() []module.Declaration {
	all := slices.Concat(
		accounts.Modules(),
		commands.Modules(),
		facts.Modules(),
		files.Modules(),
		packages.Modules(),
		services.Modules(),
		firewall.Modules(),
		git.Modules(),
		archive.Modules(),
		web.Modules(),
		host.Modules(),
	)
	slices.SortFunc(all, func(a, b module.Declaration) int { return strings.Compare(a.Name, b.Name) })
	return all
})

var byName = sync.OnceValue(func() map[string]module.Declaration {
	index := map[string]module.Declaration{}
	for _, d := range declarations() {
		for _, name := range append([]string{d.FQCN}, d.Redirects...) {
			// ansible.builtin still redirects the modules that moved out to collections.
			short := name[strings.LastIndex(name, ".")+1:]
			index[name], index[short], index["ansible.builtin."+short], index["ansible.legacy."+short] = d, d, d, d
		}
	}
	return index
})

// All returns every native module, by name.
func All() []module.Declaration { return slices.Clone(declarations()) }

// Find returns the native module with this short, full or former name.
func Find(name string) (module.Declaration, bool) {
	d, ok := byName()[name]
	return d, ok
}
