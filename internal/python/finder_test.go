package python_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
)

const site = "collections/ansible_collections/acme/site/"

func TestFind(t *testing.T) {
	p := newProject(t, map[string]string{
		"library/ping.sh": "", "library/deep/er/buried.py": "", "library/notes.md": "", "action_plugins/clever.py": "",
		site + "plugins/modules/greet.py": "", site + "plugins/modules/net/port.py": "", site + "plugins/modules/win.ps1": "",
		site + "plugins/modules/routed.py": "", site + "plugins/modules/win.py": "",
		site + "meta/runtime.yml": `
action_groups:
  all: [greet, {metadata: {extend_group: [net, absent.site.group]}}]
  net: [net.port, {metadata: {extend_group: all}}]
plugin_routing:
  modules:
    hello: {redirect: acme.site.greet, deprecation: {warning_text: Use greet.}}
    echo: {redirect: ansible.builtin.ping}
    gone: {tombstone: {warning_text: Use greet.}}
    loop: {redirect: acme.site.loop}
    routed: {action_plugin: acme.site.front}`,
	})
	for names, want := range map[string]string{
		"ping": "ansible.legacy.ping ping.sh", "ansible.builtin.ping": "ansible.builtin.ping native",
		"ping ansible.builtin": "ansible.builtin.ping native", "buried": "ansible.legacy.buried buried.py",
		"notes": "none", "greet": "none", "greet other.site acme.site": "acme.site.greet greet.py",
		"acme.site.net.port": "acme.site.net.port port.py", "acme.site.hello": "acme.site.greet greet.py acme.site.hello has been deprecated",
		"acme.site.echo": "ansible.builtin.ping native", "acme.site.gone": "has been removed. Use greet.", "acme.site.loop": "form a loop",
		"clever": "action plugin", "acme.site.routed": "action plugin acme.site.front", "acme.site.win": "Windows",
	} {
		words := strings.Fields(names)
		module, err := p.Find(words[0], words[1:], func(name string) bool { return name == "ansible.builtin.ping" })
		got := "none"
		switch {
		case err != nil:
			got = err.Error()
		case module == nil:
		case module.Native():
			got = module.FQCN + " native"
		case module.ActionName() != "":
			got = "action plugin " + module.ActionName()
		case module.Check() != nil:
			got = module.Check().Error()
		default:
			got = strings.Join(append([]string{module.FQCN, filepath.Base(module.Path)}, module.Deprecations...), " ")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
	if members, err := p.Group("acme.site.all"); err != nil || !slices.Equal(members, []string{"acme.site.greet", "acme.site.net.port"}) {
		t.Errorf("got %v, %v", members, err)
	}
	if _, err := p.Group("acme.site.none"); err == nil {
		t.Error("an unknown group was accepted")
	}
}

func TestDoc(t *testing.T) {
	p := newProject(t, map[string]string{
		site + "plugins/doc_fragments/auth.py": "class ModuleDocFragment:\n    TOKEN = r'''\noptions:\n  token: {type: str}\n  who: {type: str, default: x}\nnotes: [shared]\n'''\n",
		site + "plugins/modules/greet.py": `# See DOCUMENTATION = below
DOCUMENTATION = """
short_description: Says
  hello
options: {who: {default: "a\\\\b"}}
notes: [own]
extends_documentation_fragment: acme.site.auth.token
"""
EXAMPLES = r'''- greet: \n'''
RETURN = '''text: {type: str}'''`,
	})
	module, _ := p.Find("acme.site.greet", nil, nil)
	doc, err := module.Doc()
	if err != nil {
		t.Fatal(err)
	}
	want := p.parse(`{"short_description": "Says hello", "notes": ["own", "shared"], "options": {"who": {"default": "a\\b", "type": "str"}, "token": {"type": "str"}}}`)
	if !value.Equal(doc.Documentation, want) || doc.Examples != `- greet: \n` || !doc.Return.Has("text") || module.Summary() != "Says hello" {
		t.Errorf("got %s, %+v, %q", value.Repr(doc.Documentation), doc, module.Summary())
	}
}
