// Package network has the modules for network devices. They run on the controller, over a device's command line.
//
// Each knows a part of what its namesake in a collection does. For any other option, platform or line of
// configuration it gives way to that, before it has changed anything.
package network

import (
	"context"
	"fmt"
	"sync"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
)

// Actions declares this package's actions.
func Actions() []*action.Declaration {
	actions := []*action.Declaration{
		action.Declare[IOSCommand]("cisco.ios.ios_command", "Run commands on an IOS device."),
		action.Declare[IOSConfig]("cisco.ios.ios_config", "Keep lines in an IOS device's configuration."),
		action.Declare[IOSFacts]("cisco.ios.ios_facts", "Gather an IOS device's facts."),
		action.Declare[FRRFacts]("frr.frr.frr_facts", "Gather FRRouting's facts."),
		action.Declare[CLICommand]("ansible.netcommon.cli_command", "Run a command on a network device."),
		action.Declare[CLIConfig]("ansible.netcommon.cli_config", "Keep text in a network device's configuration."),
	}
	for _, r := range ios.Resources() {
		module := resourceModule{Resource: r, spec: sync.OnceValue(r.Spec)}
		actions = append(actions, &action.Declaration{FQCN: "cisco.ios.ios_" + r.Name, Summary: r.Summary, Spec: module.spec, Run: module.run})
	}
	for _, declared := range actions {
		declared.OnDevices().Run = givingWay(*declared)
	}
	return actions
}

// shellOf returns the device's session, if its platform is the named one or, with no name, any that is built in.
func shellOf(ctx context.Context, call *action.Call, name string) (*device.Shell, error) {
	platform, err := call.Device.Platform()
	if err != nil {
		return nil, lacking("%w", err)
	}
	if name != "" && platform.Names[0] != name {
		return nil, lacking("the built-in %s is for %s, and this device is %s", call.Name, name, platform.Names[0])
	}
	return call.Device.Shell(ctx)
}

func warn(result *value.Dict, format string, args ...any) {
	result.Set("warnings", value.NewList(append(result.List("warnings").Items(), device.Mask(fmt.Sprintf(format, args...)))...))
}

func plain(texts []string) []device.Command {
	commands := make([]device.Command, len(texts))
	for i, text := range texts {
		commands[i].Text = text
	}
	return commands
}
