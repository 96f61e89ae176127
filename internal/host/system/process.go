package system

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
)

const (
	// What a command prints beyond these, on either stream, is dropped.
	maxOutputBytes = 64 << 20
	maxOutputLines = 2_000_000
	// What a command left running is listened to until it has been quiet for this long.
	lingerTime = time.Second
	// How long a cancelled command has to tidy up.
	graceTime = 5 * time.Second
)

// A Command is a program to run, without a shell.
type Command struct {
	Args    []string // the first is searched for on the task's PATH
	Dir     string
	Env     []string // NAME=value, over the task's environment
	Stdin   io.Reader
	Stdout  io.Writer // if set, takes the output instead of Output.Stdout
	Timeout time.Duration
	Umask   string            // from ParseUmask
	As      *change.UserState // another user to run as

	Terminal    bool   // it has one, which takes both outputs, and where nothing is typed
	Finish      bool   // let it end even if the request is cancelled, as a package transaction must
	Incidental  bool   // as an effect, it does not make the task changed
	Description string // what the record says instead of Args, which may hold a secret
}

// Tool returns a command for one of the host's own tools: it is also searched for in the sbin
// folders, and its messages are not translated.
func (s *System) Tool(name string, args ...string) Command {
	path, _ := s.FindProgram(name)
	return Command{Args: append([]string{cmp.Or(path, name)}, args...), Env: []string{"LC_ALL=C", "LANGUAGE=C"}}
}

// Output is how a command ended.
type Output struct {
	Code           int // negative for a signal
	Stdout, Stderr string
	Simulated      bool // it did not run

	dropped int // bytes beyond the limits
}

// An ExitError is a command that ended badly. A task that fails with it gets rc, stdout and stderr.
type ExitError struct {
	Program string
	Output
	Args []string // which may hold a secret
}

func (e *ExitError) Error() string {
	return cmp.Or(e.Stderr, e.Stdout, fmt.Sprintf("%s ended with status %d", e.Program, e.Code))
}

// Query runs a command that only reads, in a simulation too. Its error means that the command
// could not be started or was cut short; a bad exit status is none.
func (s *System) Query(command Command) (Output, error) { return whole(s.run(command, nil)) }

// ErrOutputCut means that a command has run, and printed more than is kept.
var ErrOutputCut = fmt.Errorf("the command ran, and printed more than %d MB or %d lines: send its output to a file", maxOutputBytes>>20, maxOutputLines)

// whole refuses output that was cut, so that nothing takes a part of it for all.
func whole(output Output, err error) (Output, error) {
	if err == nil && output.dropped > 0 {
		return Output{}, ErrOutputCut
	}
	return output, err
}

// Effect records a command that may change the host, and if live runs it as Query does.
func (s *System) Effect(command Command) (Output, error) {
	name := cmp.Or(command.Description, shlex.Join(command.Args))
	effect := change.Change{Kind: change.Effect, Name: name, Incidental: command.Incidental}
	if err := s.Admit(effect); err != nil {
		return Output{}, err
	}
	s.Record(effect)
	if s.Simulated() {
		return Output{Simulated: true}, nil
	}
	wire.Vacate(s.ctx)
	output, err := s.run(command, s.options.Output)
	if s.options.NeedsOutput {
		return whole(output, err)
	} else if output.dropped > 0 {
		s.Warn("%s printed too much to keep; the last %d bytes were dropped", filepath.Base(command.Args[0]), output.dropped)
	}
	return output, err
}

// MustQuery is Query with an *ExitError for a bad exit status.
func (s *System) MustQuery(command Command) (Output, error) { return must(s.Query, command) }

// MustEffect is Effect with an *ExitError for a bad exit status.
func (s *System) MustEffect(command Command) (Output, error) { return must(s.Effect, command) }

func must(run func(Command) (Output, error), command Command) (Output, error) {
	output, err := run(command)
	if err == nil && output.Code != 0 {
		err = &ExitError{filepath.Base(command.Args[0]), output, command.Args}
	}
	return output, err
}

