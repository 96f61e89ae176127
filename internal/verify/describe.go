package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/report"
)

const maxDiffLines = 60

func text(v any) string { return fmt.Sprint(v) }

func fileFacets(f change.FileState) facets {
	all := facets{
		"exists": text(f.Exists()), "type": string(f.Type), "mode": fmt.Sprintf("%04o", f.Mode), "target": f.Target, "label": f.Label, "flags": f.Flags,
		"owner": cmp.Or(f.Owner, text(f.UID)), "group": cmp.Or(f.Group, text(f.GID)), contentFacet: "",
	}
	if f.IsRegular() {
		all[contentFacet] = fmt.Sprint(f.SHA1, " ", f.Size)
	}
	return all
}

func userFacets(u change.UserState) facets {
	return facets{
		"exists": text(u.Exists()), "uid": text(u.UID), "gid": text(u.GID), "comment": u.Comment, "home": u.Home, "shell": u.Shell,
		"groups": strings.Join(u.Groups, ","), "password": u.Password, "locked": text(u.Locked),
		"ageing": fmt.Sprint(u.Expires, u.MinAge, u.MaxAge, u.Warn, u.Inactive),
	}
}

// sides returns a change's text before and after, where it has both.
func sides(c change.Change) (before, after string, ok bool) {
	switch {
	case c.Kind == change.Crontab:
		return c.Crontab.Before, c.Crontab.After, true
	case c.Kind == change.Device:
		return c.Device.Before, c.Device.After, true
	case c.Kind != change.File:
		return "", "", false
	}
	known := func(f change.FileState) bool { return !f.Exists() || f.HasContent && !slices.Contains(f.Content, 0) }
	return string(c.File.Before.Content), string(c.File.After.Content), known(c.File.Before) && known(c.File.After)
}

func describe(c change.Change) Alteration {
	a := Alteration{Kind: string(c.Kind), Name: c.Name}
	before, after := facetsOf(c)
	var details []string
	if c.Kind == change.Unit {
		a.Kind = "service"
		if c.Unit.After.Bounced != "" {
			details = append(details, c.Unit.After.Bounced+"ed")
		}
	}
	for _, name := range differing(c) {
		switch {
		case name == contentFacet && c.Kind == change.File && c.File.Before.Size != c.File.After.Size:
			details = append(details, fmt.Sprintf("content, %d → %d bytes", c.File.Before.Size, c.File.After.Size))
		case name == contentFacet || name == "password":
			details = append(details, name)
		default:
			details = append(details, fmt.Sprintf("%s %s → %s", name, before[name], after[name]))
		}
	}
	a.Detail = cmp.Or(strings.Join(details, ", "), "written")
	if before["exists"] != after["exists"] {
		a.Detail = map[string]string{"true": "created", "false": "removed"}[after["exists"]]
	}
	if old, next, ok := sides(c); ok {
		a.Diff = slices.DeleteFunc(report.DiffLinesOf([]*value.Dict{value.NewDict("before", old, "after", next)}, 2), func(line string) bool {
			return line == "" || line == "--- before" || line == "+++ after"
		})
		if more := len(a.Diff) - maxDiffLines; more > 0 {
			a.Diff = append(a.Diff[:maxDiffLines], fmt.Sprintf("(%d more lines)", more))
		}
	}
	return a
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
	partOfWord := func(c byte) bool {
		return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || name[0] == '/' && (c == '-' || c == '.')
	}
	for from := 0; name != ""; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(name)
		deeper := name[0] == '/' && end+1 < len(text) && text[end] == '/' && partOfWord(text[end+1])
		if (start == 0 || !partOfWord(text[start-1])) && (end == len(text) || !partOfWord(text[end])) && !deeper {
			return true
		}
		from = start + 1
	}
	return false
}
