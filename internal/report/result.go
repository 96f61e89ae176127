package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/linediff"
	"fixpoint/internal/lib/yamlout"
)

// abridged is a result without what Ansible leaves out of its output.
func abridged(result *event.Result, verbosity int) *value.Dict {
	data, _ := withoutInternalKeys(result.Data).(*value.Dict)
	hidden := []string{"failed", "skipped", "exception", "warnings", "deprecations"}
	if verbosity < 3 {
		hidden = append(hidden, "invocation", "diff")
	}
	if cmp.Or(result.Module, result.Task.Module) == "ansible.builtin.debug" && !result.NoLog {
		if data.Has("msg") {
			return value.NewDict("msg", data.Get("msg"))
		}
		hidden = append(hidden, "changed", "invocation", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop")
	}
	for _, key := range hidden {
		data.Delete(key)
	}
	return data
}

// withoutInternalKeys copies data, leaving out at every depth the keys that Ansible keeps to itself.
func withoutInternalKeys(data value.Value) value.Value {
	members, isDict := data.(*value.Dict)
	if !isDict {
		return value.MapMembers(data, withoutInternalKeys)
	}
	kept := value.DictWithRoom(members.Len())
	for key, member := range members.All() {
		if name, _ := key.(string); !strings.HasPrefix(name, "_ansible_") {
			kept.Set(key, withoutInternalKeys(member))
		}
	}
	return kept
}

// dump writes a result in the format that the settings ask for.
func (s *Screen) dump(data *value.Dict, multiline bool) string {
	display := s.Config.Display
	pretty, _ := s.Config.Setting("default.pretty_results")
	if display.ResultFormat != "yaml" {
		style := value.JSONStyle{SortKeys: true, Multiline: multiline || pretty == true, Indent: strings.Repeat(" ", display.ResultIndent)}
		text, _ := style.Encode(data) // what JSON lacks is written as text
		return text
	}
	if pretty != false {
		data = withoutLines(data)
	}
	text, err := yamlout.Style{Indent: display.ResultIndent, SortKeys: true, LiteralLines: pretty != false}.Encode(data)
	if err != nil {
		text = value.Repr(data)
	}
	indent := strings.Repeat(" ", display.ResultIndent)
	return "\n" + indent + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+indent)
}

// withoutLines drops stdout_lines and stderr_lines, which YAML's blocks make redundant.
func withoutLines(data *value.Dict) *value.Dict {
	data = data.Copy()
	for _, stream := range []string{"stdout", "stderr"} {
		if data.Has(stream) && data.Has(stream+"_lines") {
			data.Set(stream+"_lines", "<omitted>")
		}
	}
	return data
}

// Diff renders diffs as Ansible prints them.
func (s *Screen) Diff(diffs []*value.Dict) string {
	var out strings.Builder
	for _, line := range DiffLinesOf(diffs, s.Config.Display.DiffContext) {
		out.WriteString(s.Paint(DiffColor(line), line) + "\n")
	}
	return out.String()
}

// DiffColor is the colour of a line of a diff.
func DiffColor(line string) Color {
	return map[byte]Color{'+': DiffAdd, '-': DiffRemove, '@': DiffLines}[(line + " ")[0]]
}

// DiffLinesOf returns the lines of unified diffs, made with the algorithm of Python's difflib.
func DiffLinesOf(diffs []*value.Dict, context int) []string {
	var out strings.Builder
	for _, diff := range diffs {
		for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
			if diff.Has(side[0] + "_binary") {
				fmt.Fprintf(&out, "diff skipped: %s file appears to be binary\n", side[1])
			}
			if limit, ok := diff.Lookup(side[0] + "_larger"); ok {
				fmt.Fprintf(&out, "diff skipped: %s file size is greater than %v\n", side[1], limit)
			}
		}
		if diff.Has("before") && diff.Has("after") {
			if hunks := linediff.Unified(sideLines(diff.Get("before")), sideLines(diff.Get("after")), context); hunks != "" {
				fmt.Fprintf(&out, "--- %s\n+++ %s\n%s\n", sideHeader(diff, "before"), sideHeader(diff, "after"), hunks)
			}
		}
		if prepared := diff.Text("prepared"); prepared != "" {
			out.WriteString(strings.TrimSuffix(prepared, "\n") + "\n")
		}
	}
	if out.Len() == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func sideHeader(diff *value.Dict, side string) string {
	if header, ok := diff.Lookup(side + "_header"); ok {
		return side + ": " + value.Str(header)
	}
	return side
}

func sideLines(side value.Value) []string {
	text := value.Str(cmp.Or(side, ""))
	if attributes, ok := side.(*value.Dict); ok {
		text, _ = value.NiceJSON().Encode(attributes)
		text += "\n"
	}
	lines := slices.Collect(strings.Lines(text))
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(text, "\n") {
		lines[last] += "\n\\ No newline at end of file\n"
	}
	return lines
}
