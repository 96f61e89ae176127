package template

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/template/jinja"
)

func definePathFilters(fs jinja.Funcs) {
	def := func(name, params string, f func(c *jinja.Call, p string) value.Value) {
		fs.Def(name, params, func(c *jinja.Call) value.Value { return f(c, jinja.AsText(c.In)) })
	}
	for name, f := range map[string]func(string) string{
		"basename": pypath.Base, "dirname": pypath.Dir, "normpath": normalPath, "win_basename": windowsBasename, "win_dirname": windowsDirname,
	} {
		def(name, "", func(_ *jinja.Call, p string) value.Value { return f(p) })
	}
	def("win_splitdrive", "", func(_ *jinja.Call, p string) value.Value { return value.Tuple{drive(p), p[len(drive(p)):]} })
	def("expanduser", "", func(c *jinja.Call, p string) value.Value { return renderer(c).engine.ExpandUser(p) })
	def("expandvars", "", func(c *jinja.Call, p string) value.Value {
		engine := renderer(c).engine
		text := engine.ExpandVars(p)
		if text != p {
			engine.options.Secrets.Fetched().Add(text)
		}
		return text
	})
	def("fileglob", "@", func(c *jinja.Call, p string) value.Value { return jinja.Strings(world(c).engine.glob(p)) })
	def("realpath", "@ strict?", func(c *jinja.Call, p string) value.Value {
		real := realPath("/", world(c).engine.absolute(p), new(maxLinks))
		if c.Is("strict") {
			jinja.Must(os.Stat(real))
		}
		return real
	})
	def("relpath", "start?", func(c *jinja.Call, p string) value.Value {
		e := renderer(c).engine
		target, start := pathParts(path.Clean(e.absolute(p))), pathParts(path.Clean(e.absolute(c.Text("start", "."))))
		shared := len(commonStart(target, start))
		return path.Join(".", strings.Repeat("../", len(start)-shared), path.Join(target[shared:]...))
	})
	def("splitext", "", func(_ *jinja.Call, p string) value.Value {
		extension := path.Ext(strings.TrimLeft(pypath.Base(p), "."))
		return value.Tuple{strings.TrimSuffix(p, extension), extension}
	})
	fs.Def("path_join", "", func(c *jinja.Call) value.Value {
		if !jinja.IsList(c.In) {
			return jinja.AsText(c.In)
		}
		joined := ""
		for _, part := range jinja.Items(c.In) {
			joined = pypath.Join(joined, jinja.AsText(part))
		}
		return joined
	})
	fs.Def("commonpath", "", commonPath)
}

// withoutFinal removes separators from the end of p, unless they are all of it.
func withoutFinal(p, separators string) string {
	if trimmed := strings.TrimRight(p, separators); trimmed != "" {
		return trimmed
	}
	return p
}

func normalPath(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func pathParts(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(part string) bool { return part == "" || part == "." })
}

func commonStart(a, b []string) []string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

func commonPath(c *jinja.Call) value.Value {
	if !jinja.IsList(c.In) || jinja.Len(c.In) == 0 {
		jinja.Fail("commonpath expects a list of paths")
	}
	first := jinja.AsText(jinja.Items(c.In)[0])
	shared := pathParts(first)
	for _, other := range jinja.Items(c.In) {
		if path.IsAbs(jinja.AsText(other)) != path.IsAbs(first) {
			jinja.Fail("Can't mix absolute and relative paths")
		}
		shared = commonStart(shared, pathParts(jinja.AsText(other)))
	}
	if path.IsAbs(first) {
		return "/" + strings.Join(shared, "/")
	}
	return strings.Join(shared, "/")
}

const maxLinks = 40

// realPath follows the links in p, starting from a real folder. The path need not exist.
func realPath(from, p string, linksLeft *int) string {
	if path.IsAbs(p) {
		from = "/"
	}
	for _, part := range pathParts(p) {
		next := path.Join(from, part)
		if target, err := os.Readlink(next); err == nil && *linksLeft > 0 {
			*linksLeft--
			next = realPath(from, target, linksLeft)
		}
		from = next
	}
	return from
}

var environmentReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{[^}]*\})`) })

// ExpandVars is Python's os.path.expandvars, with the run's own environment.
func (e *Engine) ExpandVars(text string) string {
	return environmentReference().ReplaceAllStringFunc(text, func(reference string) string {
		if v, ok := e.getenv(strings.Trim(reference[1:], "{}")); ok {
			return v
		}
		return reference
	})
}

// drive returns the C: or \\server\share that a Windows path starts with.
func drive(p string) string {
	slashed := strings.ReplaceAll(p, `\`, "/")
	if rest, ok := strings.CutPrefix(slashed, "//"); ok {
		parts := strings.SplitN(rest, "/", 3)
		return p[:2+len(strings.Join(parts[:min(2, len(parts))], "/"))]
	}
	if len(p) > 1 && p[1] == ':' {
		return p[:2]
	}
	return ""
}

func windowsBasename(p string) string {
	p = p[len(drive(p)):]
	return p[strings.LastIndexAny(p, `\/`)+1:]
}

func windowsDirname(p string) string {
	return drive(p) + withoutFinal(strings.TrimSuffix(p[len(drive(p)):], windowsBasename(p)), `\/`)
}
