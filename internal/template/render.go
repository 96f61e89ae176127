package template

import (
	"cmp"
	"errors"
	"slices"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A Renderer renders templates against one set of variables.
type Renderer struct {
	*session
	vars value.Mapping
}

// A session is what a renderer shares with those that it makes for other hosts and for files.
type session struct {
	engine    *Engine
	site      Site
	budget    jinja.Budget
	root      *Renderer // that Bind returned
	trial     *trial
	active    []activation
	constants []string                    // string constants with markup, which lookups render
	decrypted map[string]*value.Encrypted // the vault values that have been opened, by their text
	fetchers  []*jinja.Call               // the calls in hand that have read from outside the project
	shredded  []*secret.Set               // those of which this rendering has cut a secret into short pieces
	condition bool                        // such constants are rendered at once
	file      *fileView                   // the template file that is being rendered, if any
	lenient   bool                        // errors become text
	errors    int                         // how many have
}

type activation struct {
	template *value.Template
	renderer *Renderer
}

// top runs one of the exported operations, whose errors lie at pos unless they know better.
func (r *Renderer) top(pos fault.Pos, f func()) error {
	if len(r.active) == 0 {
		r.budget.Reset()
		r.constants, r.decrypted, r.fetchers, r.shredded = nil, nil, nil, nil
	}
	return r.explain(jinja.Catch(f), pos)
}

func (r *Renderer) explain(err error, pos fault.Pos) error {
	undefined, ok := errors.AsType[*jinja.Undefined](err)
	if !ok {
		return fault.Locate(pos, err)
	}
	hint := undefined.Hint()
	if undefined.Variable != "" && r.vars != nil {
		hint = fault.DidYouMean(undefined.Variable, r.vars.Names())
	}
	return fault.At(cmp.Or(undefined.Pos, pos), "%w", undefined).WithHint(hint)
}

// template renders t. The result may be a marker, or a container whose members are still to resolve.
func (r *Renderer) template(t *value.Template) (value.Value, error) {
	p, err := r.engine.parseInline(t)
	templar := r.templar(err)
	if err != nil && templar == nil {
		return nil, err
	}
	if slices.Contains(r.active, activation{t, r}) {
		return nil, fault.At(t.Pos, "Recursive loop detected in template: %s needs its own value", value.Repr(t.Text))
	}
	condition := r.condition
	r.active, r.condition = append(r.active, activation{t, r}), false
	var result value.Value
	if templar == nil {
		result, err = jinja.Render((*host)(r), &r.budget, p.source(t.Pos, false))
	} else {
		result, err = r.renderWith(templar, t.Text, jinja.NewDict(), t.Pos)
	}
	r.active, r.condition = r.active[:len(r.active)-1], condition
	r.rendered(t, result)
	return p.restoreNewlines(result), err
}

func (r *Renderer) adopt(raw value.Value) value.Value { return jinja.Adopt(raw, (*host)(r)) }

// Render returns v with every template in it rendered, as plain data that may hold value.Unknown.
// Omitted members are dropped, and value.Omit{} is returned if v itself is omitted. The keys of v's
// own dicts are left as they are, even those that are templates.
func (r *Renderer) Render(v value.Value) (result value.Value, err error) {
	switch v.(type) {
	case nil, string, bool, int:
		return v, nil
	}
	err = r.top(fault.Pos{}, func() { result = r.render(v) })
	return result, err
}

// render keeps the origins of dict entries, and shares the containers that do not change.
func (r *Renderer) render(raw value.Value) value.Value {
	switch v := raw.(type) {
	case nil, string, bool, int, float64, value.Bytes:
		return raw
	case *value.Dict:
		return r.renderDict(v)
	case *value.List:
		return r.renderList(v)
	case *value.Template:
		if r.lenient {
			return r.renderLeniently(v)
		}
		return r.store(r.adopt(raw), v.Pos)
	}
	return r.store(r.adopt(raw), fault.Pos{})
}

func (r *Renderer) store(v value.Value, pos fault.Pos) (stored value.Value) {
	if r.lenient {
		return r.storeLeniently(v, 0)
	}
	if isA[string](v) {
		return v
	}
	if err := jinja.Catch(func() { stored = jinja.Stored(v) }); err != nil {
		jinja.Throw(r.explain(err, pos))
	}
	return stored
}

func isOmit(v value.Value) bool {
	_, ok := v.(value.Omit)
	return ok
}

// same reports whether rendering left raw as it was.
func same(raw, rendered value.Value) bool {
	_, isTuple := raw.(value.Tuple)
	_, isView := raw.(value.Mapping)
	_, isDict := raw.(*value.Dict)
	return !isTuple && (isDict || !isView) && !isOmit(raw) && raw == rendered
}

func (r *Renderer) renderDict(d *value.Dict) *value.Dict {
	result := d
	for key, raw := range d.All() {
		v := r.render(raw)
		if same(raw, v) {
			continue
		}
		if result == d {
			result = d.Copy()
		}
		if isOmit(v) {
			result.Delete(key)
		} else if origin := d.Origin(key); origin == (value.Origin{}) {
			result.Set(key, v)
		} else {
			result.SetAt(key, v, new(origin))
		}
	}
	return result
}

func (r *Renderer) renderList(l *value.List) *value.List {
	result := l
	for i, raw := range l.All() {
		v := r.render(raw)
		if result == l && !same(raw, v) {
			result = value.NewList(append(make([]value.Value, 0, l.Len()), l.Items()[:i]...)...)
		}
		if result != l && !isOmit(v) {
			result.Append(v)
		}
	}
	return result
}

// Sealed returns the vault value that the last rendering has opened to just this result, or nil.
func (r *Renderer) Sealed(result value.Value) *value.Encrypted {
	if text, ok := result.(string); ok {
		return r.decrypted[text]
	}
	return nil
}

// Var returns a variable, rendered.
func (r *Renderer) Var(name string) (v value.Value, found bool, err error) {
	if r.vars == nil {
		return nil, false, nil
	}
	v, found = r.vars.Lookup(name)
	if found {
		v, err = r.Render(v)
	}
	return v, found, err
}

// evaluate works out an expression. The result may be a marker.
func (r *Renderer) evaluate(text string, isCondition bool, pos fault.Pos) value.Value {
	expr := jinja.Must(r.engine.parseExpression(text, pos))
	if templar := r.templar(nil); templar != nil {
		return jinja.Must(r.renderWith(templar, "{{ ("+text+") }}", jinja.NewDict("escape_backslashes", false), pos))
	}
	r.condition = isCondition
	result, err := jinja.Evaluate((*host)(r), &r.budget, expr, pos)
	r.condition = false
	return jinja.Must(result, err)
}

// Evaluate works out an expression that has no delimiters, such as debug's var.
func (r *Renderer) Evaluate(expression string, pos fault.Pos) (result value.Value, err error) {
	err = r.top(pos, func() { result = r.store(r.evaluate(expression, false, pos), pos) })
	return result, err
}
