package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fixpoint/internal/load/config"
)

// Links maps the names of Ansible's programs, which the binary answers to, to its commands.
func Links() map[string]string {
	return map[string]string{
		"ansible": "run", "ansible-playbook": "play", "ansible-doc": "doc", "ansible-inventory": "inventory",
		"ansible-vault": "vault", "ansible-galaxy": "galaxy", "ansible-config": "config", "ansible-pull": "pull",
		"ansible-console": "console",
	}
}

// Describe returns the commands of the binary under one of its names, with the default settings.
// They are for making manuals and completions, and cannot run.
func Describe(name string) (*cobra.Command, error) {
	cfg, err := config.LoadFile(config.World{WorkDir: "/"}, "")
	if err != nil {
		return nil, err
	}
	return (&app{name: name, config: cfg}).root(), nil
}

// runningGroup is the commands that run tasks under the user's settings.
const runningGroup = "Running"

func (a *app) root() *cobra.Command {
	root := a.fixpointCommand()
	for _, command := range root.Commands() {
		command.Version = "-"
		if command.Name() == Links()[a.name] {
			root.RemoveCommand(command)
			root = renamed(command, a.name)
			break
		}
	}
	root.Version = "-"
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetVersionTemplate("{{" + strconv.Quote(a.versionText()) + "}}")
	root.PersistentFlags().Bool("version", false, "show the version and exit")
	root.PersistentFlags().CountVarP(new(int), "verbose", "v", "say more; up to -vvvv, which shows each step on the way to a host")
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateFlagGroups(); err != nil { // cobra would do so only after this
			return err
		}
		a.running = true
		count, _ := command.Flags().GetCount("verbose")
		a.config.Verbosity += count
		if command.GroupID == runningGroup {
			return a.config.CheckRestrictions()
		}
		return nil
	}
	return root
}

func (a *app) fixpointCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fixpoint",
		Short: "Run Ansible projects unchanged, predict a run, and prove that a second one does nothing",
		Long: `fixpoint runs Ansible projects unchanged, says beforehand what a run will do, proves that a
second run does nothing, and releases in waves. It reads ansible.cfg and the ANSIBLE_ variables.
Called through a link named ansible-playbook, ansible, ansible-vault and so on, it is that program.`,
		Example: `  fixpoint run all -i inventory -m ping          # can the hosts be reached?
  fixpoint plan -i inventory site.yml --diff     # what would change?
  fixpoint play -i inventory site.yml            # change it
  fixpoint verify -i inventory site.yml          # does a second run do nothing?`,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group(runningGroup, a.playCommand(), a.planCommand(), a.applyCommand(), a.verifyCommand(), a.runCommand(), a.pullCommand(), a.consoleCommand())
	group("Projects", a.inventoryCommand(), a.vaultCommand(), a.configCommand(), a.galaxyCommand(), a.docCommand())
	group("Deploys", a.deployCommands()...)
	return root
}

// renamed makes a command a program of its own.
func renamed(command *cobra.Command, name string) *cobra.Command {
	command.Example = strings.ReplaceAll(command.Example, "fixpoint "+command.Name(), name)
	command.Use = strings.Replace(command.Use, command.Name(), name, 1)
	command.CompletionOptions.DisableDefaultCmd = true
	return command
}

// completeFlags spells out long flags that are cut short, which Ansible accepts where only one fits.
func completeFlags(root *cobra.Command, args []string) []string {
	command, _, err := root.Find(args)
	forShell := len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)
	if err != nil || forShell {
		return args
	}
	completed := make([]string, 0, len(args))
	for i, arg := range args {
		if arg == "--" {
			return append(completed, args[i:]...)
		}
		if name, isLong := strings.CutPrefix(arg, "--"); isLong && !strings.Contains(name, " ") {
			name, _, _ = strings.Cut(name, "=")
			arg = "--" + fullName(command, name) + arg[2+len(name):]
		}
		completed = append(completed, arg)
	}
	return completed
}

// fullName returns the one flag that starts with prefix, or else prefix.
func fullName(command *cobra.Command, prefix string) string {
	fitting := map[pflag.Value]string{} // aliases share a value
	for _, set := range []*pflag.FlagSet{command.Flags(), command.InheritedFlags(), command.PersistentFlags()} {
		set.VisitAll(func(flag *pflag.Flag) {
			if strings.HasPrefix(flag.Name, prefix) && fitting[flag.Value] != prefix {
				fitting[flag.Value] = flag.Name
			}
		})
	}
	for _, name := range fitting {
		if len(fitting) == 1 {
			return name
		}
	}
	return prefix
}
