package rehearse

import (
	"context"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// A host runs a module outside the view.
type host interface {
	Run(context.Context, *wire.Request) (*wire.Reply, error)
}

// useHostsFacts replaces facts that were gathered in a view. It has its own network, mounts and
// first process, and a play must not branch on those.
func useHostsFacts(ctx context.Context, outside host, asked, facts *value.Dict) error {
	args := value.NewDict("gather_subset", value.NewList("!all", "!min", "network", "hardware", "virtual"))
	if filter := asked.Get("filter"); filter != nil {
		args.Set("filter", filter)
	}
	reply, err := outside.Run(ctx, &wire.Request{Module: "setup", Args: args})
	if err != nil {
		return err
	}
	real := reply.Result.Dict("ansible_facts")
	renamed := facts.Get("ansible_nodename") != real.Get("ansible_nodename")
	wantsInterfaces := facts.Has("ansible_interfaces") || args.Has("filter")
	for name, fact := range real.Named() {
		details, _ := fact.(*value.Dict)
		isInterface := details.Has("device")
		switch {
		case name == "gather_subset" || strings.Contains(name, "python"):
		case renamed && isHostName(name): // the play has changed it, in the view
		case facts.Has(name), isInterface && wantsInterfaces:
			facts.Set(name, fact)
		}
	}
	return nil
}

func isHostName(fact string) bool {
	return slices.Contains([]string{"ansible_nodename", "ansible_hostname", "ansible_fqdn", "ansible_domain"}, fact)
}
