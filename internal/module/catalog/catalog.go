// Package catalog lists the native modules and runs them.
package catalog

import (
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/module"
	"fixpoint/internal/module/accounts"
	"fixpoint/internal/module/archive"
	"fixpoint/internal/module/commands"
	"fixpoint/internal/module/facts"
	"fixpoint/internal/module/files"
	"fixpoint/internal/module/git"
	"fixpoint/internal/module/host"
	"fixpoint/internal/module/packages"
	"fixpoint/internal/module/services"
	"fixpoint/internal/module/web"
)

var declarations = sync.OnceValue(func() []module.Declaration {
	all := slices.Concat(
		accounts.Modules(),
		commands.Modules(),
		facts.Modules(),
		files.Modules(),
		packages.Modules(),
		services.Modules(),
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
