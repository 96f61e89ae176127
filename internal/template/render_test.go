package template

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/template/jinja"
)

func load(t testing.TB, yaml string) *value.Dict {
	t.Helper()
	v, err := new(source.Loader).Parse(yaml, "vars.yml")
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Dict)
}

func task(text string) value.Value { return value.Trusted(text, fault.Pos{File: "site.yml", Line: 9}) }

// outcome spells a result, or an error with its hint.
func outcome(v value.Value, err error) string {
	if located, ok := errors.AsType[*fault.Error](err); ok {
		return fmt.Sprintf("%v (%s)", err, located.Hint)
	}
	if err != nil {
		return "unlocated: " + err.Error()
	}
	return value.Repr(v)
}

// expect renders each template. A wanted text that starts with … need only be part of the outcome.
func expect(t *testing.T, r *Renderer, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		check(t, text, outcome(r.Render(task(text))), want)
	}
}

func check(t *testing.T, subject, got, want string) {
	t.Helper()
	if part, loose := strings.CutPrefix(want, "…"); got != want && (!loose || !strings.Contains(got, part)) {
		t.Errorf("%s\n got %.300s\nwant %s", subject, got, want)
	}
}

func TestErrorsAreLocated(t *testing.T) {
	r := New(Options{}).Bind(t.Context(), load(t, "port: 80\nurl: '{{ prot }}'\nconf: {workers: 1}\nloop: '{{ loop }}'"), Site{})
	expect(t, r, map[string]string{
		"{{ url }}":              `vars.yml:2:6: 'prot' is undefined (did you mean "port"?)`,
		"{{ conf.worker }}":      `site.yml:9: object of type 'dict' has no attribute 'worker' (did you mean "workers"?)`,
		"{{ port | dfault }}":    `site.yml:9: Syntax error in template: No filter named 'dfault'. (did you mean "default"?)`,
		"{{ port is definde }}":  `…No test named 'definde'. (did you mean "defined"?)`,
		"{{ lookup('fiel') }}":   `…(did you mean "file"?)`,
		"{{ port | length }}":    "site.yml:9: The filter plugin 'ansible.builtin.length' failed: object of type 'int' has no len() ()",
		"{{ loop | default(1)}}": "…vars.yml:4:7: Recursive loop detected",
	})
	_, undefined := r.Render(task("{{ url }}"))
	if _, other := r.Render(task("{{ 1 / 0 }}")); !IsUndefined(undefined) || IsUndefined(other) {
		t.Errorf("IsUndefined is wrong about %v or %v", undefined, other)
	}
}

