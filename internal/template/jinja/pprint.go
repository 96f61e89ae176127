package jinja

import (
	"strings"

	"fixpoint/internal/core/value"
)

const prettyWidth = 80

// pretty is Python's pprint.pformat, from column indent and with room kept after it. As in Ansible,
// whose lists and dicts pprint does not recognise, only strings and tuples are broken into lines.
func pretty(v Value, indent, reserved int, top bool) string {
	flat := value.Repr(v)
	if length(flat) <= prettyWidth-indent-reserved {
		return flat
	}
	if text, ok := v.(string); ok {
		return prettyString(text, indent, reserved, top)
	}
	tuple, ok := v.(value.Tuple)
	if !ok {
		return flat
	}
	lines := make([]string, len(tuple))
	closer := Repeat(",", AsInt(len(tuple) == 1)) + ")"
	for i, item := range tuple {
		after := 1
		if i == len(tuple)-1 {
			after = reserved + len(closer)
		}
		lines[i] = pretty(item, indent+1, after, false)
	}
	return "(" + strings.Join(lines, ",\n"+Repeat(" ", indent+1)) + closer
}

func prettyString(text string, indent, reserved int, top bool) string {
	indent += AsInt(top)
	reserved += AsInt(top)
	var chunks []string
	lines := SplitLines(text, true)
	for i, line := range lines {
		current := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, func(r rune) bool { return !isSpace(r) }), isSpace)
			word := line[:len(line)-len(rest)]
			room := prettyWidth - indent - reserved*AsInt(rest == "" && i == len(lines)-1)
			if current != "" && length(value.Repr(current+word)) > room {
				chunks = append(chunks, value.Repr(current))
				current = ""
			}
			current += word
			line = rest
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
