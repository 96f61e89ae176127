package template

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// In Ansible the text of a vault value remembers its ciphertext for as long as it is passed on as it is, and
// to_yaml writes that. An equal text does not, so ours is told from others by the place of its bytes.
type vaulted struct {
	any    atomic.Bool
	texts  sync.Map // by ciphertext
	values sync.Map // by place
}

type place struct {
	start *byte
	size  int
}

func placeOf(text string) place { return place{unsafe.StringData(text), len(text)} }

// keep returns the one copy of a vault value's text that will be known again.
func (v *vaulted) keep(sealed *value.Encrypted, text string) string {
	if sealed.Ciphertext == "" || text == "" {
		return text
	}
	kept, _ := v.texts.LoadOrStore(sealed.Ciphertext, strings.Clone(text))
	text = kept.(string)
	v.values.LoadOrStore(placeOf(text), sealed)
	v.any.Store(true)
	return text
}

// sealed returns the vault value whose own text this is, or nil.
func (v *vaulted) sealed(candidate value.Value) *value.Encrypted {
	text, isText := candidate.(string)
	if !isText || !v.any.Load() {
		return nil
	}
	found, _ := v.values.Load(placeOf(text))
	sealed, _ := found.(*value.Encrypted)
	return sealed
}

// forget returns an equal value that is no vault value. Go hands back the same bytes where an
// operation on a text has changed nothing, and Python makes a new text.
func (v *vaulted) forget(result value.Value) value.Value {
	if v.sealed(result) != nil {
		return strings.Clone(result.(string))
	}
	return result
}

// afterCall is forget for the result of a filter, a method or a slice, and for the pieces of a split.
func (v *vaulted) afterCall(c *jinja.Call, result value.Value) value.Value {
	if !v.any.Load() {
		return result
	}
	// In Python too, these hand back the very text that needs no change.
	handsBack := slices.Contains([]string{"string", "quote", "truncate"}, c.Name())
	onText := isA[string](c.In) && !handsBack
	if !onText && c.Name() != "join" {
		return result
	}
	if v.sealed(c.In) != nil && jinja.IsList(result) {
		pieces := value.NewList()
		for _, piece := range jinja.Items(result) {
			pieces.Append(v.forget(piece))
		}
		return jinja.Adopt(pieces, nil)
	}
	return v.forget(result)
}
