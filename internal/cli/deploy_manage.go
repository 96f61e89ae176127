package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{Use: "status [flags] [ID]", Short: "List recent deploys, or show one", Args: arguments(0, 1)}
	command.Flags().IntVar(&limit, "limit", 20, "list the last `N`, and all that have not ended")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		if len(args) == 1 {
			described, err := c.Report(ctx, args[0])
			if err != nil {
				return err
			} else if c.json {
				return c.printDeployJSON(described)
			}
			c.showReport(described)
			return nil
		}
		recent, err := c.Store.Recent(ctx, limit)
		if err != nil {
			return err
		} else if c.json {
			return c.printDeployJSON(map[string][]*store.Deployment{"deployments": recent})
		}
		rows := [][]string{{"ID", "STATUS", "APPLICATION", "ENVIRONMENT", "VERSION", "BY", "SUBMITTED"}}
		for _, d := range recent {
			submitted := d.SubmittedAt.Local().Format(time.DateTime)
			rows = append(rows, []string{d.ID, string(d.Status), d.Application, d.Environment, d.Artifact.Label(), d.SubmittedBy, submitted})
		}
		c.table(rows)
		return nil
	})
}

func (a *app) decideCommand(approve bool) *cobra.Command {
	var comment string
	command, done := &cobra.Command{Use: "reject [flags] ID", Short: "Reject a deploy that is waiting for approval"}, "Rejected"
	if approve {
		command, done = &cobra.Command{Use: "approve [flags] ID", Short: "Approve a deploy that is waiting for approval"}, "Approved"
	}
	command.Args = arguments(1, 1)
	command.Flags().StringVar(&comment, "comment", "", "`TEXT` for the audit record")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		if err := c.Decide(ctx, args[0], approve, comment); err != nil {
			return err
		}
		c.say(report.Plain, fmt.Sprintf("%s %s as %s.", done, args[0], c.Actor))
		return c.printReport(ctx, args[0])
	})
}

func (a *app) cancelCommand() *cobra.Command {
	var comment string
	command := &cobra.Command{Use: "cancel [flags] ID", Short: "Stop a deploy where it is, without rolling back", Args: arguments(1, 1)}
	command.Flags().StringVar(&comment, "comment", "", "`TEXT` for the audit record")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		if err := c.Cancel(ctx, args[0], comment); err != nil {
			return err
		}
		d, err := c.Store.Get(ctx, args[0])
		if err != nil {
			return err
		}
		c.say(report.Plain, fmt.Sprintf("%s has ended: %s.", d.ID, d.Status))
		return c.printReport(ctx, d.ID)
	})
}

func (a *app) reconcileCommand() *cobra.Command {
	var place deploy.Place
	var check bool
	command := &cobra.Command{
		Use:   "reconcile [flags] APPLICATION ENVIRONMENT",
		Short: "Compare the hosts with the last successful deploy",
		Long: `Compare the hosts' release markers with the last successful deploy. It changes nothing.

Exit status: 0 all in sync, 1 error, 2 a host is drifted, missing or unknown.`,
		Args: arguments(2, 2),
	}
	command.Flags().StringVar(&place.Artifact, "artifact", "", "the artifact's `NAME`, where the application has several")
	command.Flags().BoolVar(&check, "check", false, "also run the playbook in check mode, which is the default without markers")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		place.Application = args[0]
		place.Environment = args[1]
		answer, err := c.Reconcile(ctx, place, check)
		if err != nil {
			return err
		}
		c.say(report.Plain, fmt.Sprintf("Expected: %s %s, from %s.", answer.Artifact.Name, answer.Artifact.Label(), answer.Deployment))
		var rows [][]string
		for _, host := range answer.Hosts {
			rows = append(rows, []string{host.Host, host.State, host.Detail})
		}
		c.table(rows)
		if c.json {
			err = c.printDeployJSON(answer)
		}
		if err != nil || answer.InSync {
			return err
		}
		return exitWith(statusNotSucceeded)
	})
}
