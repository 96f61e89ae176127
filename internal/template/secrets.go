package template

import (
	"slices"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// Derived is called for a filter, a method, a lookup or a slice.
func (h *host) Derived(c *jinja.Call, result value.Value) value.Value {
	h.followSecrets(c, result)
	return h.engine.vaulted.afterCall(c, result)
}

// followSecrets lets the run's secrets follow a value through a call.
func (h *host) followSecrets(c *jinja.Call, result value.Value) {
	if h.engine.options.Secrets == nil {
		return
	}
	if h.engine.options.FollowsOnlyTexts && (jinja.IsContainer(c.In) || slices.ContainsFunc(c.Args, jinja.IsContainer)) {
		return
	}
	switch result.(type) {
	case nil, bool:
		return
	case int, float64:
		if jinja.IsContainer(c.In) {
			return // it counts the members, or is one of them
		}
	}
	// From one container to another, members only move, or pass through a call of their own.
	if !jinja.IsContainer(c.In) || !jinja.IsContainer(result) {
		(*Renderer)(h).derive(c, result)
	}
}

// Operated is Derived for an operator.
func (h *host) Operated(left, right, result value.Value) value.Value {
	if h.engine.options.Secrets != nil && !jinja.IsContainer(result) {
		h.followSecrets(&jinja.Call{In: left, Args: []value.Value{right}}, result)
	}
	return h.engine.vaulted.forget(result)
}

// rendered makes a secret of what a template from a vault comes to.
func (r *Renderer) rendered(t *value.Template, result value.Value) {
	if secrets := r.engine.options.Secrets.Values(); secrets.Has(t.Text) {
		secrets.Add(jinja.KnownTexts(nil, result)...)
	}
}

func (r *Renderer) derive(c *jinja.Call, result value.Value) {
	secrets := r.engine.options.Secrets
	if secrets.Values().Empty() && secrets.Fetched().Empty() {
		return
	}
	outputs := jinja.KnownTexts(nil, result)
	if len(outputs) == 0 {
		return
	}
	inputs := jinja.KnownTexts(nil, value.Tuple{c.In, value.Tuple(c.Args), value.Tuple(c.Named)})
	joins := jinja.IsContainer(c.In) || slices.ContainsFunc(c.Args, jinja.IsContainer)
	for _, set := range []*secret.Set{secrets.Values(), secrets.Fetched()} {
		if joins && slices.Contains(r.shredded, set) {
			set.Add(outputs...)
		} else if set.Derive(inputs, outputs) {
			r.shredded = append(r.shredded, set)
		}
	}
}

// fetching notes that a lookup's result comes from outside the project.
func (r *Renderer) fetching(c *jinja.Call) {
	if r.engine.options.Secrets != nil && !slices.Contains(r.fetchers, c) {
		r.fetchers = append(r.fetchers, c)
	}
}

// fetched is called when a lookup has ended.
func (r *Renderer) fetched(c *jinja.Call, result value.Value) {
	if at := slices.Index(r.fetchers, c); at >= 0 {
		r.fetchers = r.fetchers[:at]
		r.engine.options.Secrets.Fetched().AddWords(jinja.KnownTexts(nil, result)...)
	}
}

// secret makes a secret of a text that a filter or a lookup is about to return.
func (e *Engine) secret(text string) string {
	e.options.Secrets.Values().Add(text)
	return text
}
