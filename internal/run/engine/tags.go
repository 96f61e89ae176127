package engine

import (
	"context"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
)

// Tags returns the tags that a scope has and inherits, sorted.
func Tags(ctx context.Context, p *project.Project, play *playbook.Play, roles []*playbook.Role, scope *playbook.Scope) ([]string, error) {
	var tags []string
	for setting := scope.Keyword(playbook.Tags); setting != nil; setting = setting.Outer {
		if text, plain := setting.Value.(string); plain {
			tags = append(tags, splitTags(text)...)
			continue
		}
		for written, pos := range setting.Items() {
			rendered, err := p.RenderStatic(ctx, written, play, roles, scope)
			if err != nil {
				return nil, fault.Locate(pos, err)
			}
			for _, tag := range flatten(nil, rendered) {
				tags = append(tags, value.Str(tag))
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

func splitTags(text string) (tags []string) {
	for tag := range strings.SplitSeq(text, ",") {
		tags = append(tags, strings.TrimSpace(tag))
	}
	return tags
}

// Selects reports whether --tags and --skip-tags let a task with these tags run.
func Selects(cfg *config.Config, tags []string) bool {
	tagged := len(tags) > 0 && !slices.Equal(tags, []string{"untagged"})
	if !tagged {
		tags = []string{"untagged"}
	}
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	// The tags all and tagged name many tasks at once, but not those tagged never.
	namesAll := func(asked []string) bool {
		return slices.Contains(asked, "all") || tagged && slices.Contains(asked, "tagged")
	}
	named := has("always") || slices.ContainsFunc(cfg.RunTags, has)
	implied := len(cfg.RunTags) == 0 || namesAll(cfg.RunTags)
	wanted := named || implied && !has("never")
	if slices.Contains(cfg.SkipTags, "all") {
		return wanted && has("always") && !slices.Contains(cfg.SkipTags, "always")
	}
	return wanted && !slices.ContainsFunc(cfg.SkipTags, has) && !namesAll(cfg.SkipTags)
}

func (b *batch) tags(scope *playbook.Scope) []string {
	tags, err := Tags(b.ctx, b.project, b.play, b.vars.Roles(), scope)
	b.abort(err)
	return tags
}

func (b *batch) selected(task *playbook.Task) bool {
	return Selects(b.project.Config, b.tags(&task.Scope)) && b.err == nil
}

// selectedAsAlways reports whether handlers run after each section of a play, or a role counts as done after its
// tasks. In Ansible each is a hidden task tagged always, which --skip-tags can take away.
func (b *batch) selectedAsAlways(scope *playbook.Scope) bool {
	return len(b.project.Config.SkipTags) == 0 || Selects(b.project.Config, append(b.tags(scope), "always"))
}
