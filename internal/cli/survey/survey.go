// Package survey says how each module and plugin that a project names would run, without running any task.
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/run/engine"
	"fixpoint/internal/template"
)

// A Survey is what one playbook uses. Its names are sorted, and each is there once.
type Survey struct {
	Native, Python []string
	// Obstacles are what cannot run, each where it is first named.
	Obstacles []error
	// Unfollowed are the includes and actions whose names are templates.
	Unfollowed []fault.Pos
}

type surveyor struct {
	Survey
	ctx     context.Context
	project *project.Project
	seen    map[string]bool

	play  *playbook.Play
	roles []*playbook.Role
	uses  []template.Use // judged last, when every role has brought its plugins
}

// Of surveys a playbook. It follows each include with a literal name, whatever its conditions.
func Of(ctx context.Context, p *project.Project, book *playbook.Playbook) *Survey {
	s := &surveyor{ctx: ctx, project: p, seen: map[string]bool{}}
	for _, play := range book.Plays {
		s.surveyPlay(play)
	}
	s.settings()
	s.inventory()
	templates := p.Templates.Bind(ctx, nil, template.Site{})
	for _, use := range s.uses {
		s.judge(string(use.Kind)+" "+use.Name, use.Pos, func() (bool, error) { return templates.IsNative(use.Kind, use.Name) })
	}
	slices.Sort(s.Native)
	slices.Sort(s.Python)
	return &s.Survey
}

func (s *surveyor) isNew(key string) bool {
	seen := s.seen[key]
	s.seen[key] = true
	return !seen
}

// judge files something under what isNative says of it, the first time that it is named.
func (s *surveyor) judge(name string, pos fault.Pos, isNative func() (bool, error)) {
	if !s.isNew(name) {
		return
	}
	switch native, err := isNative(); {
	case err != nil:
		s.Obstacles = append(s.Obstacles, fault.Locate(pos, err))
	case native:
		s.Native = append(s.Native, name)
	default:
		s.Python = append(s.Python, name)
	}
}

func (s *surveyor) templatesIn(v value.Value) {
	s.uses = append(s.uses, s.project.Templates.Uses(v)...)
}

func (s *surveyor) surveyPlay(play *playbook.Play) {
	s.project.Vars.SetDir(play.Dir)
	s.play, s.roles = play, play.Roles
	if strategy, literal := cmp.Or(play.Own.Get("strategy"), value.Value(s.project.Config.Strategy)).(string); literal {
		s.judge("strategy "+strategy, play.Pos, func() (bool, error) {
			_, err := engine.Strategy(strategy)
			return true, err
		})
	}
	s.hosts(play)
	s.templatesIn(play.PlayVars)
	for _, name := range play.VarsFiles {
		if name, literal := name.(string); literal {
			vars, _ := s.project.Files.LoadVars(s.project.Config.AbsFrom(play.Dir, name)) // it may be made during the run
			s.templatesIn(vars)
		}
	}
	s.steps(slices.Concat(play.Sections[:]...), play.Handlers)
}

func (s *surveyor) steps(steps []playbook.Step, handlers []playbook.HandlerGroup) {
	for task := range playbook.Tasks(steps, true) {
		s.task(task)
	}
	for _, handler := range slices.Concat(handlers...) {
		s.task(handler)
	}
}

func (s *surveyor) task(task *playbook.Task) {
	if task.Implicit {
		return
	}
	s.keywords(task)
	switch {
	case task.Module == nil:
		s.Unfollowed = append(s.Unfollowed, task.Pos)
	case task.Is("include_tasks"), task.Is("include_role"):
		s.include(task)
	case task.Module.Kind != resolve.Directive:
		name := task.Module.FQCN
		if task.Module.Plugin != "" {
			name += " (action plugin)"
		}
		s.judge(name, task.Pos, func() (bool, error) { return task.Module.Kind == resolve.Native, task.Module.Obstacle })
	}
	if source, literal := task.Args.Get("src").(string); literal && task.Is("template") && !task.Args.Has("variable_start_string") {
		if path, err := template.FindFile(project.TaskSite(task, s.play.Dir), "templates", source); err == nil && s.isNew(path) {
			s.uses = append(s.uses, s.project.Templates.FileUses(path)...)
		}
	}
}

