//go:build lab

package lists

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/cli"
	"fixpoint/test/lab"
)

// listFlags prints what each --help would, from one process: there are some forty of them.
const listFlags = `
import importlib, json

def walk(name, parser):
    found[name] = {flag: action.nargs != 0 for action in parser._actions for flag in action.option_strings}
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for word, inner in action.choices.items():
                walk(name + " " + word, inner)

found = {}
for kind in ["AdHoc", "Config", "Doc", "Galaxy", "Inventory", "Playbook", "Vault"]:
    name = "ansible" if kind == "AdHoc" else "ansible-" + kind.lower()
    program = getattr(importlib.import_module("ansible.cli." + kind.lower()), kind + "CLI")([name, "--help"])
    program.init_parser()
    walk(name, program.parser)
print(json.dumps(found))
`

func TestFlags(t *testing.T) {
	t.Parallel()
	lab.Need(t, "ansible")
	ansible, _ := exec.LookPath("ansible")
	var commands map[string]map[string]bool // whether each flag takes a value
	ask(t, &commands, filepath.Join(filepath.Dir(ansible), "python"), "-c", listFlags)
	if len(commands) < 30 {
		t.Fatalf("only %d commands were listed", len(commands))
	}
	refused, idle := map[string]bool{}, map[string]bool{}
	for line, theirs := range commands {
		words := strings.Fields(line)
		root, err := cli.Describe(words[0])
		if err != nil {
			t.Fatal(err)
		}
		command, rest, _ := root.Find(words[1:])
		if len(rest) > 0 {
			refused[strings.Join(words, "/")] = true
			continue
		}
		if command.DisableFlagParsing { // Ansible's own program gets them
			continue
		}
		command.InitDefaultHelpFlag()
		for name, takesValue := range theirs {
			switch flag := lookup(t, command, name); {
			case flag == nil:
				refused[words[0]+":"+name] = true
			case takesValue != (flag.NoOptDefVal == ""):
				t.Errorf("%s %s: whether it takes a value differs", line, name)
			case strings.HasPrefix(flag.Usage, "accepted"):
				idle[words[0]+":"+name] = true
			}
		}
	}
	expectOnly(t, "refused", refused)
	expectOnly(t, "flag", idle)
}

// lookup also checks that a missing flag is not taken for the start of another.
func lookup(t *testing.T, command *cobra.Command, name string) *pflag.Flag {
	flags := command.Flags()
	flags.AddFlagSet(command.InheritedFlags())
	long, isLong := strings.CutPrefix(name, "--")
	if !isLong {
		return flags.ShorthandLookup(name[1:])
	}
	found := flags.Lookup(long)
	flags.VisitAll(func(other *pflag.Flag) {
		if found == nil && strings.HasPrefix(other.Name, long) {
			t.Errorf("%s %s would be read as --%s", command.CommandPath(), name, other.Name)
		}
	})
	return found
}
