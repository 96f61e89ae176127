package facts

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

func local(p *probe) {
	facts := value.NewDict()
	p.set("local", facts)
	if p.options.FactPath == "" {
		return
	}
	names, _ := p.ReadDir(p.options.FactPath)
	for _, file := range names {
		name, ok := strings.CutSuffix(file, ".fact")
		if !ok || file[0] == '.' {
			continue
		}
		fact, err := readFact(p, p.options.FactPath+"/"+file)
		if err != nil {
			fact = err.Error()
			p.warnings = append(p.warnings, err.Error())
		}
		facts.Set(name, fact)
	}
}

func readFact(p *probe, path string) (value.Value, error) {
	text := ""
	if state, _ := p.Stat(path); state.Mode&0o100 == 0 {
		text = p.ReadText(path)
	} else if output, err := p.MustQuery(system.Command{Args: []string{path}}); err != nil {
		return nil, fmt.Errorf("failure executing fact script (%s), rc: %d, err: %w", path, output.Code, err)
	} else {
		text = output.Stdout
	}
	if fact, err := value.ParseJSON(text); err == nil {
		return fact, nil
	}
	fact, err := parseINI(text)
	if err != nil {
		return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
	}
	return fact, nil
}

// parseINI reads text as Python's configparser does.
func parseINI(text string) (*value.Dict, error) {
	sections := value.NewDict()
	var section *value.Dict
	key, keyIndent := "", 0
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		at := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			section.Set(key, section.Text(key)+"\n"+line)
		case line[0] == '[' && strings.Contains(line, "]"):
			section = value.NewDict()
			key = ""
			sections.Set(line[1:strings.LastIndexByte(line, ']')], section)
		case section == nil || at <= 0:
			return nil, errors.New("not an INI file")
		default:
			key = strings.ToLower(strings.TrimSpace(line[:at]))
			keyIndent = indent
			section.Set(key, strings.TrimSpace(line[at+1:]))
		}
	}
	defaults := sections.Dict("DEFAULT")
	sections.Delete("DEFAULT")
	for _, name := range sections.Names() {
		merged := defaults.Copy()
		merged.Update(sections.Dict(name))
		filled := value.NewDict()
		for key := range merged.Named() {
			filled.Set(key, interpolate(merged, key, new(1000)))
		}
		sections.Set(name, filled)
	}
	return sections, nil
}

var iniReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%(%|\([^)]+\)s)`) })

// interpolate fills in %(name)s, as Python's configparser does, for as many references as are left.
func interpolate(section *value.Dict, key string, left *int) string {
	return iniReference().ReplaceAllStringFunc(section.Text(key), func(reference string) string {
		name := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(reference, "%("), ")s"))
		switch {
		case reference == "%%":
			return "%"
		case !section.Has(name) || *left == 0:
			return reference
		}
		*left--
		return interpolate(section, name, left)
	})
}

// foreign takes the facts of facter or ohai, where one is installed.
func foreign(p *probe, program string, args ...string) {
	for _, name := range []string{program, "/opt/puppetlabs/bin/" + program} {
		if path, err := p.FindProgram(name); err == nil {
			output, _ := p.Query(system.Command{Args: append([]string{path}, args...)})
			parsed, _ := value.ParseJSON(output.Stdout)
			facts, _ := parsed.(*value.Dict)
			p.facts.Update(facts)
			return
		}
	}
}
