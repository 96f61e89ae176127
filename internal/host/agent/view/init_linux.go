package view

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

// Main is one of the view's own processes. args follow Role.
func Main(args []string) error {
	runtime.LockOSThread() // capabilities and the signal at a parent's death belong to a thread
	switch {
	case len(args) == 1 && args[0] == "holder":
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	case len(args) == 3 && args[0] == "launcher":
		return runLauncher(args[1], args[2])
	case len(args) == 3 && args[0] == "init" && os.Getpid() == 1:
		return runInit(args[1], args[2])
	case len(args) == 1 && args[0] == "witness":
		return runWitness()
	case len(args) == 2 && args[0] == "door":
		return runDoor(args[1] != "")
	}
	return errors.New("a view's processes are not run by hand")
}

func again(args ...string) *exec.Cmd {
	command := exec.Command("/proc/self/exe", append([]string{wire.AgentFlag, Role}, args...)...)
	command.Args[0], command.Stdin, command.Stdout, command.Stderr = "fixpoint-view", os.Stdin, os.Stdout, os.Stderr
	return command
}

// releaseStreams closes this process's standard streams once a child has them, so that the reader sees their end when the child ends.
func releaseStreams() error {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	return cmp.Or(err, unix.Dup3(null, 0, 0), unix.Dup3(null, 1, 0), unix.Dup3(null, 2, 0))
}

func runLauncher(systemd, processes string) error {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // a host short of memory gives up the view first
	first := again("init", systemd, processes)
	first.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID, Pdeathsig: syscall.SIGKILL}
	var scope string
	if systemd != "" {
		var err error
		scope, err = ownGroup()
		if err != nil {
			return err
		}
		if err := joinGroup(scope + "/view"); err != nil {
			return err
		}
		first.SysProcAttr.Cloneflags |= unix.CLONE_NEWCGROUP
	}
	if err := first.Start(); err != nil {
		return fmt.Errorf("making a process namespace: %w", err)
	}
	if systemd != "" {
		if err := joinGroup(scope + "/launcher"); err != nil {
			return err
		}
	}
	return cmp.Or(releaseStreams(), first.Wait())
}

// ownGroup returns the folder of this process's version 2 control group.
func ownGroup() (string, error) {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		path, unified := strings.CutPrefix(strings.TrimSpace(line), "0::")
		for _, top := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
			if unified && strings.HasSuffix(path, ".scope") && exists(top+path+"/cgroup.controllers") {
				return top + path, nil
			}
		}
	}
	return "", errors.New("the view's systemd needs version 2 control groups, which this host does not use")
}

func joinGroup(folder string) error {
	return cmp.Or(os.Mkdir(folder, 0o755), os.WriteFile(folder+"/cgroup.procs", []byte("0"), 0))
}

func runInit(systemd, processes string) error {
	outerID, err := os.Readlink("/proc/self") // still the host's /proc
	if err != nil {
		return err
	}
	capProcesses(processes)
	if err := mountKernel(systemd != ""); err != nil {
		return err
	}
	if err := enterRoot(); err != nil {
		return fmt.Errorf("entering the view: %w", err)
	}
	forgetHostProcesses()
	if systemd != "" {
		if err := prepareBoot(); err != nil {
			return fmt.Errorf("preparing the view's systemd: %w", err)
		}
	}
	fmt.Println("init", outerID)
	if err := startDoor(systemd); err != nil {
		return err
	}
	if err := releaseStreams(); err != nil {
		return err
	}
	if systemd != "" {
		// The thread that calls exec becomes the process, and may not be the one that had the signal.
		if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
			return err
		}
		return unix.Exec(systemd, []string{systemd, "--system", "--unit=" + bootTarget, "--show-status=no"}, []string{"container=fixpoint"})
	}
	for {
		if _, err := unix.Wait4(-1, nil, 0, nil); errors.Is(err, unix.ECHILD) {
			return nil
		}
	}
}

// startDoor gives up this thread's privileges, and starts the door and its witness with none either.
// The door comes from another thread, so that only it and what it runs are witnessed.
func startDoor(systemd string) error {
	listeners, witnessed, started := make(chan *os.File), make(chan struct{}), make(chan error, 1)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with its filter
		listener, _ := installFilter()
		listeners <- listener
		<-witnessed
		if err := dropCapabilities(); err != nil {
			started <- fmt.Errorf("giving up privileges: %w", err)
			return
		}
		started <- again("door", systemd).Start()
	}()
	listener := <-listeners
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	if listener != nil {
		defer listener.Close()
		witness := again("witness")
		witness.Stdin, witness.Stdout, witness.Stderr = nil, nil, nil
		witness.ExtraFiles = []*os.File{listener}
		if err := cmp.Or(write(sightingsFile, ""), witness.Start()); err != nil {
			return fmt.Errorf("starting the view's witness: %w", err)
		}
	}
	close(witnessed)
	return <-started
}

func kernelAtLeast(wanted ...int) bool {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return slices.Compare([]int{major, minor}, wanted) >= 0
}

// enterRoot leaves the host's files behind. Each step counts on the one before.
func enterRoot() error {
	if err := unix.Chdir(newRoot); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	return cmp.Or(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"))
}

// capProcesses has the kernel stop a fork bomb. Before Linux 6.14 the setting is the whole host's, so it is left alone.
func capProcesses(limit string) {
	if !kernelAtLeast(6, 14) || unix.Mount("proc", newRoot+"/proc", "proc", 0, "") != nil {
		return
	}
	processes, _ := strconv.Atoi(limit)
	const reserved = 300                                                                                // ids that are not used twice
	_ = os.WriteFile(newRoot+"/proc/sys/kernel/pid_max", []byte(strconv.Itoa(4*processes+reserved)), 0) // guard still counts them
	_ = unix.Unmount(newRoot+"/proc", 0)
}

// dropCapabilities keeps, for what this thread starts, only those that stay within the namespaces.
func dropCapabilities() error {
	kept := []uintptr{
		unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL, unix.CAP_SETGID, unix.CAP_SETUID,
		unix.CAP_SETPCAP, unix.CAP_SETFCAP, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_AUDIT_WRITE,
		unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW, unix.CAP_NET_ADMIN,
	}
	for capability := range uintptr(64) {
		if slices.Contains(kept, capability) {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	return unix.Capset(&header, &sets[0])
}
