package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"fixpoint/internal/cli/listing"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/report"
)

type inventoryFlags struct {
	projectFlags
	list, graph, yaml, toml, vars, export bool
	host, explain, output                 string
}

func (a *app) inventoryCommand() *cobra.Command {
	var f inventoryFlags
	command := &cobra.Command{
		Use: "inventory [flags] [GROUP]", Short: "Show hosts, groups and variables, as ansible-inventory does", Args: arguments(0, 1),
		Example: "  fixpoint inventory -i inventory --graph\n  fixpoint inventory -i inventory --host web1 --explain http_port",
		RunE: func(command *cobra.Command, args []string) error {
			text, err := a.inventory(command.Context(), &f, append(args, "all")[0])
			if err != nil {
				return err
			} else if f.output != "" {
				return os.WriteFile(a.config.Abs(f.output), []byte(text), 0o666)
			}
			a.screen.Print(report.Plain, text)
			return nil
		},
	}
	flags := command.Flags()
	f.add(flags, a.config)
	f.addPlaybookDir(flags, a.config)
	flags.BoolVar(&f.list, "list", false, "show every group and host, as an inventory script would")
	flags.StringVar(&f.host, "host", "", "show the variables of this `HOST`")
	flags.BoolVar(&f.graph, "graph", false, "draw the groups as a tree")
	flags.StringVar(&f.explain, "explain", "", "with --host, show the value that the variable `NAME` has and each one that it shadows")
	flags.BoolVarP(&f.yaml, "yaml", "y", false, "write YAML")
	flags.BoolVar(&f.toml, "toml", false, "write TOML")
	flags.BoolVar(&f.vars, "vars", false, "with --graph, show variables too")
	flags.BoolVar(&f.export, "export", a.config.Bool("INVENTORY_EXPORT"), "keep variables with the groups that define them")
	flags.StringVar(&f.output, "output", "", "write to this `FILE`")
	return command
}

func (a *app) inventory(ctx context.Context, f *inventoryFlags, group string) (string, error) {
	if chosen := count(f.list) + count(f.graph) + count(f.host != ""); chosen != 1 {
		return "", optionsError("choose one of --host, --graph and --list")
	} else if f.explain != "" && f.host == "" {
		return "", optionsError("--explain needs --host")
	}
	inputs, err := a.projectInputs(ctx, &f.projectFlags)
	if err != nil {
		return "", err
	}
	p, err := project.Open(ctx, project.Options{Inputs: inputs, Events: report.Notices{Screen: a.screen, Quiet: true}})
	if err != nil {
		return "", err
	}
	defer p.Close()
	p.Vars.NoPlaybook = f.playbookDir == "" && f.export
	lister := listing.Inventory{Project: p, Export: f.export}
	var data *value.Dict
	switch {
	case f.graph:
		if _, ok := p.Inventory.Group(group); !ok {
			return "", optionsError("--graph needs the name of a group, and there is no %q", group)
		}
		return lister.Graph(group, f.vars)
	case f.host != "":
		hosts, matchErr := p.Inventory.Match(f.host)
		if matchErr != nil || len(hosts) != 1 {
			return "", optionsError("--host needs exactly one host of the inventory, and %q matches %d", f.host, len(hosts))
		} else if f.explain != "" {
			return lister.Explain(ctx, hosts[0].Name, f.explain)
		}
		data, err = lister.HostVars(hosts[0])
	case f.yaml:
		data, err = lister.Nested()
	case f.toml:
		data, err = lister.Tables()
	default:
		data, err = lister.Flat()
	}
	if err != nil {
		return "", err
	}
	return listing.Format(data, f.yaml, f.toml)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
