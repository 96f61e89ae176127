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
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
	"fixpoint/internal/run/engine"
)

// playFlags are those of play, which plan and verify take too.
type playFlags struct {
	hostFlags
	startAt                          string
	step                             bool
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
	flags.StringVar(&f.startAt, "start-at-task", "", "skip to the first task of this `NAME`")
	flags.BoolVar(&f.step, "step", false, "ask before each task")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbook, name what needs Ansible or cannot run, and stop; -v adds what is native")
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
			a.config.MayDebug = true
			spec, err := a.playSpec(ctx, &f, books)
			if err != nil {
				return err
			}
			if !f.listsOnly() {
				a.chooseCallbacks(spec.PlaybookDirs, a.config.Display.StdoutCallback, a.config.Display.Callbacks)
			}
			reports, done := a.reports(spec.Kind)
			defer done()
			status, err := a.play(ctx, &f, spec, books, reports)
			if err != nil {
				return err
			}
			return exitWith(status)
		},
	}
	f.add(command, a)
	return command
}

// playSpec asks for passwords, completes the settings, and returns the run that play would make.
func (a *app) playSpec(ctx context.Context, f *playFlags, books []string) (run.Spec, error) {
	cfg := a.config
	cfg.RunTags = splitTags(cfg.RunTags, f.tags)
	cfg.SkipTags = splitTags(cfg.SkipTags, f.skipTags)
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
	inputs, err := a.hostInputs(ctx, &f.hostFlags, !f.listsOnly())
	if err != nil {
		return run.Spec{}, err
	}
	inputs.CommandLine.Update(value.NewDict("args", value.ListOf(books), "step", f.step))
	for _, name := range books {
		if path := cfg.Abs(name); slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path)) {
			inputs.PlaybookDirs = append(inputs.PlaybookDirs, filepath.Dir(path))
		}
	}
	return run.Spec{
		Kind: f.kind(), Inputs: inputs, StartAt: f.startAt, Step: f.step,
		Terminal: a.userTerminal(), Input: a.input(), LiveOutput: a.screen.Columns > 0,
	}, nil
}

// reports returns the reports that the settings ask for, and what ends them.
func (a *app) reports(kind run.Kind) (event.Sinks, func()) {
	display := a.config.Display
	stdout, others := a.callbacks.native(display.StdoutCallback, display.Callbacks)
	sinks := report.Choose(a.screen, stdout, others, kind != run.Live)
	if a.screen.Columns == 0 || a.callbacks.inUse() {
		return sinks, func() {}
	}
	live := &report.LiveLine{Screen: a.screen}
	return append(event.Sinks{live}, sinks...), live.Close
}

func looksLikeInventory(name string) bool {
	return filepath.Ext(name) == ".ini" || slices.Contains([]string{"hosts", "inventory"}, filepath.Base(name))
}

// play opens the project and runs or lists its playbooks.
func (a *app) play(ctx context.Context, f *playFlags, spec run.Spec, names []string, events event.Sink) (status int, err error) {
	r, err := run.Open(ctx, spec, events)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	p := r.Project
	if _, err := p.Hosts("all"); err != nil {
		return 0, err
	}
	p.Playbooks.Surveying = f.syntaxCheck && a.surveys()
	books := make([]*playbook.Playbook, len(names))
	for i, name := range names {
		books[i], err = r.Load(name)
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
	if f.beforeRun != nil {
		if err := f.beforeRun(p, books); err != nil {
			return 0, err
		}
	}
	status, err = a.runPlaybooks(ctx, r, names, books)
	if errors.Is(err, engine.ErrQuit) {
		return 0, &exit{statusInterrupted, err}
	}
	return status, err
}
