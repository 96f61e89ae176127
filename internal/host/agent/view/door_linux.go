package view

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/agent/accountfile"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// runDoor stands in for sshd inside the view.
func runDoor(systemd bool) error {
	began := time.Now()
	for systemd && !exists("/run/dbus/system_bus_socket") && !exists("/run/systemd/journal/stdout") {
		if time.Since(began) > bootLimit/2 {
			return errors.New("the view's systemd did not start")
		}
		time.Sleep(2 * time.Millisecond)
	}
	fmt.Println("door", os.Getpid())
	return wire.Serve(context.Background(), bufio.NewReader(os.Stdin), os.Stdout, func(ctx context.Context, request *wire.Request) *wire.Reply {
		if request.Wake {
			return &wire.Reply{Result: value.NewDict("changed", startDormant(ctx, shortName(request), request.Args))}
		}
		status, err := enter(ctx, request)
		if err != nil {
			return wire.Failure(err)
		}
		return &wire.Reply{Result: value.NewDict("rc", status)}
	})
}

// login returns the command of an entry, for an account as the view now has it.
func login(ctx context.Context, entry *wire.Entry) (*exec.Cmd, error) {
	account := find("/etc/passwd", func(fields []string) bool { return len(fields) == 7 && fields[0] == entry.User })
	if len(account) == 0 {
		return nil, fmt.Errorf("cannot log in to the view as %s, who is not in its /etc/passwd", entry.User)
	}
	id := func(text string) uint32 {
		n, _ := strconv.ParseUint(text, 10, 32)
		return uint32(n)
	}
	fields := account[0]
	who := &syscall.Credential{Uid: id(fields[2]), Gid: id(fields[3]), Groups: []uint32{id(fields[3])}}
	hasUser := func(group []string) bool {
		return len(group) == 4 && slices.Contains(strings.Split(group[3], ","), entry.User)
	}
	for _, group := range find("/etc/group", hasUser) {
		who.Groups = append(who.Groups, id(group[2]))
	}
	home := fields[5]
	shell := cmp.Or(fields[6], "/bin/sh")
	command := exec.CommandContext(ctx, shell, "-c", entry.Line)
	identity := []string{"HOME=" + home, "USER=" + entry.User, "LOGNAME=" + entry.User, "SHELL=" + shell}
	command.Env = slices.Concat([]string{"PATH=" + defaultPath}, entry.Environ, identity)
	command.Dir = cmp.Or(entry.Dir, home)
	if !exists(command.Dir) {
		command.Dir = "/"
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: entry.Terminal, Credential: who}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGHUP) }
	command.WaitDelay = time.Second
	return command, nil
}

// find returns the matching records of a file in the form of /etc/passwd.
func find(path string, matches func(fields []string) bool) (records [][]string) {
	for fields := range accountfile.Records(path) {
		if matches(fields) {
			records = append(records, fields)
		}
	}
	return records
}

type writerFunc func([]byte)

func (f writerFunc) Write(chunk []byte) (int, error) {
	f(chunk)
	return len(chunk), nil
}

func enter(ctx context.Context, request *wire.Request) (int, error) {
	if request.Entry == nil || len(request.Files) != 1 || request.Download == nil || request.Output == nil {
		return 0, errors.New("the door takes only entries")
	}
	command, err := login(ctx, request.Entry)
	if err != nil {
		return 0, err
	}
	input, err := request.Files[0].Open()
	if err != nil {
		return 0, err
	}
	if request.Entry.Terminal {
		err = runOnTerminal(command, input, request.Download)
	} else {
		command.Stdout = request.Download
		command.Stderr = writerFunc(request.Output)
		err = runOnPipes(command, input)
	}
	if command.ProcessState == nil {
		return 0, err
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}

func runOnPipes(command *exec.Cmd, input io.Reader) error {
	pipe, err := command.StdinPipe() // unlike Stdin, it does not make Wait wait for the input's end
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(pipe, input) // the command need not read it all
		pipe.Close()
	}()
	return command.Run()
}

func runOnTerminal(command *exec.Cmd, input io.Reader, output io.Writer) error {
	terminal, err := pty.StartWithAttrs(command, nil, command.SysProcAttr)
	if err != nil {
		return err
	}
	defer terminal.Close()
	go func() { _, _ = io.Copy(terminal, input) }()
	_, _ = io.Copy(output, terminal) // a terminal ends with an error
	return command.Wait()
}
