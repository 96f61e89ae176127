package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/engine"
	"fixpoint/internal/playbook"
	"fixpoint/internal/project"
	"fixpoint/internal/report"
	"fixpoint/internal/value"
)

// list answers --syntax-check and the --list flags.
func (a *app) list(ctx context.Context, f *playFlags, p *project.Project, names []string, books []*playbook.Playbook) error {
	for i, book := range books {
		a.screen.Print(report.Plain, "\nplaybook: "+names[i])
		if f.syntaxCheck {
			continue
		}
		for n, play := range book.Plays {
			text, err := listPlay(ctx, f, p, play)
			if err != nil {
				return err
			}
			a.screen.Print(report.Plain, fmt.Sprintf("\n  play #%d %s", n+1, text))
		}
	}
	return nil
}

func listPlay(ctx context.Context, f *playFlags, p *project.Project, play *playbook.Play) (string, error) {
	p.Vars.SetDir(play.Dir)
	settings, err := engine.ReadSettings(ctx, p, play)
	if err != nil {
		return "", err
	}
	allTags, err := engine.Tags(ctx, p, play, play.Roles, &play.Scope)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "(%s): %s\tTAGS: [%s]\n", strings.Join(settings.Patterns, ","), settings.Name, strings.Join(allTags, ","))
	if f.listHosts {
		hosts, err := settings.Ordered()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "    pattern: %s\n    hosts (%d):\n", value.Repr(value.ListOf(settings.Patterns)), len(hosts))
		for _, host := range hosts {
			fmt.Fprintf(&out, "      %s\n", host)
		}
	}
	if f.listTasks {
		out.WriteString("    tasks:\n")
	}
	for task := range playbook.Tasks(slices.Concat(play.Sections[:]...), false) {
		tags, err := engine.Tags(ctx, p, play, play.Roles, &task.Scope)
		if err != nil {
			return "", err
		}
		// --list-tags shows the tags of tasks that only their own tags would select, too.
		if !engine.Selects(p.Config, tags) && (f.listTasks || len(f.tags)+len(f.skipTags) > 0) {
			continue
		}
		if allTags = append(allTags, tags...); f.listTasks {
			title := task.Action
			if name, named := value.Text(task.Name); named {
				title = task.Title(name)
			}
			fmt.Fprintf(&out, "      %s\tTAGS: [%s]\n", title, strings.Join(tags, ", "))
		}
	}
	if slices.Sort(allTags); f.listTags {
		fmt.Fprintf(&out, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(allTags), ", "))
	}
	return out.String(), nil
}
