package config

import (
	"errors"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/lib/configparser"
)

// An iniFile maps "section.key" to what Python's configparser reads there.
type iniFile map[string]iniValue

type iniValue struct {
	text string
	pos  fault.Pos
}

func parseINI(text, path string) (iniFile, error) {
	sections, err := configparser.Dialect{InlineComments: true}.Parse(text)
	if mistake, ok := errors.AsType[*configparser.Error](err); ok {
		return nil, fault.At(fault.Pos{File: path, Line: mistake.Line}, "%s", mistake.Problem).
			WithHint("each setting is one key = value, under a heading such as [defaults]")
	}
	file := iniFile{}
	for _, section := range sections {
		for _, option := range section.Options {
			file[section.Name+"."+option.Name] = iniValue{strings.TrimSpace(option.Text), fault.Pos{File: path, Line: option.Line}}
		}
	}
	return file, nil
}

func (f iniFile) get(key string) (iniValue, bool) {
	if v, ok := f[key]; ok {
		return v, true
	}
	v, ok := f[configparser.Default+key[strings.LastIndex(key, "."):]]
	return v, ok
}
