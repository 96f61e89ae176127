package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/core/fault"
)

// arguments allows from least to most arguments, and names the one that is missing. A most of -1 is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			names := slices.DeleteFunc(strings.Fields(command.Use)[1:], func(word string) bool { return word == "[flags]" })
			return fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		case most >= 0 && len(args) > most:
			return fmt.Errorf("unexpected argument %q", args[most])
		}
		return nil
	}
}

// onlySubcommands makes an unknown subcommand an error, where cobra would print help and succeed.
func onlySubcommands(command *cobra.Command) *cobra.Command {
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return fmt.Errorf("unknown command %q", args[0])
	}
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	return command
}

// usageError says what is wrong with a command line, and what may have been meant.
func usageError(command *cobra.Command, err error, args []string) string {
	problem, _, _ := strings.Cut(err.Error(), "\n") // cobra's own suggestions follow
	text, usage := fmt.Sprintf("%s: error: %s\n", command.CommandPath(), problem), command.UseLine()
	if hint := usageHint(command, err, args); hint != "" {
		text += "hint: " + hint + "\n"
	}
	if command.HasSubCommands() {
		usage = command.CommandPath() + " COMMAND [flags]"
	}
	return fmt.Sprintf("%susage: %s\nSee %s --help.\n", text, usage, command.CommandPath())
}

func usageHint(command *cobra.Command, err error, args []string) string {
	var known []string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := "--" + unknown.GetSpecifiedName()
		command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		habits := map[string]string{"--dry-run": "--check", "--sudo": "--become", "--sudo-user": "--become-user", "--ask-sudo-pass": "--ask-become-pass"}
		if slices.Contains(known, habits[name]) {
			return fmt.Sprintf("did you mean %q?", habits[name])
		}
		return fault.DidYouMean(name, known)
	}
	if !command.HasSubCommands() {
		return ""
	}
	if !command.HasParent() && command.Groups() != nil {
		if slices.ContainsFunc(args, func(arg string) bool { return filepath.Ext(arg) == ".yml" || filepath.Ext(arg) == ".yaml" }) {
			return "`fixpoint play` runs a playbook, and `fixpoint plan` says what it would do"
		}
		known = append(known, "--version")
	}
	for _, sub := range command.Commands() {
		known = append(known, sub.Name())
	}
	return fault.DidYouMean(append(command.Flags().Args(), append(args, "")...)[0], known)
}

// cobra keeps the functions of its templates in one map for the whole process.
var plainFunction = sync.OnceValue(func() string {
	const noise = "[=true|false]"
	cobra.AddTemplateFunc("plain", strings.NewReplacer(noise, strings.Repeat(" ", len(noise))).Replace)
	return "plain"
})

// plainSwitches keeps pflag's "[=true|false]" out of the help, where it would follow half the flags.
func plainSwitches(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsages | "+plainFunction()))
}
