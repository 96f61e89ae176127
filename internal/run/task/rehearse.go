package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// A heldBack error says why a rehearsal does not run a task.
type heldBack string

func (h heldBack) Error() string { return string(h) }

const (
	errOwnConnection heldBack = "it makes a connection of its own, which would reach the real host"
	errOnController  heldBack = "it would run on the controller"
)

// leavesTheView returns the error of an item that no view can contain.
func (it *Item) leavesTheView() error {
	if !it.x.Rehearse || it.module.Action != nil && it.module.Action.Local {
		return nil
	}
	connection := it.connectionName()
	if slices.Contains([]string{"network_cli", "netconf", "httpapi", "grpc"}, connection[strings.LastIndexByte(connection, '.')+1:]) {
		return heldBack("a network device cannot be rehearsed")
	}
	switch it.module.Name {
	case "reboot", "shutdown":
		return heldBack("it would restart or stop the host")
	case "fetch":
		return heldBack("it would write on the controller")
	case "synchronize":
		return errOwnConnection
	case "mount":
		if state := it.Args.Text("state"); state != "present" && state != "absent_from_fstab" {
			return heldBack("it would change the host's mounts")
		}
	}
	return nil
}

// mayDownload reports whether a module's job is to fetch packages or files.
func mayDownload(module string) bool {
	return slices.Contains(strings.Fields(`package apt apt_key apt_repository deb822_repository dnf dnf5 yum rpm_key apk pacman zypper
		zypper_repository pip pipx gem npm yarn composer cpanm cargo get_url unarchive git maven_artifact`), module[strings.LastIndexByte(module, '.')+1:])
}

// asRoot calls open as the login user if that may be root, and then through the host's become settings.
func (it *Item) asRoot(target remote.Target, open func(remote.Become) error) error {
	login := target.User
	if target.Connection == "local" {
		login = localUser()
	}
	if login == "" || login == "root" {
		err := open(remote.Become{})
		if _, lost := errors.AsType[*remote.UnreachableError](err); err == nil || lost || login == "root" || !errors.Is(err, wire.ErrNotRoot) {
			return err
		}
	}
	become := it.becomeSettings()
	become.User = "root"
	return open(become)
}

// enterView points a target at its machine's view, which it builds the first time.
func (it *Item) enterView(pool *remote.Pool, target *remote.Target, become remote.Become) error {
	if target.Connection == "local" && it.delegate != nil {
		if it.module != nil && it.module.Kind == resolve.Native && become == (remote.Become{}) && slices.Contains([]string{"stat", "slurp", "find"}, it.module.Name) {
			return nil // these only read
		}
		return errOnController
	}
	m := it.x.Connections.machine(*target)
	m.building.Do(func() {
		limit := func(name string) int { return max(0, it.asInt(name, it.hostVar(name), fault.Pos{}, 0)) }
		limits := wire.View{MemoryMB: limit("fixpoint_rehearse_memory_mb"), SpaceMB: limit("fixpoint_rehearse_space_mb"), Processes: limit("fixpoint_rehearse_processes")}
		m.noView = it.err
		if it.err == nil {
			m.noView = it.asRoot(*target, func(root remote.Become) (err error) {
				m.view, err = pool.BuildView(it.ctx, *target, root, limits)
				return err
			})
		}
	})
	target.View = m.view
	if m.noView == nil {
		return nil
	}
	if _, lost := errors.AsType[*remote.UnreachableError](m.noView); lost {
		return m.noView
	}
	// Not wrapped: a host with no agent must not be reached without one.
	refusal := fmt.Sprintf("no view of %s can be built, so nothing was run there: %v", target.Name, m.noView)
	if it.delegate != nil && it.delegate.host != it.job.Host {
		return heldBack(refusal)
	}
	return errors.New(refusal)
}

// rehearsed takes a result from the view. Its error says that the task was held back there.
func (it *Item) rehearsed(ctx context.Context, request *wire.Request, result *value.Dict) error {
	facts := result.Dict("ansible_facts")
	if request.Module != "setup" || facts == nil || it.route.target.View == nil {
		return nil
	}
	// The view has its own network, mounts and first process, and a play must not branch on those.
	args := value.NewDict("gather_subset", value.NewList("!all", "!min", "network", "hardware", "virtual"))
	if filter := request.Args.Get("filter"); filter != nil {
		args.Set("filter", filter)
	}
	reply, err := it.route.target.View.Run(ctx, &wire.Request{Module: "setup", Args: args})
	if err != nil {
		return err
	}
	real := reply.Result.Dict("ansible_facts")
	renamed := facts.Get("ansible_nodename") != real.Get("ansible_nodename")
	for name, fact := range real.Named() {
		isName := slices.Contains([]string{"ansible_nodename", "ansible_hostname", "ansible_fqdn", "ansible_domain"}, name)
		isDevice := false
		if device, ok := fact.(*value.Dict); ok {
			isDevice = device.Has("device") && (facts.Has("ansible_interfaces") || args.Has("filter"))
		}
		if name != "gather_subset" && !strings.Contains(name, "python") && (!isName || !renamed) && (facts.Has(name) || isDevice) {
			facts.Set(name, fact)
		}
	}
	return nil
}

// holdBack ends the item if err says that a rehearsal cannot run it, and reports whether it did.
func (it *Item) holdBack(err error) bool {
	why, held := errors.AsType[heldBack](err)
	if unknown, ok := errors.AsType[*template.UnknownError](err); ok && unknown.Task == template.HeldCommand {
		why, held = "a lookup would run a command on the controller", true
	}
	if held {
		it.becomeUnknown(it.job.Info.Name)
		it.Result.Set("msg", string(why))
		it.heldBack = true
		it.x.lastHeld.Store(it.job.Host.Name, it.job.Info.Name)
	}
	return held
}

// doubtMissing turns a failure into an unknown where something is missing that a task that was held back may bring.
func (it *Item) doubtMissing() {
	if !it.x.Rehearse || !it.Result.Is("failed") || it.route == nil {
		return
	}
	task, held := it.x.lastHeld.Load(it.job.Host.Name)
	said := strings.ToLower(it.Result.Text("msg") + it.Result.Text("stderr"))
	if held && slices.ContainsFunc([]string{"no such file", "not found", "not exist", "could not find", "is absent", "no package matching"},
		func(phrase string) bool { return strings.Contains(said, phrase) }) {
		it.becomeUnknown(task.(string))
	}
}
