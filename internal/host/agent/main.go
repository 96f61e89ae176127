package agent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/agent/view"
	"fixpoint/internal/host/module/catalog"
)

// Called reports whether a program was started to be the agent. args is os.Args.
func Called(args []string) bool { return len(args) > 1 && args[1] == wire.AgentFlag }

// Main is the whole agent process, and returns its exit status. args is os.Args.
func Main(args []string) int {
	if err := run(args); err != nil {
		fmt.Fprintln(os.Stderr, "fixpoint-agent:", err)
		return 1
	}
	return 0
}

func run(args []string) error {
	if !Called(args) || len(args) < 3 {
		return errors.New("fixpoint starts this program on its hosts; it is not run by hand")
	}
	if args[2] == view.Role {
		return view.Main(args[3:])
	}
	// Signals are caught, not ignored: commands would inherit that. SIGPIPE must not end the agent
	// while a package transaction finishes.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	executable, err := os.Executable()
	if err != nil {
		executable = args[0] // a chroot may have no /proc
	}
	native := catalog.NewRunner()
	defer native.Close()
	agent := &Agent{Native: native.Run, Executable: executable}
	if runtime.GOOS == "linux" && err == nil {
		agent.Executable = "/proc/self/exe" // lasts even if the file is deleted
	}
	switch {
	case args[2] == "job":
		return agent.RunJob(ctx, os.Stdin)
	case args[2] == "inside":
		agent.inside = true
		agent.Scripts.Cache = view.Cache()
	case args[2] != "serve" && args[2] != "once":
		return fmt.Errorf("unknown role %q", args[2])
	case len(args) > 3:
		agent.Scripts.Cache, err = filepath.Abs(args[3])
		if err != nil {
			return err
		}
		if err := checkWhole(executable); err != nil {
			return err
		}
	}
	if args[2] == "once" {
		return agent.ServeOnce(ctx, os.Stdin, os.Stdout)
	}
	return agent.Serve(ctx, bufio.NewReader(os.Stdin), os.Stdout)
}

// checkWhole compares a cached agent with the size that ends its name. A truncated one may start,
// and then crash in the middle of a task.
func checkWhole(executable string) error {
	info, err := os.Stat(executable)
	if err == nil && !strings.HasSuffix(executable, "."+strconv.FormatInt(info.Size(), 10)) {
		return fmt.Errorf("%s is damaged", executable)
	}
	return nil
}
