package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/cli/survey"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/report"
	"fixpoint/internal/run/engine"
)

// list answers --syntax-check and the --list flags.
func (a *app) list(ctx context.Context, f *playFlags, p *project.Project, names []string, books []*playbook.Playbook) error {
	obstacles := 0
	for i, book := range books {
		a.screen.Print(report.Plain, "\nplaybook: "+names[i])
		if f.syntaxCheck {
			obstacles += a.survey(ctx, p, book)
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
	if obstacles > 0 {
		return &exit{statusSyntax, fmt.Errorf("%d of the things that the project names cannot run here", obstacles)}
	}
	return nil
}

// surveys reports whether --syntax-check looks into includes and templates. Under Ansible's name it
// checks what Ansible does, since linters take any failure for a fault in the project.
func (a *app) surveys() bool { return Links()[a.name] == "" }

// survey says how a playbook's modules and plugins would run, and returns how many cannot.
func (a *app) survey(ctx context.Context, p *project.Project, book *playbook.Playbook) int {
	if !a.surveys() {
		return 0
	}
	found := survey.Of(ctx, p, book)
	if text := found.Text(p.Config.Verbosity > 0, p.Modules.Finder.Installation() != nil); text != "" {
		a.screen.Print(report.Plain, text)
	}
	return len(found.Obstacles)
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
