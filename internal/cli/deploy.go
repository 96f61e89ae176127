package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/report"
)

// A deployCall is one call of a command that works on the deploy state.
type deployCall struct {
	*app
	*deploy.Service
	json bool
}

func (a *app) deployCommands() []*cobra.Command {
	return []*cobra.Command{
		a.deployCommand(), a.statusCommand(), a.decideCommand(true), a.decideCommand(false), a.cancelCommand(),
		a.rollbackCommand(), a.reconcileCommand(), a.auditCommand(), a.packCommand(), a.workerCommand(),
	}
}

// onState completes a command that needs the settings and the state.
func (a *app) onState(command *cobra.Command, run func(ctx context.Context, c *deployCall, args []string) error) *cobra.Command {
	c := &deployCall{app: a}
	command.Flags().BoolVar(&c.json, "json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := settings.Load(a.config.World)
		if err == nil {
			c.Service, err = deploy.Open(command.Context(), s)
		}
		if err == nil {
			defer c.Close()
			err = run(command.Context(), c, args)
		}
		return a.explainAsJSON(c.json, err)
	}
	return command
}

type submitFlags struct {
	deploy.Options
	detach bool
}

func (f *submitFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.DryRun, "dry-run", false, "run in check mode, without approvals, bake times, markers or exports")
	flags.BoolVar(&f.Plan, "plan", false, "make the dry run a plan, which remembers what earlier tasks would have done")
	flags.BoolVar(&f.detach, "detach", false, "submit and return; follow it with status")
	flags.StringVar(&f.FreezeOverride, "freeze-override", "", "pass freezes that are not hard, for this audited `REASON`")
}

func (a *app) deployCommand() *cobra.Command {
	var f submitFlags
	command := &cobra.Command{
		Use:   "deploy [flags] FILE",
		Short: "Release a versioned project in waves",
		Long: `Release a versioned project in waves. FILE is a deploy descriptor or a composed release.
Run again with the same id, it resumes or reports, and never repeats.

Exit status: 0 success (or submitted, with --detach), 1 refused, 2 it did not succeed, 99 interrupted.`,
		Example: "  fixpoint deploy deploy.yml --plan\n  fixpoint deploy deploy.yml",
		Args:    arguments(1, 1),
	}
	f.add(command)
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		id, isNew, err := c.Submit(ctx, args[0], f.Options)
		if err != nil {
			return err
		}
		return c.carryOut(ctx, id, isNew, f.detach)
	})
}

func (a *app) rollbackCommand() *cobra.Command {
	var f submitFlags
	var place deploy.Place
	command := &cobra.Command{
		Use:   "rollback [flags] APPLICATION ENVIRONMENT",
		Short: "Deploy the last different successful version again",
		Long: `Deploy the last different successful version again, pinned to its hash, through the same
waves and rules as any deploy. Exit status: that of deploy.`,
		Args: arguments(2, 2),
	}
	f.add(command)
	command.Flags().StringVar(&place.Artifact, "artifact", "", "the artifact's `NAME`, where the application has several")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		place.Application = args[0]
		place.Environment = args[1]
		id, err := c.Rollback(ctx, place, f.Options)
		if err != nil {
			return err
		}
		return c.carryOut(ctx, id, true, f.detach)
	})
}

// carryOut follows a deployment to its end. On SQLite, this process is its worker.
func (c *deployCall) carryOut(ctx context.Context, id string, isNew, detach bool) error {
	d, err := c.Store.Get(ctx, id)
	if err != nil {
		return err
	}
	switch {
	case isNew:
		c.say(report.Plain, "Submitted "+id+".")
	case d.Ended():
		c.say(report.Warn, id+" has run before, and is not repeated. This is how it went:")
	default:
		c.say(report.Plain, "Resuming "+id+".")
	}
	needsWorker := !d.Ended() && !c.Settings.IsShared()
	if detach && !d.Ended() {
		if needsWorker {
			err = c.startDetachedWorker(id)
		}
		return errors.Join(err, c.printReport(ctx, id))
	}
	d, err = c.follow(ctx, id, needsWorker, slog.LevelWarn)
	if ctx.Err() != nil && d == nil {
		fate := "is paused: run the same command or `fixpoint worker` to resume it"
		if c.Settings.IsShared() {
			fate = "goes on in the workers"
		}
		return &exit{statusInterrupted, fmt.Errorf("interrupted. %s %s; `fixpoint cancel %[1]s` ends it", id, fate)}
	} else if err != nil {
		return err
	}
	if err := c.printReport(ctx, id); err != nil || d.Status == store.Succeeded {
		return err
	}
	return exitWith(statusNotSucceeded)
}

const statusNotSucceeded = 2

func (c *deployCall) follow(ctx context.Context, id string, asWorker bool, level slog.Level) (*store.Deployment, error) {
	if asWorker {
		worker, err := c.startWorker(ctx, id, level)
		if err != nil {
			return nil, err
		}
		defer worker.Stop()
	}
	return c.Follow(ctx, id, progress{c, id})
}

// printReport prints a deployment under --json. People have seen its events.
func (c *deployCall) printReport(ctx context.Context, id string) error {
	if !c.json {
		return nil
	}
	described, err := c.Report(ctx, id)
	if err != nil {
		return err
	}
	return c.printDeployJSON(described)
}
