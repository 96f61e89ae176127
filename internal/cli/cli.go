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
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
	"fixpoint/internal/report"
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

// Main runs the command that the process's arguments name, and returns its exit status.
func Main(version string) int {
	heeded := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored) // as by nohup
	ctx, stop := signal.NotifyContext(context.Background(), append(heeded, syscall.SIGTERM)...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	a := &app{version: version, name: filepath.Base(os.Args[0])}
	if err := a.start(); err != nil {
		fmt.Fprintln(os.Stderr, "[ERROR]: "+report.Describe(err))
		return statusOptions
	}
	root := a.root()
	cobra.AddTemplateFunc("version", a.versionText)
	plainSwitches(root)
	root.SetArgs(completeFlags(root, os.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	return a.finish(ctx, command, err)
}

// outliveReader lets a run go on, as Ansible's does, when nobody reads its output any more: `| head`
// must not leave hosts half done.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func (a *app) start() error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	a.config, err = config.Load(config.World{Environ: os.Environ(), WorkDir: workDir})
	if err != nil {
		return err
	}
	a.screen = &report.Screen{Config: a.config, Out: os.Stdout, Err: os.Stderr}
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		a.screen.Columns = max(columns, 20)
	}
	if path := a.config.Display.LogPath; path != "" {
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			a.warn("Not logging: " + err.Error())
		} else {
			a.screen.Log = log
		}
	}
	return nil
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		a.screen.Complain(report.Warn, "[WARNING]: "+warning)
	}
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
		fmt.Fprint(os.Stderr, usageError(command, err, os.Args[1:]))
		return statusUsage
	}
	if err != nil {
		a.screen.Complain(report.Error, "[ERROR]: "+report.Describe(err))
	}
	return status
}
