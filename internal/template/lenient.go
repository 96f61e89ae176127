package template

import (
	"errors"
	"fmt"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// RenderLenient is Render for what is only shown: an error becomes text in the place of its value.
func (r *Renderer) RenderLenient(v value.Value) value.Value {
	result, _ := r.leniently(func() value.Value { return r.render(v) })
	return result
}

// EvaluateLenient is Evaluate in the manner of RenderLenient. It fails only if the expression
// cannot be parsed, or fails for a reason other than an undefined value.
func (r *Renderer) EvaluateLenient(expression string, pos fault.Pos) (value.Value, error) {
	result, err := r.leniently(func() value.Value { return r.storeLeniently(r.evaluate(expression, false, pos), 0) })
	if IsUndefined(err) {
		err = nil
	}
	return result, err
}

func (r *Renderer) leniently(f func() value.Value) (result value.Value, err error) {
	r.lenient, r.errors = true, 0
	err = r.top(fault.Pos{}, func() { result = f() })
	if err != nil {
		result = r.errorText(err)
	}
	r.lenient = false
	return result, err
}

func (r *Renderer) errorText(err error) string {
	r.errors++
	msg := err.Error()
	if located, ok := errors.AsType[*fault.Error](err); ok {
		msg = located.Msg
	}
	return fmt.Sprintf("<< error %d - %s >>", r.errors, msg)
}

func (r *Renderer) storeLeniently(v value.Value, depth int) (stored value.Value) {
	if depth > value.MaxDepth {
		jinja.Fail("%w: data holds itself", jinja.ErrLimit)
	}
	switch v := v.(type) {
	case *jinja.Dict:
		d := value.NewDict()
		for _, key := range v.Keys() {
			if member, _ := v.Get(key); !isOmit(member) {
				d.Set(key, r.storeLeniently(member, depth+1))
			}
		}
		return d
	case *jinja.List, value.Tuple:
		l := value.NewList()
		for _, member := range jinja.Members(v) {
			if !isOmit(member) {
				l.Append(r.storeLeniently(member, depth+1))
			}
		}
		return l
	}
	if err := jinja.Catch(func() { stored = jinja.Stored(v) }); err != nil {
		return r.errorText(err)
	}
	return stored
}

func (r *Renderer) renderLeniently(t *value.Template) value.Value {
	result, err := r.template(t)
	if err == nil {
		return r.storeLeniently(result, 0)
	}
	before := value.Str(r.storeLeniently(orElse(result, ""), 0))
	return before + r.errorText(err) + r.errorText(errors.New("template potentially truncated"))
}
