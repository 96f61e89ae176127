package plan

import (
	_ "embed"
	"html/template"
	"slices"

	"fixpoint/internal/report/page"
)

//go:embed plan.html
var body string

// html is the report for people, as one page.
func (p *Plan) html() ([]byte, error) {
	view := page.Page{Title: p.title(), Headline: p.Headline(), Data: p}
	for _, host := range p.Hosts {
		view.Hosts = append(view.Hosts, host.Name)
		for _, resource := range host.Resources {
			view.Statuses = append(view.Statuses, string(resource.Action))
		}
		for _, task := range host.Tasks {
			view.Statuses = append(view.Statuses, string(task.Status))
		}
	}
	slices.Sort(view.Statuses)
	view.Statuses = slices.Compact(view.Statuses)
	return view.Render(body)
}

// Fragment is the body of that page, for one that has page.Style.
func (p *Plan) Fragment() (template.HTML, error) { return page.Fragment(body, p) }

func (p *Plan) title() string {
	switch {
	case p.Applied:
		return "fixpoint apply"
	case p.Rehearsed:
		return "fixpoint plan --rehearse"
	}
	return "fixpoint plan"
}
