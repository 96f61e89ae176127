package secret

import (
	"hash/maphash"
	"path"
	"strconv"
	"strings"
	"sync"
)

// A Registry is all that a run has learnt to hide. It is safe for concurrent use. A run that
// shows what Ansible would has a nil one, which learns nothing and costs nothing.
type Registry struct {
	values  Set
	fetched Set
	places  sync.Map
	parents sync.Map // the folders that directly hold a hidden place
	seed    maphash.Seed
}

// NewRegistry returns a registry that knows no secret yet.
func NewRegistry() *Registry { return &Registry{seed: maphash.MakeSeed()} }

// Values are hidden everywhere.
func (r *Registry) Values() *Set {
	if r == nil {
		return nil
	}
	return &r.values
}

// Fetched are the texts that came from outside the project, such as the environment. Projects pass
// them in command lines, which Ansible does not print, and they are hidden only there.
func (r *Registry) Fetched() *Set {
	if r == nil {
		return nil
	}
	return &r.fetched
}

// HidePlace makes a secret of the content of a file or a crontab, on every host. A name that ends
// in a slash stands for all in that folder.
func (r *Registry) HidePlace(name string) {
	if r != nil {
		r.places.Store(name, true)
		r.parents.Store(path.Dir(name), true)
	}
}

// HidesPlace reports whether HidePlace was given the name, or a folder above it.
func (r *Registry) HidesPlace(name string) bool {
	for name != "" {
		if _, hidden := r.places.Load(name); hidden {
			return true
		}
		name = name[:strings.LastIndexByte(name[:len(name)-1], '/')+1]
	}
	return false
}

// HoldsHidden reports whether name is a hidden place, or the folder that one is in.
func (r *Registry) HoldsHidden(name string) bool {
	_, isParent := r.parents.Load(name)
	return isParent || r.HidesPlace(name)
}

// Digest returns a stand-in for a text: the same for the same text, and of no use outside this
// registry, even for testing guesses.
func (r *Registry) Digest(text string) string {
	return strconv.FormatUint(maphash.String(r.seed, text), 36)
}
