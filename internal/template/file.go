package template

import (
	"cmp"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jinja/syntax"
)

// FileOptions are the template module's. The zero value gives its defaults.
type FileOptions struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	TrimBlocks                 *bool // nil means true
	LstripBlocks               bool
	NewlineSequence            string      // the characters themselves, or spelt with backslashes
	Name                       string      // src as the task gave it, for template_path; by default the path
	Dest                       string      // for template_destpath
	Vars                       *value.Dict // hide the renderer's

	ownFolderFirst bool // for the files that it names, as the lookup has it
}

func (o FileOptions) over(s syntax.Options) syntax.Options {
	s.BlockStart, s.BlockEnd = cmp.Or(o.BlockStart, s.BlockStart), cmp.Or(o.BlockEnd, s.BlockEnd)
	s.VariableStart, s.VariableEnd = cmp.Or(o.VariableStart, s.VariableStart), cmp.Or(o.VariableEnd, s.VariableEnd)
	s.CommentStart, s.CommentEnd = cmp.Or(o.CommentStart, s.CommentStart), cmp.Or(o.CommentEnd, s.CommentEnd)
	s.TrimBlocks, s.LstripBlocks = o.TrimBlocks == nil || *o.TrimBlocks, o.LstripBlocks
	s.Newline = strings.ReplaceAll(strings.ReplaceAll(cmp.Or(o.NewlineSequence, s.Newline), `\n`, "\n"), `\r`, "\r")
	return s
}

// RenderFile renders the template file at path. With an error, the text is what had been output until then.
func (r *Renderer) RenderFile(path string, o FileOptions) (text string, err error) {
	err = r.top(fault.Pos{File: path}, func() {
		// Lookups in the file also search its own folder.
		defer func(usual []string) { r.site.SearchPath = usual }(r.site.SearchPath)
		r.site.SearchPath = slices.Concat(r.site.SearchPath, []string{r.site.BaseDir, filepath.Dir(path)})
		result, err := r.outputOf(path, o)
		text, _ = result.(string)
		result = jinja.Need(jinja.Must(result, err))
		if isOmit(result) {
			jinja.Fail("A template was resolved to an Omit scalar.")
		}
		jinja.Stored(result) // refuses objects
		text = jinja.Printed(orElse(result, ""))
	})
	return text, err
}

func (r *Renderer) renderFile(path string, o FileOptions) value.Value {
	o.ownFolderFirst = true
	return jinja.Must(r.outputOf(path, o))
}

func (r *Renderer) outputOf(path string, o FileOptions) (value.Value, error) {
	options := o.over(r.engine.defaults)
	jinja.Throw(checkOptions(&options))
	data := jinja.Must(r.engine.options.ReadFile(path))
	if !utf8.Valid(data) {
		r.warn("This template is not UTF-8. Its bytes are kept as they are.", fault.Pos{File: path})
	}
	if !hasMarkup(string(data), options) {
		return string(data), nil // with its own line ends
	}
	p, err := r.engine.parseFile(path, string(data), options, true)
	view := &fileView{outer: r, path: path, options: o, syntax: options}
	inner := &Renderer{session: r.session, vars: view}
	if templar := r.templar(err); templar != nil {
		return inner.renderWith(templar, string(data), view.templarOptions(), fault.Pos{File: path})
	}
	jinja.Throw(err)
	view.syntax = p.options
	file, condition := r.file, r.condition
	r.file, r.condition, r.active = view, false, append(r.active, activation{})
	result, err := jinja.Render((*host)(inner), &r.budget, p.source(fault.Pos{File: path}, true))
	r.file, r.condition, r.active = file, condition, r.active[:len(r.active)-1]
	if _, unparsed := errors.AsType[*syntax.Error](err); unparsed { // in a file that this one names
		if templar := r.templar(err); templar != nil {
			return inner.renderWith(templar, string(data), view.templarOptions(), fault.Pos{File: path})
		}
	}
	if err != nil {
		return result, err
	}
	return p.restoreNewlines(result), nil
}

func hasMarkup(text string, o syntax.Options) bool {
	holds := func(start string) bool { return strings.Contains(text, start) }
	return holds(o.VariableStart) || holds(o.BlockStart) || holds(o.CommentStart) || strings.HasPrefix(text, headerPrefix)
}

