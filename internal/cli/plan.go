package cli

import (
	"context"

	"github.com/spf13/cobra"

	"fixpoint/internal/plan"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
)

type planFlags struct {
	playFlags
	reports            []string
	rehearse, detailed bool
}

func (a *app) planCommand() *cobra.Command {
	var f planFlags
	command := &cobra.Command{
		Use:   "plan [flags] PLAYBOOK...",
		Short: "Say what a run would do, remembering what earlier tasks would have done",
		Long: `Say what a run would do. It takes the arguments of play, and changes nothing on the hosts.

Exit status: that of play. With --detailed-exitcode, 0 for nothing to do, 2 for changes,
1 for a failure, and 5 when only unknowns remain.`,
		Example: "  fixpoint plan -i inventory site.yml --diff\n  fixpoint plan -i inventory site.yml --rehearse --report plan.html",
		RunE: func(command *cobra.Command, books []string) error {
			status, err := a.plan(command.Context(), &f, books)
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
	flags.StringArrayVar(&f.reports, "report", nil, "write the plan to this `FILE`: a page if it ends in .html, else JSON")
	flags.BoolVar(&f.detailed, "detailed-exitcode", false, "exit 0 for nothing to do, 2 for changes, 1 for a failure, 5 for unknowns only")
	return command
}

func (a *app) plan(ctx context.Context, f *planFlags, books []string) (int, error) {
	if err := a.checkReports(f.reports); err != nil {
		return 0, err
	}
	spec, err := a.playSpec(ctx, &f.playFlags, books)
	if err != nil {
		return 0, err
	}
	spec.Kind = run.Plan
	if f.rehearse {
		spec.Kind = run.Live
		spec.Rehearse = true
	}
	collector := &plan.Collector{Rehearsed: f.rehearse, Diffs: f.diff, DiffContext: a.config.Display.DiffContext}
	reports, done := a.reports(spec.Kind)
	status, err := a.play(ctx, &f.playFlags, spec, books, append(reports, collector))
	done()
	if err != nil || f.listsOnly() {
		return status, err
	}
	answer := collector.Plan()
	if !report.IsForPrograms(a.config.Display.StdoutCallback) {
		answer.Print(a.screen)
	}
	if err := a.writeReports(f.reports, answer.Render); err != nil {
		return 0, err
	}
	switch {
	case !f.detailed:
		return status, nil
	case status != 0:
		return plan.StatusFailure, nil
	}
	return answer.DetailedStatus(), nil
}
