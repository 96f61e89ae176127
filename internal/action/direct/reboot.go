package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote"
)

// Reboot restarts a host.
type Reboot struct {
	Command         string   `arg:"reboot_command" doc:"The command, instead of shutdown."`
	SearchPaths     []string `arg:"search_paths" default:"/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin" doc:"The folders to find it in."`
	Message         string   `arg:"msg" default:"Reboot initiated by Ansible" doc:"What users are told."`
	PreDelay        int      `arg:"pre_reboot_delay" default:"0" doc:"Seconds of warning, rounded down to minutes."`
	PostDelay       int      `arg:"post_reboot_delay" default:"0" doc:"Seconds to wait before looking for the host."`
	Timeout         int      `arg:"reboot_timeout" alias:"reboot_timeout_sec" default:"600" doc:"Seconds to wait for the boot, and again for test_command."`
	ConnectTimeout  int      `arg:"connect_timeout" alias:"connect_timeout_sec" doc:"Seconds to wait for each try."`
	BootTimeCommand string   `arg:"boot_time_command" default:"cat /proc/sys/kernel/random/boot_id" doc:"A command whose output differs after each boot."`
	TestCommand     string   `arg:"test_command" default:"whoami" doc:"A command that succeeds once the host is ready."`
}

// Run runs the action.
func (a Reboot) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	target, _, err := call.Connection.Target()
	switch {
	case err != nil:
		return action.Outcome{}, err
	case target.Connection == "local" || target.Connection == "chroot":
		message := fmt.Sprintf("Running reboot with %s connection would reboot the control node.", target.Connection)
		return done("changed", false, "elapsed", 0, "rebooted", false, "failed", true, "msg", message)
	case call.Mode != wire.Live:
		return done("changed", true, "elapsed", 0, "rebooted", true)
	}
	ask := func(ctx context.Context, command string) (string, error) {
		output, err := call.Connection.Exec(ctx, command)
		if err == nil && output.Status != 0 {
			err = fmt.Errorf("%s ended with status %d: %s", command, output.Status, strings.TrimSpace(output.Stdout+output.Stderr))
		}
		return strings.TrimSpace(output.Stdout), err
	}
	// These defaults are Linux's.
	if !call.Args.Has("boot_time_command") || a.Command == "" {
		if system, err := ask(ctx, "uname -s"); err == nil && !strings.HasSuffix(system, "Linux") {
			result, err := call.Original(ctx, call.Args)
			return action.Outcome{Result: result}, err
		}
	}
	boot, err := ask(ctx, a.BootTimeCommand)
	if err != nil {
		return action.Outcome{}, err
	}
	command, err := a.command(ctx, ask)
	if err != nil {
		return action.Outcome{}, err
	}
	began := time.Now()
	// The host may go down before it has answered.
	output, err := call.Connection.Exec(ctx, command)
	if _, gone := errors.AsType[*remote.UnreachableError](err); err != nil && !gone {
		return action.Outcome{}, err
	} else if !gone && output.Status > 0 && output.Status < 128 {
		message := "Reboot command failed. Error was: " + strings.TrimSpace(output.Stdout+output.Stderr)
		return done("changed", false, "elapsed", elapsed(began), "rebooted", false, "failed", true, "msg", message)
	}
	if err := clock.Sleep(ctx, seconds(a.PostDelay)); err != nil {
		return action.Outcome{}, err
	}
	each := cmp.Or(seconds(a.ConnectTimeout), target.Timeout, 10*time.Second)
	awaited := "last boot time check"
	err = retry(ctx, call, seconds(a.Timeout), each, time.Second, func(ctx context.Context) error {
		now, err := ask(ctx, a.BootTimeCommand)
		sameBoot := now == boot || now == ""
		if err == nil && sameBoot {
			err = errors.New("boot time has not changed")
		}
		return err
	})
	if err == nil {
		awaited = "post-reboot test command"
		err = retry(ctx, call, seconds(a.Timeout), seconds(a.Timeout), time.Second, func(ctx context.Context) error {
			_, err := ask(ctx, a.TestCommand)
			return err
		})
	}
	if err != nil {
		message := fmt.Sprintf("Timed out waiting for %s (timeout=%d): %v", awaited, a.Timeout, err)
		return done("changed", false, "elapsed", elapsed(began), "rebooted", true, "failed", true, "msg", message)
	}
	return done("changed", true, "elapsed", elapsed(began), "rebooted", true)
}

// command finds the program in the search paths. A host without shutdown, as Alpine is, has reboot.
func (a Reboot) command(ctx context.Context, ask func(context.Context, string) (string, error)) (string, error) {
	choices := [][2]string{{"shutdown", fmt.Sprintf("-r %d %s", max(a.PreDelay, 0)/60, shlex.Quote(a.Message))}, {"reboot", ""}}
	if name, arguments, _ := strings.Cut(strings.TrimSpace(a.Command), " "); strings.HasPrefix(name, "/") {
		return a.Command, nil
	} else if name != "" {
		choices = [][2]string{{name, arguments}}
	}
	for _, choice := range choices {
		const script = `for d in %s; do if [ -x "$d"/%s ]; then echo "$d"; break; fi; done`
		search := fmt.Sprintf(script, shlex.Join(a.SearchPaths), shlex.Quote(choice[0]))
		if folder, err := ask(ctx, "/bin/sh -c "+shlex.Quote(search)); err != nil || folder != "" {
			return shlex.Quote(folder+"/"+choice[0]) + " " + choice[1], err
		}
	}
	return "", fmt.Errorf("unable to find command %q in search paths: %s", choices[0][0], strings.Join(a.SearchPaths, ", "))
}
