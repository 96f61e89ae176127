package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/plan"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
)

type planFlags struct {
	playFlags
	reports            []string
	out                string
	rehearse, detailed bool
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	command := &cobra.Command{
		Use:   "plan [flags] PLAYBOOK...",
		Short: "Say what a run would do, remembering what earlier tasks would have done",
		Long: `Say what a run would do. It takes the arguments of play, and changes nothing on the hosts.

Exit status: that of play, and 4 if no host was seen. With --detailed-exitcode, 0 for nothing to do,
2 for changes, 1 for a failure, and 5 when only unknowns remain.`,
		Example: "  fixpoint plan -i inventory site.yml --diff\n  fixpoint plan -i inventory site.yml --rehearse --report plan.html",
		RunE: func(command *cobra.Command, books []string) error {
			status, err := a.plan(command, &f, books)
			if err != nil && f.detailed {
				return &exit{plan.StatusFailure, err}
			} else if err != nil {
				return err
			}
			return exitWith(status)
		},
	}
	f.add(command, a)
	flags := command.Flags()
	flags.BoolVar(&f.rehearse, "rehearse", false, "really run the playbook, in a throwaway view of each host")
	flags.StringArrayVar(&f.reports, "report", nil, "write the plan to this `FILE`: a page for .html, Markdown for .md, else JSON")
	flags.StringVar(&f.out, "out", "", "save the plan in this `FILE`, for apply")
	flags.BoolVar(&f.detailed, "detailed-exitcode", false, "exit 0 for nothing to do, 2 for changes, 1 for a failure, 5 for unknowns only")
	return command
}

// checkSavable refuses the flags with which two runs would not do the same, or no run is made.
func (f *planFlags) checkSavable(what string) error {
	if f.check || f.step || f.listsOnly() {
		return optionsError("%s cannot be used with --check, --step, --syntax-check or the --list flags", what)
	}
	return nil
}

func (a *app) plan(command *cobra.Command, f *planFlags, books []string) (int, error) {
	ctx, files := command.Context(), f.reports
	if f.out != "" {
		files = append([]string{f.out}, files...)
		if err := f.checkSavable("--out"); err != nil {
			return 0, err
		}
	}
	if err := a.checkReports(files); err != nil {
		return 0, err
	}
	spec, err := a.playSpec(ctx, &f.playFlags, books)
	if err != nil {
		return 0, err
	}
	answer, saved, status, err := a.makePlan(ctx, f, spec, books, f.out != "")
	if answer == nil {
		return status, err
	}
	err = a.writeReports(f.reports, answer.Render)
	if saved != nil {
		saved.Call = a.describeCall(command.Flags(), f, books)
		if saved.Call.ExtraVars != "" {
			saved.HideExtraVars()
		}
		err = errors.Join(err, a.writeSaved(f.out, saved))
	}
	switch {
	case err != nil:
		return 0, err
	case saved != nil:
		a.say("Saved. To carry it out: fixpoint apply " + f.out)
	case f.out != "":
		a.warn("The plan was not saved in " + f.out + ", since it has not come to its end on every host.")
	}
	switch {
	case !f.detailed:
		return status, nil
	case status != 0 && answer.Totals.Failed > 0, status != 0 && answer.SawAHost():
		return plan.StatusFailure, nil
	}
	return answer.DetailedStatus(), nil
}

// makePlan plans or rehearses, and shows the summary. It saves only a plan whose status is 0.
func (a *app) makePlan(ctx context.Context, f *planFlags, spec run.Spec, books []string, save bool) (_ *plan.Plan, saved *plan.Saved, status int, err error) {
	spec.Kind = run.Plan
	if f.rehearse {
		spec.Kind = run.Live
		spec.Rehearse = true
	}
	collector := &plan.Collector{Rehearsed: f.rehearse, Diffs: f.diff, DiffContext: a.config.Display.DiffContext}
	reports, done := a.reports(spec.Kind)
	play := a.planRunner(ctx, &f.playFlags, books)
	if save {
		saved, status, err = plan.Save(ctx, spec, collector, reports, play)
	} else {
		status, err = play(spec, append(reports, collector))
	}
	done()
	if err != nil || f.listsOnly() {
		return nil, nil, status, err
	}
	answer := collector.Plan()
	if !report.IsForPrograms(a.config.Display.StdoutCallback) {
		answer.Print(a.screen)
	}
	if !answer.SawAHost() {
		return answer, nil, cmp.Or(status, run.StatusUnreachable), nil
	}
	return answer, saved, status, nil
}

func (a *app) planRunner(ctx context.Context, f *playFlags, books []string) plan.Runner {
	return func(spec run.Spec, events event.Sink) (int, error) { return a.play(ctx, f, spec, books, events) }
}
