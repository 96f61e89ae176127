package jinja

import (
	"slices"
	"strings"

	"fixpoint/internal/value"
)

const prettyWidth = 80

// prettyPrint is Python's pprint.pformat.
func prettyPrint(data Value) string { return pretty(withSortedKeys(data), 0, 0, true) }

func withSortedKeys(v Value) Value {
	each := func(items []Value) []Value {
		items = slices.Clone(items)
		for i := range items {
			items[i] = withSortedKeys(items[i])
		}
		return items
	}
	switch v := v.(type) {
	case *value.List:
		return value.NewList(each(v.Items())...)
	case value.Tuple:
		return value.Tuple(each(v))
	case *value.Dict:
		sorted := value.NewDict()
		// Keys that cannot be compared go by the name of their type.
		for _, key := range SortBy(Members(Adopt(v, nil)), false, func(key Value) Value { return value.Tuple{value.TypeName(key), key} }) {
			item, _ := v.LookupKey(key)
			sorted.Set(key, withSortedKeys(item))
		}
		return sorted
	}
	return v
}

// pretty lays v out from column indent, leaving room for reserved characters after it.
func pretty(v Value, indent, reserved int, top bool) string {
	flat := value.Repr(v)
	if length(flat) <= prettyWidth-indent-reserved {
		return flat
	}
	var lines []string
	add := func(label string, item Value, last bool, closer string) {
		after := 1
		if last {
			after = reserved + len(closer)
		}
		lines = append(lines, label+pretty(item, indent+1+length(label), after, false))
	}
	closer := flat[len(flat)-1:]
	switch v := v.(type) {
	case string:
		return prettyString(v, indent, reserved, top)
	case *value.Dict:
		for key, item := range v.All() {
			add(value.Repr(key)+": ", item, len(lines) == v.Len()-1, closer)
		}
	case *value.List:
		for i, item := range v.All() {
			add("", item, i == v.Len()-1, closer)
		}
	case value.Tuple:
		closer = Repeat(",", AsInt(len(v) == 1)) + closer
		for i, item := range v {
			add("", item, i == len(v)-1, closer)
		}
	default:
		return flat
	}
	return flat[:1] + strings.Join(lines, ",\n"+Repeat(" ", indent+1)) + closer
}

func prettyString(text string, indent, reserved int, top bool) string {
	indent, reserved = indent+AsInt(top), reserved+AsInt(top)
	var chunks []string
	lines := SplitLines(text, true)
	for i, line := range lines {
		current := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, func(r rune) bool { return !isSpace(r) }), isSpace)
			word := line[:len(line)-len(rest)]
			room := prettyWidth - indent - reserved*AsInt(rest == "" && i == len(lines)-1)
			if current != "" && length(value.Repr(current+word)) > room {
				chunks, current = append(chunks, value.Repr(current)), ""
			}
			current, line = current+word, rest
		}
		chunks = append(chunks, value.Repr(current))
	}
	if len(chunks) <= 1 {
		return value.Repr(text)
	}
	joined := strings.Join(chunks, "\n"+Repeat(" ", indent))
	if top {
		return "(" + joined + ")"
	}
	return joined
}
