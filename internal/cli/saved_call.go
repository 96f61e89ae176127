package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/plan"
)

// A saved plan has the arguments that it was made with, and apply reads them as if they were its own.

func (a *app) planStore() plan.Store {
	state, _ := a.config.LookupEnv("XDG_STATE_HOME")
	home, _ := a.config.LookupEnv("HOME")
	return plan.Store{Dir: filepath.Join(a.config.Abs(cmp.Or(state, filepath.Join(home, ".local/state"))), "fixpoint", "plans")}
}

// givenFlags calls visit for each flag on the command line, with the words that give it again.
func givenFlags(flags *pflag.FlagSet, visit func(name string, words []string)) {
	var seen []pflag.Value // aliases share a value
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(seen, flag.Value) {
			return
		}
		seen = append(seen, flag.Value)
		settings := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			settings = list.GetSlice()
		}
		var words []string
		for _, setting := range settings {
			words = append(words, "--"+flag.Name+"="+setting)
		}
		visit(flag.Name, words)
	})
}

// describeCall returns the command line as a plan keeps it. Variables written on it may be secrets.
func (a *app) describeCall(flags *pflag.FlagSet, f *planFlags, books []string) plan.Call {
	call := plan.Call{Dir: a.config.WorkDir, Playbooks: books, Flags: []string{}}
	onlyFiles := !slices.ContainsFunc(f.extraVars, func(vars string) bool { return !strings.HasPrefix(vars, "@") })
	givenFlags(flags, func(name string, words []string) {
		switch name {
		case "out", "report", "detailed-exitcode", "verbose", "diff", "rehearse":
		case "extra-vars":
			if onlyFiles {
				call.Flags = append(call.Flags, words...)
				return
			}
			sealed, _ := a.planStore().Seal(words)
			call.ExtraVars = cmp.Or(sealed, "not kept") // apply then asks for them
		default:
			call.Flags = append(call.Flags, words...)
		}
	})
	return call
}

// mayAccompanyPlan reports whether a flag leaves alone what a saved plan does, and to which hosts.
func mayAccompanyPlan(name string) bool {
	own := []string{"yes", "no-removals", "report", "diff", "verbose", "forks", "timeout", "private-key", "key-file", "extra-vars"}
	return slices.Contains(own, name) || strings.Contains(name, "pass") || strings.Contains(name, "vault")
}

// restoreCall returns the program and its flags as they were for a plan, with those added that apply was given.
func (a *app) restoreCall(given *cobra.Command, call plan.Call) (*app, *applyFlags, error) {
	if len(call.Playbooks) == 0 {
		return nil, nil, errors.New("this plan names no playbook: it belongs to a deploy")
	}
	args := slices.Clone(call.Flags)
	var mistake error
	givenFlags(given.Flags(), func(name string, words []string) {
		if !mayAccompanyPlan(name) {
			mistake = optionsError("a saved plan has its own arguments: give --%s to plan", name)
		}
		args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--"+name+"=") })
		if name != "verbose" {
			args = append(args, words...)
		}
	})
	if mistake != nil {
		return nil, nil, mistake
	}
	if call.ExtraVars != "" && !given.Flags().Changed("extra-vars") {
		var words []string
		if err := a.planStore().Unseal(call.ExtraVars, &words); err != nil {
			return nil, nil, errors.New("only the user and machine that made this plan can read its extra variables: give them again, with -e")
		}
		args = append(args, words...)
	}
	inner := &app{call: a.call, version: a.version, name: a.name, out: a.out, running: true}
	if _, err := os.Stat(a.config.Abs(call.Playbooks[0])); err != nil { // the project is not here, so it is where it was
		inner.call.WorkDir = call.Dir
	}
	if err := inner.loadSettings(); err != nil {
		return nil, nil, err
	}
	inner.screen.Log = a.screen.Log
	inner.config.Verbosity = a.config.Verbosity
	command, f := inner.applyCommandWithFlags()
	if err := command.ParseFlags(args); err != nil {
		return nil, nil, err
	}
	for i, name := range f.reports {
		f.reports[i] = a.config.Abs(name)
	}
	return inner, f, errors.Join(f.checkSavable("apply"), inner.config.CheckRestrictions())
}

func (a *app) writeSaved(name string, saved *plan.Saved) error {
	content, err := saved.Marshal()
	if err != nil {
		return err
	}
	return wholefile.WriteWithMode(a.config.Abs(name), content, reportMode)
}
