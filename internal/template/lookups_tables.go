package template

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/configparser"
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
	dialect := configparser.Dialect{
		KeepCase:  flag(options.Field("case_sensitive"), false),
		BareNames: flag(orElse(options.Field("allow_no_value"), options.Field("allow_none")), false),
	}
	section := jinja.Must(dialect.Parse(text)).Section(name)
	if section == nil && name != configparser.Default {
		jinja.Fail("No section '%s' in the file", name)
	}
	section = cmp.Or(section, &configparser.Section{})
	get := func(option configparser.Option) value.Value {
		switch {
		case option.Bare:
			return nil
		case flag(options.Field("interpolation"), true):
			return jinja.Must(section.Interpolate(option.Text))
		}
		return option.Text
	}
	switch option, found := section.Get(key); {
	case flag(options.Field("re"), false):
		pattern := jinja.Must(renderer(c).engine.patterns.Compile(key, 0))
		for _, option := range section.Options {
			if jinja.Must(pattern.Match(option.Name)) != nil {
				items = append(items, get(option))
			}
		}
	case !found:
		items = flattenOnce([]value.Value{orElse(options.Field("default"), "")})
	case !option.Bare:
		items = append(items, get(option))
	}
	return items
}
