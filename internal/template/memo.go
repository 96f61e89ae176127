package template

import (
	"errors"
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A Memo keeps the values of costly variables from one item of a loop to the next. Without it, a loop
// that reads something derived from its own list would work that out anew for every item.
//
// A value is kept only if it was made from variables alone: no lookup, clock, chance or vault went
// into it. It is used only while none of those variables is one that the loop sets.
type Memo struct {
	kept map[*value.Template]*memoized // nil for one that cannot be kept
}

type memoized struct {
	value value.Value
	reads []string
}

// A trial is a rendering that is made only to be kept. It ends at whatever may not be.
type trial struct {
	reads []string
	ended bool
}

var errVaries = errors.New("the value may differ each time")

// vary is called before anything whose outcome does not follow from variables.
func (r *Renderer) vary() {
	if r.trial != nil {
		r.trial.ended = true // the template may catch the error
		jinja.Throw(errVaries)
	}
}

// variable is template, for the text of a variable.
func (r *Renderer) variable(t *value.Template) (value.Value, error) {
	memo := r.site.Memo
	if memo == nil || r != r.root || r.lenient {
		return r.template(t)
	}
	kept, tried := memo.kept[t]
	if kept != nil && !slices.ContainsFunc(kept.reads, r.site.Varies) {
		if r.trial != nil {
			r.trial.reads = append(r.trial.reads, kept.reads...)
		}
		return r.adopt(kept.value), nil
	}
	const costly = 50
	before := r.budget.Spent()
	result, err := r.template(t)
	if !tried && err == nil && r.trial == nil && (r.budget.Spent()-before > costly || isLong(result, costly)) {
		if memo.kept == nil {
			memo.kept = map[*value.Template]*memoized{}
		}
		memo.kept[t] = r.tryToKeep(t)
	}
	return result, err
}

func isLong(v value.Value, length int) bool {
	return (isA[*jinja.List](v) || isA[*jinja.Dict](v)) && jinja.Len(v) > length
}

// tryToKeep renders a variable once more, and whole, since the first result resolves its members only when they are read.
func (r *Renderer) tryToKeep(t *value.Template) *memoized {
	apart := r.engine.Bind(r.budget.Context, r.vars, r.site)
	apart.site.Silent = true
	apart.trial = &trial{}
	var whole value.Value
	err := jinja.Catch(func() { whole = jinja.Exact(jinja.Must(apart.template(t))) })
	reads := slices.Compact(slices.Sorted(slices.Values(apart.trial.reads)))
	if err != nil || apart.trial.ended || slices.ContainsFunc(reads, r.site.Varies) {
		return nil
	}
	return &memoized{whole, reads}
}
