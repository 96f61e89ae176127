package template

import (
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/rawurl"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/template/jinja"
)

func defineTextFilters(fs jinja.Funcs) {
	fs.Def("split", "* **", func(c *jinja.Call) value.Value {
		jinja.AsText(c.In)
		return c.Forward(jinja.StringMethod("split"))
	})
	fs.Def("quote", "", func(c *jinja.Call) value.Value { return shlex.Quote(jinja.Str(orElse(c.In, ""))) })
	fs.Def("comment", "style? **", comment)
	fs.Def("urlsplit", "query? alias?", func(c *jinja.Call) value.Value {
		parts := splitURL(jinja.AsText(c.In))
		if !c.Is("query") {
			return parts
		}
		if !parts.Has(c.Arg("query")) {
			jinja.Fail("urlsplit: unknown URL component: %s", jinja.Str(c.Arg("query")))
		}
		return parts.Field(c.Arg("query"))
	})
	fs.Def("urldecode", "", func(c *jinja.Call) value.Value { return unquote(jinja.AsText(c.In)) })
}

func comment(c *jinja.Call) value.Value {
	style, ok := map[string][3]string{
		"plain": {"", "# ", ""}, "erlang": {"", "% ", ""}, "c": {"", "// ", ""},
		"cblock": {"/*", " * ", " */"}, "xml": {"<!--", " - ", "-->"},
	}[c.Text("style", "plain")]
	if !ok {
		jinja.Fail("Invalid style %s.", jinja.Repr(c.Arg("style")))
	}
	newline, decoration := c.Text("newline", "\n"), c.Text("decoration", style[1])
	bare := strings.TrimRight(decoration, " \t\n")
	var out strings.Builder
	if beginning := c.Text("beginning", style[0]); beginning != "" {
		out.WriteString(beginning + newline)
	}
	if prefix := c.Text("prefix", bare); prefix != "" {
		if prefix != newline {
			prefix += newline
		}
		out.WriteString(jinja.Repeat(prefix, whole(c.Keywords(), "prefix_count", 1)))
	}
	body := decoration + strings.ReplaceAll(jinja.AsText(c.In), newline, newline+decoration)
	out.WriteString(strings.ReplaceAll(body, decoration+newline, bare+newline))
	out.WriteString(jinja.Repeat(newline+c.Text("postfix", bare), c.Int("postfix_count", 1)))
	if end := c.Text("end", style[2]); end != "" {
		out.WriteString(newline + end)
	}
	return out.String()
}

// unquote is Python's unquote_plus.
func unquote(text string) string {
	return jinja.Decode(rawurl.Unescape(strings.ReplaceAll(text, "+", " ")), "utf-8", "replace")
}

// splitURL is Python's urlsplit, which unlike net/url accepts nearly anything and decodes nothing.
func splitURL(text string) *jinja.Dict {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeft(text, " "))
	scheme, rest, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	if !found || strings.IndexAny(scheme, letters) != 0 || strings.Trim(scheme, letters+"0123456789+-.") != "" {
		scheme, rest = "", text
	}
	netloc := ""
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		end := strings.IndexAny(after+"/", "/?#")
		netloc, rest = after[:end], after[end:]
	}
	rest, fragment, _ := strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	var username, password value.Value
	at := strings.LastIndexByte(netloc, '@')
	if at >= 0 {
		name, secret, hasPassword := strings.Cut(netloc[:at], ":")
		username = name
		if hasPassword {
			password = secret
		}
	}
	hostname, port := splitHost(netloc[at+1:])
	return jinja.NewDict("fragment", fragment, "hostname", hostname, "netloc", netloc, "password", password,
		"path", path, "port", port, "query", query, "scheme", scheme, "username", username)
}

func splitHost(text string) (hostname, port value.Value) {
	name, digits, _ := strings.Cut(text, ":")
	if _, bracketed, ok := strings.Cut(text, "["); ok {
		name, digits, ok = strings.Cut(bracketed, "]")
		if !ok {
			jinja.Fail("Invalid IPv6 URL")
		}
		_, digits, _ = strings.Cut(digits, ":")
	}
	if name != "" {
		hostname = strings.ToLower(name)
	}
	if digits != "" {
		n, err := strconv.ParseUint(digits, 10, 16)
		port = int(n)
		if err != nil {
			jinja.Fail("%s is not a port", value.Repr(digits))
		}
	}
	return hostname, port
}

func hasScheme(c *jinja.Call) value.Value {
	parts := splitURL(jinja.AsText(c.In))
	return !c.Is("schemes") || slices.Contains(jinja.Items(c.Arg("schemes")), parts.Field("scheme"))
}
