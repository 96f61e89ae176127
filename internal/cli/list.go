package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/report"
	"fixpoint/internal/run/engine"
)

// list answers --syntax-check and the --list flags.
func (a *app) list(ctx context.Context, f *playFlags, p *project.Project, names []string, books []*playbook.Playbook) error {
	for i, book := range books {
		a.screen.Print(report.Plain, "\nplaybook: "+names[i])
		if f.syntaxCheck {
			if p.Config.Verbosity > 0 {
				a.screen.Print(report.Plain, listModules(book))
			}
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

// listModules says how a playbook's modules would run.
func listModules(book *playbook.Playbook) string {
	used, obstacles := map[resolve.Kind][]string{}, ""
	for _, play := range book.Plays {
		steps := slices.Concat(play.Sections[:]...)
		for _, handlers := range play.Handlers {
			for _, handler := range handlers {
				steps = append(steps, handler)
			}
		}
		for task := range playbook.Tasks(steps, true) {
			if task.Module != nil && task.Module.Obstacle != nil {
				obstacles += fmt.Sprintf("\n    %s: %v", task.Pos, task.Module.Obstacle)
			} else if task.Module != nil && !task.Implicit {
				used[task.Module.Kind] = append(used[task.Module.Kind], task.Module.FQCN)
			}
		}
	}
	line := func(kind resolve.Kind) string {
		return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(used[kind]))), ", "), "none")
	}
	text := "  native: " + line(resolve.Native) + "\n  through Python or another interpreter: " + line(resolve.Python) +
		"\n  cannot run:" + cmp.Or(obstacles, " none")
	if slices.ContainsFunc(used[resolve.Directive], func(name string) bool { return strings.Contains(name, "include_") }) {
		text += "\n  what include_tasks and include_role load is known only when they run"
	}
	return text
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
	for task := range playbook.BodyTasks(slices.Concat(play.Sections[:]...)) {
		tags, err := engine.Tags(ctx, p, play, play.Roles, &task.Scope)
		if err != nil {
			return "", err
		}
		// Without --tags or --skip-tags, --list-tags also shows the tags of tasks that would not run, such as never.
		onlySelected := f.listTasks || len(f.tags)+len(f.skipTags) > 0
		if onlySelected && !engine.Selects(p.Config, tags) {
			continue
		}
		allTags = append(allTags, tags...)
		if f.listTasks {
			title := task.Action
			if name, named := value.Text(task.Name); named {
				title = task.Title(name)
			}
			fmt.Fprintf(&out, "      %s\tTAGS: [%s]\n", title, strings.Join(tags, ", "))
		}
	}
	slices.Sort(allTags)
	if f.listTags {
		fmt.Fprintf(&out, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(allTags), ", "))
	}
	return out.String(), nil
}
