package secret

import (
	"math/big"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
)

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`) })

// Literals returns the parts of a template's text that rendering leaves as they are.
func Literals(template string) []string { return markup().Split(template, -1) }

// Texts returns the text of each string, number and date in v, but not of the keys. Of a template
// it returns the whole and the Literals.
func Texts(v value.Value) []string { return appendTexts(nil, v) }

func appendTexts(texts []string, v value.Value) []string {
	switch v := v.(type) {
	case *value.Template:
		return append(append(texts, v.Text), Literals(v.Text)...)
	case value.Tuple:
		for _, item := range v {
			texts = appendTexts(texts, item)
		}
	case *value.List:
		return appendTexts(texts, value.Tuple(v.Items()))
	case *value.Dict:
		for _, item := range v.All() {
			texts = appendTexts(texts, item)
		}
	default:
		if text, ok := scalarText(v); ok {
			return append(texts, text)
		}
	}
	return texts
}

// Paths returns the absolute paths among a task's arguments, and among the words of its command line.
func Paths(args *value.Dict) []string {
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\n\"'<>|;&()=", c) }
	words := strings.FieldsFunc(args.Text("_raw_params")+" "+args.Text("cmd"), isSeparator)
	var paths []string
	for _, text := range append(Texts(args), words...) {
		if path.IsAbs(text) {
			paths = append(paths, path.Clean(text))
		}
	}
	return paths
}

func scalarText(v value.Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case value.Bytes:
		return string(v), true
	case int, *big.Int, float64, value.Date, value.DateTime:
		return value.Str(v), true
	}
	return "", false
}

// Replace returns v with each string, number and date, in keys too, passed through replace as
// text. One that comes back as it was keeps its type. What is not yet rendered stays a template.
func Replace(v value.Value, replace func(string) string) value.Value {
	return replacer{text: replace, number: replace, key: replace}.value(v)
}

type replacer struct{ text, number, key func(string) string }

func (r replacer) value(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Template:
		return &value.Template{Text: r.text(v.Text), Pos: v.Pos}
	case value.Unknown:
		return value.Unknown{Task: r.text(v.Task)}
	case value.Tuple:
		return value.Tuple(r.items(v))
	case *value.List:
		return value.NewList(r.items(v.Items())...)
	case *value.Dict:
		if v == nil {
			return v
		}
		replaced := value.DictWithRoom(v.Len())
		for key, item := range v.All() {
			replaced.Set(replaceScalar(key, r.key), r.value(item))
		}
		return replaced
	case int, *big.Int, float64:
		return replaceScalar(v, r.number)
	}
	return replaceScalar(v, r.text)
}

func (r replacer) items(items []value.Value) []value.Value {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = r.value(item)
	}
	return items
}

func replaceScalar(v value.Value, replace func(string) string) value.Value {
	if text, ok := scalarText(v); ok {
		if replaced := replace(text); replaced != text {
			return replaced
		}
	}
	return v
}