func TestRunawayTemplatesStop(t *testing.T) {
	r := New(Options{}).Bind(t.Context(), load(t, "d: {a: '{{ d }}', b: '{{ d }}'}"), Site{})
	for _, text := range []string{
		"{{ d }}",
		"{{ d | to_yaml }}{{ d | to_json }}",
		"{{ range(10 ** 12) | list }}",
		"{{ 'ab' * 10 ** 10 }}",
		"{{ [0] * 10 ** 10 }}",
		"{{ 9 ** (9 ** 9) }}",
		"{{ '%999999999d' % 1 }}",
		"{{ range(20) | permutations }}",
		"{{ range(999) | product(repeat=9) }}",
		"{{ query('sequence', 'end=999999999') }}",
		"{% macro f() %}{{ f() }}{{ f() }}{% endmacro %}{{ f() }}",
		"{% for i in range(10 ** 6) %}{% for j in range(10 ** 6) %}{% endfor %}{% endfor %}",
		"{% set l = [] | list %}{% set _ = l.append(l) %}{{ l == l }}",
		"{% set ns = namespace(s='a') %}{% for i in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}",
	} {
		if _, err := r.Render(task(text)); !errors.Is(err, jinja.ErrLimit) || !strings.Contains(err.Error(), ".yml:") {
			t.Errorf("%s: %v", text, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(Options{}).Bind(ctx, nil, Site{}).Render(task("{% for i in range(99999) %}{% endfor %}")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}

func TestUnknownPropagates(t *testing.T) {
	vars := load(t, "derived: 'a {{ u.stdout }}'")
	vars.Set("u", value.Unknown{Task: "T"})
	r := New(Options{}).Bind(t.Context(), vars, Site{})
	unknown := value.Repr(value.Unknown{Task: "T"})
	cases := map[string]string{
		"{{ [u + 1, 2] }}": "[" + unknown + ", 2]", "{{ [u] | length }}": "1", "{{ u and false }}": "False",
		"{{ u.rc == 0 or true }}": "True", "{{ false and u }}": "False", "{{ 1 if true else u }}": "1",
	}
	for _, text := range []string{
		"{{ derived }}", "{{ u.a[0][1:] | default(1) }}", "{{ u is defined }}", "{{ not u }}", "{{ u or false }}", "{{ u or 'x' }}",
		"{{ u and 1 / 0 }}", "{{ [u] == [1] }}", "{{ 1 in [u] }}", "{{ [1, u] | select | list }}", "{{ {'a': u} | to_json }}",
		"{{ 1 if u else 2 }}", "{% if u %}a{% endif %}", "{% for x in u %}{% endfor %}", "{{ lookup('pipe', u) }}", "{{ {u: 1} }}",
		"{% set l = [] %}{% set _ = l.append(u) %}{{ l }}",
	} {
		cases[text] = unknown
	}
	expect(t, r, cases)
	_, conditionErr := r.Condition("u.rc == 0", fault.Pos{})
	_, lookupErr := r.Lookup("items", task("{{ u }}"), fault.Pos{})
	for _, err := range []error{conditionErr, lookupErr} {
		if cause, ok := errors.AsType[*UnknownError](err); !ok || cause.Task != "T" {
			t.Errorf("got %v, want an UnknownError", err)
		}
	}
}

func TestOnlyTemplatesAreRendered(t *testing.T) {
	opened := 0
	vars := load(t, "name: mine\nhostvars: {}")
	vars.Set("reply", "{{ name }}")
	vars.Set("secret", &value.Encrypted{Ciphertext: "sealed", Open: func() (string, error) { opened++; return "{{ name }}", nil }})
	vars.Dict("hostvars").Set("db", value.Scope{Mapping: load(t, "name: theirs\nfqdn: '{{ name }}.org'\nbad: '{{ nope }}'")})
	r := New(Options{}).Bind(t.Context(), vars, Site{})
	expect(t, r, map[string]string{
		"{{ reply }}": "'{{ name }}'", "{{ lookup('items', [reply]) }}": "'{{ name }}'", "{{ (('a: \"' ~ reply ~ '\"') | from_yaml).a }}": "'{{ name }}'",
		"{{ hostvars.db.fqdn }} {{ name }}": "'theirs.org mine'", "{{ hostvars.db.bad is defined }}": "False", "{{ vars.name }}": "'mine'",
	})
	if opened != 0 {
		t.Error("a vault value was opened without being used")
	}
	expect(t, r, map[string]string{"{{ [secret, secret is vault_encrypted, name is vault_encrypted] }}": "['{{ name }}', True, False]"})
}

func TestRenderDropsOmitAndKeepsOrigins(t *testing.T) {
	args := load(t, "a: '{{ 1 }}'\nb: '{{ omit }}'\nc: [x, '{{ omit }}', {d: '{{ omit }}'}]")
	r := New(Options{}).Bind(t.Context(), nil, Site{})
	got, err := r.Render(args)
	check(t, "args", outcome(got, err), "{'a': 1, 'c': ['x', {}]}")
	if origin := got.(*value.Dict).Origin("c"); origin.Key.Line != 3 || args.Len() != 3 {
		t.Errorf("origin %v, and the arguments became %s", origin, value.Repr(args))
	}
	expect(t, r, map[string]string{"{{ nope | default(omit) }}": "<<Omit>>"})
}

func TestLenient(t *testing.T) {
	r := New(Options{}).Bind(t.Context(), load(t, "n: 7\nholey: {a: 1, b: '{{ nope }}'}"), Site{})
	for text, want := range map[string]string{
		"x {{ nope }} y {{ n }} {{ other.a }}": "x << error 1 - 'nope' is undefined >> y 7 << error 2 - 'other' is undefined >>",
		"x {{ nope + 1 }} y":                   "x << error 1 - 'nope' is undefined >><< error 2 - template potentially truncated >>",
	} {
		check(t, text, value.Str(r.RenderLenient(task(text))), want)
	}
	for text, want := range map[string]string{
		"holey": `{'a': 1, 'b': "<< error 1 - 'nope' is undefined >>"}`, "nope.a": `"<< error 1 - 'nope' is undefined >>"`,
		"1 / 0": "…division by zero", `'a\nb' | length`: "3",
	} {
		check(t, text, outcome(r.EvaluateLenient(text, fault.Pos{})), want)
	}
}

func TestConditions(t *testing.T) {
	vars := load(t, "n: 7\ntext: n == 7\nl: [1]\nempty: ''\nflag: '{{ n == 7 }}'")
	vars.Set("reply", "n > 1")
	for _, c := range []struct {
		condition       value.Value
		strict, lenient string
	}{
		{"n == 7 and flag", "True", "True"},
		{task("{{ text }}"), "True", "True"},
		{task("{{ flag }}"), "True", "True"},
		{task("'a' is match('{{ empty }}a')"), "True", "True"},
		{`'a\nb' | length == 3`, "True", "True"},
		{task("{{ reply }}"), "…untrusted", "…untrusted"},
		{task("{{ n }} == 7"), "…Template delimiters are not supported", "…Template delimiters are not supported"},
		{"nope", "…'nope' is undefined", "…'nope' is undefined"},
		{"l", `…write "l | length > 0"`, "True"},
		{"text", `…write "text | bool"`, "True"},
		{"'a' | regex_search('b')", `…write "('a' | regex_search('b')) is truthy"`, "False"},
		{task("{{ empty }}"), "…Empty conditional", "True"},
		{0, "…must be strings", "False"},
	} {
		for allow, want := range map[bool]string{false: c.strict, true: c.lenient} {
			engine := New(Options{AllowBrokenConditionals: allow, Wrote: func(text string) bool { return text == "n == 7" }})
			check(t, value.Str(c.condition), outcome(engine.Bind(t.Context(), vars, Site{}).Condition(c.condition, fault.Pos{})), want)
		}
	}
}

type fakePlugins struct{}

func echo(label string) Plugin {
	return func(_ context.Context, call PluginCall) (value.Value, error) {
		return value.NewList(label + value.Repr(value.NewList(call.Args...)) + jinja.Repr(call.Keywords)), nil
	}
}

func (fakePlugins) Local(_ Kind, name string, _ Site) (Plugin, error) {
	return map[string]Plugin{"upper": echo("local")}[name], nil
}

func (fakePlugins) Installed(_ Kind, name string, _ Site) (Plugin, error) {
	return map[string]Plugin{"a.b.c": echo("installed")}[name], nil
}

func TestPluginOrder(t *testing.T) {
	expect(t, New(Options{Plugins: fakePlugins{}}).Bind(t.Context(), nil, Site{}), map[string]string{
		"{{ 1 | upper(2, k=3) }}": `["local[1, 2]{'k': 3}"]`, "{{ 1 | ansible.legacy.upper }}": "['local[1]{}']",
		"{{ 'a' | ansible.builtin.upper }}": "'A'", "{{ lookup('a.b.c', 1) }}": "'installed[1]{}'", "{{ 1 | a.b.d }}": "…No filter named",
	})
}

func TestExtensions(t *testing.T) {
	engine := New(Options{Setting: func(string) (value.Value, bool) {
		return value.NewList("jinja2.ext.do", "jinja2.ext.loopcontrols"), true
	}})
	expect(t, engine.Bind(t.Context(), nil, Site{}), map[string]string{
		"{% set l = [] %}{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{% do l.append(i) %}{% endfor %}{{ l }}": "[0, 2]",
	})
}

// Whatever a filter, test or method is given, it returns or reports a located error.
func TestNothingPanics(t *testing.T) {
	const samples = `[none, true, 0, -1, 3, 10 ** 30, -0.5, 'nan' | float, '', 'é %s{}', '10.0.0.1/31', '::1', [], [1, 'a', none], [[1, 2]],
		{}, {'a': [1]}, [{'a': [1]}], (), range(2), 'a'.encode(), 'a' | e, now(), now() - now(), omit, dict, -9223372036854775808]`
	r := New(Options{WorkDir: t.TempDir()}).Bind(t.Context(), nil, Site{})
	var calls []string
	for _, name := range slices.Sorted(maps.Keys(filters())) {
		if name != "password_hash" && name != "vault" { // slow by design
			calls = append(calls, "[v] | map('"+name+"', *args)")
		}
	}
	for name := range tests() {
		calls = append(calls, "[v] | select('"+name+"', *args)")
	}
	for name := range strings.FieldsSeq(`center count expandtabs find format index insert pop rsplit split startswith translate
		update zfill get sort replace strftime isoformat encode fromkeys`) {
		calls = append(calls, "v."+name+"(*args)")
	}
	for op := range strings.FieldsSeq("+ - * / // % ** < in") {
		calls = append(calls, "v "+op+" args[0]")
	}
	calls = append(calls, "v[args[0]]", "v[args[0]:args[1]:args[0]]", "range(v, *args) | first")
	values, err := jinja.Do((*host)(r), &r.budget, fault.Pos{}, func(*jinja.Run) value.Value { return r.evaluate(samples, false, fault.Pos{}) })
	if err != nil {
		t.Fatal(err)
	}
	items := jinja.Members(values)
	for _, call := range calls {
		for i, v := range items {
			for j, arg := range items {
				args := value.Tuple{arg, items[(i+j)%len(items)]}[:(i+2*j)%3]
				r.vars = value.NewDict("v", v, "args", args)
				if _, err := r.Evaluate(call, fault.Pos{File: "site.yml"}); err != nil && !strings.HasPrefix(err.Error(), "site.yml") {
					t.Errorf("%s: %v", call, err)
				}
			}
		}
	}
}

func fleet(hosts int) *value.Dict {
	names, hostvars := value.NewList(), value.NewDict()
	for i := range hosts {
		names.Append(fmt.Sprint("host", i))
		hostvars.Set(names.At(i), value.Scope{Mapping: value.NewDict("fqdn", fmt.Sprint("host", i, ".example.com"))})
	}
	return value.NewDict("groups", value.NewDict("all", names), "hostvars", hostvars, "fqdn", "host1.example.com")
}

const peers = "{{ groups['all'][:20] | map('extract', hostvars, 'fqdn') | reject('eq', fqdn) | join(',') }}"

func TestCostDoesNotGrowWithUntouchedData(t *testing.T) {
	engine, text := New(Options{}), task(peers)
	allocations := func(vars *value.Dict) float64 {
		return testing.AllocsPerRun(5, func() {
			if _, err := engine.Bind(t.Context(), vars, Site{}).Render(text); err != nil {
				t.Fatal(err)
			}
		})
	}
	if small, large := allocations(fleet(20)), allocations(fleet(10_000)); large > small {
		t.Errorf("%v allocations for 10,000 hosts, and %v for 20", large, small)
	}
}

func BenchmarkRender(b *testing.B) {
	engine, vars := New(Options{}), fleet(10_000)
	vars.Update(load(b, "ports: {http: 80, https: 443, metrics: 9100, admin: 8081}\nzone: 'z{{ fqdn[4:5] | int % 3 }}'"))
	for name, text := range map[string]string{
		"text":  "{{ fqdn }}.{{ zone }}.example.com",
		"ports": "{{ ports | dict2items | rejectattr('key', 'eq', 'admin') | map(attribute='value') | sort }}",
		"peers": peers,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for template := task(text); b.Loop(); {
				if _, err := engine.Bind(b.Context(), vars, Site{}).Render(template); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
