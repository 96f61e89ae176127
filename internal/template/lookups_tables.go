package template

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func defineTableLookups(fs jinja.Funcs) {
	def := func(name, allowed string, parse func(string, *jinja.Dict, ...string) string, f func(c *jinja.Call, key string, options *jinja.Dict) []value.Value) {
		fs.Def(name, "* **", func(c *jinja.Call) value.Value {
			items := jinja.NewList()
			options := c.Keywords() // those of one term hold for the next
			for _, term := range c.Args {
				items.Append(f(c, parse(jinja.Str(term), options, strings.Fields(allowed)...), options)...)
			}
			return items
		})
	}
	def("csvfile", "col default delimiter encoding file keycol", parseOptions, csvLookup)
	def("ini", "allow_no_value allow_none case_sensitive default encoding file interpolation re section type", parsePhrases, iniLookup)
}

// parsePhrases is parseOptions where a value runs up to the next option, and quotes mean nothing.
func parsePhrases(term string, options *jinja.Dict, allowed ...string) (key string) {
	current := ""
	for word := range strings.FieldsSeq(term) {
		name, text, isOption := strings.Cut(word, "=")
		switch {
		case isOption && !slices.Contains(allowed, name):
			jinja.Fail("%s is not a valid option; there are: %s", name, strings.Join(allowed, ", "))
		case isOption:
			current = name
			options.Set(name, text)
		case current == "":
			key = strings.TrimPrefix(key+" "+word, " ")
		default:
			options.Set(current, option(options, current, "")+" "+word)
		}
	}
	return key
}

func option(options *jinja.Dict, name, fallback string) string {
	return jinja.Str(orElse(options.Field(name), fallback))
}

func readTable(c *jinja.Call, options *jinja.Dict, fallback string) string {
	text := jinja.Decode(readNamed(c, option(options, "file", fallback)), option(options, "encoding", "utf-8"), "strict")
	return strings.TrimPrefix(text, "\ufeff")
}

func csvLookup(c *jinja.Call, key string, options *jinja.Dict) []value.Value {
	delimiter := []rune(strings.NewReplacer("TAB", "\t", `\t`, "\t").Replace(option(options, "delimiter", "TAB")))
	if key == "" || len(delimiter) != 1 {
		jinja.Fail("a search key, and a delimiter of one character, are required")
	}
	reader := csv.NewReader(strings.NewReader(readTable(c, options, "ansible.csv")))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter[0], -1, true
	cell := func(row []string, name string, fallback int) value.Value {
		v := c.Run.Item(jinja.Strings(row), whole(options, name, fallback))
		if jinja.IsMarker(v) {
			jinja.Fail("a row has no column %d", whole(options, name, fallback))
		}
		return v
	}
	for _, row := range jinja.Must(reader.ReadAll()) {
		if cell(row, "keycol", 0) == key {
			return []value.Value{cell(row, "col", 1)}
		}
	}
	if options.Field("default") == nil {
		return nil
	}
	return flattenOnce([]value.Value{options.Field("default")})
}

func iniLookup(c *jinja.Call, key string, options *jinja.Dict) (items []value.Value) {
	text, name := readTable(c, options, "ansible.ini"), option(options, "section", "global")
	if option(options, "type", "ini") == "properties" {
		text, name = "[properties]\n"+text, "properties"
	}
	file := iniFile{
		keepCase: flag(options.Field("case_sensitive"), false),
		bareKeys: flag(orElse(options.Field("allow_no_value"), options.Field("allow_none")), false),
	}
	section := file.section(text, name)
	get := func(key string) value.Value {
		if text, ok := section.Get(key).(string); ok && flag(options.Field("interpolation"), true) {
			return file.interpolate(text, section, 0)
		}
		return section.Get(key)
	}
	switch {
	case flag(options.Field("re"), false):
		pattern := jinja.Must(renderer(c).engine.patterns.Compile(key, 0))
		for _, name := range section.Names() {
			if jinja.Must(pattern.Match(name)) != nil {
				items = append(items, get(name))
			}
		}
	case !section.Has(file.key(key)):
		items = flattenOnce([]value.Value{orElse(options.Field("default"), "")})
	case get(file.key(key)) != nil:
		items = append(items, get(file.key(key)))
	}
	return items
}

// An iniFile reads as Python's configparser does.
type iniFile struct{ keepCase, bareKeys bool }

func (f iniFile) key(name string) string {
	if f.keepCase {
		return name
	}
	return strings.ToLower(name)
}

// section returns the entries of one section, after those of [DEFAULT].
func (f iniFile) section(text, wanted string) *value.Dict {
	sections := value.NewDict()
	var current *value.Dict
	key, indent, gap := "", 0, ""
	for n, raw := range strings.Split(text, "\n") {
		line := strings.TrimSpace(raw)
		depth, separator := strings.Index(raw, line), strings.IndexAny(line, "=:")
		switch {
		case line == "":
			gap += "\n"
			continue
		case line[0] == '#' || line[0] == ';':
			continue
		case key != "" && depth > indent:
			current.Set(key, current.Text(key)+gap+"\n"+line)
			depth = indent
		case line[0] == '[' && strings.LastIndex(line, "]") > 1:
			name := line[1:strings.LastIndex(line, "]")]
			if sections.Has(name) && name != "DEFAULT" {
				jinja.Fail("line %d: section '%s' already exists", n+1, name)
			}
			current, key = cmp.Or(sections.Dict(name), value.NewDict()), ""
			sections.Set(name, current)
		case current == nil || separator == 0 || separator < 0 && !f.bareKeys:
			jinja.Fail("line %d is neither a section nor, within one, a name and a value", n+1)
		default:
			var v value.Value
			key = f.key(line)
			if separator > 0 {
				key, v = f.key(strings.TrimSpace(line[:separator])), strings.TrimSpace(line[separator+1:])
			}
			if current.Has(key) {
				jinja.Fail("line %d: Duplicate option '%s'", n+1, key)
			}
			current.Set(key, v)
		}
		indent, gap = depth, ""
	}
	if !slices.Contains(append(sections.Names(), "DEFAULT"), wanted) {
		jinja.Fail("No section '%s' in the file", wanted)
	}
	entries := sections.Dict("DEFAULT").Copy()
	entries.Update(sections.Dict(wanted))
	return entries
}

var iniReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(%|\([^)]+\)s)?`) })

func (f iniFile) interpolate(text string, section *value.Dict, depth int) string {
	const maxDepth = 10 // configparser's
	return iniReference().ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "%%" {
			return "%"
		}
		key := f.key(strings.TrimSuffix(strings.TrimPrefix(reference, "%("), ")s"))
		if reference == "%" || !section.Has(key) || depth >= maxDepth {
			jinja.Fail("'%%' must be followed by '%%', or by (name)s of another option; or pass interpolation=false")
		}
		expanded := f.interpolate(section.Text(key), section, depth+1)
		jinja.CheckText(len(expanded) * strings.Count(text, "%"))
		return expanded
	})
}
