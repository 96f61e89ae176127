package python_test

import (
	"strings"
	"testing"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/template"
)

func TestPlugins(t *testing.T) {
	p := newProject(t, map[string]string{
		"filter_plugins/broken.py": "import no_such_library",
		"filter_plugins/own.py": `
import datetime, os
from ansible.errors import AnsibleFilterError
def refuse(x): raise AnsibleFilterError("refused " + x)
class FilterModule:
    def filters(self):
        print("noise")
        return {"same": lambda x, **k: [x, k], "upper": lambda x: "mine", "refuse": refuse, "die": os._exit,
                "odd": lambda _: {1: (b"x", datetime.date(2020, 1, 2)), "t": "{{ 1 }}"}}`,
		site + "plugins/test/any.py": "class TestModule:\n    def tests(self): return {'long': lambda x: len(x) > 2}",
		"lookup_plugins/pick.py": `
DOCUMENTATION = """
name: pick
options:
  times: {type: int, default: 1, description: x, vars: [{name: pick_times}]}
"""
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        self.set_options(var_options=variables, direct=kwargs)
        return [variables.get(term, "-") * self.get_option("times") for term in terms]`,
	})
	p.needPython()
	helper := plugins.New(plugins.Options{Config: p.config, Finder: p.Finder})
	defer helper.Close()
	vars := value.NewDict("pick_times", "2", "nested", value.Trusted("{{ 'a' | upper }}", fault.Pos{}))
	renderer := template.New(template.Options{Plugins: helper}).Bind(t.Context(), vars, template.Site{BaseDir: p.dir})
	for _, c := range [][2]string{
		{`{1: none, 'é': 1.5} | same(k=true)`, `[{1: None, 'é': 1.5}, {'k': True}]`},
		{`0 | odd | string`, `{1: (b'x', datetime.date(2020, 1, 2)), 't': '{{ 1 }}'}`},
		{`['a' | upper, 'A' | lower, 'a' | ansible.builtin.upper]`, `['mine', 'a', 'A']`},
		{`'x' | refuse`, `refused x`},
		{`3 | die`, `exit status 3`},
		{`'abc' is acme.site.long`, `True`},
		{`'abc' is acme.site.short`, `acme.site.short`},
		{`query('pick', 'nested', 'absent') + query('pick', 'absent', times=3)`, `'--', '---']`},
	} {
		result, err := renderer.Evaluate(c[0], fault.Pos{})
		got := value.Str(result)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c[1]) {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}
