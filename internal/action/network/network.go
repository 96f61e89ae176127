// Package network has the modules for network devices. They run on the controller, over a device's command line.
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
		action.Declare[CLICommand]("ansible.netcommon.cli_command", "Run a command on a network device."),
		action.Declare[CLIConfig]("ansible.netcommon.cli_config", "Keep text in a network device's configuration."),
	}
	for _, r := range ios.Resources() {
		module := resourceModule{Resource: r, fqcn: "cisco.ios.ios_" + r.Name, spec: sync.OnceValue(r.Spec)}
		actions = append(actions, &action.Declaration{FQCN: module.fqcn, Summary: r.Summary, Spec: module.spec, Run: module.run})
	}
	return actions
}

// iosShell returns the session for a module that understands IOS's own output.
func iosShell(ctx context.Context, call *action.Call) (*device.Shell, error) {
	shell, err := call.Device.Shell(ctx)
	if err == nil && shell.Platform.Names[0] != "cisco.ios.ios" {
		return nil, fmt.Errorf("%s is for cisco.ios.ios, and this device is %s", call.Name, shell.Platform.Names[0])
	}
	return shell, err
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
