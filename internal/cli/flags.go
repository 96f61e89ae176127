package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/project"
	"fixpoint/internal/run"
)

// alias gives a flag more names.
func alias(flags *pflag.FlagSet, name string, others ...string) {
	flag := flags.Lookup(name)
	for _, other := range others {
		flags.AddFlag(&pflag.Flag{Name: other, Value: aliasValue{flag.Value, flag}, NoOptDefVal: flag.NoOptDefVal, Hidden: true})
	}
}

// An aliasValue counts as the flag that it stands for, once it is given.
type aliasValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (a aliasValue) Set(text string) error {
	a.flag.Changed = true
	return a.Value.Set(text)
}

// projectFlags say what to open: inventory, variables and vault.
type projectFlags struct {
	vault       vaultFlags
	inventories []string
	extraVars   []string
	limit       string
	flushCache  bool
	playbookDir string
	check, diff bool
}

func (f *projectFlags) add(flags *pflag.FlagSet, cfg *config.Config) {
	f.vault.add(flags, cfg)
	flags.StringArrayVarP(&f.inventories, "inventory", "i", nil, "an inventory's `PATH`, or a list of hosts with a comma in it")
	flags.StringArrayVarP(&f.extraVars, "extra-vars", "e", nil, "`VARS` that beat all others: key=value, YAML, JSON or @FILE")
	flags.StringVarP(&f.limit, "limit", "l", "", "use only the hosts that match this `PATTERN`")
	flags.BoolVar(&f.flushCache, "flush-cache", false, "clear the fact cache of every host")
	alias(flags, "inventory", "inventory-file")
}

func (f *projectFlags) addPlaybookDir(flags *pflag.FlagSet, cfg *config.Config) {
	flags.StringVar(&f.playbookDir, "playbook-dir", cfg.Text("PLAYBOOK_DIR"), "the `DIR` that stands in for a playbook's, for group_vars and the like")
}

// projectInputs reads the passwords and completes the settings.
func (a *app) projectInputs(ctx context.Context, f *projectFlags) (project.Inputs, error) {
	cfg := a.config
	if len(f.inventories) > 0 {
		cfg.Inventory.Sources = slices.Clone(f.inventories)
	}
	for i, source := range f.inventories {
		if !strings.Contains(source, ",") {
			cfg.Inventory.Sources[i] = cfg.Abs(source)
		}
	}
	ring, err := a.keyring(ctx, f.vault.sources(cfg), false)
	inputs := project.Inputs{Config: cfg, Keyring: ring, ExtraVars: f.extraVars, Limit: f.limit, Diff: f.diff, FlushCache: f.flushCache}
	if f.playbookDir != "" {
		inputs.Dir = cfg.Abs(f.playbookDir)
	}
	return inputs, err
}

// kind is the kind of run that --check asks for.
func (f *projectFlags) kind() run.Kind {
	if f.check {
		return run.Check
	}
	return run.Live
}

// hostFlags are shared by the commands that contact hosts. Most write straight into the settings.
type hostFlags struct {
	projectFlags
	listHosts                bool
	modulePaths              []string
	askPassword, askBecome   bool
	passwordFile, becomeFile string
	set                      *pflag.FlagSet // nil where pull makes its own call
}

