package template

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func defineListLookups(fs jinja.Funcs) {
	def := func(names string, f func(c *jinja.Call) []value.Value) {
		fs.Def(names, "* **", func(c *jinja.Call) value.Value { return jinja.NewList(f(c)...) })
	}
	def("list", func(c *jinja.Call) []value.Value { return c.Args })
	def("items", func(c *jinja.Call) []value.Value { return flattenOnce(c.Args) })
	def("indexed_items", func(c *jinja.Call) (items []value.Value) {
		for i, item := range flattenOnce(c.Args) {
			items = append(items, value.Tuple{i, item})
		}
		return items
	})
	def("flattened community.general.flattened", func(c *jinja.Call) []value.Value { return flattened(nil, c.Args, 0) })
	def("dict", func(c *jinja.Call) (items []value.Value) {
		for _, term := range c.Args {
			if _, ok := term.(*jinja.Dict); !ok {
				jinja.Fail("the 'dict' lookup plugin expects a dictionary, got '%s'", value.TypeName(term))
			}
			items = append(items, dictToItems(term, "key", "value")...)
		}
		return items
	})
	def("nested cartesian community.general.cartesian", func(c *jinja.Call) []value.Value { return flatRows(product(termLists(c))) })
	def("together", func(c *jinja.Call) []value.Value { return flatRows(zip(termLists(c), true, nil)) })
	def("subelements", subelementsLookup)
	def("sequence", sequence)
	def("random_choice", func(c *jinja.Call) []value.Value {
		if len(c.Args) == 0 {
			return nil
		}
		return []value.Value{c.Args[rand.IntN(len(c.Args))]}
	})
}

func flattenOnce(terms []value.Value) (items []value.Value) {
	for _, term := range terms {
		switch term.(type) {
		case *jinja.List, value.Tuple:
			items = append(items, jinja.Members(term)...)
		default:
			items = append(items, term)
		}
	}
	return items
}

// flattened differs from the filter: it keeps None, and stops reading a list at the text None or null.
func flattened(items, terms []value.Value, depth int) []value.Value {
	checkDepth(depth)
	for _, term := range terms {
		if term == "None" || term == "null" {
			break
		}
		if list, ok := term.(*jinja.List); ok {
			items = flattened(items, jinja.Items(list), depth+1)
		} else {
			items = append(items, term)
		}
		jinja.CheckItems(len(items))
	}
	return items
}

func termLists(c *jinja.Call) [][]value.Value {
	if len(c.Args) == 0 {
		jinja.Fail("at least one list is required")
	}
	lists := make([][]value.Value, len(c.Args))
	for i, term := range c.Args {
		lists[i] = jinja.Members(term)
	}
	return lists
}

func flatRows(rows []value.Value) []value.Value {
	for i, row := range rows {
		rows[i] = jinja.NewList(flattenOnce(row.(value.Tuple))...)
	}
	return rows
}

func subelementsLookup(c *jinja.Call) (items []value.Value) {
	if len(c.Args) < 2 || len(c.Args) > 3 || !isA[string](c.Args[1]) || !isA[*jinja.Dict](c.Args[0]) && !jinja.IsList(c.Args[0]) {
		jinja.Fail("subelements lookup expects a list or a dict, the name of a subkey, and optionally a dict of flags")
	}
	if d, ok := c.Args[0].(*jinja.Dict); ok && wasSkipped(d) {
		return nil
	}
	skipMissing := len(c.Args) == 3 && flag(jinja.AsDict(c.Args[2]).Field("skip_missing"), false)
	path := strings.Split(c.Args[1].(string), ".")
	for _, element := range elementsOf(c.Args[0]) {
		if wasSkipped(jinja.AsDict(element)) {
			continue
		}
		parent := jinja.AsDict(element).Copy()
		for _, sub := range takeSubelements(parent, path, skipMissing) {
			items = append(items, value.Tuple{parent, sub})
		}
	}
	return items
}

// wasSkipped reports whether d has the key skipped, with any value but false.
func wasSkipped(d *jinja.Dict) bool {
	skipped, has := d.Get("skipped")
	flag, isFlag := skipped.(bool)
	return has && (!isFlag || flag)
}

