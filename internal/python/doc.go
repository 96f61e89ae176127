package python

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// A Doc is what a module says of itself.
type Doc struct {
	Documentation *value.Dict // with its fragments merged in; nil if it has none
	Examples      string
	Return        *value.Dict
}

// literal returns the string that Python code assigns to name, without running the code.
func literal(code, name string) string {
	for offset := 0; ; {
		at := strings.Index(code[offset:], name)
		if at < 0 {
			return ""
		}
		before := code[strings.LastIndexByte(code[:offset+at], '\n')+1 : offset+at]
		offset += at + len(name)
		rest, assigned := strings.CutPrefix(strings.TrimLeft(code[offset:], " "), "=")
		if !assigned || strings.TrimSpace(before) != "" {
			continue
		}
		rest = strings.TrimLeft(rest, " (\\\r\n")
		quoted := strings.TrimLeft(rest, "rRuU")
		raw := strings.ContainsAny(rest[:len(rest)-len(quoted)], "rR")
		for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
			if body, ok := strings.CutPrefix(quoted, quote); ok {
				return unquote(body, quote, raw)
			}
		}
	}
}

func unquote(body, quote string, raw bool) string {
	end := 0
	for ; end < len(body) && !strings.HasPrefix(body[end:], quote); end++ {
		if body[end] == '\\' {
			end++
		}
	}
	text := body[:min(end, len(body))]
	if raw {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\'`, `'`, `\"`, `"`, "\\\n", "").Replace(text)
}

func parseBlock(code, name, path string) (*value.Dict, error) {
	parsed, err := source.ParseYAML(literal(code, name), path+" ("+name+")")
	block, _ := parsed.(*value.Dict)
	return block, err
}

// sidecar returns the YAML file beside a module that documents it instead, or "".
func (m *Module) sidecar() string {
	stem := strings.TrimSuffix(m.Path, filepath.Ext(m.Path))
	for _, extension := range []string{".yml", ".yaml"} {
		if isFile(stem + extension) {
			return stem + extension
		}
	}
	return ""
}

// Summary returns the module's short description, or "". It is quick enough for a list of thousands.
func (m *Module) Summary() string {
	code, _ := os.ReadFile(cmp.Or(m.sidecar(), m.Path))
	_, rest, found := strings.Cut(string(code), "short_description:")
	if !found {
		return ""
	}
	var lines []string
	for line := range strings.Lines(rest) {
		key, _, isEntry := strings.Cut(strings.TrimSpace(line), ":")
		startsEntry := isEntry && !strings.Contains(key, " ")
		ends := startsEntry || !strings.HasPrefix(line, " ")
		if len(lines) > 0 && ends {
			break
		}
		lines = append(lines, line)
	}
	parsed, _ := source.ParseYAML("text:"+strings.Join(lines, ""), m.Path)
	entry, _ := parsed.(*value.Dict)
	return strings.Join(strings.Fields(cmp.Or(entry.Text("text"), lines[0])), " ")
}

// Doc reads the module's DOCUMENTATION, EXAMPLES and RETURN.
func (m *Module) Doc() (*Doc, error) {
	content, err := os.ReadFile(cmp.Or(m.sidecar(), m.Path))
	if err != nil {
		return nil, err
	}
	code, doc := string(content), &Doc{}
	if m.sidecar() != "" {
		parsed, parseErr := source.ParseYAML(code, m.sidecar())
		all, _ := parsed.(*value.Dict)
		doc = &Doc{all.Dict("DOCUMENTATION"), all.Text("EXAMPLES"), all.Dict("RETURN")}
		err = parseErr
	} else {
		var returnErr error
		doc.Examples = literal(code, "EXAMPLES")
		doc.Return, returnErr = parseBlock(code, "RETURN", m.Path)
		doc.Documentation, err = parseBlock(code, "DOCUMENTATION", m.Path)
		err = cmp.Or(err, returnErr)
	}
	if err != nil {
		return nil, err
	}
	fragments, _ := doc.Documentation.Delete("extends_documentation_fragment")
	for _, name := range names(fragments) {
		fragment, err := m.finder.fragment(name)
		if err != nil {
			return nil, err
		}
		merge(doc.Documentation, fragment, 2)
	}
	return doc, nil
}

// fragment reads a piece of shared documentation: a file, or after one more dot a block in it.
// Without Ansible installed its own fragments are missing, and are left out.
func (f *Finder) fragment(name string) (*value.Dict, error) {
	block := "DOCUMENTATION"
	path := f.fragmentFile(name)
	if path == "" && strings.Contains(name, ".") {
		path = f.fragmentFile(parentOf(name))
		block = strings.ToUpper(name[len(parentOf(name))+1:])
	}
	if path == "" {
		if f.Installation() == nil {
			return nil, nil
		}
		return nil, fmt.Errorf("unknown documentation fragment %s", name)
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseBlock(string(code), block, path)
}

func (f *Finder) fragmentFile(fqcn string) string {
	for range maxRedirects {
		collection, name := Split(fqcn)
		if collection == "" {
			if path := f.own("doc_fragments", "DOC_FRAGMENT_PLUGIN_PATH", name); path != "" {
				return path
			}
			collection = builtin
		}
		if path := f.file(f.pluginDir(collection, "doc_fragments"), name); path != "" {
			return path
		}
		routes, err := f.routing(collection)
		if err != nil {
			return ""
		}
		fqcn = routes.route("doc_fragments", name).redirect
		if fqcn == "" {
			return ""
		}
	}
	return ""
}

// merge adds to doc what only the fragment has, down to the keys of each option. Notes and other
// lists at the top are joined.
func merge(doc, fragment *value.Dict, depth int) {
	for name, extra := range fragment.Named() {
		more, isDict := extra.(*value.Dict)
		switch own := doc.Get(name); {
		case own == nil:
			doc.Set(name, extra)
		case isDict && doc.Dict(name) != nil && depth > 0:
			merge(doc.Dict(name), more, depth-1)
		case depth == 2 && doc.List(name) != nil:
			doc.Set(name, value.NewList(slices.Concat(doc.List(name).Items(), fragment.List(name).Items())...))
		}
	}
}

// Doc reads the documentation of the plugin at path.
func (f *Finder) Doc(path string) (*Doc, error) { return (&Module{Path: path, finder: f}).Doc() }
