package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/network/conftree"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
	"fixpoint/internal/run/task"
)

// A use is a device as one run of an action has it.
type use struct {
	devices  *Devices
	step     *task.Step
	line     *line // locked, once the action has asked for the device
	hasShell bool
	change   change.DeviceChange
}

// Reached implements action.Device.
func (u *use) Reached() bool { return u.devices.Serves(u.step.Access.Connection()) }

// Platform implements action.Device.
func (u *use) Platform() (*cli.Platform, error) {
	if name := u.step.Access.Connection(); shortName(name) != networkCLI {
		return nil, fmt.Errorf("the built-in %s needs ansible_connection: ansible.netcommon.network_cli, and the connection is %s", u.step.Module.Name, name)
	}
	options, err := u.devices.options(u.step)
	return options.Platform, cmp.Or(err, options.Check())
}

// lock takes the device's line, if the use does not have it yet.
func (u *use) lock() *line {
	if u.line == nil {
		u.line = u.devices.Lines.to(u.devices.address(u.step.Access))
		u.line.Lock()
		u.line.dropIfBroken()
	}
	return u.line
}

// Shell implements action.Device.
func (u *use) Shell(ctx context.Context) (*cli.Shell, error) {
	if u.hasShell && u.line.shell != nil {
		u.line.recall()
		return u.line.shell, nil
	}
	shell, err := u.prepareShell(ctx)
	if err != nil {
		return nil, err
	}
	u.step.OnDevice = true
	if u.devices.Snapshots && !u.hasShell {
		u.change.Before = u.snapshot(ctx)
	}
	u.hasShell = true
	return shell, nil
}

func (u *use) prepareShell(ctx context.Context) (*cli.Shell, error) {
	host := u.step.Access
	options, err := u.devices.options(u.step)
	password, enable := host.BecomePassword()
	l := u.lock()
	if err := cmp.Or(host.Err(), err); err != nil {
		return nil, err
	}
	if err := l.connect(ctx, host.Pool(l.sshTarget()), options); err != nil {
		l.hangUp()
		return nil, errors.New(err.Error()) // as in Ansible, a device that cannot be reached fails the task
	}
	if u.step.Module.FQCN != "ansible.netcommon.cli_command" { // which may configure across tasks
		if err := l.shell.LeaveConfiguration(ctx); err != nil {
			return nil, err
		}
	}
	return l.shell, l.raise(ctx, enable, password)
}

// LogInAnew implements action.Device.
func (u *use) LogInAnew(ctx context.Context) error {
	u.lock().hangUp()
	if _, err := u.Platform(); err == nil {
		_, err := u.prepareShell(ctx)
		return err
	}
	return u.logInThroughPlugins(ctx)
}

func (u *use) observation() *event.Observation {
	if u.step.Observation == nil {
		u.step.Observation = &event.Observation{}
	}
	return u.step.Observation
}

const unreadable = "the device's configuration could not be read"

// snapshot reads the whole configuration.
func (u *use) snapshot(ctx context.Context) string {
	seen := u.observation()
	if u.line.shell == nil {
		seen.Missed = unreadable
		return ""
	}
	u.line.recall()
	text, err := u.line.shell.Read(ctx, u.line.shell.Platform.ShowConfig)
	if err != nil {
		seen.Missed = unreadable
	}
	return conftree.Parse(text).String()
}

// Admit implements action.Device.
func (u *use) Admit(commands []string) error {
	if u.step.MaySend == nil || u.step.Mode != wire.Live || len(commands) == 0 {
		return nil
	}
	masked := make([]string, len(commands))
	for i, command := range commands {
		masked[i] = cli.Mask(command)
	}
	return u.step.MaySend(masked)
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

// Plan implements action.Device.
func (u *use) Plan(commands []string) { u.plan(ios.Batch{Task: u.step.Task, Commands: commands}) }

func (u *use) plan(batch ios.Batch) {
	if u.step.Mode == wire.Plan && !u.step.AlwaysCheck {
		u.devices.planned.Store(u.lock(), append(slices.Clip(u.Planned()), batch))
	}
}

// Planned implements action.Device.
func (u *use) Planned() []ios.Batch {
	if u.step.Mode != wire.Plan {
		return nil
	}
	known, _ := u.devices.planned.Load(u.lock())
	batches, _ := known.([]ios.Batch)
	return batches
}

// AllowsRemovals implements action.Device.
func (u *use) AllowsRemovals() bool {
	const name = "fixpoint_allow_network_removals"
	return u.step.Access.Flag(name, u.devices.Config.Bool(strings.ToUpper(name)))
}

// Release implements task.DeviceUse.
func (u *use) Release(ctx context.Context) {
	c := &u.change
	if u.hasShell && u.devices.Snapshots {
		c.After = u.snapshot(ctx)
	}
	if u.line != nil {
		u.line.Unlock()
	}
	differs := c.Before != c.After && u.observation().Missed == ""
	if !differs && len(c.Commands) == 0 {
		return
	}
	c.Before, c.After = cli.Mask(c.Before), cli.Mask(c.After)
	u.step.Changes = append(u.step.Changes, change.Change{
		Kind: change.Device, Name: "running configuration", Observed: differs, Device: c,
		Public: true, // without its passwords and keys
	})
}