func (f *hostFlags) add(command *cobra.Command, cfg *config.Config) {
	flags, connection := command.Flags(), &cfg.Connection
	f.set = flags
	f.projectFlags.add(flags, cfg)
	flags.BoolVarP(&f.check, "check", "C", false, "change nothing, and say what would change")
	flags.BoolVarP(&f.diff, "diff", "D", cfg.DiffAlways, "show how files change")
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the matching hosts and stop")
	flags.IntVarP(&cfg.Forks, "forks", "f", cfg.Forks, "how many hosts work at once")
	flags.StringArrayVarP(&f.modulePaths, "module-path", "M", nil, "more `DIRS` of modules, separated by colons")

	flags.StringVarP(&connection.User, "user", "u", connection.User, "connect as this `USER`")
	flags.StringVarP(&connection.Type, "connection", "c", connection.Type, "the `TYPE` of connection: ssh, local, docker, kubectl, a plugin and so on")
	flags.IntVarP(&connection.Timeout, "timeout", "T", connection.Timeout, "the `SECONDS` allowed for connecting")
	flags.StringVar(&connection.PrivateKeyFile, "private-key", connection.PrivateKeyFile, "log in with the key in this `FILE`")
	flags.StringVar(&connection.SSHCommonArgs, "ssh-common-args", connection.SSHCommonArgs, "more options for SSH")
	flags.StringVar(&connection.SSHExtraArgs, "ssh-extra-args", connection.SSHExtraArgs, "more options for SSH")
	flags.String("sftp-extra-args", "", "accepted; files travel through the agent")
	flags.String("scp-extra-args", "", "accepted; files travel through the agent")
	flags.BoolVarP(&f.askPassword, "ask-pass", "k", cfg.Bool("DEFAULT_ASK_PASS"), "ask for the login password")
	flags.StringVar(&f.passwordFile, "connection-password-file", cfg.Text("CONNECTION_PASSWORD_FILE"), "a `FILE` or script that gives the login password")

	flags.BoolVarP(&cfg.Become.Enabled, "become", "b", cfg.Become.Enabled, "run tasks as another user")
	flags.StringVar(&cfg.Become.Method, "become-method", cfg.Become.Method, "how to become that user: sudo, su, doas or a plugin")
	flags.StringVar(&cfg.Become.User, "become-user", "", "the `USER` to become (default root)")
	flags.BoolVarP(&f.askBecome, "ask-become-pass", "K", cfg.Bool("DEFAULT_BECOME_ASK_PASS"), "ask for the password to become that user")
	flags.StringVar(&f.becomeFile, "become-password-file", cfg.Text("BECOME_PASSWORD_FILE"), "a `FILE` or script that gives that password")
	alias(flags, "private-key", "key-file")
	alias(flags, "connection-password-file", "conn-pass-file")
	alias(flags, "become-password-file", "become-pass-file")
	command.MarkFlagsMutuallyExclusive("ask-pass", "connection-password-file")
	command.MarkFlagsMutuallyExclusive("ask-become-pass", "become-password-file")
}

// hostInputs is projectInputs, with the passwords for hosts unless none will be contacted.
func (a *app) hostInputs(ctx context.Context, f *hostFlags, contact bool) (inputs project.Inputs, err error) {
	cfg := a.config
	if cfg.Forks < 1 {
		return inputs, &exit{statusUsage, errors.New("the number of processes (--forks) must be at least 1")}
	}
	paceCollector(cfg)
	a.addModulePaths(f.modulePaths)
	if contact {
		cfg.Connection.Password, err = a.password(ctx, f.askPassword, "SSH password: ", f.passwordFile)
		if err != nil {
			return inputs, err
		}
		method := "BECOME"
		if !cfg.Bool("AGNOSTIC_BECOME_PROMPT") {
			method = strings.ToUpper(cfg.Become.Method)
		}
		prompt := method + " password: "
		if f.askPassword {
			prompt = method + " password[defaults to SSH password]: "
		}
		cfg.Become.Password, err = a.password(ctx, f.askBecome, prompt, f.becomeFile)
		if err != nil {
			return inputs, err
		}
		if f.askBecome && f.askPassword && cfg.Become.Password == "" {
			cfg.Become.Password = cfg.Connection.Password
		}
	}
	inputs, err = a.projectInputs(ctx, &f.projectFlags)
	inputs.CommandLine = f.forPlugins()
	return inputs, err
}

// forPlugins returns what plugins may read of these flags, beyond the settings.
func (f *hostFlags) forPlugins() *value.Dict {
	options := value.NewDict("ask_pass", f.askPassword, "become_ask_pass", f.askBecome, "version", nil,
		"ask_vault_pass", f.vault.ask, "vault_ids", value.ListOf(f.vault.ids), "vault_password_files", value.ListOf(f.vault.files),
		"connection_password_file", f.passwordFile, "become_password_file", f.becomeFile)
	for _, name := range []string{
		"timeout", "ssh-common-args", "ssh-extra-args", "sftp-extra-args", "scp-extra-args", "connection-password-file", "become-password-file",
	} {
		if f.set == nil || !f.set.Changed(name) { // a plugin that passes the flags on must not find one that was never given
			options.Set(strings.ReplaceAll(name, "-", "_"), nil)
		}
	}
	return options
}
