package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A host is a renderer as the template language sees it.
type host Renderer

// renderer returns the renderer whose template made a call.
func renderer(c *jinja.Call) *Renderer { return (*Renderer)(c.Run.Host.(*host)) }

// world is renderer, for a call that is about to read or write the outside world.
func world(c *jinja.Call) *Renderer {
	r := renderer(c)
	r.awaitTurn()
	r.fetching(c)
	return r
}

// awaitTurn precedes what gives another result at another time.
func (r *Renderer) awaitTurn() {
	r.vary()
	if r.site.BeforeEffect != nil {
		r.site.BeforeEffect()
	}
}

func (h *host) Resolve(raw value.Value) value.Value {
	var result value.Value
	var err error
	switch v := raw.(type) {
	case *value.Template:
		result, err = (*Renderer)(h).variable(v)
	case *value.Encrypted:
		result, err = h.open(v)
	case value.Scope:
		result = (&Renderer{session: h.session, vars: v.Mapping}).adopt(v.Mapping)
	}
	if errors.Is(err, jinja.ErrLimit) {
		jinja.Throw(err) // carrying on would only reach the limit again
	}
	if err != nil {
		return jinja.Marker(err)
	}
	return result
}

func (h *host) open(sealed *value.Encrypted) (string, error) {
	(*Renderer)(h).vary()
	text, err := sealed.Open()
	if err != nil {
		return "", fault.Locate(sealed.Pos, err)
	}
	if h.decrypted == nil {
		h.decrypted = map[string]*value.Encrypted{}
	}
	h.decrypted[text] = sealed
	return h.engine.vaulted.keep(sealed, text), nil
}

func (h *host) Variable(name string) (value.Value, bool) {
	if h.vars == nil {
		return nil, false
	}
	if h.trial != nil {
		h.trial.reads = append(h.trial.reads, name)
	}
	raw, ok := h.vars.Lookup(name)
	if name == "vars" {
		(*Renderer)(h).vary() // what is read through it is not seen here
	}
	if !ok && name == "vars" {
		raw, ok = h.vars, true
	}
	return jinja.Adopt(raw, h), ok
}

func (h *host) Global(name string) (value.Value, bool) {
	if name == "omit" {
		return value.Omit{}, true
	}
	f, ok := globals()[name]
	return f, ok
}

var globals = sync.OnceValue(func() jinja.Funcs {
	fs := maps.Clone(jinja.Globals())
	fs.Def("lookup", "@ ! plugin_to_call * **", func(c *jinja.Call) value.Value { return callLookup(c, c.Is("wantlist")) })
	fs.Def("query q", "@ ! plugin_to_call * **", func(c *jinja.Call) value.Value { return callLookup(c, true) })
	fs.Def("undef", "hint?", func(c *jinja.Call) value.Value {
		return c.Run.Undefined(c.Text("hint", "Mandatory variable has not been overridden"))
	})
	fs.Def("lipsum", "@ n? html? min? max?", lipsum)
	fs.Def("now", "@ utc? fmt?", func(c *jinja.Call) value.Value {
		renderer(c).awaitTurn()
		now := jinja.Naive(time.Now())
		if c.Is("utc") {
			now = jinja.Naive(time.Now().UTC())
		}
		if c.Is("fmt") {
			return jinja.FormatDate(now, c.Text("fmt", ""))
		}
		return now
	})
	return fs
})

// Embedded follows Ansible, which renders such constants in conditions and in a lookup's terms.
func (h *host) Embedded(text string, pos fault.Pos) value.Value {
	if h.condition {
		return (*Renderer)(h).renderConstant(text, pos)
	}
	if !slices.Contains(h.constants, text) {
		h.constants = append(h.constants, text)
	}
	return text
}

func (r *Renderer) renderConstant(text string, pos fault.Pos) value.Value {
	if !value.Truth(r.engine.setting("ALLOW_EMBEDDED_TEMPLATES", true)) {
		return text
	}
	r.deprecated("Jinja constant strings should not contain embedded templates. This feature will be disabled by default in ansible-core 2.23.", "2.23", pos)
	return r.adopt(&value.Template{Text: text, Pos: pos})
}

// Mend puts an error's text in its place, in a template that is only shown.
func (h *host) Mend(marker value.Value) value.Value {
	if !h.lenient || len(h.active) != 1 {
		return marker
	}
	return (*Renderer)(h).storeLeniently(marker, 0)
}

func kindOf(isTest bool) Kind {
	if isTest {
		return TestPlugin
	}
	return FilterPlugin
}

func (h *host) Filter(name string, isTest bool) *jinja.Func {
	if isTest {
		return (*Renderer)(h).find(TestPlugin, name, tests())
	}
	return (*Renderer)(h).find(FilterPlugin, name, filters())
}

// find returns a filter, test or lookup: the project's own, or else a native one, or else an installed one.
func (r *Renderer) find(kind Kind, name string, native jinja.Funcs) *jinja.Func {
	short, plugins := name, r.engine.options.Plugins
	if strings.HasPrefix(name, "ansible.") {
		short = strings.TrimPrefix(strings.TrimPrefix(name, "ansible.legacy."), "ansible.builtin.")
	}
	if plugins != nil && !strings.Contains(short, ".") && !strings.HasPrefix(name, "ansible.builtin.") {
		if plugin := jinja.Must(plugins.Local(kind, short, r.site)); plugin != nil {
			return wrapPlugin(kind, name, plugin)
		}
	}
	if f := native[short]; f != nil {
		return f
	}
	if plugins != nil {
		if plugin := jinja.Must(plugins.Installed(kind, name, r.site)); plugin != nil {
			return wrapPlugin(kind, name, plugin)
		}
	}
	problem := fault.At(fault.Pos{}, "Syntax error in template: No %s named '%s'.", kind, name)
	if kind == LookupPlugin {
		problem.Msg = fmt.Sprintf("The lookup plugin '%s' was not found.", name)
	}
	jinja.Throw(problem.WithHint(fault.DidYouMean(short, slices.Collect(maps.Keys(native)))))
	return nil
}

func (h *host) Blame(f *jinja.Func, isTest bool, err error) error {
	return blame(kindOf(isTest), f.Name, err)
}

// A pluginError says which filter, test or lookup failed.
type pluginError struct {
	kind Kind
	name string
	err  error
}

func (e *pluginError) Error() string {
	return fmt.Sprintf("The %s plugin '%s' failed: %v", e.kind, e.name, e.err)
}

func (e *pluginError) Unwrap() error { return e.err }

// blame names the plugin, unless err only passed through it on its way from another or from a template.
func blame(kind Kind, name string, err error) error {
	_, blamed := errors.AsType[*pluginError](err)
	if located, ok := errors.AsType[*fault.Error](err); blamed || ok && located.Pos.File != "" {
		return err
	}
	if !strings.Contains(name, ".") {
		name = "ansible.builtin." + name
	}
	return &pluginError{kind, name, err}
}
