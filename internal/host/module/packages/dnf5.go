package packages

import (
	"path/filepath"
	"slices"
	"strings"
)

// isDnf5 reports whether the program is dnf5, under whatever name.
func (t *dnfTask) isDnf5() bool {
	path, _ := t.call.FindProgram(t.program)
	return filepath.Base(t.call.RealPath(path)) == "dnf5"
}

// dnf5Operands rewrites what dnf 4 and Ansible's module take, and the command line of dnf5 refuses.
// It reports whether anything is left to do.
func (t *dnfTask) dnf5Operands(verb string, operands []string) (_ []string, needed bool, err error) {
	if slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, "@") }) {
		operands, err = t.withGroupIDs(operands)
	}
	byAdvisory := t.Security || t.Bugfix
	if err != nil || verb != "upgrade" || !byAdvisory || operands == nil {
		return operands, true, err
	}
	// It fails on a package that no advisory names.
	args := append([]string{"--quiet", "--upgrades", "--queryformat", "%{name}\n"}, t.advisoryFlags()...)
	output, err := t.call.MustQuery(t.command("repoquery", append(args, operands...)...))
	operands = slices.Compact(strings.Fields(output.Stdout))
	return operands, len(operands) > 0, err
}

// withGroupIDs replaces the name of each group by its id.
func (t *dnfTask) withGroupIDs(operands []string) ([]string, error) {
	output, err := t.call.MustQuery(t.command("group", "list", "--hidden", "--quiet"))
	operands = slices.Clone(operands)
	for line := range strings.Lines(output.Stdout) {
		fields := strings.Fields(line) // the id, the words of the name, and whether it is installed
		if len(fields) < 3 {
			continue
		}
		name := "@" + strings.Join(fields[1:len(fields)-1], " ")
		if at := slices.IndexFunc(operands, func(operand string) bool { return strings.EqualFold(operand, name) }); at >= 0 {
			operands[at] = "@" + fields[0]
		}
	}
	return operands, err
}

func (t *dnfTask) advisoryFlags() (flags []string) {
	if t.Security {
		flags = append(flags, "--security")
	}
	if t.Bugfix {
		flags = append(flags, "--bugfix")
	}
	return flags
}
