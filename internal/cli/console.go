package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"fixpoint/internal/cli/manual"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/report"
	"fixpoint/internal/run"
)

const consoleHelp = `Type a module and its arguments, such as: service name=nginx state=started
Any other line is a shell command, and so is one that starts with !.

  cd [PATTERN]         choose the hosts
  list [groups]        show those hosts, or the groups
  become, check, diff  yes or no
  become_user, become_method, remote_user NAME
  forks, timeout, verbosity NUMBER
  collections NAME,... where short names of modules are looked for; none for nowhere
  help [MODULE]
  exit`

func (a *app) consoleCommand() *cobra.Command {
	var f runFlags
	var step bool
	command := &cobra.Command{
		Use: "console [flags] [PATTERN]", Short: "Run modules on hosts line by line, as ansible-console does", Args: arguments(0, 1),
		Long:    "Run modules on hosts line by line. Connections and facts are kept from one line to the next.\n\n" + consoleHelp,
		Example: "  fixpoint console -i inventory web",
		RunE: func(command *cobra.Command, args []string) error {
			return a.openConsole(command.Context(), &f, step, append(args, "all")[0])
		},
	}
	f.add(command, a.config)
	flags := command.Flags()
	f.addPlaybookDir(flags, a.config)
	flags.IntVar(&a.config.TaskTimeout, "task-timeout", a.config.TaskTimeout, "fail each task after this many `SECONDS`")
	flags.BoolVar(&step, "step", false, "ask before each task")
	return command
}

// A console is the state between its lines.
type console struct {
	*app
	run     *run.Run
	pattern string
	// keywords are those of each line's play.
	keywords *value.Dict
	editor   *term.Terminal
}

func (a *app) openConsole(ctx context.Context, f *runFlags, step bool, pattern string) error {
	inputs, err := a.hostInputs(ctx, &f.hostFlags, !f.listHosts)
	if err != nil {
		return err
	}
	a.adHoc = true
	r, err := run.Open(ctx, run.Spec{Kind: f.kind(), Inputs: inputs, Terminal: a.userTerminal(), Input: a.input(), Step: step}, a.runReports(f))
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.Project.Hosts(pattern); err != nil {
		return err
	}
	r.Project.Modules.AddPlaybookDir(r.Project.Vars.Dir())
	c := &console{app: a, run: r, pattern: pattern, keywords: value.NewDict("become", a.config.Become.Enabled)}
	if f.listHosts {
		return c.list("")
	}
	a.screen.Print(report.Plain, "Type help or ? to list the commands.")
	for {
		line, err := c.read(ctx)
		if errors.Is(err, io.EOF) || line == "exit" || line == "EOF" {
			return nil
		} else if err != nil {
			return err
		}
		if err := c.obey(ctx, line); ctx.Err() != nil {
			return ctx.Err()
		} else if ending, ok := errors.AsType[*exit](err); ok {
			return ending
		} else if err != nil {
			a.screen.Complain(report.Error, "[ERROR]: "+report.Describe(err))
		}
	}
}

func (c *console) prompt() string {
	hosts, _ := c.run.Project.Inventory.Match(c.pattern) // cd has checked it
	sign := "$"
	if c.keywords.Is("become") && cmp.Or(c.keywords.Text("become_user"), c.config.Become.User, "root") == "root" {
		sign = "#"
	}
	user := cmp.Or(c.keywords.Text("remote_user"), c.config.Connection.User, c.config.Getenv("USER"))
	return fmt.Sprintf("%s@%s (%d)[f:%d]%s ", user, c.pattern, len(hosts), c.config.Forks, sign)
}

// read takes a line, with editing and history at a terminal.
func (c *console) read(ctx context.Context) (string, error) {
	state, err := term.MakeRaw(descriptor(c.call.In))
	if err != nil {
		line, err := terminal{c.call.In, c.out}.Ask(ctx, c.prompt(), true)
		return strings.TrimSpace(line), err
	}
	defer term.Restore(descriptor(c.call.In), state) //nolint:errcheck // nothing else could mend it
	if c.editor == nil {
		c.editor = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{c.call.In, c.out}, "")
	}
	if columns, rows, err := term.GetSize(descriptor(c.call.In)); err == nil && columns > 0 {
		_ = c.editor.SetSize(columns, rows) // reading reports a terminal that has gone
	}
	c.editor.SetPrompt(c.prompt())
	line, err := c.editor.ReadLine()
	return strings.TrimSpace(line), err
}

func (c *console) obey(ctx context.Context, line string) error {
	word, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	numbers := map[string]*int{"forks": &c.config.Forks, "serial": &c.config.Forks, "timeout": &c.config.TaskTimeout, "verbosity": &c.config.Verbosity}
	switch word {
	case "":
	case "help", "?":
		return c.help(rest)
	case "cd":
		return c.choose(rest)
	case "list":
		return c.list(rest)
	case "become", "check", "diff":
		flag, ok := value.Bool(rest)
		if !ok {
			return fmt.Errorf("%s needs yes or no", word)
		}
		c.keywords.Set(strings.Replace(word, "check", "check_mode", 1), flag)
	case "become_user", "become_method", "remote_user":
		if rest == "" {
			return fmt.Errorf("%s needs a name", word)
		}
		c.keywords.Set(word, rest)
	case "collections":
		c.keywords.Set(word, value.ListOf(strings.FieldsFunc(strings.TrimPrefix(rest, "none"), func(r rune) bool { return r == ',' || r == ' ' })))
	case "forks", "serial", "timeout", "verbosity":
		n, err := strconv.Atoi(rest)
		if err != nil || n < 0 || n == 0 && numbers[word] == &c.config.Forks {
			return fmt.Errorf("%s needs a number", word)
		}
		*numbers[word] = n
	default:
		return c.runLine(ctx, line, word, rest)
	}
	return nil
}

func (c *console) help(module string) error {
	if module == "" {
		c.screen.Print(report.Plain, consoleHelp)
		return nil
	}
	page, err := manual.Find(c.run.Project.Modules, module)
	if err == nil {
		c.screen.Print(report.Plain, page.Text())
	}
	return err
}

func (c *console) choose(pattern string) error {
	if pattern == "" || pattern == "/" || pattern == "*" {
		pattern = "all"
	}
	hosts, err := c.run.Project.Inventory.Match(pattern)
	if err == nil && len(hosts) == 0 {
		return errors.New("no host matched")
	} else if err == nil {
		c.pattern = pattern
	}
	return err
}

func (c *console) list(what string) error {
	hosts, err := c.run.Project.Inventory.Match(c.pattern)
	names := inventory.Names(hosts)
	if what == "groups" {
		names = slices.Sorted(maps.Keys(maps.Collect(c.run.Project.Inventory.Members().Named())))
	}
	for _, name := range names {
		c.screen.Print(report.Plain, name)
	}
	return err
}

func (c *console) runLine(ctx context.Context, line, module, args string) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	var collections []string
	for _, name := range c.keywords.List("collections").All() {
		collections = append(collections, value.Str(name))
	}
	if _, err := c.run.Project.Modules.Find(module, collections); err != nil || line[0] == '!' {
		module, args = "shell", strings.TrimPrefix(line, "!")
	}
	play, err := adHocPlay(c.run.Project, &runFlags{module: module, args: args}, c.pattern, c.keywords)
	if err != nil {
		return err
	}
	c.run.ForgetHosts()
	book := &playbook.Playbook{Path: "__adhoc_playbook__", Plays: []*playbook.Play{play}}
	_, err = c.runPlaybooks(ctx, c.run, []string{book.Path}, []*playbook.Playbook{book})
	return err
}