// keywords surveys all that a task names beside its module.
func (s *surveyor) keywords(task *playbook.Task) {
	s.templatesIn(value.NewList(task.Name, task.Args, task.Written(), value.NewList(task.ArgSources...)))
	for _, k := range []playbook.Keyword{playbook.When, playbook.ChangedWhen, playbook.FailedWhen, playbook.Until} {
		for condition, pos := range task.Keyword(k).OutermostFirst() {
			s.uses = append(s.uses, s.project.Templates.ConditionUses(condition, pos)...)
		}
	}
	if loop := task.Loop; loop != nil {
		s.templatesIn(loop.Items)
		if loop.Lookup != "" {
			s.uses = append(s.uses, template.Use{Kind: template.LookupPlugin, Name: loop.Lookup, Pos: loop.Pos})
		}
	}
	if setting := task.Keyword(playbook.Connection); setting != nil {
		s.connection(setting.Value, setting.Pos)
	}
	if setting := task.Keyword(playbook.BecomeMethod); setting != nil {
		s.become(setting.Value, setting.Pos)
	}
	if task.Is("set_fact") || task.Is("add_host") {
		s.access(task.Args)
	}
	s.taskLayers(task.Vars)
	s.taskLayers(task.Params)
	if role := task.Role; role != nil && s.isNew("role "+role.Key) {
		s.taskLayers(role.Defaults)
		s.taskLayers(role.Vars)
		s.taskLayers(role.Params)
	}
}

// taskLayers is layers for variables that hosts does not see.
func (s *surveyor) taskLayers(layer *playbook.Layer) {
	s.layers(layer)
	for ; layer != nil; layer = layer.Under {
		s.access(layer.Vars)
	}
}

func (s *surveyor) layers(layer *playbook.Layer) {
	for ; layer != nil; layer = layer.Under {
		if s.isNew(fmt.Sprintf("%p", layer.Vars)) {
			s.templatesIn(layer.Vars)
		}
	}
}

func (s *surveyor) include(task *playbook.Task) {
	args := task.Args.Copy()
	args.Delete("apply")
	for _, arg := range args.All() {
		if _, templated := arg.(*value.Template); templated || len(task.ArgSources) > 0 {
			s.Unfollowed = append(s.Unfollowed, task.Pos)
			return
		}
	}
	loader := s.project.Playbooks
	key := "include " + value.Repr(args)
	load := func() (*playbook.Inclusion, error) { return loader.IncludeRole(s.play, s.roles, task, task.Args, nil) }
	if task.Is("include_tasks") {
		path := loader.FindTasks(s.play, task, args.Text("file"))
		key = "include " + filepath.Clean(path)
		load = func() (*playbook.Inclusion, error) {
			return loader.IncludeTasks(s.play, s.roles, task, path, task.Args, nil)
		}
	}
	if !s.isNew(key) {
		return
	}
	loaded, err := load()
	switch {
	case template.IsUndefined(err): // an import in it is named by a variable that only the run has
		s.Unfollowed = append(s.Unfollowed, task.Pos)
	case err != nil:
		s.Obstacles = append(s.Obstacles, fault.Locate(task.Pos, err))
	default:
		s.steps(loaded.Steps, loaded.Handlers)
	}
}

// Text gives the survey for people. Unless verbose, it leaves out what is native.
func (s *Survey) Text(verbose, installed bool) string {
	var lines []string
	add := func(title string, names []string) {
		if len(names) > 0 || verbose {
			lines = append(lines, "  "+title+": "+cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	if verbose {
		add("native", s.Native)
	}
	if installed {
		add("needs Ansible", s.Python)
	} else {
		add("needs Python or another interpreter", s.Python)
	}
	if len(s.Obstacles) == 0 {
		add("cannot run", nil)
	} else {
		lines = append(lines, "  cannot run:", "    "+strings.ReplaceAll(errors.Join(s.Obstacles...).Error(), "\n", "\n    "))
	}
	if len(s.Unfollowed) > 0 {
		lines = append(lines, "  not checked, since a variable names what they run:")
	}
	for _, pos := range s.Unfollowed {
		lines = append(lines, "    "+pos.String())
	}
	return strings.Join(lines, "\n")
}
