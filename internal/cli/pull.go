package cli

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/report"
)

type pullFlags struct {
	url, dest, revision, module, keyFile      string
	sleep                                     int
	onlyIfChanged, force, purge               bool
	full, clean, acceptHostKey, verify, track bool
	inventories, extraVars                    []string
	limit                                     string
	// forPlay are the flags that are handed on as they were given.
	forPlay *pflag.FlagSet
}

func (a *app) pullCommand() *cobra.Command {
	f := pullFlags{forPlay: pflag.NewFlagSet("", pflag.ContinueOnError)}
	command := &cobra.Command{
		Use: "pull -U URL [flags] [PLAYBOOK...]", Short: "Check a repository out and run it on this machine, as ansible-pull does",
		Long: `Check a repository out, and run its playbook on this machine. Unless one is named, that is the first
of FQDN.yml, HOSTNAME.yml and local.yml. The settings of the run are read in the checkout.`,
		Example: "  fixpoint pull -U https://example.com/site.git --only-if-changed",
		RunE:    func(command *cobra.Command, books []string) error { return a.pull(command.Context(), &f, books) },
	}
	flags := command.Flags()
	flags.StringVarP(&f.url, "url", "U", "", "the repository's `URL`")
	flags.StringVarP(&f.dest, "directory", "d", "", "the `DIR` of the checkout (default ~/.ansible/pull/FQDN)")
	flags.StringVarP(&f.revision, "checkout", "C", "", "the branch, tag or `COMMIT` to check out")
	flags.StringVarP(&f.module, "module-name", "m", "git", "the `MODULE` that checks out: git, subversion, hg or bzr")
	flags.StringVar(&f.keyFile, "private-key", a.config.Connection.PrivateKeyFile, "reach the repository with the key in this `FILE`")
	flags.IntVarP(&f.sleep, "sleep", "s", 0, "first wait for up to this many `SECONDS`, at random")
	flags.BoolVarP(&f.onlyIfChanged, "only-if-changed", "o", false, "run only if the checkout has changed")
	flags.BoolVarP(&f.force, "force", "f", false, "run even if the checkout could not be updated")
	flags.BoolVar(&f.purge, "purge", false, "delete the checkout afterwards")
	flags.BoolVar(&f.full, "full", false, "clone all the history")
	flags.BoolVar(&f.clean, "clean", false, "discard what was edited in the checkout")
	flags.BoolVar(&f.acceptHostKey, "accept-host-key", false, "accept the repository's host key if it is unknown")
	flags.BoolVar(&f.verify, "verify-commit", false, "stop unless the commit has a good GPG signature")
	flags.BoolVar(&f.track, "track-subs", false, "move submodules to their latest commits")
	flags.StringArrayVarP(&f.inventories, "inventory", "i", nil, "an inventory's `PATH`, from the checkout, or a list of hosts with a comma in it")
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "`VARS` that beat all others: key=value, YAML, JSON or @FILE")
	flags.StringVarP(&f.limit, "limit", "l", "", "run for the hosts of this `PATTERN`, instead of this machine's names")
	alias(flags, "private-key", "key-file")
	alias(flags, "inventory", "inventory-file")
	a.addPlayFlags(f.forPlay)
	flags.AddFlagSet(f.forPlay)
	return command
}

// addPlayFlags declares the flags of play that pull has too.
func (a *app) addPlayFlags(flags *pflag.FlagSet) {
	own := "inventory inventory-file extra-vars limit private-key key-file"
	lacking := "become become-method become-user forks force-handlers start-at-task step syntax-check list-tasks list-tags"
	a.playCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(strings.Fields(own+" "+lacking), flag.Name) {
			return
		}
		shorthand := strings.TrimPrefix(flag.Shorthand, "C") // which is --checkout here
		flags.AddFlag(&pflag.Flag{
			Name: flag.Name, Shorthand: shorthand, Usage: flag.Usage, Hidden: flag.Hidden, NoOptDefVal: flag.NoOptDefVal,
			Value: &keptFlag{kind: flag.Value.Type()}, DefValue: flag.DefValue,
		})
	})
}

// A keptFlag holds each value that it is given, for another command.
type keptFlag struct {
	kind  string
	given []string
}

func (k *keptFlag) Type() string   { return k.kind }
func (k *keptFlag) String() string { return strings.Join(k.given, ",") }

func (k *keptFlag) Set(text string) error {
	k.given = append(k.given, text)
	return nil
}

// machineNames returns this machine's full name, its short one, and any others.
func machineNames(ctx context.Context) []string {
	node, _ := os.Hostname() // without one, localhost is left
	full := node
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupHost(ctx, node)
	for _, address := range addresses[:min(len(addresses), 1)] {
		names, _ := net.DefaultResolver.LookupAddr(ctx, address)
		if at := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.TrimSuffix(name, "."), ".") }); at >= 0 {
			full = strings.TrimSuffix(names[at], ".")
		}
	}
	short := func(name string) string {
		name, _, _ = strings.Cut(name, ".")
		return name
	}
	return []string{full, short(full), node, short(node)}
}

