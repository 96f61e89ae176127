package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/report"
	"fixpoint/internal/server/client"
)

// A deployCall is one call of a command that works on the deploy state.
type deployCall struct {
	*app
	deployDesk
	own  *deploy.Service // nil where a server has the state
	json bool
}

func (a *app) deployCommands() []*cobra.Command {
	return []*cobra.Command{
		a.deployCommand(), a.statusCommand(), a.logsCommand(), a.decideCommand(true), a.decideCommand(false), a.cancelCommand(),
		a.promoteCommand(), a.rollbackCommand(), a.reconcileCommand(), a.scheduleCommand(), a.pruneCommand(),
		a.auditCommand(), a.packCommand(), a.workerCommand(), a.serverCommand(), a.loginCommand(),
	}
}

type deployRun func(ctx context.Context, c *deployCall, args []string) error

// onState completes a command that works on the state, through a server if the environment names one.
func (a *app) onState(command *cobra.Command, run deployRun) *cobra.Command {
	address := a.config.Getenv(client.ServerVariable)
	if address == "" {
		return a.onOwnState(command, run)
	}
	c := &deployCall{app: a}
	command.Flags().BoolVar(&c.json, "json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		remote, err := client.New(a.config.World, address)
		if err == nil {
			remote.Warn, c.deployDesk = a.warn, remote
			err = run(command.Context(), c, args)
		}
		return a.explainAsJSON(c.json, err)
	}
	return command
}

// onOwnState completes a command that needs the settings and the state themselves.
func (a *app) onOwnState(command *cobra.Command, run deployRun) *cobra.Command {
	c := &deployCall{app: a}
	command.Flags().BoolVar(&c.json, "json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := a.deploySettings(command, args)
		if err == nil {
			c.own, err = deploy.Open(command.Context(), s)
		}
		if err == nil {
			defer c.own.Close()
			c.deployDesk = ownDesk{c.own, stored{c.own.Store.Reader}}
			err = run(command.Context(), c, args)
		}
		return a.explainAsJSON(c.json, err)
	}
	return command
}

// deploySettings reads those of the project around the working folder or, outside any, around the file to deploy.
func (a *app) deploySettings(command *cobra.Command, args []string) (*settings.Settings, error) {
	world := a.config.World
	if _, inProject := settings.FindTop(world.WorkDir); !inProject && command.Name() == "deploy" {
		if top, found := settings.FindTop(filepath.Dir(world.Abs(args[0]))); found {
			world.WorkDir = top
		}
	}
	s, err := settings.Load(world)
	if s != nil {
		s.CalledFrom = a.config.WorkDir
	}
	return s, err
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
	flags.BoolVar(&f.ReplaceNewer, "replace-newer", false, "go ahead even if a deploy that was submitted later has succeeded meanwhile")
	flags.StringVar(&f.FreezeOverride, "freeze-override", "", "pass freezes that are not hard, for this audited `REASON`")
}

func (a *app) deployCommand() *cobra.Command {
	var f submitFlags
	command := &cobra.Command{
		Use:   "deploy [flags] FILE",
		Short: "Release a versioned project in waves",
		Long: `Release a versioned project in waves. FILE is a deploy descriptor or a composed release.
Run again with the same id, it resumes or reports, and never repeats. Without an id, it resumes
the same deploy if that has not ended.

Exit status: 0 success (or submitted, with --detach), 1 refused, 2 it did not succeed, 99 interrupted.`,
		Example: "  fixpoint deploy deploy.yml --plan\n  fixpoint deploy deploy.yml",
		Args:    arguments(1, 1),
	}
	f.add(command)
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		submitted, err := c.Submit(ctx, args[0], f.Options)
		if err != nil {
			return err
		} else if submitted.Schedule != "" {
			c.say(report.Plain, "Saved the schedule. It runs while a `fixpoint worker` does.")
			return c.showSchedule(ctx, submitted.Schedule)
		}
		return c.carryOut(ctx, submitted, f.detach)
	})
}

