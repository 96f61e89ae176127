package template

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/fnmatch"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/template/jinja"
)

func defineFileLookups(fs jinja.Funcs) {
	eachTerm(fs, "file", func(c *jinja.Call, name string) value.Value {
		text := readNamed(c, name)
		if flag(c.Arg("lstrip"), false) {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if flag(c.Arg("rstrip"), true) {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	})
	eachTerm(fs, "unvault", func(c *jinja.Call, name string) value.Value { return readNamed(c, name) })
	eachTerm(fs, "template", templateLookup)
	fs.Def("fileglob", "* **", fileglobLookup)
	fs.Def("first_found", "! * **", firstFound)
	fs.Def("filetree community.general.filetree", "* **", fileTree)
	eachTerm(fs, "password", passwordLookup)
	defineTableLookups(fs)
}

func readNamed(c *jinja.Call, name string) string {
	r := world(c)
	path, err := r.findFile("files", name)
	if err != nil {
		jinja.Fail("Unable to access the file '%s': File not found. Use -vvvvv to see paths searched.%.0w", name, err) // wraps it without its words
	}
	return string(jinja.Must(r.engine.options.ReadFile(filepath.Clean(path))))
}

func templateLookup(c *jinja.Call, name string) value.Value {
	r := world(c)
	path, err := r.findFile("templates", name)
	if err != nil {
		jinja.Fail("the template file %s could not be found for the lookup", name)
	}
	// Unlike the module, Ansible's lookup passes over lstrip_blocks and the marks of blocks.
	o := FileOptions{
		Name:          name,
		VariableStart: c.Text("variable_start_string", ""), VariableEnd: c.Text("variable_end_string", ""),
		CommentStart: c.Text("comment_start_string", ""), CommentEnd: c.Text("comment_end_string", ""),
		TrimBlocks: new(flag(c.Arg("trim_blocks"), true)),
		Vars:       value.NewDict(),
	}
	if c.Is("template_vars") {
		given := jinja.AsDict(c.Arg("template_vars"))
		for _, key := range given.Keys() {
			v, _ := given.Get(key)
			o.Vars.Set(key, v)
		}
	}
	return r.renderFile(filepath.Clean(path), o)
}

// glob is Python's glob.glob, kept to files: a wildcard passes over names that start with a dot.
func (e *Engine) glob(pattern string) (files []string) {
	found := []string{""}
	if strings.HasPrefix(pattern, "/") {
		found = []string{"/"}
	}
	for part := range strings.SplitSeq(strings.TrimLeft(pattern, "/"), "/") {
		var next []string
		for _, folder := range found {
			for _, name := range matchingNames(e.absolute(cmp.Or(folder, ".")), part) {
				next = append(next, pypath.Join(folder, name))
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(path string) bool { return !isFile(e.absolute(path)) })
}

func matchingNames(folder, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	return slices.DeleteFunc(folderNames(folder), func(name string) bool {
		return !fnmatch.Match(pattern, name) || name[0] == '.' && pattern[0] != '.'
	})
}

// folderNames lists a folder in the file system's own order, as Python does. One that cannot be read is empty.
func folderNames(path string) []string {
	folder, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1)
	return names
}

func fileglobLookup(c *jinja.Call) value.Value {
	r := world(c)
	var files []string
	for _, term := range c.Args {
		pattern := jinja.AsText(term)
		var folders []string
		if strings.Contains(pattern, "/") {
			if folder, err := r.findFile("files", pypath.Dir(pattern)); err == nil {
				folders = []string{folder}
			} else {
				r.warn("Unable to find '"+pypath.Dir(pattern)+"' in expected paths (use -vvvvv to see paths)", c.Run.Pos())
			}
		} else {
			for _, place := range append(slices.Clone(r.site.SearchPath), r.site.BaseDir) {
				folders = append(folders, filepath.Join(place, "files"), place)
			}
		}
		for _, folder := range folders {
			if matches := r.engine.glob(pypath.Join(folder, pypath.Base(pattern))); len(matches) > 0 {
				files = append(files, matches...)
				break
			}
		}
	}
	return jinja.Strings(files)
}

// A search gathers the candidates of first_found. A dict among the terms sets the options.
type search struct {
	options    *jinja.Dict
	candidates []string
}

func (s *search) add(terms []value.Value, depth int) {
	for _, term := range terms {
		switch v := term.(type) {
		case *jinja.Undefined:
		case *jinja.Dict:
			s.options = v
			files, _ := v.Get("files")
			s.addFiles(files)
		case *jinja.List, value.Tuple:
			checkDepth(depth)
			s.add(jinja.Members(v), depth+1)
		default:
			s.addFiles(jinja.AsText(v))
		}
	}
}

func (s *search) addFiles(files value.Value) {
	given, _ := s.options.Get("paths")
	names, paths := splitNames(files, ",;", 0), splitNames(given, ",:;", 0)
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		for _, name := range names {
			s.candidates = append(s.candidates, pypath.Join(path, name))
		}
	}
}

// splitNames returns the names in a string or a list, passing over what is undefined.
func splitNames(v value.Value, separators string, depth int) (names []string) {
	switch {
	case v == nil || isA[*jinja.Undefined](v) || isOmit(v):
	case jinja.IsList(v):
		checkDepth(depth)
		for _, item := range jinja.Members(v) {
			names = append(names, splitNames(item, separators, depth+1)...)
		}
	default:
		names = splitAtAny(jinja.AsText(v), separators)
	}
	return names
}

// splitAtAny keeps empty parts, since an empty path stands for the usual places.
func splitAtAny(text, separators string) (parts []string) {
	for {
		end := strings.IndexAny(text, separators)
		if end < 0 {
			return append(parts, text)
		}
		parts = append(parts, text[:end])
		text = text[end+1:]
	}
}

func firstFound(c *jinja.Call) value.Value {
	r, s, folder := world(c), search{options: c.Keywords()}, ""
	if inLoop := c.In != nil; inLoop { // only that looks in files, templates or vars
		folder = cmp.Or(r.site.Folder, "files")
	} else {
		jinja.Plain(value.Tuple(slices.Concat(c.Args, c.Named))) // only a loop passes over what is undefined
	}
	s.add(c.Args, 0)
	if len(c.Args) == 0 {
		s.addFiles(c.Arg("files"))
	}
	for _, name := range s.candidates {
		if path, err := r.findFile(folder, name); err == nil {
			return jinja.NewList(filepath.Clean(path))
		}
	}
	if !flag(orElse(s.options.Field("skip"), c.Arg("skip")), false) {
		jinja.Fail("No file was found when using first_found.")
	}
	return jinja.NewList()
}
