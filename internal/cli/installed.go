package cli

import (
	"context"
	"errors"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"fixpoint/internal/galaxy"
	"fixpoint/internal/python"
)

// runInstalled runs one of the installed Ansible's programs, such as doc, and ends as it does.
func (a *app) runInstalled(ctx context.Context, installed *python.Installation, program string, args []string) error {
	command := exec.CommandContext(ctx, installed.Python, append([]string{"-m", "ansible.cli." + program}, args...)...)
	a.prepareInteractive(command)
	command.Stdout = a.out
	err := command.Run()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.ExitCode() > 0 {
		return exitWith(failure.ExitCode())
	}
	return err
}

// leaveToGalaxy gives the whole command line to the installed ansible-galaxy, if err says that only it can do that.
func (a *app) leaveToGalaxy(ctx context.Context, err error) error {
	if !errors.Is(err, galaxy.ErrNotNative) {
		return err
	}
	installed := python.NewFinder(a.config).Installation()
	if installed == nil {
		return err
	}
	args := slices.Clone(a.call.Args[1:])
	if Links()[a.name] == "" {
		at := slices.Index(args, "galaxy")
		args = slices.Delete(args, at, at+1)
	}
	return a.runInstalled(ctx, installed, "galaxy", args)
}

// galaxysOwn declares a command that only the installed ansible-galaxy has.
func (a *app) galaxysOwn(name, summary string) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary + ", through the installed Ansible", DisableFlagParsing: true,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.leaveToGalaxy(command.Context(), galaxy.NotNative("the command "+name))
		}}
}
