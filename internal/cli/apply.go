package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/plan"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
	"fixpoint/internal/run/hold"
	"fixpoint/internal/run/watch"
)

type applyFlags struct {
	planFlags
	yes, noRemovals bool
}

func (a *app) applyCommand() *cobra.Command {
	command, _ := a.applyCommandWithFlags()
	return command
}

func (a *app) applyCommandWithFlags() (*cobra.Command, *applyFlags) {
	f := &applyFlags{}
	command := &cobra.Command{
		Use:   "apply [flags] PLAN | PLAYBOOK...",
		Short: "Carry out a saved plan, and nothing else",
		Long: `Carry out a plan that plan --out has saved. It is refused, before any change, if the project or a
host has moved since. A change outside the plan is not made, and its host stops there.

Given playbooks, it plans, shows the summary, asks, and applies.

Exit status: that of play, and 1 if the plan is refused.`,
		Example: "  fixpoint plan -i inventory site.yml --out site.plan\n  fixpoint apply site.plan\n  fixpoint apply -i inventory site.yml --no-removals",
		RunE: func(command *cobra.Command, args []string) error {
			switch content, err := os.ReadFile(a.config.Abs(args[0])); {
			case err != nil: // a playbook may be found elsewhere
			case plan.IsBlank(content):
				return fmt.Errorf("%s is empty, so it is neither a saved plan nor a playbook: make a plan with plan --out", args[0])
			case plan.LooksSaved(content):
				return a.applyFile(command, args, content)
			}
			return a.applyPlaybooks(command.Context(), f, args)
		},
	}
	f.add(command, a)
	flags := command.Flags()
	flags.BoolVar(&f.rehearse, "rehearse", false, "make the plan of PLAYBOOK in a throwaway view of each host")
	flags.StringArrayVar(&f.reports, "report", nil, "write what was done to this `FILE`: a page for .html, Markdown for .md, else JSON")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before applying the plan of PLAYBOOK")
	flags.BoolVar(&f.noRemovals, "no-removals", false, "refuse a plan that removes anything")
	return command, f
}

// applyPlaybooks plans, asks and applies.
func (a *app) applyPlaybooks(ctx context.Context, f *applyFlags, books []string) error {
	if err := errors.Join(f.checkSavable("apply"), a.checkReports(f.reports)); err != nil {
		return err
	}
	spec, err := a.playSpec(ctx, &f.playFlags, books)
	if err != nil {
		return err
	}
	answer, saved, status, err := a.makePlan(ctx, &f.planFlags, spec, books, true)
	if err != nil || saved == nil {
		return errors.Join(err, exitWith(status))
	}
	if err := f.checkRemovals(answer); err != nil {
		return err
	}
	if !f.yes {
		reply, _ := terminal{a.call.In, a.call.Out}.Ask(ctx, "\nApply this plan? [y/N] ", true) // no answer is a no
		reply = strings.ToLower(strings.TrimSpace(reply))
		if reply != "y" && reply != "yes" {
			return errors.New("nothing was applied; --yes applies without asking")
		}
		if err := a.recheck(ctx, f, spec, saved, books); err != nil {
			return err
		}
	}
	return a.applySaved(ctx, f, spec, saved.Guard(nil, false), books)
}

func (f *applyFlags) checkRemovals(p *plan.Plan) error {
	if removals := p.Removals(); f.noRemovals && len(removals) > 0 {
		return errors.New("--no-removals refuses this plan, and nothing was changed:\n  " + strings.Join(removals, "\n  "))
	}
	return nil
}

// applyFile applies a saved plan, or finishes it.
func (a *app) applyFile(command *cobra.Command, args []string, content []byte) error {
	if len(args) > 1 {
		return optionsError("apply takes one saved plan")
	}
	saved, err := plan.ParseSavedFile(content)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	attempt, err := a.planStore().Attempt(saved)
	if err != nil {
		return err
	}
	defer attempt.Close()
	inner, f, err := a.restoreCall(command, saved.Call)
	if err != nil {
		return err
	}
	if err := errors.Join(f.checkRemovals(saved.Summary), inner.checkReports(f.reports)); err != nil {
		return err
	}
	ctx, books := command.Context(), saved.Call.Playbooks
	spec, err := inner.playSpec(ctx, &f.playFlags, books)
	if err != nil {
		return err
	}
	if attempt.Resumes { // the hosts are part of the way, so each change is checked only as it is made
		a.say("Finishing the plan. Tasks that are done do not run again.")
		err = saved.CheckInputs(ctx, spec)
	} else {
		err = inner.recheck(ctx, f, spec, saved, books)
	}
	if err != nil {
		return err
	}
	if err := attempt.Begin(); err != nil {
		return err
	}
	a.stamp(args[0], saved, &saved.Started)
	if err := inner.applySaved(ctx, f, spec, saved.Guard(attempt, attempt.Resumes), books); err != nil {
		return err
	}
	a.stamp(args[0], saved, &saved.Applied)
	return attempt.Finish()
}

// stamp sets a time in the plan's file too, for those who do not share this user's store.
func (a *app) stamp(name string, saved *plan.Saved, field *time.Time) {
	*field = time.Now().UTC().Truncate(time.Second)
	if info, err := os.Stat(a.config.Abs(name)); err != nil || !info.Mode().IsRegular() {
		return
	}
	if err := a.writeSaved(name, saved); err != nil {
		a.warn("Only this user on this machine will know how far the plan has been applied: " + err.Error())
	}
}

func (a *app) say(text string) {
	if !report.IsForPrograms(a.config.Display.StdoutCallback) {
		a.screen.Print(report.Plain, text)
	}
}

func (a *app) recheck(ctx context.Context, f *applyFlags, spec run.Spec, saved *plan.Saved, books []string) error {
	if err := saved.CheckInputs(ctx, spec); err != nil {
		return err
	}
	a.say("Checking that the hosts are as the plan found them.")
	return saved.Recheck(spec, a.planRunner(ctx, &f.playFlags, books))
}

func (a *app) applySaved(ctx context.Context, f *applyFlags, spec run.Spec, guard *hold.Guard, books []string) error {
	guard.NoRemovals = f.noRemovals
	spec.Hold = guard
	spec.Watch = &watch.Options{Narrow: true} // to tell what its commands did
	collector := &plan.Collector{Applied: true, Diffs: f.diff, DiffContext: a.config.Display.DiffContext}
	reports, done := a.reports(spec.Kind)
	status, err := a.play(ctx, &f.playFlags, spec, books, event.Sinks{reports, collector})
	done()
	if err != nil {
		return err
	}
	answer := collector.Plan()
	if !report.IsForPrograms(a.config.Display.StdoutCallback) {
		answer.Print(a.screen)
	}
	if err := a.writeReports(f.reports, answer.Render); err != nil {
		a.warn(err.Error()) // the plan has been applied all the same
	}
	if stopped := guard.Stopped(); len(stopped) > 0 {
		return &exit{run.StatusFailed, fmt.Errorf("%s stopped at a change outside the plan: make a new plan", strings.Join(stopped, ", "))}
	}
	return exitWith(status)
}
