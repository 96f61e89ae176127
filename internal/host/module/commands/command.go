package commands

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// invocation holds the options that command and shell share.
type invocation struct {
	FreeForm        string   `arg:"_raw_params" doc:"The command, as the task's free-form text."`
	Cmd             string   `arg:"cmd" doc:"The command."`
	Argv            []string `arg:"argv" doc:"The command as a list of words, which need no quoting."`
	Chdir           string   `arg:"chdir,path" doc:"The folder to run it in."`
	Executable      string   `arg:"executable,path" doc:"The shell to use instead of /bin/sh; for the shell module only."`
	Creates         string   `arg:"creates,path" doc:"Do not run if this path or pattern exists."`
	Removes         string   `arg:"removes,path" doc:"Run only if this path or pattern exists."`
	Stdin           string   `arg:"stdin" doc:"Text for the command's standard input."`
	StdinAddNewline bool     `arg:"stdin_add_newline" default:"true" doc:"End stdin with a newline."`
	StripEmptyEnds  bool     `arg:"strip_empty_ends" default:"true" doc:"Drop line ends from the end of stdout and stderr."`
}

type commandResult struct {
	Changed bool        `ret:"changed"`
	Stdout  value.Value `ret:"stdout"`
	Stderr  value.Value `ret:"stderr"`
	RC      value.Value `ret:"rc"`
	Cmd     any         `ret:"cmd"`
	Start   value.Value `ret:"start"`
	End     value.Value `ret:"end"`
	Delta   value.Value `ret:"delta"`
	Msg     string      `ret:"msg"`
	Skipped bool        `ret:"skipped,omitempty"`
}

// Command runs a program.
type Command struct {
	UsesShell  bool `arg:"_uses_shell" default:"false" doc:"Behave as the shell module."`
	ExpandVars bool `arg:"expand_argument_vars" default:"true" doc:"Expand $VARIABLES and ~ in the arguments."`
	invocation
}

// Run implements module.Module.
func (m Command) Run(c *module.Call) (any, error) {
	if m.UsesShell {
		return Shell{m.invocation}.Run(c)
	}
	if m.Executable != "" {
		c.Warn("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '%s'.", m.Executable)
	}
	text, err := m.text()
	words := m.Argv
	if err == nil && text != "" {
		words, err = shlex.Split(text)
	}
	if err == nil && len(words) == 0 {
		err = errors.New("no command given")
	}
	if err != nil {
		return commandResult{Stdout: "", Stderr: "", RC: 256}, err
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = word
		if m.ExpandVars {
			args[i] = c.Expand(word)
		}
	}
	return m.run(c, words, system.Command{Args: args, Description: shlex.Join(words)}) // without the environment's values
}

// Shell runs a command line.
type Shell struct{ invocation }

// Run implements module.Module.
func (m Shell) Run(c *module.Call) (any, error) {
	text, err := m.text()
	if err != nil {
		return commandResult{Stdout: "", Stderr: "", RC: 256}, err
	}
	var shown any = text
	if text == "" {
		shown = m.Argv
		text = shlex.Join(m.Argv)
	}
	return m.run(c, shown, system.Command{Args: []string{cmp.Or(m.Executable, "/bin/sh"), "-c", text}, Description: text})
}

// text returns the command line, which is empty if the command came as argv.
func (m invocation) text() (string, error) {
	text := cmp.Or(m.FreeForm, m.Cmd)
	switch {
	case m.FreeForm != "" && m.Cmd != "":
		return "", errors.New("only one of the free-form command and cmd can be given")
	case text == "" && len(m.Argv) == 0:
		return "", errors.New("no command given")
	case text != "" && len(m.Argv) > 0:
		return "", errors.New("only command or argv can be given, not both")
	}
	return text, nil
}

// skipReason returns why creates or removes make the command needless, or "".
func (m invocation) skipReason(c *module.Call) (path, reason string) {
	matches := func(pattern string) bool {
		if m.Chdir != "" && !filepath.IsAbs(pattern) {
			pattern = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(m.Chdir) + "/" + pattern
		}
		return len(c.Glob(pattern)) > 0
	}
	if m.Creates != "" && matches(m.Creates) {
		return m.Creates, "exists"
	}
	if m.Removes != "" && !matches(m.Removes) {
		return m.Removes, "does not exist"
	}
	return "", ""
}

func (m invocation) run(c *module.Call, shown any, command system.Command) (any, error) {
	result := commandResult{Stdout: "", Stderr: "", Cmd: shown}
	if m.Chdir != "" && !c.IsDir(m.Chdir) {
		return result, system.Missing("Unable to change directory before execution: no such folder: '%s'", m.Chdir)
	}
	if path, reason := m.skipReason(c); reason != "" {
		verb := "Did"
		if c.CheckMode() {
			verb = "Would"
		}
		result.Msg = fmt.Sprintf("%s not run command since '%s' %s", verb, path, reason)
		result.RC = 0
		result.Stdout = fmt.Sprintf("skipped, since %s %s", path, reason)
		return result, nil
	}
	command.Dir = m.Chdir
	if m.Stdin != "" && m.StdinAddNewline {
		m.Stdin += "\n"
	}
	if m.Stdin != "" {
		command.Stdin = strings.NewReader(m.Stdin)
	}
	start := time.Now()
	output, err := c.Effect(command)
	switch errno, _ := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, system.ErrOutputCut): // with no stdout at all, so that ignore_errors cannot let a part through
		return struct {
			Changed bool `ret:"changed"`
			Cmd     any  `ret:"cmd"`
		}{true, shown}, err
	case errno != 0:
		result.RC = int(errno)
		if _, isLine := shown.(string); !isLine {
			result.Cmd = shlex.Join(command.Args)
		}
		return result, module.Failf("Error executing command: %w", err)
	case output.Simulated && c.CheckMode():
		result.RC = 0
		result.Msg = "Command would have run if not in check mode"
		result.Changed = c.Args.Get("creates") != nil || c.Args.Get("removes") != nil // even if empty
		result.Skipped = !result.Changed
		return result, nil
	case output.Simulated:
		unknown := value.Unknown{}
		return commandResult{true, unknown, unknown, unknown, shown, unknown, unknown, unknown, "", false}, nil
	}
	if m.StripEmptyEnds {
		output.Stdout = strings.TrimRight(output.Stdout, "\r\n")
		output.Stderr = strings.TrimRight(output.Stderr, "\r\n")
	}
	const layout = "2006-01-02 15:04:05.000000"
	end := time.Now()
	took := end.Sub(start)
	result.Changed = true
	result.RC = output.Code
	result.Stdout = output.Stdout
	result.Stderr = output.Stderr
	result.Start = start.In(c.Zone()).Format(layout)
	result.End = end.In(c.Zone()).Format(layout)
	result.Delta = fmt.Sprintf("%d:%s", int(took.Hours()), time.Time{}.Add(took).Format("04:05.000000"))
	if err == nil && output.Code != 0 {
		err = errors.New("non-zero return code")
	}
	return result, err
}
