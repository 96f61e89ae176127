// Package project opens a user's project: it joins settings, files, inventory, variables and
// templates into the one world that a run carries.
package project

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/load/source"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/template"
)

// AnsibleVersion is the release of ansible-core that fixpoint behaves as.
const AnsibleVersion = resolve.AnsibleVersion

// Inputs are what the user names: the settings, and what the command line adds to them.
type Inputs struct {
	Config    *config.Config
	Keyring   vault.Keyring
	ExtraVars []string    // as -e takes them
	ExtraData *value.Dict // more extra variables, which are never rendered
	Limit     string
	Dir       string // the playbook's folder, where there is no playbook
	// PlaybookDirs may hold the inventory's plugins, which run before any playbook is read.
	PlaybookDirs []string
	// CommandLine has what plugins may read of it beyond the settings, under Ansible's names.
	CommandLine *value.Dict
	Diff        bool
	FlushCache  bool
	// WritePassword, if set, keeps what the password lookup makes: see template.Options.
	WritePassword func(path, text string, replace bool) error
}

// Options say how a project is opened.
type Options struct {
	Inputs
	Events           event.Sink
	Secrets          *secret.Registry // if set, it learns the project's secrets as they are opened
	Check            bool
	Foresees         bool // ansible_check_mode is false in spite of Check, as the real run will have it
	ReadOnly         bool // write nothing on the controller: no fact cache, no generated password
	NoLookupCommands bool // run no command on the controller for a lookup
}

// A Project is safe for concurrent use.
type Project struct {
	Config    *config.Config
	Files     *source.Loader
	Modules   *resolve.Resolver
	Inventory *inventory.Inventory
	Vars      *vars.Store
	Templates *template.Engine
	Playbooks *playbook.Loader
	Plugins   *plugins.Helper
	Secrets   *secret.Registry // nil in a run that shows what Ansible would
	// Confidential is Secrets or, in a run that has none, follows what came out of a vault. It may be nil.
	Confidential *secret.Registry
	Check        bool
	Diff         bool

	mu       sync.Mutex
	events   event.Sink
	sequence event.Sequence
	warned   map[string]bool
	observer Observer
}

// Open reads the extra variables and the inventory. Close the project when done.
func Open(ctx context.Context, o Options) (*Project, error) {
	cfg := o.Config
	p := &Project{
		Config: cfg, Modules: resolve.New(cfg), Secrets: o.Secrets, Check: o.Check, Diff: o.Diff,
		Confidential: o.Secrets,
		events:       o.Events, warned: map[string]bool{},
	}
	if o.Secrets == nil && len(o.Keyring.Secrets) > 0 {
		p.Confidential = secret.NewRegistry()
	}
	for _, warning := range cfg.Warnings {
		p.Warn(warning, fault.Pos{})
	}
	p.Files = &source.Loader{Keyring: o.Keyring, DuplicateKeys: cfg.DuplicateKeys, Warn: p.Warn, Secrets: p.Confidential.Values()}
	p.Vars = &vars.Store{Config: cfg, Files: p.Files, Run: runVars(o), Python: sync.OnceValue(p.Modules.Finder.Python)}
	p.Plugins = plugins.New(plugins.Options{
		Config: cfg, Finder: p.Modules.Finder, Keyring: o.Keyring, CommandLine: commandLine(o),
		ExtraVars: func() *value.Dict { return p.Vars.Extra }, Wrote: p.Files.Wrote,
		Say:        func(text string) { p.Emit(event.Notice{Text: text}) },
		Warn:       func(text string) { p.Warn(text, fault.Pos{}) },
		Deprecated: func(text string) { p.Deprecated(text, "", fault.Pos{}) },
	})
	p.Vars.Plugins = func(dir string, names []string, isHost bool) (vars.PluginVars, error) {
		call := inventory.VarsCall{Dir: dir, Names: names, IsHost: isHost, Listing: p.Inventory.Listing, Generation: p.Inventory.Generation()}
		below, above, err := p.Plugins.Vars(ctx, plugins.ForTask, call)
		return vars.PluginVars{Below: below, Above: above}, err
	}
	p.Vars.HasPlugins = p.Plugins.HasVars
	for _, dir := range o.PlaybookDirs {
		p.Modules.AddPlaybookDir(dir)
	}
	if o.Dir != "" {
		p.Vars.SetDir(o.Dir)
		p.Modules.AddPlaybookDir(o.Dir)
	}
	p.Templates = template.New(template.Options{
		Environ: cfg.Environ, WorkDir: cfg.WorkDir, AllowBrokenConditionals: cfg.AllowBrokenConditionals,
		DryRun: o.ReadOnly, NoCommands: o.NoLookupCommands, WritePassword: o.WritePassword,
		Secrets: p.Confidential, FollowsOnlyTexts: o.Secrets == nil,
		Setting: cfg.Setting, Describe: cfg.Describe,
		ReadFile: p.Files.ReadFile, Wrote: p.Files.Wrote, Warn: p.Warn, Deprecated: p.Deprecated, Plugins: p.Plugins,
		MatchHosts: func(pattern string) ([]string, error) {
			hosts, err := p.Inventory.MatchUnlimited(pattern)
			return inventory.Names(hosts), err
		},
	})
	p.Playbooks = &playbook.Loader{Files: p.Files, Config: cfg, Modules: p.Modules, Warn: p.Warn,
		Render: func(v value.Value, play *playbook.Play, roles []*playbook.Role, task *playbook.Scope) (value.Value, error) {
			return p.RenderStatic(ctx, v, play, roles, task)
		}}
	var err error
	p.Vars.Extra, err = ExtraVars(cfg, p.Files, o.ExtraVars)
	if err != nil {
		return nil, err
	}
	p.Vars.Extra.Update(o.ExtraData)
	err = p.openCache(o.ReadOnly)
	if err == nil {
		err = p.loadInventory(ctx, o.Inputs)
	}
	if err == nil && o.FlushCache && !o.ReadOnly {
		err = p.flushFacts()
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Project) openCache(readOnly bool) (err error) {
	store, err := vars.NativeStore(p.Config)
	if errors.Is(err, vars.ErrNotNative) {
		store, err = p.Plugins.Cache(p.Config.FactCache.Plugin)
	}
	if store != nil && err == nil {
		p.Vars.Cache = &vars.FactCache{Store: store, ReadOnly: readOnly, Warn: func(msg string) { p.Warn(msg, fault.Pos{}) }}
	}
	return err
}

func (p *Project) flushFacts() (err error) {
	for _, host := range append(p.Inventory.Hosts(), p.Inventory.Host("localhost")) {
		err = errors.Join(err, p.Vars.Host(host.Name).ClearFacts())
	}
	return err
}

// Close ends what the project has started.
func (p *Project) Close() { p.Plugins.Close() }

// Emit hands an event to the reports.
func (p *Project) Emit(e event.Event) {
	p.mu.Lock()
	p.events.Handle(p.sequence.Next(e))
	wait := p.tell(e)
	p.mu.Unlock()
	wait()
}

// Tracer returns what reports each step of the way to a host, or nil if both the screen and the log are below -vvvv.
func (p *Project) Tracer() func(host, step string) {
	const verbosity = 4
	if max(p.Config.Verbosity, p.Config.Display.LogVerbosity) < verbosity {
		return nil
	}
	return func(host, step string) {
		p.Emit(event.Notice{Level: event.Trace, Text: "<" + host + "> " + step, ForLog: p.Config.Verbosity < verbosity})
	}
}

// Warn shows a warning, once.
func (p *Project) Warn(msg string, pos fault.Pos) {
	p.notice(event.Notice{Level: event.Warning, Text: msg, Pos: pos})
}

// Deprecated shows a deprecation warning, once.
func (p *Project) Deprecated(msg, version string, pos fault.Pos) {
	if version != "" {
		msg += " This feature will be removed from ansible-core version " + version + "."
	}
	p.notice(event.Notice{Level: event.Deprecation, Text: msg, Pos: pos})
}

func (p *Project) notice(notice event.Notice) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key := notice.Text + notice.Pos.String(); !p.warned[key] {
		p.warned[key] = true
		p.events.Handle(p.sequence.Next(notice))
	}
}

