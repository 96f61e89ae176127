package verify

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
)

const maxDiffLines = 60

func describe(c change.Change) Alteration {
	a := Alteration{Kind: string(c.Kind), Name: c.Name, Detail: detail(c), Diff: report.ContentDiff(c, 2)}
	if c.Kind == change.Unit {
		a.Kind = "service"
	}
	if more := len(a.Diff) - maxDiffLines; more > 0 {
		a.Diff = append(a.Diff[:maxDiffLines], fmt.Sprintf("(%d more lines)", more))
	}
	return a
}

func detail(c change.Change) string {
	if _, exists := c.Exists(); c.Alters(change.ExistsFacet) && exists {
		return "created"
	} else if c.Alters(change.ExistsFacet) {
		return "removed"
	}
	var details []string
	if c.Kind == change.Unit && c.Unit.After.Bounced != "" {
		details = append(details, c.Unit.After.Bounced+"ed")
	}
	for _, facet := range c.Differences() {
		text := facet.String()
		if facet.Name == change.ContentFacet && c.Kind == change.File && c.File.Before.Size != c.File.After.Size {
			text += fmt.Sprintf(", %d → %d bytes", c.File.Before.Size, c.File.After.Size)
		}
		details = append(details, text)
	}
	return cmp.Or(strings.Join(details, ", "), "written")
}

// message says why an item failed.
func (it *item) message() string {
	said := strings.TrimSpace(strings.TrimPrefix(it.data.Text("msg"), "Task failed: "))
	if more := strings.TrimSpace(cmp.Or(it.data.Text("stderr"), it.data.Text("stdout"))); more != "" && !strings.Contains(said, more) {
		said = strings.TrimPrefix(said+": "+more, "non-zero return code: ")
	}
	if len(said) > 2000 {
		said = strings.ToValidUTF8(said[:2000], "") + "…"
	}
	return cmp.Or(said, it.data.Text("censored"), "it failed")
}

// written returns a value as the project has it, with its templates as text. ok is false if it holds a vault value.
func written(v value.Value) (source value.Value, ok bool) {
	switch v := v.(type) {
	case *value.Template:
		return v.Text, true
	case *value.Encrypted:
		return "", false
	case *value.List:
		list := value.NewList()
		for _, item := range v.All() {
			item, ok := written(item)
			if !ok {
				return "", false
			}
			list.Append(item)
		}
		return list, true
	}
	return v, true
}

// allText joins every string in a value, templates by their source.
func allText(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case string:
		return v
	case *value.Template:
		return v.Text
	case *value.List:
		for _, item := range v.All() {
			parts = append(parts, allText(item))
		}
	case *value.Dict:
		for _, item := range v.All() {
			parts = append(parts, allText(item))
		}
	}
	return strings.Join(parts, "\n")
}

// mentions reports whether text has a name as a whole word, or a path as a whole path.
func mentions(text, name string) bool {
	if name == "" {
		return false
	}
	isPath := name[0] == '/'
	continues := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		c := rune(text[at])
		if c == '-' || c == '.' {
			return isPath
		}
		return c == '_' || c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
	}
	for from := 0; ; from++ {
		at := strings.Index(text[from:], name)
		if at < 0 {
			return false
		}
		from += at
		end := from + len(name)
		goesDeeper := isPath && strings.HasPrefix(text[end:], "/") && continues(end+1)
		if !continues(from-1) && !continues(end) && !goesDeeper {
			return true
		}
	}
}
