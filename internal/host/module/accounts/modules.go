// Package accounts holds the modules for users, groups and what belongs to them.
package accounts

import (
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Cron]("ansible.builtin.cron", "Keep a job or variable in a crontab."),
		module.Declare[Group]("ansible.builtin.group", "Add, alter or remove a group."),
		module.Declare[User]("ansible.builtin.user", "Add, alter or remove a user."),
		module.Declare[AuthorizedKey]("ansible.posix.authorized_key", "Keep the SSH keys that may log in as a user."),
		module.Declare[PAMLimits]("community.general.pam_limits", "Keep a limit in limits.conf."),
		module.Declare[Getent]("ansible.builtin.getent", "Read passwd, group or another database into facts.").OnlyReading().WithFacts(),
		module.Declare[KnownHosts]("ansible.builtin.known_hosts", "Keep a host's SSH key in known_hosts, or out of it."),
	}
}

// toolOutput is what the host's tools said, if anything.
type toolOutput struct {
	Stdout string `ret:"stdout,omitempty"`
	Stderr string `ret:"stderr,omitempty"`
}

func outputOf(output system.Output) toolOutput { return toolOutput{output.Stdout, output.Stderr} }
