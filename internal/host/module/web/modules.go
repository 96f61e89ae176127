package web

import (
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[GetURL]("ansible.builtin.get_url", "Download a file to a host.").Downloading().Drifting(downloadDrift),
		module.Declare[URI]("ansible.builtin.uri", "Make an HTTP request from a host.").WithHiddenEffects().Calling("uri"),
		module.Declare[WaitFor]("ansible.builtin.wait_for", "Wait for a port, a file or a while.").OnlyReading().WithoutCheckMode(),
	}
}

func downloadDrift(args *value.Dict) module.Drift {
	if args.Text("checksum") == "" {
		return module.UncheckedURL
	}
	return module.Steady
}
