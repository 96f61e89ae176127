package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/report"
)

func (a *app) scheduleCommand() *cobra.Command {
	list := func(ctx context.Context, c *deployCall, _ []string) error {
		schedules, err := c.Schedules(ctx)
		if err != nil {
			return err
		} else if c.json {
			return c.printDeployJSON(map[string][]*store.Schedule{"schedules": schedules})
		}
		c.listSchedules(schedules...)
		return nil
	}
	command := &cobra.Command{
		Use:   "schedule",
		Short: "Manage the deploys that repeat",
		Long:  "Manage the deploys that repeat. `fixpoint deploy` makes or replaces one from a descriptor with schedule.cron.",
		Args:  arguments(0, 0),
	}
	command.AddCommand(
		a.onState(&cobra.Command{Use: "list [flags]", Short: "List the schedules", Args: arguments(0, 0)}, list),
		a.onState(&cobra.Command{Use: "show [flags] NAME", Short: "Show a schedule", Args: arguments(1, 1)},
			func(ctx context.Context, c *deployCall, args []string) error { return c.showSchedule(ctx, args[0]) }),
		a.changeScheduleCommand(deploy.PauseSchedule, "Submit no more runs until it is resumed"),
		a.changeScheduleCommand(deploy.ResumeSchedule, "Go on from its next time"),
		a.changeScheduleCommand(deploy.DeleteSchedule, "Remove a schedule, but none of its runs"),
	)
	return a.onState(command, list)
}

func (a *app) changeScheduleCommand(change deploy.ScheduleChange, short string) *cobra.Command {
	command := &cobra.Command{Use: string(change) + " [flags] NAME", Short: short, Args: arguments(1, 1)}
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		schedule, err := c.ChangeSchedule(ctx, args[0], change)
		if err != nil {
			return err
		} else if c.json {
			return c.printDeployJSON(schedule)
		}
		c.say(report.Plain, "The schedule "+schedule.Name+" is "+string(change)+"d.")
		return nil
	})
}

func (c *deployCall) showSchedule(ctx context.Context, name string) error {
	schedule, err := c.Schedule(ctx, name)
	if err != nil {
		return err
	} else if c.json {
		return c.printDeployJSON(schedule)
	}
	c.listSchedules(schedule)
	return nil
}

func (c *deployCall) listSchedules(schedules ...*store.Schedule) {
	rows := [][]string{{"NAME", "APPLICATION", "ENVIRONMENT", "CRON", "NEXT", "LAST", "NOTE"}}
	for _, s := range schedules {
		next := localTime(s.Next)
		if s.Paused {
			next = "paused"
		}
		cron := strings.TrimSpace(s.Job.Schedule.Cron + " " + s.Job.Schedule.Timezone)
		rows = append(rows, []string{s.Name, s.Job.Application, s.Job.Environment, cron, next, s.Last, s.Problem})
	}
	c.table(rows)
}
