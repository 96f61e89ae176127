package catalog

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// describePath adds what Ansible adds to any result that names a file.
func describePath(sys *system.System, result *value.Dict) {
	path := cmp.Or(result.Text("path"), result.Text("dest"))
	state, _ := sys.Lstat(path)
	if !state.Exists() || state.IsLink() && !sys.Exists(path) {
		return
	}
	kind := "file"
	if state.IsDir() || state.IsLink() {
		kind = string(state.Type)
	} else if state.Links > 1 {
		kind = "hard"
	}
	result.Update(value.NewDict(
		"uid", state.UID, "gid", state.GID,
		"owner", cmp.Or(sys.UserName(state.UID), strconv.Itoa(state.UID)),
		"group", cmp.Or(sys.GroupName(state.GID), strconv.Itoa(state.GID)),
		"mode", module.FormatMode(state.Mode), "state", kind, "size", int(state.Size),
	))
	if state.IsUnwritten() && !sys.CheckMode() {
		result.Set("size", value.Unknown{})
	}
	if label := sys.Label(path); label != "" {
		result.Set("secontext", label)
	}
}

// mostSplit is the size of output beyond which its lines are left for the controller to add, so that it travels once.
const mostSplit = 1 << 20

// AddLines adds stdout_lines and stderr_lines, as Ansible does to every result.
func AddLines(result *value.Dict) {
	for _, stream := range []string{"stdout", "stderr"} {
		switch text := result.Get(stream).(type) {
		case string:
			if len(text) <= mostSplit {
				result.Set(stream+"_lines", splitLines(text))
			}
		case value.Unknown:
			result.Set(stream+"_lines", text)
		}
	}
}

// splitLines is Python's str.splitlines.
func splitLines(text string) *value.List {
	lines := value.NewList()
	for text != "" {
		end := strings.IndexFunc(text, func(c rune) bool {
			return c >= '\n' && c <= '\r' || c >= 0x1c && c <= 0x1e || c == 0x85 || c == 0x2028 || c == 0x2029
		})
		if end < 0 {
			lines.Append(text)
			break
		}
		_, width := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			width++
		}
		lines.Append(text[:end])
		text = text[end+width:]
	}
	return lines
}

// filesNamed returns the real paths of the files that a call's arguments or its result name.
func filesNamed(sys *system.System, args, result *value.Dict) []string {
	var files []string
	for _, text := range append(secret.Texts(args), result.Text("path"), result.Text("dest")) {
		path := sys.Expand(text)
		if state, _ := sys.Stat(path); state.IsRegular() {
			files = append(files, sys.RealPath(path))
		}
	}
	return files
}
