package manual

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
)

const width = 79

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(RV|[BCEILMOPRUV])\(((?:[^\\)]|\\.)+)\)`) })

// prose joins a description's paragraphs, and spells out the markup of Ansible's manuals.
func prose(v value.Value) []string {
	items := []value.Value{v}
	if list, ok := v.(*value.List); ok || v == nil {
		items = list.Items()
	}
	paragraphs := make([]string, len(items))
	for i, item := range items {
		paragraphs[i] = markup().ReplaceAllStringFunc(value.Str(item), func(found string) string {
			parts := markup().FindStringSubmatch(found)
			label, link, _ := strings.Cut(parts[2], ",")
			switch parts[1] {
			case "L":
				return label + " <" + strings.TrimSpace(link) + ">"
			case "R":
				return label
			case "U", "B", "I":
				return parts[2]
			}
			return "`" + parts[2] + "`"
		})
	}
	return paragraphs
}

func wrap(out *strings.Builder, indent string, paragraphs ...string) {
	for _, paragraph := range paragraphs {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(indent)+len(line)+len(word) >= width {
				out.WriteString(indent + line + "\n")
				line = ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		if line != "" {
			out.WriteString(indent + line + "\n")
		}
	}
}

func sortedNames(entries *value.Dict) []string { return slices.Sorted(slices.Values(entries.Names())) }

// facts lists what an option or return value says of itself beyond its description.
func facts(entry *value.Dict) (lines []string) {
	for _, key := range []string{"aliases", "choices", "default", "elements", "returned", "sample", "type"} {
		if v := entry.Get(key); v != nil {
			text, _ := value.JSONStyle{}.Encode(v)
			lines = append(lines, key+": "+strings.ReplaceAll(text, `"`, ""))
		}
	}
	return lines
}

func writeEntries(out *strings.Builder, indent string, entries *value.Dict) {
	for _, name := range sortedNames(entries) {
		entry, mark := entries.Dict(name), "-"
		if entry.Is("required") {
			mark = "="
		}
		fmt.Fprintf(out, "\n%s%s %s\n", indent, mark, name)
		wrap(out, indent+"    ", append(prose(entry.Get("description")), facts(entry)...)...)
		writeEntries(out, indent+"    ", cmp.Or(entry.Dict("suboptions"), entry.Dict("contains")))
	}
}

// Text is the page for a terminal.
func (p *Page) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "> MODULE %s (%s)\n\n", p.FQCN, cmp.Or(p.Path, "native"))
	wrap(&out, "  ", prose(p.Doc.Get("description"))...)
	if p.Doc.Is("options") {
		out.WriteString("\nOPTIONS (= indicates it is required):\n")
		writeEntries(&out, "", p.Doc.Dict("options"))
	}
	for _, section := range []string{"notes", "requirements", "author"} {
		if p.Doc.Is(section) {
			out.WriteString("\n" + strings.ToUpper(section) + ":\n")
			wrap(&out, "  ", prose(p.Doc.Get(section))...)
		}
	}
	if examples := strings.TrimSpace(p.Examples); examples != "" {
		out.WriteString("\nEXAMPLES:\n" + examples + "\n")
	}
	if p.Return.Len() > 0 {
		out.WriteString("\nRETURN VALUES:\n")
		writeEntries(&out, "", p.Return)
	}
	return out.String()
}

// Snippet is a task to start from.
func (p *Page) Snippet() string {
	var out strings.Builder
	fmt.Fprintf(&out, "- name: %s\n  %s:\n", value.Repr(p.Doc.Text("short_description")), p.FQCN)
	options := p.Doc.Dict("options")
	for _, name := range sortedNames(options) {
		about := strings.Join(strings.Fields(strings.Join(prose(options.Dict(name).Get("description")), " ")), " ")
		if options.Dict(name).Is("required") {
			about = "(required) " + about
		}
		fmt.Fprintf(&out, "    %-23s # %s\n", name+":", about)
	}
	return out.String()
}

// Reference is a Markdown page of every native module.
func Reference() string {
	var out strings.Builder
	out.WriteString("# Native modules\n\nThese run with no Python on the host. `make docs` writes this page from their declarations, and\n" +
		"`fixpoint doc NAME` shows one. Required options are bold. Every other module runs [through Python](python.md).\n")
	summaries := Natives()
	for _, name := range slices.Sorted(maps.Keys(summaries)) {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", name, summaries[name])
		if options := NativePage(name).Doc.Dict("options"); options.Len() > 0 {
			out.WriteString("\n| Option | Meaning | |\n|---|---|---|\n")
			writeRows(&out, options)
		}
	}
	return out.String()
}

func writeRows(out *strings.Builder, options *value.Dict) {
	cell := strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace
	for name := range options.Named() {
		entry := options.Dict(name)
		name = "`" + name + "`"
		if entry.Is("required") {
			name = "**" + name + "**"
		}
		fmt.Fprintf(out, "| %s | %s | %s |\n", name, cell(strings.Join(prose(entry.Get("description")), " ")), cell(strings.Join(facts(entry), "; ")))
	}
}