func runVars(o Options) *value.Dict {
	cfg := o.Config
	tags := cfg.RunTags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	tuple := func(texts []string) value.Tuple { return value.ListOf(texts).Items() } // so it equals no list, as in Ansible
	var major, minor, revision int
	_, _ = fmt.Sscanf(AnsibleVersion, "%d.%d.%d", &major, &minor, &revision) // a constant
	run := value.NewDict(
		"ansible_config_file", nil,
		"ansible_version", value.NewDict("string", AnsibleVersion, "full", AnsibleVersion, "major", major, "minor", minor, "revision", revision),
		"ansible_check_mode", o.Check && !o.Foresees, "ansible_diff_mode", o.Diff, "ansible_forks", cfg.Forks,
		"ansible_inventory_sources", tuple(cfg.Inventory.Sources),
		"ansible_skip_tags", tuple(cfg.SkipTags), "ansible_run_tags", tuple(tags), "ansible_verbosity", cfg.Verbosity)
	if cfg.File != "" {
		run.Set("ansible_config_file", cfg.File)
	}
	if o.Limit != "" {
		run.Set("ansible_limit", o.Limit)
	}
	return run
}

// ExtraVars reads the values of -e.
func ExtraVars(cfg *config.Config, files *source.Loader, options []string) (*value.Dict, error) {
	store := &vars.Store{Config: cfg}
	all := value.NewDict()
	for _, option := range options {
		var data value.Value
		var err error
		pos := fault.Pos{File: "<CLI option '-e'>"}
		switch {
		case option == "":
			continue
		case option[0] == '@':
			data, err = files.Load(cfg.Abs(option[1:]))
		case option[0] == '/' || option[0] == '.':
			err = fmt.Errorf("put @ before the name of a file of extra variables: @%s", option)
		case option[0] == '[' || option[0] == '{':
			data, err = files.Parse(option, pos.File)
		default:
			data, err = playbook.ParseArgs(strings.TrimSpace(option), false, pos)
			data = files.Trust(data, pos)
		}
		if err != nil {
			return nil, err
		}
		vars, ok := data.(*value.Dict)
		if !ok {
			return nil, fmt.Errorf("extra variables must be a mapping, not a %s", value.TypeName(data))
		}
		all = store.Combine(all, vars).Copy()
	}
	return all, nil
}
