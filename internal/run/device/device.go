// Package device gives tasks their network devices: one shell for each, which a task has to itself
// for as long as its action runs.
package device

import (
	"context"
	"sync"

	"fixpoint/internal/action"
	"fixpoint/internal/action/builtin"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

// Lines are the shells that are open. Runs that follow one another may share them. The zero value has none.
type Lines struct {
	open sync.Map // by remote.Target
}

// Close hangs up on every device.
func (all *Lines) Close() {
	for _, l := range all.open.Range {
		l.(*line).hangUp()
	}
}

func (all *Lines) to(target remote.Target) *line {
	known, _ := all.open.LoadOrStore(target, &line{})
	return known.(*line)
}

// A line is the way to one device. A task holds its lock for as long as it uses the shell.
type line struct {
	sync.Mutex
	shell  *cli.Shell
	raised bool // by enable
}

func (l *line) hangUp() {
	l.Lock()
	defer l.Unlock()
	if l.shell != nil {
		l.shell.Close()
	}
}

// Devices are the task.Devices of one run.
type Devices struct {
	Lines  *Lines
	Config *config.Config
	// Trace, if set, is told each line that is sent or received.
	Trace func(host, step string)
	// Snapshots has the configuration read before and after each task.
	Snapshots bool
}

// Serves implements task.Devices.
func (*Devices) Serves(connection string) bool {
	return connection == "network_cli" || connection == "ansible.netcommon.network_cli"
}

// Use implements task.Devices.
func (d *Devices) Use(s *task.Step) task.DeviceUse { return &use{devices: d, step: s} }

// HangUp implements task.Devices.
func (d *Devices) HangUp(s *task.Step) { d.Lines.to(d.target(s.Access)).hangUp() }

// GatherFacts implements task.Devices.
func (*Devices) GatherFacts(ctx context.Context, call *action.Call) (action.Outcome, error) {
	subset := call.Args.Get("gather_subset")
	call.Args = value.NewDict()
	if value.Truth(subset) {
		call.Args.Set("gather_subset", subset)
	}
	outcome, err := builtin.Find("cisco.ios.ios_facts").Run(ctx, call)
	if err == nil {
		outcome.Result.Dict("ansible_facts").Set("_ansible_facts_gathered", true)
	}
	return outcome, err
}

// Mask implements task.Devices.
func (*Devices) Mask(e *event.Result) {
	e.Label = secret.Replace(e.Label, cli.Mask)
	e.Args = secret.Replace(e.Args, cli.Mask).(*value.Dict)
	msg, hasMsg := e.Data.Lookup("msg")
	e.Data = secret.Replace(e.Data, cli.Mask).(*value.Dict)
	if hasMsg { // errors are masked where they are made
		e.Data.Set("msg", msg)
	}
}
