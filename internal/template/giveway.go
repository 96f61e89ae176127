package template

import (
	"fmt"
	"regexp"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// installed returns a plugin of the user's Ansible, or nil.
func (r *Renderer) installed(kind Kind, name string) Plugin {
	plugins := r.engine.options.Plugins
	if plugins == nil {
		return nil
	}
	return jinja.Must(plugins.Installed(kind, name, r.site))
}

// giveWay leaves a call to the installed Ansible's own filter or lookup, because the native one lacks something.
func giveWay(c *jinja.Call, kind Kind, name, lacking string) value.Value {
	original := renderer(c).installed(kind, "ansible.builtin."+name)
	if original == nil {
		jinja.Fail("%s needs Ansible's own Python: install ansible-core, or point FIXPOINT_ANSIBLE at it", lacking)
	}
	return c.Forward(wrapPlugin(kind, name, original))
}

// extensions are the entries of jinja2_extensions.
type extensions struct {
	do, loopControls bool
	// addTags says that one of Jinja's others is on. Those only add tags, so a template that parses does not use them.
	addTags bool
	// foreign is one that is not Jinja's, and may change anything.
	foreign string
}

func readExtensions(setting value.Value) (e extensions) {
	names, _ := setting.(*value.List)
	for _, name := range names.All() {
		switch name := value.Str(name); name {
		case "jinja2.ext.do", "jinja2.ext.ExprStmtExtension":
			e.do = true
		case "jinja2.ext.loopcontrols", "jinja2.ext.LoopControlExtension":
			e.loopControls = true
		case "jinja2.ext.i18n", "jinja2.ext.InternationalizationExtension", "jinja2.ext.debug", "jinja2.ext.DebugExtension":
			e.addTags = true
		default:
			e.foreign = name
		}
	}
	return e
}

// mayMend reports whether an extension may know the syntax that our parser has refused.
func (e extensions) mayMend() bool { return e.addTags || e.foreign != "" }

// templar returns the installed Ansible's templar, if the extensions need it for a template that has parsed with this error.
func (r *Renderer) templar(parseErr error) Plugin {
	e := r.engine.extensions
	needed := e.foreign != "" || e.addTags && parseErr != nil
	if !needed {
		return nil
	}
	templar := r.installed(Templar, "")
	if templar == nil && e.foreign != "" {
		r.warn(fmt.Sprintf("The Jinja extension %s has no effect, since no Ansible is installed.", e.foreign), fault.Pos{})
	}
	return templar
}

// mayLookUp finds what may reach a lookup. In Ansible's templar none can be kept from running a command or writing a password.
var mayLookUp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(lookup|query|q|include|import|extends)\b`)
})

// renderWith has a templar render text. The options are those of its method template.
func (r *Renderer) renderWith(templar Plugin, text string, options *jinja.Dict, pos fault.Pos) (value.Value, error) {
	holdsBack := r.site.NoCommands != nil && r.site.NoCommands()
	if (holdsBack || r.engine.options.NoCommands || r.engine.options.DryRun) && mayLookUp().MatchString(text) {
		return nil, &UnknownError{Task: HeldCommand}
	}
	return jinja.Do((*host)(r), &r.budget, pos, func(run *jinja.Run) value.Value {
		c := &jinja.Call{Run: run, Args: []value.Value{&value.Template{Text: text, Pos: pos}}}
		for name, v := range options.All() {
			c.Names = append(c.Names, jinja.AsText(name))
			c.Named = append(c.Named, v)
		}
		return jinja.Must(c.Invoke(wrapPlugin(Templar, "template", templar)))
	})
}

// templarOptions says how the file is to be rendered.
func (f *fileView) templarOptions() *jinja.Dict {
	s := f.syntax
	overrides := jinja.NewDict(
		"block_start_string", s.BlockStart, "block_end_string", s.BlockEnd,
		"variable_start_string", s.VariableStart, "variable_end_string", s.VariableEnd,
		"comment_start_string", s.CommentStart, "comment_end_string", s.CommentEnd,
		"trim_blocks", s.TrimBlocks, "lstrip_blocks", s.LstripBlocks, "newline_sequence", s.Newline)
	return jinja.NewDict("overrides", overrides, "escape_backslashes", false, "searchpath", jinja.Strings(f.folders()))
}
