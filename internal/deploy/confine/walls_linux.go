package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// start gives the process namespaces of its own. Root's becomes an account that owns nothing else. Anyone
// else's stays that account, with the rights to build the walls in a user namespace, and only until they stand.
func start(process *exec.Cmd, box string) error {
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC}
	process.SysProcAttr = attributes
	if os.Geteuid() != 0 {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: insideID, HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: insideID, HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE}
		return process.Start()
	}
	err := filepath.WalkDir(box, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, insideID, insideID))
	})
	if err != nil {
		return err
	}
	return process.Start()
}

// enter builds the walls, and becomes the second stage.
func enter(l layout) error {
	runtime.LockOSThread() // rights belong to a thread, and exec keeps those of the one that calls it
	if os.Getpid() != 1 {
		return errors.New("this is started by a worker, in namespaces of its own")
	}
	unix.Umask(0o022)
	if err := buildFiles(l); err != nil {
		return fmt.Errorf("its files: %w", err)
	}
	if err := buildNetwork(l.Ports); err != nil {
		return fmt.Errorf("its network: %w", err)
	}
	if err := dropRights(); err != nil {
		return fmt.Errorf("giving up its rights: %w", err)
	}
	if _, err := unix.Write(workerSocket, []byte{0}); err != nil {
		return err
	}
	return unix.Exec(insideProgram, []string{"fixpoint", insideFlag}, []string{"HOME=/tmp", "PATH=/usr/local/bin:/usr/bin:/bin"})
}

func dropRights() error {
	// The keyring of the worker's session may hold its Kerberos tickets. A kernel without keyrings has none to leave.
	_, _, _ = unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0)
	err := errors.Join(unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	return errors.Join(syscall.Setgroups(nil), syscall.Setgid(insideID), syscall.Setuid(insideID))
}

// buildNetwork makes every IPv4 address local, and hands the worker a listener on each port.
func buildNetwork(ports []int) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	set := func(name string, what uint, fill func(*unix.Ifreq) error) {
		request, failure := unix.NewIfreq(name)
		err = errors.Join(err, failure)
		if err == nil {
			err = errors.Join(fill(request), unix.IoctlIfreq(socket, what, request))
		}
	}
	set("lo", unix.SIOCSIFFLAGS, func(r *unix.Ifreq) error {
		r.SetUint16(unix.IFF_UP)
		return nil
	})
	// On the loopback, an address stands for its whole network. Linux takes none that starts with 0, so these halve each other.
	for bits := range 8 {
		name, first := fmt.Sprint("lo:", bits), byte(1<<(7-bits))
		set(name, unix.SIOCSIFADDR, func(r *unix.Ifreq) error { return r.SetInet4Addr([]byte{first, 0, 0, 1}) })
		set(name, unix.SIOCSIFNETMASK, func(r *unix.Ifreq) error { return r.SetInet4Addr(net.CIDRMask(bits+1, 32)) })
	}
	for i := 0; i < len(ports) && err == nil; i++ {
		err = handOverListener(ports[i])
	}
	return err
}

func handOverListener(port int) error {
	listener, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(listener)
	if err := errors.Join(unix.Bind(listener, &unix.SockaddrInet4{Port: port}), unix.Listen(listener, unix.SOMAXCONN)); err != nil {
		return err
	}
	return unix.Sendmsg(workerSocket, []byte{0}, unix.UnixRights(listener), nil, 0)
}