// readIncluded refuses what is not UTF-8. Ansible does so only where one template names another.
func (r *Renderer) readIncluded(path string) string {
	data := jinja.Must(r.engine.options.ReadFile(path))
	if !utf8.Valid(data) {
		jinja.Throw(fault.At(fault.Pos{File: path}, "Template source files must be utf-8 encoded"))
	}
	return string(data)
}

// Load finds a template to include, import or extend. Its own #jinja2: header is only text.
func (h *host) Load(name string) (jinja.Source, bool) {
	folders, options := []string{h.site.BaseDir}, h.engine.defaults
	if h.file != nil {
		folders, options = h.file.folders(), h.file.syntax
	}
	if slices.Contains(strings.Split(name, "/"), "..") {
		return jinja.Source{}, false
	}
	for _, folder := range folders {
		if path := h.engine.absolute(filepath.Join(folder, name)); isFile(path) {
			p := jinja.Must(h.engine.parseFile(path, (*Renderer)(h).readIncluded(path), options, false))
			return p.source(fault.Pos{File: path}, true), true
		}
	}
	return jinja.Source{}, false
}

// A fileView is the variables that a template file sees.
type fileView struct {
	outer   *Renderer
	path    string
	options FileOptions
	syntax  syntax.Options
}

// folders returns where the templates that the file names are searched for.
func (f *fileView) folders() (folders []string) {
	site := f.outer.site
	if f.options.ownFolderFirst {
		folders = append(folders, filepath.Dir(f.path))
	}
	for _, folder := range append(slices.Clone(site.SearchPath), site.BaseDir) {
		folders = append(folders, filepath.Join(folder, "templates"), folder)
	}
	return folders
}

func (f *fileView) Lookup(name string) (value.Value, bool) {
	if v, ok := f.options.Vars.Lookup(name); ok {
		return v, true
	}
	if strings.HasPrefix(name, "template_") {
		if v, ok := f.about(name); ok {
			return v, true
		}
	}
	if f.outer.vars != nil {
		if v, ok := f.outer.vars.Lookup(name); ok {
			return v, true
		}
	}
	if name == "ansible_managed" {
		return f.managed(), true
	}
	return nil, false
}

func (f *fileView) ImpliedNames() []string { return impliedNames(f.outer.vars) }

func (f *fileView) Names() []string {
	var names []string
	if f.outer.vars != nil {
		names = f.outer.vars.Names()
	}
	names = slices.Concat(names, f.options.Vars.Names(), strings.Fields(
		"ansible_managed template_host template_path template_fullpath template_destpath template_uid template_mtime template_run_date"))
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *fileView) about(name string) (value.Value, bool) {
	switch name {
	case "template_host":
		return jinja.Must(os.Hostname()), true
	case "template_path":
		return cmp.Or(f.options.Name, f.path), true
	case "template_fullpath":
		return f.outer.engine.absolute(f.path), true
	case "template_destpath":
		if f.options.Dest == "" {
			return nil, true
		}
		return f.options.Dest, true
	case "template_uid":
		uid := int(jinja.Must(os.Stat(f.path)).Sys().(*syscall.Stat_t).Uid)
		if owner, err := user.LookupId(strconv.Itoa(uid)); err == nil {
			return owner.Username, true
		}
		return uid, true
	case "template_mtime":
		return jinja.Naive(jinja.Must(os.Stat(f.path)).ModTime().Round(time.Microsecond)), true
	case "template_run_date":
		return jinja.Naive(time.Now()), true
	}
	return nil, false
}

// managed fills in the ansible_managed setting: first {file}, {host} and {uid}, then strftime's fields.
func (f *fileView) managed() value.Value {
	text := value.Str(f.outer.engine.setting("DEFAULT_MANAGED_STR", "Ansible managed"))
	if !strings.ContainsAny(text, "{%") {
		return text
	}
	// The fields become templates, so that a file's name is never read as one.
	text = strings.NewReplacer("{{", "{", "}}", "}",
		"{file}", "{{ template_path }}", "{host}", "{{ template_host }}", "{uid}", "{{ template_uid }}").Replace(text)
	return value.Trusted(jinja.Strftime(jinja.Must(os.Stat(f.path)).ModTime(), text), fault.Pos{File: f.path})
}
