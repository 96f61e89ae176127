// Package commands holds the modules that run programs.
package commands

import (
	"fixpoint/internal/host/module"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Ping]("ansible.builtin.ping", "Check that a host can run modules.").OnlyReading(),
		module.Declare[Command]("ansible.builtin.command", "Run a program without a shell.").RunningCommands().
			Calling("command"),
		module.Declare[Shell]("ansible.builtin.shell", "Run a command through a shell.").RunningCommands().
			Calling("command"),
		module.Declare[Script]("ansible.builtin.script", "Run one of the project's scripts on a host.").RunningCommands().WithoutPython(),
	}
}