func (f *pullFlags) checkoutArgs() (*value.Dict, error) {
	args := value.NewDict("repo", f.url, "dest", f.dest, "force", f.clean)
	revision := "revision"
	switch f.module {
	case "git":
		revision = "version"
		args.Update(value.NewDict("accept_hostkey", f.acceptHostKey, "verify_commit", f.verify, "track_submodules", f.track))
		if !f.full {
			args.Set("depth", 1)
		}
		if f.keyFile != "" {
			args.Set("key_file", f.keyFile)
		}
	case "subversion":
		args.Set("export", !f.full)
	case "hg":
	case "bzr":
		revision = "version"
		args = value.NewDict("name", f.url, "dest", f.dest, "force", f.clean)
	default:
		return nil, optionsError("--module-name must be git, subversion, hg or bzr, not %q", f.module)
	}
	if f.verify && f.module != "git" {
		return nil, optionsError("--verify-commit works only with git")
	}
	if f.revision != "" {
		args.Set(revision, f.revision)
	}
	return args, nil
}

// A changeWatcher notes whether any task has changed something.
type changeWatcher struct{ changed bool }

func (w *changeWatcher) Handle(e event.Envelope) {
	if result, ok := e.Event.(*event.Result); ok && result.Status == event.Changed {
		w.changed = true
	}
}

func (a *app) checkOut(ctx context.Context, f *pullFlags, args *value.Dict) (changed bool, err error) {
	text, err := value.JSONStyle{}.Encode(args)
	if err != nil {
		return false, err
	}
	var watcher changeWatcher
	flags := &runFlags{module: f.module, args: text, more: &watcher}
	flags.inventories = []string{"localhost,"}
	flags.extraVars = f.extraVars
	a.config.Connection.Type = "local"
	a.config.Become.Enabled = false
	err = a.runModule(ctx, flags, "all")
	return watcher.changed, err
}

func (a *app) pull(ctx context.Context, f *pullFlags, books []string) error {
	if f.url == "" {
		return optionsError("name the repository with --url")
	}
	names := machineNames(ctx)
	f.dest = a.config.Abs(cmp.Or(f.dest, filepath.Join(a.config.Text("ANSIBLE_HOME"), "pull", names[0])))
	args, err := f.checkoutArgs()
	if err != nil {
		return err
	}
	a.screen.Print(report.Plain, time.Now().Format("Starting Ansible Pull at 2006-01-02 15:04:05"))
	if f.sleep > 0 {
		seconds := rand.N(f.sleep)
		a.screen.Print(report.Plain, fmt.Sprintf("Sleeping for %d seconds...", seconds))
		if err := clock.Sleep(ctx, time.Duration(seconds)*time.Second); err != nil {
			return err
		}
	}
	switch changed, err := a.checkOut(ctx, f, args); {
	case err != nil && (!f.force || ctx.Err() != nil):
		return err
	case err != nil:
		a.warn("The checkout could not be updated. It is run as it is, because of --force.")
	case f.onlyIfChanged && !changed:
		a.screen.Print(report.Plain, "Repository has not changed, quitting.")
		return nil
	}
	play, err := f.playArgs(books, names)
	if err != nil {
		return err
	}
	call := a.call
	call.WorkDir = f.dest
	call.Environ = append(slices.Clone(call.Environ), "PWD="+f.dest, fmt.Sprint("ANSIBLE_VERBOSITY=", a.config.Verbosity))
	call.Args = play
	status := Run(ctx, call)
	if f.purge {
		if err := os.RemoveAll(f.dest); err != nil {
			return &exit{cmp.Or(status, statusError), err}
		}
	}
	return exitWith(status)
}

// playArgs returns the command line of the run in the checkout.
func (f *pullFlags) playArgs(books, names []string) ([]string, error) {
	exists := func(path string) bool {
		_, err := os.Stat(filepath.Join(f.dest, path))
		return err == nil
	}
	if len(books) == 0 {
		usual := []string{names[0] + ".yml", names[1] + ".yml", "local.yml"}
		at := slices.IndexFunc(usual, exists)
		if at < 0 {
			return nil, optionsError("the checkout has none of %s: name a playbook", strings.Join(slices.Compact(usual), ", "))
		}
		books = usual[at : at+1]
	}
	ownNames := slices.Compact(slices.Sorted(slices.Values(append(names, "localhost", "127.0.0.1"))))
	args := []string{"fixpoint", "play", "--limit=" + cmp.Or(f.limit, strings.Join(ownNames, ","))}
	f.forPlay.VisitAll(func(flag *pflag.Flag) {
		for _, given := range flag.Value.(*keptFlag).given {
			args = append(args, "--"+flag.Name+"="+given)
		}
	})
	for _, vars := range f.extraVars {
		args = append(args, "--extra-vars="+vars)
	}
	for _, source := range f.inventories {
		args = append(args, "--inventory="+source)
	}
	return slices.Concat(args, []string{"--connection=local", "--"}, books), nil
}
