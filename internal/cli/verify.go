package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/event"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run"
	"fixpoint/internal/run/engine"
	"fixpoint/internal/run/task"
	"fixpoint/internal/run/watch"
	"fixpoint/internal/verify"
)

type verifyFlags struct {
	playFlags
	verify          verify.Options
	reports, failOn []string
	yes             bool
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify [flags] PLAYBOOK...",
		Short: "Run until stable, watch the hosts, and say what does not settle",
		Long: `Converge the hosts, run again until nothing changes, and report each task that fails, says
changed or alters a host on a repeat run. It takes the arguments of play.

Without --rehearse it changes the hosts, and repeats whatever harm it finds.

Exit status: 0 clean, 3 findings. If the first run fails, that of play. 4 if there are no
findings, but a host had no whole repeat run or, with --fail-on unwatched, a task is not proved.`,
		Example: "  fixpoint verify -i staging site.yml\n  fixpoint verify -i production site.yml --rehearse --report verify.html",
		RunE:    func(command *cobra.Command, books []string) error { return a.verify(command.Context(), &f, books) },
	}
	f.add(command, a)
	flags := command.Flags()
	flags.IntVar(&f.verify.Runs, "runs", 3, "run at most `N` times, the first included")
	flags.BoolVar(&f.verify.Rehearsed, "rehearse", false, "do it all in a throwaway view of each host")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before changing the hosts")
	flags.StringArrayVar(&f.verify.Ignore, "ignore-path", nil, "do not count changes to this folder, file or `PATTERN`")
	flags.BoolVar(&f.verify.NoCheckMode, "no-check-mode", false, "leave out the two runs in check mode")
	flags.StringArrayVar(&f.reports, "report", nil, "write the report to this `FILE`: JUnit for .xml, SARIF for .sarif, a page for .html, else JSON")
	flags.StringSliceVar(&f.failOn, "fail-on", nil, "`WHAT` makes the exit status 3: low (the default) or high findings, and check_mode or drift besides; unwatched makes it 4 if a task is not proved")
	return command
}

func (f *verifyFlags) validate() error {
	for _, what := range f.failOn {
		if !slices.Contains([]string{"low", "high", "unwatched", "check_mode", "drift"}, what) {
			return optionsError("--fail-on takes low, high, unwatched, check_mode or drift, not %q", what)
		} else if what == "check_mode" && f.verify.NoCheckMode {
			return optionsError("--fail-on check_mode needs the runs that --no-check-mode leaves out")
		}
	}
	for _, pattern := range f.verify.Ignore {
		isRelative := strings.Contains(path.Clean(pattern), "/") && !path.IsAbs(pattern)
		if _, err := path.Match(pattern, ""); err != nil || isRelative {
			return optionsError("--ignore-path takes an absolute path or a name, with * ? or [...], not %q", pattern)
		}
	}
	switch {
	case f.verify.Runs < 2:
		return optionsError("--runs must be at least 2: one to converge, and one to repeat")
	case f.check:
		return optionsError("verify cannot be used with --check: use --rehearse to leave the hosts unchanged")
	}
	return nil
}

func (a *app) verify(ctx context.Context, f *verifyFlags, books []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	if err := a.checkReports(f.reports); err != nil {
		return err
	}
	spec, err := a.playSpec(ctx, &f.playFlags, books)
	if err != nil {
		return err
	}
	if f.listsOnly() {
		reports, done := a.reports(spec.Kind)
		defer done()
		_, err := a.play(ctx, &f.playFlags, spec, books, reports)
		return err
	}
	spec.Rehearse = f.verify.Rehearsed
	if !spec.Rehearse {
		a.chooseCallbacks(spec.PlaybookDirs, "default", a.config.Display.Callbacks)
	}
	if a.callbacks != nil {
		a.callbacks.stdout = ""
		a.callbacks.aside = true
	}
	spec.Series = &run.Series{}
	defer spec.Series.Close()
	f.verify.WorkDir = a.config.WorkDir
	f.verify.ReadFile = os.ReadFile
	if !f.yes && !spec.Rehearse && spec.Terminal != nil {
		f.beforeRun = func(p *project.Project, loaded []*playbook.Playbook) error {
			f.beforeRun = nil // ask once
			return confirmVerify(ctx, f, spec.Terminal, p, loaded)
		}
	}
	answer, status, err := verify.Verify(f.verify, a.verifyRunner(ctx, f, spec, books))
	if answer == nil {
		return cmp.Or(err, exitWith(status))
	}
	answer.Print(a.screen)
	render := func(name string) ([]byte, error) { return answer.Render(name, a.version) }
	if err := a.writeReports(f.reports, render); err != nil {
		return err
	}
	return exitWith(answer.Status(f.failOn))
}

// verifyRunner returns what plays the playbooks once, from a project opened anew.
func (a *app) verifyRunner(ctx context.Context, f *verifyFlags, spec run.Spec, books []string) verify.Runner {
	skipTags := a.config.SkipTags
	return func(pass verify.Pass, recorder event.Sink) (int, error) {
		defer func() { spec.FlushCache = false }() // once is enough
		this := spec
		a.config.SkipTags = slices.Concat(skipTags, pass.SkipTags)
		if pass.Check {
			this.Kind = run.Check
		}
		this.Watch = &watch.Options{Ignore: f.verify.Ignore, Confirm: pass.Judged, LearnNoise: true, Contacts: true}
		if len(pass.Without) > 0 {
			this.Limit = cmp.Or(spec.Limit, "all") + ",!" + strings.Join(pass.Without, ",!")
		}
		reports, done := a.reports(this.Kind)
		defer done()
		var shown event.Sink = reports
		if a.config.Verbosity == 0 {
			shown = &verify.Brief{Screen: a.screen, Pass: pass, Reports: reports}
		} else {
			a.screen.Banner(strings.ToUpper(pass.Title))
		}
		return a.play(ctx, &f.playFlags, this, books, event.Sinks{shown, recorder})
	}
}

// confirmVerify names the hosts, and asks whether they may be changed.
func confirmVerify(ctx context.Context, f *verifyFlags, user task.Terminal, p *project.Project, books []*playbook.Playbook) error {
	var names []string
	for _, book := range books {
		for _, play := range book.Plays {
			p.Vars.SetDir(play.Dir)
			settings, err := engine.ReadSettings(ctx, p, play)
			var hosts []string
			if err == nil {
				hosts, err = settings.Ordered()
			}
			if err != nil { // earlier plays define its pattern
				hosts = []string{"(hosts that the run chooses)"}
			}
			names = append(names, hosts...)
		}
	}
	slices.Sort(names)
	answer, err := user.Ask(ctx, fmt.Sprintf("verify will really run the playbook up to %d times on: %s\n"+
		"A task that is not idempotent repeats its harm; --rehearse would leave the hosts unchanged.\nGo on? [y/N] ",
		f.verify.Runs, strings.Join(slices.Compact(names), ", ")), true)
	answer = strings.ToLower(strings.TrimSpace(answer))
	if err == nil && answer != "y" && answer != "yes" {
		return errors.New("nothing was run")
	}
	return err
}
