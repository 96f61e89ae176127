package facts

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/configparser"
)

func local(p *probe) {
	facts := value.NewDict()
	p.set("local", facts)
	if p.options.FactPath == "" {
		return
	}
	names, _ := p.ReadDir(p.options.FactPath)
	for _, file := range names {
		if !strings.HasSuffix(file, ".fact") || file[0] == '.' {
			continue
		}
		fact, err := readFact(p, p.options.FactPath+"/"+file)
		if err != nil {
			fact = err.Error()
			p.warnings = append(p.warnings, err.Error())
		}
		facts.Set(strings.ReplaceAll(file, ".fact", ""), fact) // as in Ansible, not only at the end
	}
}

func readFact(p *probe, path string) (value.Value, error) {
	text := ""
	state, _ := p.Stat(path)
	if !state.Exists() {
		return nil, fmt.Errorf("could not stat fact (%s)", path)
	}
	if state.Mode&0o100 == 0 {
		text = p.ReadText(path)
	} else if output, err := p.MustQuery(system.Command{Args: []string{path}}); err != nil {
		return nil, fmt.Errorf("failure executing fact script (%s), rc: %d, err: %w", path, output.Code, err)
	} else {
		text = output.Stdout
	}
	if fact, err := value.ParseJSON(text); err == nil {
		return fact, nil
	}
	file, err := configparser.Dialect{}.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
	}
	fact, err := sectionsOf(file)
	if err != nil {
		return nil, fmt.Errorf("error loading facts as ini - please check content: %s (%w)", path, err)
	}
	return fact, nil
}

func sectionsOf(file configparser.File) (*value.Dict, error) {
	sections := value.NewDict()
	for _, own := range file {
		if own.Name == configparser.Default {
			continue
		}
		section, options := file.Section(own.Name), value.NewDict()
		for _, option := range slices.Concat(own.Options, section.Options) { // its own come first
			text, err := section.Interpolate(option.Text)
			if err != nil {
				return nil, err
			}
			options.Set(option.Name, text)
		}
		sections.Set(own.Name, options)
	}
	return sections, nil
}

// foreign takes the facts of facter or ohai, and reports whether one is installed and ended well.
func foreign(p *probe, program string, args ...string) bool {
	for _, name := range []string{program, "/opt/puppetlabs/bin/" + program} {
		path, err := p.FindProgram(name)
		if err != nil {
			continue
		}
		output, err := p.MustQuery(system.Command{Args: append([]string{path}, args...)})
		if err != nil {
			return false
		}
		parsed, _ := value.ParseJSON(output.Stdout)
		facts, _ := parsed.(*value.Dict)
		p.facts.Update(facts)
		return true
	}
	return false
}

func facter(p *probe) {
	if !foreign(p, "facter", "--puppet", "--json") { // which fails without Puppet
		foreign(p, "facter", "--json")
	}
}
