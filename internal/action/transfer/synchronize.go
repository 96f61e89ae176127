package transfer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote"
)

// Synchronize is the synchronize module. rsync runs on the controller, or on the delegate, and
// makes a connection of its own to the task's host.
func Synchronize(_ context.Context, call *action.Call) (action.Outcome, error) {
	args := call.Args
	runner, become, err := call.Connection.Target()
	if err != nil {
		return action.Outcome{}, err
	}
	host, delegated := call.Connection.OwnTarget()
	near, far := "src", "dest"
	if text(args, "mode") == "pull" {
		near, far = far, near
	}
	if path := call.HostVar("ansible_rsync_path"); path != nil {
		args.Set("_local_rsync_path", path)
	}
	outcome := ownRequest(call)
	outcome.OnController = !delegated && runner.Connection != "local"
	if outcome.OnController || runner.Connection == "local" {
		anchor(call, near)
	}
	shell := containerShell(host, become)
	switch sameMachine := host.Host == runner.Host && host.Port == runner.Port; {
	case host.Connection == "local" && runner.Connection == "local":
		anchor(call, far)
		return outcome, nil
	case delegated && sameMachine:
		return outcome, nil
	case shell != "" && !delegated:
		args.Set(far, host.Host+":"+text(args, far))
		args.Set("_rsh", shell)
		return outcome, nil
	case host.Connection != "ssh" && host.Connection != "local":
		return action.Outcome{}, fmt.Errorf("synchronize needs an ssh, docker, podman, buildah or local connection, not %s; use copy", host.Connection)
	}
	addLogin(args, far, host, !delegated || runner.Connection == "local")
	if become.Method != "" && !delegated && text(args, "rsync_path") == "" {
		if strings.HasSuffix(become.Method, "sudo") {
			args.Set("rsync_path", "sudo -u "+shlex.Quote(cmp.Or(become.User, "root"))+" rsync")
		} else {
			call.Project.Warn("synchronize runs as the login user, since it can become another only with sudo. Set rsync_path for " + become.Method + ".")
		}
	}
	return outcome, nil
}

// containerShell returns the command by which rsync enters a container, or "" for any other host.
func containerShell(host remote.Target, become remote.Become) string {
	switch host.Connection {
	case "buildah", "containers.podman.buildah":
		return "buildah run --"
	case "docker", "podman":
		words := []string{"exec"}
		if become.Method != "" {
			host.User = cmp.Or(become.User, "root")
		}
		if host.User != "" {
			words = append(words, "-u", host.User)
		}
		return strings.TrimSpace(host.Connection+" "+host.ContainerExtraArgs) + " " + shlex.Join(words) + " -i"
	}
	return ""
}

// anchor makes a path on the controller absolute.
func anchor(call *action.Call, option string) {
	given := text(call.Args, option)
	if given == "" || strings.HasPrefix(given, "/") || strings.Contains(given, ":") {
		return
	}
	path, err := call.Project.Find("files", given)
	if err != nil || option == "dest" {
		path = call.Project.Abs(given)
	}
	path = strings.TrimSuffix(path, "/")
	if strings.HasSuffix(given, "/") {
		path += "/"
	}
	call.Args.Set(option, path)
}

// addLogin puts the host into a path, and tells rsync how to log in there.
func addLogin(args *value.Dict, option string, host remote.Target, fromController bool) {
	path := text(args, option)
	address := host.Host
	if path == "" || strings.HasPrefix(path, "rsync://") {
		return
	}
	if strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	if host.User != "" && flag(args, "set_remote_user", true) {
		address = host.User + "@" + address
	}
	if first, _, _ := strings.Cut(path, "/"); !strings.Contains(first, ":") {
		args.Set(option, address+":"+path)
	}
	if args.Get("dest_port") == nil && host.Port != 0 {
		args.Set("dest_port", host.Port)
	}
	if args.Get("private_key") == nil && host.PrivateKeyFile != "" && fromController {
		args.Set("private_key", host.PrivateKeyFile)
	}
	if host.Password != "" {
		args.Set("_local_rsync_password", host.Password)
	}
	if flag(args, "use_ssh_args", false) {
		args.Set("_ssh_args", host.SSHArgs+" "+host.SSHCommonArgs+" "+host.SSHExtraArgs)
	}
}
