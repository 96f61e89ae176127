package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	filter := store.Filter{Unfinished: true}
	var live bool
	command := &cobra.Command{Use: "status [flags] [ID]", Short: "List recent deploys, show one, or show what runs where", Args: arguments(0, 1)}
	flags := command.Flags()
	flags.IntVar(&filter.Limit, "limit", 20, "list the last `N`, and all that have not ended")
	flags.BoolVar(&live, "live", false, "show which version the deploys have left on which hosts")
	flags.StringVar(&filter.Application, "application", "", "list only this `APPLICATION`")
	flags.StringVar(&filter.Environment, "environment", "", "list only this `ENVIRONMENT`")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		switch {
		case live && len(args) > 0:
			return errors.New("--live takes no id: narrow it with --application or --environment")
		case live:
			return c.showLive(ctx, deploy.Place{Application: filter.Application, Environment: filter.Environment})
		case len(args) == 0:
			return c.showList(ctx, filter)
		}
		described, err := c.Report(ctx, args[0])
		if err != nil {
			return err
		} else if c.json {
			return c.printDeployJSON(described)
		}
		c.showReport(described)
		return nil
	})
}

func localTime(moment time.Time) string { return moment.Local().Format(time.DateTime) }

func (c *deployCall) showList(ctx context.Context, filter store.Filter) error {
	recent, err := c.List(ctx, filter)
	if err != nil {
		return err
	} else if c.json {
		return c.printDeployJSON(map[string][]*store.Deployment{"deployments": recent})
	}
	rows := [][]string{{"ID", "STATUS", "APPLICATION", "ENVIRONMENT", "VERSION", "BY", "SUBMITTED"}}
	for _, d := range recent {
		rows = append(rows, []string{d.ID, string(d.Status), d.Application, d.Environment, d.Artifact.Label(), d.SubmittedBy, localTime(d.SubmittedAt)})
	}
	c.table(rows)
	return nil
}

func (c *deployCall) showLive(ctx context.Context, filter deploy.Place) error {
	const mostNamed = 6
	all, err := c.Live(ctx, filter)
	if err != nil {
		return err
	} else if c.json {
		return c.printDeployJSON(map[string][]deploy.Live{"live": all})
	}
	rows := [][]string{{"APPLICATION", "ENVIRONMENT", "ARTIFACT", "VERSION", "DEPLOY", "STATUS", "SINCE", "HOSTS"}}
	for _, live := range all {
		for _, part := range live.Parts {
			version, hosts := part.Artifact.Label(), strings.Join(part.Hosts[:min(len(part.Hosts), mostNamed)], ", ")
			if part.Uncertain {
				version += " (uncertain)"
			}
			if more := len(part.Hosts) - mostNamed; more > 0 {
				hosts += fmt.Sprintf(" and %d more", more)
			}
			rows = append(rows, []string{live.Application, live.Environment, live.Artifact, version, part.Deployment, string(part.Status), localTime(part.Since), hosts})
		}
	}
	c.table(rows)
	return nil
}

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{Use: "logs [flags] ID", Short: "Show what each task of a deploy did on each host", Args: arguments(1, 1)}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the deploy has ended")
	return a.onState(command, func(ctx context.Context, c *deployCall, args []string) error {
		whole := &deploy.LogPage{Lines: []*store.LogLine{}}
		err := deploy.ReadLog(ctx, c, args[0], follow, func(page *deploy.LogPage) {
			if c.json {
				whole = &deploy.LogPage{Lines: append(whole.Lines, page.Lines...), Next: page.Next, Done: page.Done}
				return
			}
			for _, line := range page.Lines {
				c.showLine(args[0], line)
			}
		})
		if err != nil || !c.json {
			return err
		}
		return c.printDeployJSON(whole)
	})
}

func (c *deployCall) showLine(id string, line *store.LogLine) {
	color := report.Plain
	switch event.Status(line.Status) {
	case event.OK:
		color = report.OK
	case event.Changed:
		color = report.Changed
	case event.Failed, event.Unreachable:
		color = report.Error
	case "warning", "ignored", "rescued", "retry":
		color = report.Warn
	default:
	}
	batch, subject := line.Batch, line.Task
	if line.Undo {
		batch = "rollback of " + batch
	}
	if line.Deployment != id {
		batch = line.Deployment + " " + batch
	}
	if line.Handler {
		subject = "handler " + subject
	}
	if line.Host != "" {
		subject = line.Host + ": " + subject
	}
	if line.Item != "" {
		subject += " (item=" + line.Item + ")"
	}
	if line.Text != "" {
		subject = strings.TrimPrefix(subject+": ", ": ") + strings.ReplaceAll(line.Text, "\n", "\n    ")
	}
	c.say(color, fmt.Sprintf("%s [%s] %-7s %s", line.Time.Local().Format(time.TimeOnly), batch, line.Status, subject))
}
