package task

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

// Shorter values, such as yes or 80, would hide too much that is not secret.
const minSecretLength = 4

const hiddenText = "********"

// A masker hides the run's secrets, and is made again when there are more.
type masker struct {
	mu       sync.Mutex
	known    int
	replacer *strings.Replacer
}

func (x *Executor) secretReplacer() *strings.Replacer {
	secrets := x.project.Files.Secrets()
	x.masker.mu.Lock()
	defer x.masker.mu.Unlock()
	if len(secrets)+len(x.Secrets) == x.masker.known {
		return x.masker.replacer
	}
	var pieces []string
	for _, secret := range slices.Concat(secrets, x.Secrets) {
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) >= minSecretLength {
				pieces = append(pieces, line)
			}
		}
	}
	for _, secret := range x.Secrets {
		if secret != "" {
			pieces = append(pieces, secret)
		}
	}
	slices.SortFunc(pieces, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, piece := range pieces {
		pairs = append(pairs, piece, hiddenText)
	}
	x.masker.known, x.masker.replacer = len(secrets)+len(x.Secrets), strings.NewReplacer(pairs...)
	return x.masker.replacer
}

// Mask hides the run's secrets in text, where the options ask for that.
func (x *Executor) Mask(text string) string {
	if x.MaskVault {
		if replacer := x.secretReplacer(); replacer != nil {
			return replacer.Replace(text)
		}
	}
	return text
}

func (x *Executor) maskVault(e *event.Result) {
	if !x.MaskVault || x.secretReplacer() == nil {
		return
	}
	e.Data, e.Args, e.Label = x.maskDict(e.Data), x.maskDict(e.Args), x.mask(e.Label)
	if e.Err != nil && x.Mask(e.Err.Error()) != e.Err.Error() {
		e.Err = errors.New(x.Mask(e.Err.Error()))
	}
	for i, diff := range e.Diff {
		e.Diff[i] = x.maskDict(diff)
	}
	e.Changes = slices.Clone(e.Changes)
	for i, c := range e.Changes {
		e.Changes[i].Name = x.Mask(c.Name)
		if c.File != nil {
			step := *c.File
			before, after := x.maskSides(string(step.Before.Content), string(step.After.Content))
			step.Before.Content, step.After.Content, e.Changes[i].File = []byte(before), []byte(after), &step
		} else if c.Crontab != nil {
			before, after := x.maskSides(c.Crontab.Before, c.Crontab.After)
			e.Changes[i].Crontab = &change.Step[string]{Before: before, After: after}
		}
	}
}

// maskSides masks a file before and after. Where a secret comes in, the lines that go out are
// hidden too, since one of them is likely the secret that it replaces.
func (x *Executor) maskSides(before, after string) (string, string) {
	masked := x.Mask(after)
	if masked == after {
		return x.Mask(before), after
	}
	kept := map[string]bool{}
	for line := range strings.Lines(after) {
		kept[line] = true
	}
	var out strings.Builder
	for line := range strings.Lines(before) {
		if !kept[line] {
			line = "(a line that may hold an earlier secret)\n"
		}
		out.WriteString(x.Mask(line))
	}
	return out.String(), masked
}

func (x *Executor) maskDict(d *value.Dict) *value.Dict {
	if d == nil {
		return nil
	}
	masked := value.NewDict()
	for key, v := range d.All() {
		masked.Set(x.mask(key), x.mask(v))
	}
	before, isText := d.Get("before").(string)
	if after, ok := d.Get("after").(string); ok && isText {
		before, after = x.maskSides(before, after)
		masked.Update(value.NewDict("before", before, "after", after))
	}
	return masked
}

func (x *Executor) mask(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		return x.Mask(v)
	case *value.Dict:
		return x.maskDict(v)
	case value.Tuple:
		return x.mask(value.NewList(v...))
	case *value.List:
		list := value.NewList()
		for _, item := range v.All() {
			list.Append(x.mask(item))
		}
		return list
	}
	return v
}
