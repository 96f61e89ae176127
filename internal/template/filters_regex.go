package template

import (
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/template/jinja"
)

func defineRegexFilters(fs jinja.Funcs) {
	fs.Def("regex_replace", "pattern? replacement? ignorecase? multiline? count? mandatory_count?", func(c *jinja.Call) value.Value {
		result, n, err := compile(c, "pattern").Sub(jinja.AsText(c.Or("replacement", "")), jinja.Str(c.In), c.Int("count", 0))
		jinja.Throw(err)
		jinja.CheckText(len(result))
		if wanted := c.Int("mandatory_count", 0); wanted != 0 && wanted != n {
			jinja.Fail("%s should match %d times, but matches %d times", jinja.Repr(c.Arg("pattern")), wanted, n)
		}
		return result
	})
	fs.Def("regex_findall", "regex multiline? ignorecase?", func(c *jinja.Call) value.Value {
		found := jinja.NewList()
		for _, groups := range jinja.Must(compile(c, "regex").FindAll(jinja.Str(c.In))) {
			if len(groups) == 1 {
				found.Append(groups[0])
			} else {
				found.Append(value.Tuple(value.ListOf(groups).Items()))
			}
		}
		return found
	})
	fs.Def("regex_search", "regex * **", regexSearch)
	fs.Def("regex_escape", "re_type?", func(c *jinja.Call) value.Value {
		switch kind := c.Text("re_type", "python"); kind {
		case "python":
			return pyre.Escape(jinja.Str(c.In))
		case "posix_basic":
			return strings.NewReplacer("]", `\]`, "[", `\[`, ".", `\.`, "^", `\^`, "$", `\$`, "*", `\*`, `\`, `\\`).Replace(jinja.Str(c.In))
		default:
			jinja.Fail("Invalid regex type (%s)", kind)
			return nil
		}
	})
}

// compile compiles the argument called name, with the flags that the call gives.
func compile(c *jinja.Call, name string) *pyre.Regexp {
	var flags pyre.Flags
	if c.Is("ignorecase") {
		flags |= pyre.IgnoreCase
	}
	if c.Is("multiline") {
		flags |= pyre.Multiline
	}
	return jinja.Must(renderer(c).engine.patterns.Compile(jinja.AsText(c.Or(name, "")), flags))
}

func regexSearch(c *jinja.Call) value.Value {
	pattern := compile(c, "regex")
	var groups []int
	for _, arg := range c.Rest() {
		reference, ok := strings.CutPrefix(jinja.AsText(arg), `\`)
		group, err := strconv.Atoi(reference)
		if name, isNamed := strings.CutPrefix(reference, "g<"); isNamed {
			group, err = pattern.Index(strings.TrimSuffix(name, ">")), nil
		}
		if !ok || err != nil {
			jinja.Fail("Unknown argument %s", jinja.Repr(arg))
		}
		groups = append(groups, group)
	}
	match := jinja.Must(pattern.Search(jinja.Str(c.In)))
	if match == nil {
		return nil
	}
	if groups == nil {
		return match.Text(0)
	}
	texts := make([]value.Value, len(groups))
	for i, group := range groups {
		if group < 0 || group > pattern.Groups() {
			jinja.Fail("no such group")
		}
		if text, ok := match.Group(group); ok {
			texts[i] = text
		}
	}
	return jinja.NewList(texts...)
}

func regexTest(c *jinja.Call, how string) value.Value {
	pattern, text := compile(c, "pattern"), jinja.Str(c.In)
	switch how {
	case "search":
		return jinja.Must(pattern.Contains(text))
	case "match":
		return jinja.Must(pattern.Match(text)) != nil
	case "fullmatch":
		return jinja.Must(pattern.FullMatch(text)) != nil
	}
	jinja.Fail("match_type must be match, search or fullmatch")
	return nil
}