// takeSubelements removes the list at path from d and returns its items.
func takeSubelements(d *jinja.Dict, path []string, skipMissing bool) []value.Value {
	member := d.Field(path[0])
	switch {
	case skipMissing && (!d.Has(path[0]) || len(path) > 1 && !isA[*jinja.Dict](member)):
		return nil
	case !d.Has(path[0]):
		jinja.Fail("could not find '%s' key in iterated item '%s'", path[0], jinja.Repr(d))
	case len(path) > 1:
		inner := jinja.AsDict(member).Copy()
		d.Set(path[0], inner)
		return takeSubelements(inner, path[1:], skipMissing)
	case !isA[*jinja.List](member):
		jinja.Fail("the key %s should point to a list, got '%s'", path[0], jinja.Str(member))
	}
	d.Delete(path[0])
	return jinja.Members(member)
}

var sequenceShortcut = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:((?:0?x?[0-9a-f]+))-)?(0?x?[0-9a-f]+)(?:/(0?x?[0-9a-f]+))?(?::(.+))?$`)
})

func sequence(c *jinja.Call) (items []value.Value) {
	terms := c.Args
	if len(terms) == 0 && len(c.Names) > 0 {
		terms = []value.Value{""}
	}
	for _, term := range terms {
		options := c.Keywords()
		if parts := sequenceShortcut().FindStringSubmatch(jinja.Str(term)); parts != nil {
			for i, name := range []string{"start", "end", "stride", "format"} {
				if parts[i+1] != "" {
					options.Set(name, parts[i+1])
				}
			}
		} else if rest := parseOptions(jinja.Str(term), options, "start", "end", "count", "stride", "format"); rest != "" {
			jinja.Fail("unrecognized arguments to with_sequence: %s", rest)
		}
		format := jinja.Str(orElse(options.Field("format"), "%d"))
		if strings.Count(format, "%") != 1 {
			jinja.Fail("bad formatting string: %s", format)
		}
		for _, n := range jinja.Items(sequenceRange(options)) {
			items = append(items, jinja.Percent(format, n))
		}
	}
	return items
}

func orElse(v, fallback value.Value) value.Value {
	if v == nil {
		return fallback
	}
	return v
}

// whole reads a lookup's integer option, which may be text.
func whole(options *jinja.Dict, name string, fallback int) int {
	v := orElse(options.Field(name), fallback)
	n, ok := jinja.ParseInt(strings.TrimSuffix(jinja.Str(v), ".0"), 10)
	if !ok {
		jinja.Fail("can't parse %s=%s as integer", name, jinja.Str(v))
	}
	return jinja.AsInt(n)
}

func sequenceRange(options *jinja.Dict) jinja.Range {
	start, end, stride := whole(options, "start", 1), whole(options, "end", 0), whole(options, "stride", 1)
	count, hasCount := whole(options, "count", 0), options.Field("count") != nil
	if hasCount {
		end = start + count*stride - 1 // backwards that gives more than count, as in Ansible
	}
	switch {
	case hasCount == (options.Field("end") != nil):
		jinja.Fail("must specify either count or end in with_sequence")
	case stride == 0 || hasCount && count <= 0:
		return jinja.Range{Step: 1}
	case stride > 0 && end < start:
		jinja.Fail("to count backwards make stride negative")
	case stride < 0 && end > start:
		jinja.Fail("to count forward don't make stride negative")
	}
	return jinja.Range{Start: start, Stop: end + max(-1, min(1, stride)), Step: stride}
}

var optionWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`) })

// parseOptions moves a term's name=value words into options, and returns the other words.
func parseOptions(term string, options *jinja.Dict, allowed ...string) string {
	var rest []string
	for _, word := range optionWords().FindAllString(term, -1) {
		name, text, found := strings.Cut(word, "=")
		switch {
		case !found || name == "":
			rest = append(rest, word)
			continue
		case !slices.Contains(allowed, name):
			jinja.Fail("%s is not a valid option; there are: %s", name, strings.Join(allowed, ", "))
		case len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\''):
			text = text[1 : len(text)-1]
		}
		options.Set(name, strings.NewReplacer(`\t`, "\t", `\n`, "\n", `\\`, `\`).Replace(text))
	}
	return strings.Join(rest, " ")
}
