package vars

import (
	"strings"

	"fixpoint/internal/core/value"
)

// withMissingFacts is hostvars[host] in a run that gathers the facts of hosts outside its limit
// when they are first read.
type withMissingFacts struct{ *Scope }

func (w withMissingFacts) Lookup(name string) (value.Value, bool) {
	v, found := w.Scope.Lookup(name)
	if name != "ansible_facts" && (found || !mayBeFact(name)) {
		return v, found
	}
	if err := w.gather(); err != nil {
		return failing(err), true
	}
	return w.Scope.Lookup(name)
}

// Names cannot fail, but it always has ansible_facts, which then does.
func (w withMissingFacts) Names() []string {
	_ = w.gather()
	return w.Scope.Names()
}

func mayBeFact(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return (prefix == "ansible" || prefix == "facter" || prefix == "ohai") && !IsProtected(name)
}

func (w withMissingFacts) gather() error {
	h := w.host
	h.readMissing.Do(func() {
		if h.Facts().Is(gathered) {
			return
		}
		var facts *value.Dict
		facts, h.missingErr = h.store.MissingFacts(h.Name)
		if facts != nil {
			facts = facts.Copy()
			facts.Update(h.Facts())
			h.replaceFacts(facts)
		}
	})
	return h.missingErr
}

// Given returns what include_vars, set_fact and register have given the host.
func (h *Host) Given() *value.Dict {
	h.mu.RLock()
	defer h.mu.RUnlock()
	given := h.allIncluded().Copy()
	given.Update(&h.set)
	return given
}

func (h *Host) takeMissingVars() error {
	h.readGiven.Do(func() {
		var earlier *value.Dict
		earlier, h.givenErr = h.store.MissingVars(h.Name)
		own := h.Given()
		for name, v := range earlier.Named() {
			if !own.Has(name) {
				h.Set(name, v)
			}
		}
	})
	return h.givenErr
}

// failing stands for a variable that cannot be read. A Mapping cannot fail, but a value that is opened on use can.
func failing(err error) value.Value {
	return &value.Encrypted{Open: func() (string, error) { return "", err }}
}
