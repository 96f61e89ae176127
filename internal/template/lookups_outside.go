package template

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"time"
	"unicode"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pytext"
	"fixpoint/internal/template/jinja"
)

func defineOutsideLookups(fs jinja.Funcs) {
	fs.Def("pipe", "* **", func(c *jinja.Call) value.Value {
		items := jinja.NewList()
		for _, term := range c.Args {
			items.Append(strings.TrimRightFunc(shell(c, jinja.Str(term)), unicode.IsSpace))
		}
		return items
	})
	fs.Def("url", "* **", urlLookup)
	fs.Def("lines", "* **", func(c *jinja.Call) value.Value {
		var lines []string
		for _, term := range c.Args {
			lines = append(lines, outputLines(shell(c, jinja.Str(term)))...)
		}
		return jinja.Strings(lines)
	})
}

// outputLines splits at line ends alone, where splitlines would also take a form feed and its kin.
func outputLines(output string) (lines []string) {
	for line := range strings.Lines(pytext.EvenLineEnds(output)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// HeldCommand stands in place of a task's name in the UnknownError of a command that was not run.
const HeldCommand = "a lookup that runs a command"

// shell runs a command in the playbook's folder and returns its output.
func shell(c *jinja.Call, command string) string {
	r := world(c)
	if r.engine.options.NoCommands || r.site.NoCommands != nil && r.site.NoCommands() {
		jinja.Throw(&UnknownError{Task: HeldCommand})
	}
	cmd := exec.CommandContext(r.budget.Context, "/bin/sh")
	// Not with -c, since the command may hold a secret and argument lists are public.
	cmd.Args = append(cmd.Args, "-c", `eval "unset FIXPOINT_COMMAND; $FIXPOINT_COMMAND"`)
	cmd.Env = append([]string{"FIXPOINT_COMMAND=" + command}, r.engine.options.Environ...)
	cmd.Dir = cmp.Or(r.site.BaseDir, r.engine.options.WorkDir)
	var out, complaints limitedText
	cmd.Stderr = &complaints
	err := collect(r.budget.Context, cmd, &out)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !out.full {
		jinja.Fail("%s", strings.TrimSpace("the command "+value.Repr(command)+" returned "+value.Str(exit.ExitCode())+". "+complaints.text.String()))
	}
	if out.full {
		jinja.CheckText(-1)
	}
	jinja.Throw(err)
	return out.text.String()
}

// collect runs a command until all that it has started have closed its output. They may keep its stderr.
func collect(ctx context.Context, cmd *exec.Cmd, out io.Writer) error {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { pipe.Close() })
	defer stop()
	_, readErr := io.Copy(out, pipe)
	pipe.Close()
	if err := cmd.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return cmp.Or(ctx.Err(), readErr)
}

// limitedText is a writer that refuses more than a template may hold.
type limitedText struct {
	text strings.Builder
	full bool
}

func (t *limitedText) Write(data []byte) (int, error) {
	t.full = t.text.Len()+len(data) > jinja.MaxText
	if t.full {
		return 0, jinja.ErrLimit
	}
	return t.text.Write(data)
}
