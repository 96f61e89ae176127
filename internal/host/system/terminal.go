package system

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// runOnTerminal is runCapturing for a command that has a terminal.
func runOnTerminal(ctx context.Context, process *exec.Cmd, stdout, stderr *capture) error {
	screen, terminal, err := openTerminal()
	if err != nil {
		return fmt.Errorf("no terminal could be opened: %w", err)
	}
	defer screen.Close()
	process.Stdin, process.Stdout, process.Stderr = terminal, terminal, terminal
	process.SysProcAttr.Setctty = true
	process.Env = append(process.Env, "SSH_TTY="+terminal.Name())
	endLeader := process.Cancel
	process.Cancel = func() error {
		if group := foregroundGroup(screen); group > 0 {
			_ = endGroup(group) // it may be the leader's, or have ended
		}
		return endLeader()
	}
	err = process.Start()
	terminal.Close()
	if err != nil {
		return err
	}
	var progress atomic.Int64
	drained := make(chan struct{})
	go func() {
		stdout.drain(screen, &progress)
		close(drained)
	}()
	err = process.Wait()
	awaitSilence(ctx, &progress, drained, stdout, stderr)
	_ = screen.SetReadDeadline(time.Now())
	<-drained
	return err
}

func foregroundGroup(screen *os.File) (group int) {
	if raw, err := screen.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { group, _ = unix.IoctlGetInt(int(descriptor), unix.TIOCGPGRP) })
	}
	return group
}

// openTerminal returns a screen that obeys deadlines, which the library's does not.
func openTerminal() (screen, terminal *os.File, err error) {
	blocking, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	descriptor, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(descriptor, true)
	}
	if err != nil {
		terminal.Close()
		return nil, nil, err
	}
	return os.NewFile(uintptr(descriptor), blocking.Name()), terminal, nil
}

// SetsEnv reports whether the task's own environment has a variable.
func (s *System) SetsEnv(name string) bool {
	_, set := s.options.Env[name]
	return set
}