// Perform makes typed changes with a command: if live it runs it, and if that goes well or this
// is a simulation, it records them.
func (s *System) Perform(command Command, changes ...change.Change) (Output, error) {
	if err := s.Admit(changes...); err != nil {
		return Output{}, err
	}
	output := Output{Simulated: true}
	if !s.Simulated() {
		wire.Vacate(s.ctx)
		var err error
		output, err = s.MustQuery(command)
		if err != nil {
			return output, err
		}
	}
	for _, c := range changes {
		s.Record(c)
	}
	return output, nil
}

func (s *System) locate(command Command) (string, error) {
	name := command.Args[0]
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, folder := range s.searchPath() {
		if !filepath.IsAbs(folder) {
			folder, _ = filepath.Abs(filepath.Join(command.Dir, folder))
		}
		if path := filepath.Join(folder, name); executable(path) {
			return path, nil
		}
	}
	return "", pathError("run", name, syscall.ENOENT)
}

type openFilesKey struct{}

// WithOpenFiles returns a context whose commands get this soft limit on open files, unless it is 0.
func WithOpenFiles(ctx context.Context, limit int) context.Context {
	return context.WithValue(ctx, openFilesKey{}, limit)
}

// processSetup returns shell commands that set what we cannot, since all requests share our own process.
func (s *System) processSetup(command Command) (setup string) {
	if limit, _ := s.ctx.Value(openFilesKey{}).(int); limit > 0 {
		setup = fmt.Sprintf(`ulimit -Sn %d 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"; `, limit)
	}
	if command.Umask != "" {
		setup += "umask " + command.Umask + " && "
	}
	return setup
}

func (s *System) run(command Command, watch func([]byte)) (Output, error) {
	path, err := s.locate(command)
	err = cmp.Or(err, s.ctx.Err())
	if err != nil {
		return Output{}, err
	}
	if setup := s.processSetup(command); setup != "" {
		command.Args = append([]string{"sh", "-c", setup + `exec "$@"`, "sh", path}, command.Args[1:]...)
		path = "/bin/sh"
	}
	ctx := s.ctx
	if command.Finish {
		wire.Vacate(ctx)
		ctx = context.WithoutCancel(ctx)
	}
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, command.Timeout)
		defer cancel()
	}
	process := exec.CommandContext(ctx, path)
	process.Args = command.Args
	process.Dir = command.Dir
	process.Stdin = command.Stdin
	process.Env = append(s.Environ(), command.Env...)
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if as := command.As; as != nil && as.UID != os.Geteuid() {
		process.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(as.UID), Gid: uint32(as.GID)}
	}
	process.Cancel = func() error { return endGroup(process.Process.Pid) }
	process.WaitDelay = lingerTime

	var watching sync.Mutex
	stdout := &capture{watch: watch, watching: &watching, sink: command.Stdout}
	stderr := &capture{watch: watch, watching: &watching}
	start := runCapturing
	if command.Terminal {
		start = runOnTerminal
	}
	if err := start(ctx, process, stdout, stderr); process.ProcessState == nil {
		return Output{}, err
	}
	output := Output{Code: process.ProcessState.ExitCode(), Stdout: stdout.kept.String(), Stderr: stderr.kept.String()}
	if status, ok := process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		output.Code = -int(status.Signal())
	}
	output.dropped = stdout.dropped + stderr.dropped
	return output, cmp.Or(ctx.Err(), stdout.err)
}

// endGroup asks a command and all that it started to end, and kills what is left after a while.
func endGroup(leader int) error {
	err := syscall.Kill(-leader, syscall.SIGTERM)
	for limit := time.Now().Add(graceTime); syscall.Kill(-leader, 0) == nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			return syscall.Kill(-leader, syscall.SIGKILL)
		}
	}
	return err
}
