package commands

import (
	"bufio"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// Script runs a script from the project, which is the request's one attachment.
type Script struct {
	FreeForm   string `arg:"_raw_params" doc:"The script and its arguments, as the task's free-form text."`
	Cmd        string `arg:"cmd" doc:"The script and its arguments."`
	Chdir      string `arg:"chdir,path" doc:"The folder to run it in."`
	Creates    string `arg:"creates,path" doc:"Do not run if this path exists."`
	Removes    string `arg:"removes,path" doc:"Run only if this path exists."`
	Executable string `arg:"executable" doc:"The interpreter, instead of the one in the script's first line."`
	Decrypt    bool   `arg:"decrypt" default:"true" doc:"Open a script that is a vault."`
	Arguments  string `arg:"_arguments" doc:"Set by the controller: what follows the script's name."`
	Shell      string `arg:"_shell" default:"/bin/sh" doc:"Set by the controller: the connection's shell."`
	Terminal   bool   `arg:"_terminal" doc:"Set by the controller: give it a terminal, as ssh does."`
	Term       string `arg:"_term" doc:"Set by the controller: its own TERM, which ssh would pass on."`
}

// Run implements module.Module.
func (m Script) Run(c *module.Call) (any, error) {
	switch {
	case m.Creates != "" && c.Exists(m.Creates):
		return value.NewDict("skipped", true, "msg", m.Creates+" exists, matching creates option"), nil
	case m.Removes != "" && !c.Exists(m.Removes):
		return value.NewDict("skipped", true, "msg", m.Removes+" does not exist, matching removes option"), nil
	case m.Chdir != "" && !filepath.IsAbs(m.Chdir):
		return nil, fmt.Errorf("chdir %s must be an absolute path", m.Chdir)
	case len(c.Files) != 1:
		return nil, errors.New("the script did not come with the request")
	case c.CheckMode() && m.Creates == "" && m.Removes == "":
		return value.NewDict("skipped", true, "msg", "Check mode is not supported for this task."), nil
	}
	line, err := m.commandLine(c)
	if err != nil {
		return nil, err
	}
	command := system.Command{Args: m.inShell(line), Description: c.Files[0].Name + m.Arguments, Terminal: m.Terminal}
	if m.Term != "" && !c.SetsEnv("TERM") {
		command.Env = []string{"TERM=" + m.Term}
	}
	output, err := c.Effect(command)
	switch {
	case err != nil, output.Simulated && c.CheckMode():
		return nil, err
	case output.Simulated:
		return value.NewDict("rc", value.Unknown{}, "stdout", value.Unknown{}, "stderr", value.Unknown{}), nil
	case output.Code != 0:
		err = errors.New("non-zero return code")
	}
	return value.NewDict("changed", true, "rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr), err
}

// inShell returns the words that run a line. The shell's flags, such as -l, have had their effect on the agent.
func (m Script) inShell(line string) []string {
	shell, likeSh := shlex.Shell(m.Shell)
	if !m.Terminal {
		return append(shell, "-c", line)
	}
	if !likeSh {
		line = shlex.Join(append(shell, "-c", line))
		shell = []string{"/bin/sh"}
	}
	// Job control gives the script a process group of its own, so that the terminal's end hangs up on nothing that it has started.
	return append(shell, "-c", "set -m; ("+line+"\n); exit $?")
}

func (m Script) commandLine(c *module.Call) (string, error) {
	source, err := module.ContentOf(c.Files[0]).Open()
	if err != nil {
		return "", err
	}
	defer source.Close()
	reader := bufio.NewReader(source)
	start, _ := reader.Peek(256)
	first, _, _ := strings.Cut(string(start), "\n")
	path, err := c.ScratchFile(c.Files[0].Name, 0o700, reader)
	// Naming the interpreter, as the kernel would, lets a script run from a folder mounted noexec.
	if named, ok := strings.CutPrefix(first, "#!"); ok && m.Executable == "" {
		program, argument, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(named, "\t", " ")), " ")
		m.Executable = shlex.Quote(program)
		if argument != "" {
			m.Executable += " " + shlex.Quote(strings.TrimSpace(argument))
		}
	} else if m.Executable == "" && !strings.ContainsRune(first, 0) {
		m.Executable = "/bin/sh"
		if shell, likeSh := shlex.Shell(m.Shell); likeSh { // these read such a script themselves
			m.Executable = shlex.Join(shell)
		}
	}
	line := m.Executable + " " + shlex.Quote(path) + m.Arguments
	if m.Chdir != "" {
		line = "cd " + shlex.Quote(m.Chdir) + " && " + line
	}
	return line, err
}
