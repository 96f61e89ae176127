// Package device gives tasks their network devices: one login for each, which a task has to itself
// for as long as its action runs. Native modules and collections' plugins share it.
package device

import (
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/run/task"
)

const networkCLI = "network_cli"

// Devices are the task.Devices of one run.
type Devices struct {
	Lines   *Lines
	Config  *config.Config
	Plugins *plugins.Helper
	// Trace, if set, is told each line that is sent or received.
	Trace func(host, step string)
	// Snapshots has the configuration read before and after each task.
	Snapshots bool

	planned sync.Map // *line to []ios.Batch
}

func shortName(connection string) string { return strings.TrimPrefix(connection, "ansible.netcommon.") }

// Serves implements task.Devices.
func (*Devices) Serves(connection string) bool {
	return slices.Contains([]string{networkCLI, "httpapi", "netconf", "grpc"}, shortName(connection))
}

// Use implements task.Devices.
func (d *Devices) Use(s *task.Step) task.DeviceUse { return &use{devices: d, step: s} }

// HangUp implements task.Devices.
func (d *Devices) HangUp(s *task.Step) {
	l := d.Lines.to(d.address(s.Access))
	l.Lock()
	defer l.Unlock()
	l.hangUp()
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
