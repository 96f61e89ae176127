// Package cli turns flags into calls. It is the only package that touches the process's
// arguments, environment, working folder and standard streams.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// A Call is all that a command takes from its process.
type Call struct {
	config.World
	Args     []string // the first is the name that the program was called by
	In       io.Reader
	Out, Err io.Writer
	Version  string
}

// An app is one run of the program.
type app struct {
	call      Call
	version   string
	name      string // that it was called by
	config    *config.Config
	out       *output // all that is printed on call.Out goes through this
	screen    *report.Screen
	adHoc     bool             // the tasks are from the command line
	callbacks *hostedCallbacks // nil where no Python callback may run
	running   bool             // the command line has been understood
}

// Main runs the command that the process's arguments name, and returns its exit status.
func Main(version string) int {
	heeded := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored) // as by nohup
	ctx, stop := signal.NotifyContext(context.Background(), append(heeded, syscall.SIGTERM)...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	workDir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "[ERROR]: "+report.Describe(err))
		return statusOptions
	}
	world := config.World{Environ: os.Environ(), WorkDir: workDir}
	return Run(ctx, Call{World: world, Args: os.Args, In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Version: version})
}

// Run runs a command, and returns its exit status. Several may run at once. The program must
// hand over to the agent when agent.Called says so, because a local connection starts it again.
func Run(ctx context.Context, call Call) int {
	a := &app{call: call, version: call.Version, name: filepath.Base(call.Args[0]), out: &output{to: call.Out}}
	if err := a.loadSettings(); err != nil {
		fmt.Fprintln(call.Err, "[ERROR]: "+report.Describe(err))
		return statusOptions
	}
	defer a.openLog()()
	root := a.root()
	plainSwitches(root)
	root.SetOut(a.out)
	root.SetErr(call.Err)
	root.SetArgs(completeFlags(root, call.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	return a.finish(ctx, command, a.out.check(err))
}

// outliveReader lets a run go on, as Ansible's does, when nobody reads its output any more: `| head`
// must not leave hosts half done.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func (a *app) loadSettings() (err error) {
	a.config, err = config.Load(a.call.World)
	if err != nil {
		return err
	}
	a.screen = &report.Screen{Config: a.config, Out: a.out, Err: a.call.Err}
	if columns, _, err := term.GetSize(descriptor(a.call.Out)); err == nil {
		a.screen.Columns = max(columns, 20)
	}
	return nil
}

func (a *app) openLog() (closeLog func()) {
	path := a.config.Display.LogPath
	if path == "" {
		return func() {}
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		a.warn("Not logging: " + err.Error())
		return func() {}
	}
	a.screen.Log = log
	return func() { log.Close() }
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
		status = statusInterrupted
		err = errors.New("User interrupted execution") //nolint:staticcheck // Ansible's words
	case malformed:
		status = statusSyntax
	case !a.running:
		fmt.Fprint(a.call.Err, usageError(command, err, a.call.Args[1:]))
		return statusUsage
	}
	if err != nil {
		a.screen.Complain(report.Error, "[ERROR]: "+report.Describe(err))
	}
	return status
}
