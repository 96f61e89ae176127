package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
)

type runFlags struct {
	hostFlags
	module, args, tree string
	background, poll   int
	oneLine            bool
	more               event.Sink // if set, it gets the events too
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cfg := a.config
	command := &cobra.Command{
		Use: "run [flags] PATTERN", Short: "Run one module on hosts, as ansible does", Args: arguments(1, 1),
		Long: `Run one module on the hosts that PATTERN names: a host, a group or all. The flags, output
and exit statuses are those of ansible.`,
		Example: "  fixpoint run all -i inventory -m ping\n  fixpoint run web -i inventory -m service -a 'name=nginx state=started' --become",
		RunE:    func(command *cobra.Command, args []string) error { return a.runModule(command.Context(), &f, args[0]) },
	}
	f.add(command, cfg)
	flags := command.Flags()
	f.addPlaybookDir(flags, cfg)
	flags.StringVarP(&f.module, "module-name", "m", cfg.Text("DEFAULT_MODULE_NAME"), "the module to run")
	flags.StringVarP(&f.args, "args", "a", cfg.Text("DEFAULT_MODULE_ARGS"), "its arguments: key=value, or JSON")
	flags.IntVarP(&f.background, "background", "B", 0, "run asynchronously, failing after this many `SECONDS`")
	flags.IntVarP(&f.poll, "poll", "P", cfg.PollInterval, "with -B, the `SECONDS` between checks; 0 does not wait")
	flags.IntVar(&cfg.TaskTimeout, "task-timeout", cfg.TaskTimeout, "fail the task after this many `SECONDS`")
	flags.BoolVarP(&f.oneLine, "one-line", "o", false, "print one line for each host")
	flags.StringVarP(&f.tree, "tree", "t", "", "write each host's result to a file in this `DIR`")
	return command
}

func (a *app) runReports(f *runFlags) event.Sinks {
	stdout, callbacks := "minimal", []string(nil)
	if a.config.Bool("DEFAULT_LOAD_CALLBACK_PLUGINS") {
		callbacks = a.config.Display.Callbacks
		if a.config.Display.StdoutCallback != "default" {
			stdout = a.config.Display.StdoutCallback
		}
	}
	if f.oneLine {
		stdout = "oneline"
	}
	if a.config.Bool("DEFAULT_LOAD_CALLBACK_PLUGINS") {
		a.chooseCallbacks([]string{a.config.Abs(f.playbookDir)}, stdout, callbacks)
	}
	stdout, callbacks = a.callbacks.native(stdout, callbacks)
	sinks := report.Choose(a.screen, stdout, callbacks, f.check)
	if f.tree != "" {
		sinks = append(sinks, report.Tree{Screen: a.screen, Dir: a.config.Abs(f.tree)})
	}
	if f.more != nil {
		sinks = append(sinks, f.more)
	}
	return sinks
}

func (a *app) runModule(ctx context.Context, f *runFlags, pattern string) error {
	a.config.MayDebug = true
	inputs, err := a.hostInputs(ctx, &f.hostFlags, !f.listHosts)
	if err != nil {
		return err
	}
	inputs.CommandLine.Update(value.NewDict("args", pattern, "module_name", f.module, "module_args", f.args))
	a.adHoc = true
	r, err := run.Open(ctx, run.Spec{Kind: f.kind(), Inputs: inputs, Terminal: a.userTerminal(), Input: a.input()}, a.runReports(f))
	if err != nil {
		return err
	}
	defer r.Close()
	p := r.Project
	hosts, err := p.Hosts(pattern)
	onlyWarns := errors.Is(err, project.ErrNoHosts) && f.limit == ""
	if err != nil && !onlyWarns {
		return err
	} else if len(hosts) == 0 {
		p.Warn("No hosts matched, nothing to do", fault.Pos{})
	}
	if f.listHosts {
		a.screen.Print(report.Plain, fmt.Sprintf("  hosts (%d):", len(hosts)))
		for _, host := range hosts {
			a.screen.Print(report.Plain, "    "+host.Name)
		}
		return nil
	}
	if resolve.TakesCommand(f.module) && f.args == "" {
		return optionsError("no argument passed to the %s module (to run a playbook, use play)", f.module)
	}
	play, err := adHocPlay(p, f, pattern, nil)
	if err != nil {
		return err
	}
	book := &playbook.Playbook{Path: "__adhoc_playbook__", Plays: []*playbook.Play{play}}
	status, err := a.runPlaybooks(ctx, r, []string{book.Path}, []*playbook.Playbook{book})
	if err != nil {
		return err
	}
	return exitWith(status)
}

func adHocPlay(p *project.Project, f *runFlags, pattern string, keywords *value.Dict) (*playbook.Play, error) {
	pos := fault.Pos{File: filepath.Join(p.Vars.Dir(), "<command line>")}
	var args value.Value = f.args
	if parsed, err := value.ParseJSON(f.args); err == nil && strings.HasPrefix(f.args, "{") {
		args = parsed
	}
	task := value.NewDict(f.module, args)
	if f.background > 0 {
		task.Update(value.NewDict("async", f.background, "poll", f.poll))
	}
	entry, _ := p.Files.Trust(value.NewDict("name", "Ansible Ad-Hoc", "hosts", pattern, "gather_facts", false, "tasks", value.NewList(task)), pos).(*value.Dict)
	entry.Update(keywords)
	p.Modules.AddPlaybookDir(p.Vars.Dir())
	return p.Playbooks.Play(entry, pos, playbook.Scope{}, nil)
}
