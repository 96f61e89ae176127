//go:build !linux

package confine

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("it takes the namespaces of Linux")

func start(*exec.Cmd, string) error { return errNotLinux }

func enter(layout) error { return errNotLinux }
