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
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

const (
	scratch   = "/dev/shm" // covered, in a mount namespace of our own, by the memory that holds the view
	newRoot   = scratch + "/root"
	ownFolder = "/dev/.fixpoint" // inside the view
	bootLimit = 30 * time.Second
)

// A View is the handle by which root's agent, outside, controls a view.
type View struct {
	limits  wire.View
	scratch *os.File
	layers  []layer
	proxy   *proxy
	door    *wire.Client
	init    int // its process id outside

	life   context.Context // its cause says why the view ended
	end    context.CancelCauseFunc
	closed chan struct{}
}

// Build makes a view. If it fails, nothing is left.
func Build(limits wire.View) (*View, error) {
	if os.Geteuid() != 0 {
		return nil, wire.ErrNotRoot
	}
	v := &View{limits: withDefaults(limits), closed: make(chan struct{})}
	v.life, v.end = context.WithCancelCause(context.Background())
	built := make(chan error, 1)
	go func() {
		// The thread enters the view's namespaces, so it is never unlocked, and ends with the view.
		runtime.LockOSThread()
		defer close(v.closed)
		launcher, err := v.build()
		built <- err
		if err == nil {
			v.guard()
		}
		v.demolish(launcher)
	}()
	if err := <-built; err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *View) build() (*exec.Cmd, error) {
	host := surveyHost()
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return nil, fmt.Errorf("root may not make namespaces here, as in an unprivileged container: %w", err)
	}
	if err := isolateNetwork(host.devices); err != nil {
		return nil, err
	}
	var err error
	v.proxy, err = startProxy()
	if err != nil {
		return nil, fmt.Errorf("starting the download proxy: %w", err)
	}
	host.Proxy = v.proxy.url
	if err := v.mountAll(); err != nil {
		return nil, err
	}
	if err := writeOwnFiles(host, v.proxy.certificate); err != nil {
		return nil, err
	}
	return v.launch(host.Systemd)
}

// launch starts the view's processes, and waits until its door is open.
func (v *View) launch(systemd string) (*exec.Cmd, error) {
	argv := []string{newRoot + wire.ViewAgent, wire.AgentFlag, Role, "launcher", systemd, strconv.Itoa(v.limits.Processes)}
	if systemd != "" {
		// The kernel's limits lie a little above those that guard watches, which can say what happened.
		argv = append([]string{"systemd-run", "--scope", "--quiet", "--description=fixpoint rehearsal", "--property=Delegate=yes",
			fmt.Sprintf("--property=MemoryMax=%dM", (v.limits.MemoryMB+v.limits.SpaceMB)*9/8),
			fmt.Sprintf("--property=TasksMax=%d", v.limits.Processes*2)}, argv...)
	}
	launcher := exec.Command(argv[0], argv[1:]...)
	launcher.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setsid: true}
	launcher.Env = []string{"PATH=" + defaultPath}
	launcher.Dir = "/"
	launcher.WaitDelay = time.Second
	var said strings.Builder
	launcher.Stderr = &said
	input, inputErr := launcher.StdinPipe()
	pipe, outputErr := launcher.StdoutPipe()
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := launcher.Start(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(bootLimit, func() { pipe.Close() }).Stop()
	output := bufio.NewReader(pipe)
	for _, step := range []string{"init %d\n", "door %d\n"} {
		var pid int
		line, _ := output.ReadString('\n')
		if _, err := fmt.Sscanf(line, step, &pid); err != nil {
			_ = launcher.Process.Kill()
			_ = launcher.Wait()
			reason := strings.TrimSpace(strings.ReplaceAll(said.String(), "fixpoint-agent: ", ""))
			return nil, errors.New(cmp.Or(reason, "the view did not start"))
		}
		v.init = cmp.Or(v.init, pid)
	}
	v.door = wire.NewClient(output, input, func(error) error {
		v.end(errors.New("the rehearsal has ended: its view was shut down from inside, or ran out of memory"))
		return context.Cause(v.life)
	})
	return launcher, nil
}

func (v *View) demolish(launcher *exec.Cmd) {
	if launcher != nil {
		_ = launcher.Process.Kill()
		_ = launcher.Wait()
	}
	if v.proxy != nil {
		v.proxy.close()
	}
	v.scratch.Close()
}

// Close ends the view, with all that runs in it.
func (v *View) Close() {
	v.end(errors.New("the rehearsal has ended"))
	<-v.closed
}

// Enter runs a request's Entry, or its Wake.
func (v *View) Enter(ctx context.Context, request *wire.Request) *wire.Reply {
	call, err := v.door.Send(request, nil)
	if err != nil {
		return wire.Failure(cmp.Or(context.Cause(v.life), err))
	}
	reply, err := call.Wait(ctx)
	err = cmp.Or(context.Cause(v.life), err)
	if err != nil {
		return wire.Failure(err)
	}
	return reply
}

// outside returns the path by which the agent's other threads reach a file in the scratch space.
func (v *View) outside(path string) string {
	return fmt.Sprintf("/proc/self/fd/%d%s", v.scratch.Fd(), strings.TrimPrefix(path, scratch))
}

// Root is a path to the view's files from outside.
func (v *View) Root() string { return v.outside(newRoot) }

// Init is the id of the view's first process, as seen from outside.
func (v *View) Init() int { return v.init }

// Written reports whether anything in a folder of the view may differ from the host.
func (v *View) Written(folder string) bool {
	var holder layer
	for _, l := range v.layers {
		if within(l.point, folder) {
			return true
		} else if within(folder, l.point) {
			holder = l
		}
	}
	_, err := os.Lstat(v.outside(holder.upper) + "/" + strings.TrimPrefix(folder, holder.point))
	return err == nil
}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func copyFile(from, to string, mode os.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Chmod(mode), copied.Close())
}
