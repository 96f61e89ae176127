package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/report"
	"fixpoint/internal/run/engine"
)

// playFlags are those of play, which plan and verify take too.
type playFlags struct {
	hostFlags
	engine                           engine.Options
	tags, skipTags                   []string
	syntaxCheck, listTasks, listTags bool
	// beforeRun, if set, is called once the playbooks have been read.
	beforeRun func(*project.Project, []*playbook.Playbook) error
}

func (f *playFlags) add(command *cobra.Command, a *app) {
	f.hostFlags.add(command, a.config)
	flags := command.Flags()
	flags.StringArrayVarP(&f.tags, "tags", "t", nil, "run only tasks with these `TAGS`")
	flags.StringArrayVar(&f.skipTags, "skip-tags", nil, "leave out tasks with these `TAGS`")
	flags.BoolVar(&a.config.ForceHandlers, "force-handlers", a.config.ForceHandlers, "run handlers even on hosts that have failed")
	flags.StringVar(&f.engine.StartAt, "start-at-task", "", "skip to the first task of this `NAME`")
	flags.BoolVar(&f.engine.Step, "step", false, "ask before each task")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbook and stop; with -v, say how each module would run")
	flags.BoolVar(&f.listTasks, "list-tasks", false, "list the tasks and stop")
	flags.BoolVar(&f.listTags, "list-tags", false, "list the tags and stop")
	command.Args = arguments(1, -1)
}

func (f *playFlags) listsOnly() bool {
	return f.syntaxCheck || f.listTasks || f.listTags || f.listHosts
}

func splitTags(known, given []string) []string {
	for _, list := range given {
		for tag := range strings.SplitSeq(list, ",") {
			tag = strings.TrimSpace(tag)
			if !slices.Contains(known, tag) {
				known = append(known, tag)
			}
		}
	}
	return known
}

func (a *app) playCommand() *cobra.Command {
	var f playFlags
	command := &cobra.Command{
		Use:   "play [flags] PLAYBOOK...",
		Short: "Run playbooks, as ansible-playbook does",
		Long: `Run playbooks, with the flags, output and exit statuses of ansible-playbook.

Exit status: 0 success, 1 error, 2 a host failed (or a bad flag), 4 a host was unreachable
(or a playbook is malformed), 5 bad options, 99 interrupted.`,
		Example: "  fixpoint play -i inventory site.yml --become --diff\n  fixpoint play -i web1.example.com, -u admin site.yml   # the comma makes it a list of hosts",
		RunE: func(command *cobra.Command, books []string) error {
			ctx := command.Context()
			options, err := a.playOptions(ctx, &f, books)
			if err != nil {
				return err
			}
			reports, done := a.reports(&f)
			defer done()
			status, err := a.play(ctx, &f, options, books, reports)
			if err != nil {
				return err
			}
			return exitWith(status)
		},
	}
	f.add(command, a)
	return command
}

// playOptions asks for passwords, and completes the settings and the engine's options.
func (a *app) playOptions(ctx context.Context, f *playFlags, books []string) (project.Options, error) {
	cfg := a.config
	cfg.RunTags, cfg.SkipTags = splitTags(cfg.RunTags, f.tags), splitTags(cfg.SkipTags, f.skipTags)
	f.engine.Terminal, f.engine.LiveOutput = userTerminal(), a.screen.Columns > 0
	if _, err := os.Stat(cfg.Abs(books[0])); err == nil {
		f.playbookDir = filepath.Dir(cfg.Abs(books[0]))
	}
	if cfg.Verbosity > 0 && !report.IsForPrograms(cfg.Display.StdoutCallback) {
		if cfg.File == "" {
			a.screen.Print(report.Verbose, "No config file found; using defaults")
		} else {
			a.screen.Print(report.Verbose, "Using "+cfg.File+" as config file")
		}
	}
	return a.hostOptions(ctx, &f.hostFlags, !f.listsOnly())
}

// reports returns the reports that the settings ask for, and what ends them.
func (a *app) reports(f *playFlags) (event.Sinks, func()) {
	display := a.config.Display
	sinks := report.Choose(a.screen, display.StdoutCallback, display.Callbacks, f.check)
	if a.screen.Columns == 0 {
		return sinks, func() {}
	}
	live := &report.LiveLine{Screen: a.screen}
	return append(event.Sinks{live}, sinks...), live.Close
}

// warnOfCallbacks names the project's own callbacks, some of which Ansible runs without being asked.
func (a *app) warnOfCallbacks(p *project.Project) {
	for _, dir := range p.Modules.Finder.Folders("callback_plugins", "DEFAULT_CALLBACK_PLUGIN_PATH") {
		if files, _ := filepath.Glob(filepath.Join(dir, "[^_]*.py")); len(files) > 0 {
			p.Warn("The callback plugins in "+dir+" are written in Python, and do not run here.", fault.Pos{})
		}
	}
}

func looksLikeInventory(name string) bool {
	return filepath.Ext(name) == ".ini" || slices.Contains([]string{"hosts", "inventory"}, filepath.Base(name))
}

// play opens the project and runs or lists its playbooks.
func (a *app) play(ctx context.Context, f *playFlags, options project.Options, names []string, events event.Sink) (status int, err error) {
	for _, name := range names {
		if path := options.Config.Abs(name); slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path)) {
			options.PlaybookDirs = append(options.PlaybookDirs, filepath.Dir(path))
		}
	}
	options.Rehearse = f.engine.Rehearse
	p, err := a.openProject(ctx, &f.projectFlags, options, events)
	if err != nil {
		return 0, err
	}
	defer p.Close()
	if _, err := p.Hosts("all"); err != nil {
		return 0, err
	}
	p.Playbooks.Surveying = f.syntaxCheck && a.config.Verbosity > 0
	books := make([]*playbook.Playbook, len(names))
	for i, name := range names {
		books[i], err = p.Playbooks.Load(name)
		if err != nil {
			if located, ok := errors.AsType[*fault.Error](err); ok && located.Hint == "" && looksLikeInventory(name) {
				located.Hint = "if " + name + " is the inventory, put -i before it"
			}
			return 0, err
		}
	}
	if f.listsOnly() {
		return 0, a.list(ctx, f, p, names, books)
	}
	a.warnOfCallbacks(p)
	if f.beforeRun != nil {
		if err := f.beforeRun(p, books); err != nil {
			return 0, err
		}
	}
	outliveReader()
	run := engine.New(p, f.engine)
	defer run.Close()
	for i := 0; i < len(books) && status == 0 && err == nil; i++ {
		status, err = run.Playbook(ctx, books[i])
	}
	return status, err
}
