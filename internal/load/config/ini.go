package config

import (
	"strings"

	"fixpoint/internal/core/fault"
)

// An iniFile maps "section.key" to what Python's configparser reads there.
type iniFile map[string]iniValue

type iniValue struct {
	text string
	pos  fault.Pos
}

func parseINI(text, path string) (iniFile, error) {
	file, sections := iniFile{}, map[string]bool{}
	section, open, openIndent := "", "", 0
	pos := fault.Pos{File: path}
	for raw := range strings.Lines(text) {
		pos.Line++
		line := strings.TrimSpace(withoutComment(raw))
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch {
		case line == "" || line[0] == '#':
		case open != "" && indent > openIndent:
			file[open] = iniValue{strings.TrimSpace(file[open].text + "\n" + line), file[open].pos}
		case line[0] == '[' && strings.Contains(line, "]"):
			section, open = line[1:strings.LastIndex(line, "]")], ""
			if sections[section] {
				return nil, fault.At(pos, "the section [%s] appears twice", section)
			}
			sections[section] = true
		case section == "":
			return nil, fault.At(pos, "a setting comes before any section").WithHint("start the file with [defaults]")
		case strings.IndexAny(line, "=:") <= 0:
			return nil, fault.At(pos, "expected key = value")
		default:
			split := strings.IndexAny(line, "=:")
			open, openIndent = section+"."+strings.ToLower(strings.TrimSpace(line[:split])), indent
			if _, twice := file[open]; twice {
				return nil, fault.At(pos, "%s is set twice", open)
			}
			file[open] = iniValue{strings.TrimSpace(line[split+1:]), pos}
		}
	}
	return file, nil
}

// withoutComment drops a ; comment. Only at the start of a line does # begin one.
func withoutComment(line string) string {
	for i := range len(line) {
		startsWord := i == 0 || line[i-1] == ' ' || line[i-1] == '\t'
		if line[i] == ';' && startsWord {
			return line[:i]
		}
	}
	return line
}

func (f iniFile) get(key string) (iniValue, bool) {
	if v, ok := f[key]; ok {
		return v, true
	}
	v, ok := f["DEFAULT"+key[strings.LastIndex(key, "."):]]
	return v, ok
}
