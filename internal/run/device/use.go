package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/network/conftree"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

// A use is a device as one run of an action has it.
type use struct {
	devices  *Devices
	step     *task.Step
	line     *line // locked, once the action has asked for the shell
	observed bool  // change.Before has been read
	change   change.DeviceChange
}

// Shell implements action.Device.
func (u *use) Shell(ctx context.Context) (*cli.Shell, error) {
	host := u.step.Access
	if name := host.Connection(); !u.devices.Serves(name) {
		return nil, fmt.Errorf("%s needs ansible_connection: ansible.netcommon.network_cli, and the connection is %s", u.step.Module.Name, name)
	}
	target := u.devices.target(host)
	options, err := u.devices.options(u.step)
	become, enable := host.BecomeSettings()
	if err := cmp.Or(host.Err(), err); err != nil {
		return nil, err
	}
	u.step.OnDevice = true
	u.line = u.devices.Lines.to(target)
	u.line.Lock()
	if err := u.line.connect(ctx, host.Pool(target), target, options); err != nil {
		return nil, errors.New(err.Error()) // as in Ansible, a device that cannot be reached fails the task
	}
	shell := u.line.shell
	if u.step.Module.FQCN != "ansible.netcommon.cli_command" { // which may configure across tasks
		if err := shell.LeaveConfiguration(ctx); err != nil {
			return shell, err
		}
	}
	if err := u.line.raise(ctx, enable, become.Password); err != nil {
		return shell, err
	}
	if u.devices.Snapshots {
		u.change.Before = u.snapshot(ctx)
		u.observed = true
	}
	return shell, nil
}

func (l *line) connect(ctx context.Context, pool *remote.Pool, target remote.Target, options cli.Options) (err error) {
	if l.shell != nil && l.shell.Alive() {
		l.shell.Timeout = options.Timeout
		l.shell.Trace = options.Trace
		return nil
	}
	if l.shell != nil {
		l.shell.Close()
	}
	l.raised = false
	l.shell, err = cli.Dial(ctx, pool.Dialer(), target.SSH(), options)
	return err
}

// raise enters or leaves the device's privileged mode.
func (l *line) raise(ctx context.Context, enable bool, password string) (err error) {
	switch {
	case enable == l.raised:
		return nil
	case enable:
		err = l.shell.Enable(ctx, password)
	default:
		err = l.shell.Disable(ctx)
	}
	l.raised = enable && err == nil
	return err
}

// snapshot reads the whole configuration.
func (u *use) snapshot(ctx context.Context) string {
	if u.step.Observation == nil {
		u.step.Observation = &event.Observation{}
	}
	text, err := u.line.shell.Read(ctx, u.line.shell.Platform.ShowConfig)
	if err != nil {
		u.step.Observation.Missed = "the device's configuration could not be read"
	}
	return conftree.Parse(text).String()
}

// Record implements action.Device.
func (u *use) Record(commands []string, spellings []conftree.Spelling) {
	u.step.OnDevice = true
	for _, command := range commands {
		u.change.Commands = append(u.change.Commands, cli.Mask(command))
	}
	for _, spelling := range spellings {
		u.change.Spellings = append(u.change.Spellings, change.Step[string]{Before: cli.Mask(spelling.Sent), After: cli.Mask(spelling.Shown)})
	}
}

// AllowsRemovals implements action.Device.
func (u *use) AllowsRemovals() bool {
	const name = "fixpoint_allow_network_removals"
	return u.step.Access.Flag(name, u.devices.Config.Bool(strings.ToUpper(name)))
}

// Release implements task.DeviceUse.
func (u *use) Release(ctx context.Context) {
	c := &u.change
	if u.observed {
		c.After = u.snapshot(ctx)
	}
	if u.line != nil {
		u.line.Unlock()
	}
	differs := c.Before != c.After && u.step.Observation.Missed == ""
	if !differs && len(c.Commands) == 0 {
		return
	}
	c.Before, c.After = cli.Mask(c.Before), cli.Mask(c.After)
	u.step.Changes = append(u.step.Changes, change.Change{
		Kind: change.Device, Name: "running configuration", Observed: differs, Device: c,
		Public: true, // without its passwords and keys
	})
}
