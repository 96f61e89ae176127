package jinja

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
)

func escape(v Value) Markup {
	if safe, ok := v.(Markup); ok {
		return safe
	}
	return Markup(html.EscapeString(Str(v)))
}

var tags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->|<.*?>`) })

func defineHTMLFilters(fs Funcs) {
	fs.Def("escape e", "", func(c *Call) Value { return escape(c.In) })
	fs.Def("forceescape", "", func(c *Call) Value { return escape(Str(c.In)) })
	fs.Def("safe", "", func(c *Call) Value { return Markup(Str(c.In)) })
	fs.Def("striptags", "", func(c *Call) Value {
		return html.UnescapeString(strings.Join(strings.Fields(tags().ReplaceAllString(Str(c.In), "")), " "))
	})
	fs.Def("tojson", "indent?", func(c *Call) Value {
		style := JSONIndent(c.Arg("indent"))
		style.SortKeys = true
		style.ASCII = true
		return Markup(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(Must(style.Encode(Plain(c.In)))))
	})
	fs.Def("urlencode", "", urlencode)
	fs.Def("xmlattr", "autospace?", xmlAttributes)
	fs.Def("urlize", "trim_url_limit? nofollow? target? rel? extra_schemes?", urlize)
}

// JSONIndent returns the style of Python's json.dumps(indent=indent).
func JSONIndent(indent Value) value.JSONStyle {
	text, ok := Text(indent)
	if !ok && indent != nil {
		text = Repeat(" ", min(AsInt(indent), 1000))
	}
	return value.JSONStyle{Multiline: indent != nil, Indent: text}
}

func urlencode(c *Call) Value {
	if _, isText := Text(c.In); isText || !IsIterable(c.In) {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(Str(c.In)))
	}
	pairs := Items(c.In)
	if d, ok := c.In.(*Dict); ok {
		pairs = Pairs(d)
	}
	var parts []string
	for _, item := range pairs {
		pair := Items(item)
		if len(pair) != 2 {
			Fail("expected pairs of a name and a value")
		}
		parts = append(parts, url.QueryEscape(Str(pair[0]))+"="+url.QueryEscape(Str(pair[1])))
	}
	return strings.Join(parts, "&")
}

func xmlAttributes(c *Call) Value {
	text := ""
	for key, v := range AsDict(c.In).All() {
		if v == nil {
			continue
		}
		if strings.ContainsAny(AsText(key), " \t\n\r\f\v/>=") {
			Fail("Invalid character in attribute name: %s", Repr(key))
		}
		text += " " + string(escape(key)) + `="` + string(escape(v)) + `"`
	}
	if !Truth(c.Or("autospace", true)) {
		return strings.TrimPrefix(text, " ")
	}
	return text
}

type linkPatterns struct{ word, parts, web, mail *regexp.Regexp }

var links = sync.OnceValue(func() linkPatterns {
	const (
		named   = `(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`
		common  = `([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		numeric = `https?://(\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\])`
	)
	return linkPatterns{
		word:  regexp.MustCompile(`\S+`),
		parts: regexp.MustCompile(`^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`),
		web:   regexp.MustCompile(`(?i)^(` + named + `|` + common + `|` + numeric + `)(:\d{1,5})?([/?#]\S*)?$`),
		mail:  regexp.MustCompile(`^(mailto:)?([^\s:@][^\s:]*@\w[\w.-]*\.\w+)$`),
	}
})

func urlize(c *Call) Value {
	relations := append(strings.Fields(c.Text("rel", "")), "noopener")
	if c.Is("nofollow") {
		relations = append(relations, "nofollow")
	}
	sorted := SortBy(NewSet(Strings(relations).items).Items, false, Need)
	attributes := ` rel="` + string(escape(joinTexts(sorted, " "))) + `"`
	if c.Is("target") {
		attributes += ` target="` + string(escape(c.Arg("target"))) + `"`
	}
	return links().word.ReplaceAllStringFunc(string(escape(c.In)), func(word string) string {
		parts := links().parts.FindStringSubmatch(word)
		middle, tail := parts[2], parts[3]
		for strings.Count(middle, "(") > strings.Count(middle, ")") && strings.Contains(tail, ")") {
			end := strings.Index(tail, ")") + 1
			middle += tail[:end]
			tail = tail[end:]
		}
		return parts[1] + link(c, middle, attributes) + tail
	})
}

func link(c *Call, text, attributes string) string {
	if links().web.MatchString(text) {
		target, shown := text, text
		if !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
			target = "https://" + text
		}
		if limit := c.Int("trim_url_limit", len(text)); length(text) > limit {
			shown = AsText(Slice(text, nil, limit, nil)) + "..."
		}
		return `<a href="` + target + `"` + attributes + `>` + shown + `</a>`
	}
	if mail := links().mail.FindStringSubmatch(text); mail != nil && !strings.HasPrefix(text, "www.") {
		return `<a href="mailto:` + mail[2] + `">` + mail[2] + `</a>`
	}
	if c.Is("extra_schemes") {
		for _, scheme := range Items(c.Arg("extra_schemes")) {
			if text != scheme && strings.HasPrefix(text, AsText(scheme)) {
				return `<a href="` + text + `"` + attributes + `>` + text + `</a>`
			}
		}
	}
	return text
}
