package project

import (
	"context"
	"path/filepath"
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
	"fixpoint/internal/template/jinja"
)

// PlayVars returns the variables of a play that is about to run, with the given roles.
func (p *Project) PlayVars(ctx context.Context, play *playbook.Play, roles []*playbook.Role) *vars.Play {
	playVars := &vars.Play{Written: play, Vars: play.PlayVars, VarsFiles: play.VarsFiles, Dir: play.Dir, Warn: p.Warn}
	playVars.Render = func(name value.Value, scope *vars.Scope) (value.Value, bool, error) {
		if _, plain := name.(string); plain {
			return name, true, nil
		}
		rendered, err := p.Templates.Bind(ctx, scope, PlaySite(play)).Render(name)
		if template.IsUndefined(err) {
			return nil, false, nil // perhaps a fact that is not gathered yet
		}
		return rendered, err == nil, err
	}
	playVars.SetRoles(roles)
	playVars.SetMagic(func() *value.Dict { return value.NewDict("ansible_play_name", play.Own.Text("name")) })
	return playVars
}

// RenderStatic renders what does not depend on any host.
func (p *Project) RenderStatic(ctx context.Context, v value.Value, play *playbook.Play, roles []*playbook.Role, task *playbook.Scope) (value.Value, error) {
	if _, plain := v.(string); plain || v == nil {
		return v, nil
	}
	scope, err := p.Vars.Scope(nil, p.PlayVars(ctx, play, roles), task)
	if err != nil {
		return nil, err
	}
	return p.Templates.Bind(ctx, scope, PlaySite(play)).Render(v)
}

// PlaySite is where a play's own keywords look for files.
func PlaySite(play *playbook.Play) template.Site {
	return template.Site{BaseDir: play.Dir, SearchPath: []string{play.Dir}, Collections: play.Collections}
}

// TaskSite is where a task looks for files: in its role and that role's parents, beside its own
// file, and beside the playbook.
func TaskSite(task *playbook.Task, playDir string) template.Site {
	site := template.Site{BaseDir: playDir, Collections: task.Collections, Folder: "files", InRole: task.Role != nil}
	for role := task.Role; role != nil; role = role.Parent {
		site.SearchPath = append(site.SearchPath, role.Path)
	}
	for _, dir := range []string{filepath.Dir(task.Pos.File), playDir} {
		if filepath.IsAbs(dir) && !slices.Contains(site.SearchPath, dir) {
			site.SearchPath = append(site.SearchPath, dir)
		}
	}
	switch {
	case task.Is("template"):
		site.Folder = "templates"
	case task.Is("include_vars"):
		site.Folder = "vars"
	}
	return site
}

// PlayVariables returns the variables that a host has in a play, outside any task. The host may be "".
func (p *Project) PlayVariables(ctx context.Context, play *playbook.Play, hostName string) (*jinja.Dict, error) {
	var host *vars.Host
	if hostName != "" {
		host = p.Vars.Host(hostName)
	}
	scope, err := p.Vars.Scope(host, p.PlayVars(ctx, play, play.Roles), nil)
	if err != nil {
		return nil, err
	}
	return p.Templates.Bind(ctx, scope, PlaySite(play)).Variables(), nil
}
