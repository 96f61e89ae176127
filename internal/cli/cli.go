// Package cli turns flags into calls. It is the only package that touches the process's
// arguments, environment, working folder and standard streams.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"fixpoint/internal/config"
	"fixpoint/internal/report"
	"fixpoint/internal/source"
)

// Exit statuses beyond the engine's, as Ansible has them.
const (
	statusError       = 1
	statusUsage       = 2
	statusSyntax      = 4
	statusOptions     = 5
	statusInterrupted = 99
)

// An exit ends a command with a status, and with an error to show if it has one.
type exit struct {
	status int
	err    error
}

func (e *exit) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.err) }

// exitWith is the error of a command that has said all it had to.
func exitWith(status int) error {
	if status == 0 {
		return nil
	}
	return &exit{status: status}
}

func optionsError(format string, args ...any) error {
	return &exit{statusOptions, fmt.Errorf(format, args...)}
}

// An app is one run of the program.
type app struct {
	version string
	name    string // that it was called by
	config  *config.Config
	screen  *report.Screen
	running bool // the command line has been understood
}

// links maps the names that the binary answers to, to its commands.
var links = map[string]string{
	"ansible": "run", "ansible-playbook": "play", "ansible-doc": "doc", "ansible-inventory": "inventory",
	"ansible-vault": "vault", "ansible-galaxy": "galaxy", "ansible-config": "config",
}

// Main runs the command that the process's arguments name, and returns its exit status.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	a := &app{version: version, name: filepath.Base(os.Args[0])}
	if err := a.start(); err != nil {
		fmt.Fprintln(os.Stderr, "[ERROR]: "+report.Describe(err))
		return statusOptions
	}
	command, err := a.root().ExecuteContextC(ctx)
	return a.finish(ctx, command, err)
}

func (a *app) start() error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	if a.config, err = config.Load(config.World{Environ: os.Environ(), WorkDir: workDir}); err != nil {
		return err
	}
	a.screen = &report.Screen{Config: a.config, Out: os.Stdout, Err: os.Stderr}
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		a.screen.Columns = max(columns, 20)
	}
	if path := a.config.Display.LogPath; path != "" {
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			a.screen.Complain(report.Warn, "[WARNING]: Not logging: "+err.Error())
		} else {
			a.screen.Log = log
		}
	}
	return nil
}

func (a *app) commands() []*cobra.Command {
	return append([]*cobra.Command{
		a.playCommand(),
		a.planCommand(),
		a.verifyCommand(),
		a.runCommand(),
		a.inventoryCommand(),
		a.vaultCommand(),
		a.configCommand(),
		a.galaxyCommand(),
		a.docCommand(),
	}, a.deployCommands()...)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{Use: "fixpoint", Short: "Run Ansible projects unchanged, predict a run, and prove that a second one does nothing"}
	for _, command := range a.commands() {
		if command.Name() == links[a.name] {
			root, command.Use = command, strings.Replace(command.Use, command.Name(), a.name, 1)
			root.CompletionOptions.DisableDefaultCmd = true
			break
		}
		command.Version = "-"
		root.AddCommand(command)
	}
	root.Version, root.SilenceErrors, root.SilenceUsage = "-", true, true
	cobra.AddTemplateFunc("version", a.versionText)
	root.SetVersionTemplate("{{version}}")
	root.PersistentFlags().Bool("version", false, "show the version and exit")
	root.PersistentFlags().CountVarP(new(int), "verbose", "v", "say more; up to -vvvv, which shows each step on the way to a host")
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		a.running = true
		if count, _ := command.Flags().GetCount("verbose"); count > 0 {
			a.config.Verbosity += count
		}
	}
	args := os.Args[1:]
	if command, _, err := root.Find(args); err == nil {
		args = completeFlags(args, command.Flags(), command.InheritedFlags(), command.PersistentFlags())
	}
	root.SetArgs(args)
	return root
}

// completeFlags spells out long flags that are cut short, which Ansible accepts where only one fits.
func completeFlags(args []string, sets ...*pflag.FlagSet) []string {
	completed := make([]string, 0, len(args))
	for i, arg := range args {
		if arg == "--" {
			return append(completed, args[i:]...)
		}
		if name, isLong := strings.CutPrefix(arg, "--"); isLong && !strings.Contains(name, " ") {
			name, _, _ = strings.Cut(name, "=")
			fitting := map[pflag.Value]string{}
			for _, set := range sets {
				set.VisitAll(func(flag *pflag.Flag) {
					if strings.HasPrefix(flag.Name, name) && fitting[flag.Value] != name {
						fitting[flag.Value] = flag.Name
					}
				})
			}
			for _, full := range fitting {
				if len(fitting) == 1 {
					arg = "--" + full + arg[2+len(name):]
				}
			}
		}
		completed = append(completed, arg)
	}
	return completed
}

func (a *app) finish(ctx context.Context, command *cobra.Command, err error) int {
	status := statusError
	ending, explicit := errors.AsType[*exit](err)
	_, malformed := errors.AsType[*source.SyntaxError](err)
	switch {
	case err == nil:
		return 0
	case explicit:
		status, err = ending.status, ending.err
	case ctx.Err() != nil:
		status, err = statusInterrupted, errors.New("User interrupted execution") //nolint:staticcheck // Ansible's words
	case malformed:
		status = statusSyntax
	case !a.running:
		fmt.Fprintf(os.Stderr, "%s: error: %v\nusage: %s\nSee %[1]s --help.\n", command.CommandPath(), err, command.UseLine())
		return statusUsage
	}
	if err != nil {
		a.screen.Complain(report.Error, "[ERROR]: "+report.Describe(err))
	}
	return status
}