func addArtifactFlag(command *cobra.Command, place *deploy.Place) {
	command.Flags().StringVar(&place.Artifact, "artifact", "", "the artifact's `NAME`, where the application has several")
}

func (a *app) promoteCommand() *cobra.Command {
	var f submitFlags
	var from deploy.Place
	var version string
	command := &cobra.Command{
		Use:   "promote [flags] APPLICATION FROM TO",
		Short: "Deploy the artifact that is live in one environment to another",
		Long: `Deploy the artifact that last succeeded in the environment FROM to TO, pinned to its hash,
through the waves and rules of TO. Exit status: that of deploy.`,
		Example: "  fixpoint promote shop test prod",
		Args:    arguments(3, 3),
	}
	f.add(command)
	addArtifactFlag(command, &from)
	command.Flags().StringVar(&version, "release", "", "promote this `VERSION`, hash or deploy of FROM, and not the last")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		from.Application = args[0]
		from.Environment = args[1]
		submitted, err := c.Promote(ctx, from, args[2], version, f.Options)
		if err != nil {
			return err
		}
		return c.carryOut(ctx, submitted, f.detach)
	})
}

func (a *app) rollbackCommand() *cobra.Command {
	var f submitFlags
	var place deploy.Place
	var to string
	command := &cobra.Command{
		Use:   "rollback [flags] APPLICATION ENVIRONMENT",
		Short: "Deploy an earlier version again",
		Long: `Deploy the version before the live one again, with its hash and params, to today's targets with
today's secrets, waves and rules. A second rollback goes further back. Exit status: that of deploy.`,
		Args: arguments(2, 2),
	}
	f.add(command)
	addArtifactFlag(command, &place)
	command.Flags().StringVar(&to, "to", "", "go back to this `VERSION`, hash or deploy")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		place.Application = args[0]
		place.Environment = args[1]
		submitted, err := c.Rollback(ctx, place, to, f.Options)
		if err != nil {
			return err
		}
		return c.carryOut(ctx, submitted, f.detach)
	})
}

// carryOut follows a deployment to its end. On SQLite, this process is its worker.
func (c *deployCall) carryOut(ctx context.Context, submitted deploy.Submitted, detach bool) error {
	id := submitted.ID
	d, err := c.Get(ctx, id)
	if err != nil {
		return err
	}
	switch {
	case submitted.IsNew:
		c.say(report.Plain, "Submitted "+id+".")
	case d.Ended():
		c.say(report.Warn, id+" has run before, and is not repeated. This is how it went:")
	default:
		c.say(report.Plain, "Resuming "+id+".")
	}
	needsWorker := !d.Ended() && !c.hasWorkers()
	if detach && !d.Ended() {
		if needsWorker {
			err = c.startDetachedWorker(id)
		}
		return errors.Join(err, c.printReport(ctx, id))
	}
	d, err = c.follow(ctx, id, needsWorker, slog.LevelWarn)
	if ctx.Err() != nil && d == nil {
		fate := "is paused: run the same command or `fixpoint worker` to resume it"
		if c.hasWorkers() {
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

// hasWorkers reports whether deployments are left to other processes.
func (c *deployCall) hasWorkers() bool { return c.own == nil || c.own.Settings.IsShared() }

// sendCallbacks delivers what a deployment that has ended still owes, where no worker may be left to.
func (c *deployCall) sendCallbacks(ctx context.Context, id string, level slog.Level) error {
	if c.hasWorkers() {
		return nil
	}
	return c.own.SendCallbacks(ctx, id, c.logger(level))
}

func (c *deployCall) follow(ctx context.Context, id string, asWorker bool, level slog.Level) (*store.Deployment, error) {
	if !asWorker {
		d, err := deploy.Follow(ctx, c, id, progress{c, id})
		if err != nil {
			return nil, err
		}
		return d, c.sendCallbacks(ctx, id, level)
	}
	worker, err := c.startWorker(ctx, id, level)
	if err != nil {
		return nil, err
	}
	defer worker.Stop()
	d, err := deploy.Follow(ctx, c, id, progress{c, id})
	if err == nil {
		worker.Finish(ctx)
	}
	return d, err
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
