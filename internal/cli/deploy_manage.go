package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/report"
)

func (a *app) decideCommand(approve bool) *cobra.Command {
	decision := deploy.Decision{Approve: approve}
	command, done := &cobra.Command{Use: "reject [flags] ID", Short: "Reject a deploy that is waiting for approval"}, "Rejected"
	if approve {
		command, done = &cobra.Command{Use: "approve [flags] ID", Short: "Approve a deploy that is waiting for approval"}, "Approved"
	}
	command.Args = arguments(1, 1)
	command.Flags().StringVar(&decision.Comment, "comment", "", "`TEXT` for the audit record")
	command.Flags().StringVar(&decision.Review, "review", "", "decide only if the review that is due has this `DIGEST`, as status shows it")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		if err := c.Decide(ctx, args[0], decision); err != nil {
			return err
		}
		if err := c.showLastReview(ctx, args[0]); err != nil {
			return err
		}
		who, err := c.Who(ctx)
		if err != nil {
			return err
		}
		c.say(report.Plain, fmt.Sprintf("%s %s as %s.", done, args[0], who))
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
		d, err := c.Get(ctx, args[0])
		if err != nil {
			return err
		}
		if err := c.sendCallbacks(ctx, d.ID, slog.LevelWarn); err != nil {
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
		Long: `Compare the release markers of today's targets with the last successful deploy. It changes nothing.

Exit status: 0 all in sync, 1 error, 2 a host is drifted, missing or unknown.`,
		Args: arguments(2, 2),
	}
	addArtifactFlag(command, &place)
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

func (a *app) pruneCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "prune [flags]",
		Short: "Remove old deploys, logs and cached artifacts",
		Long: `Remove the deploys and logs that are older than retention.age, except what rollbacks need, and the
cached artifacts that no deploy names. Workers do the same by themselves.`,
		Args: arguments(0, 0),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	return a.onState(command, func(ctx context.Context, c *deployCall, _ []string) error {
		if c.own == nil {
			return errors.New("a server prunes by itself: to do it now, run this in its project without FIXPOINT_SERVER")
		}
		pruned, err := c.own.Prune(ctx, dryRun)
		if err != nil {
			return err
		} else if c.json {
			return c.printDeployJSON(pruned)
		}
		var rows [][]string
		list := func(kind string, names []string) {
			for _, name := range names {
				rows = append(rows, []string{kind, name})
			}
		}
		list("deploy", pruned.Deployments)
		list("log", pruned.Logs)
		list("artifact", pruned.Artifacts)
		c.table(rows)
		verb := "Removed"
		if dryRun {
			verb = "Would remove"
		}
		c.say(report.Plain, fmt.Sprintf("%s %d deploy(s), %d further log(s) and %d artifact(s).", verb, len(pruned.Deployments), len(pruned.Logs), len(pruned.Artifacts)))
		return nil
	})
}
