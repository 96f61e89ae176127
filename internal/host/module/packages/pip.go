package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// Pip manages Python packages.
type Pip struct {
	Names        []string `arg:"name" ret:"name" doc:"Packages, with version specifiers, or URLs."`
	Version      *string  `arg:"version" ret:"version" doc:"The version of a single package."`
	Requirements *string  `arg:"requirements" ret:"requirements" doc:"A requirements file on the host."`
	State        string   `arg:"state" ret:"state" default:"present" choices:"absent,forcereinstall,latest,present" doc:"What should become of them."`
	Editable     bool     `arg:"editable" default:"false" doc:"Install the first name in place, with -e."`
	ExtraArgs    string   `arg:"extra_args" doc:"More arguments for pip."`
	Executable   string   `arg:"executable,path" doc:"The pip to use."`
	Chdir        string   `arg:"chdir,path" doc:"The folder to run it in."`
	Umask        string   `arg:"umask" doc:"The umask for it, as quoted octal."`
	BreakSystem  bool     `arg:"break_system_packages" default:"false" doc:"Install into a Python that the system manages."`

	Env             *string `arg:"virtualenv,path" ret:"virtualenv" doc:"A virtual environment to use, and to make if need be."`
	EnvCommand      string  `arg:"virtualenv_command,path" default:"virtualenv" doc:"The command that makes it, such as python3 -m venv."`
	EnvPython       string  `arg:"virtualenv_python" doc:"Its Python."`
	EnvSitePackages bool    `arg:"virtualenv_site_packages" default:"false" doc:"Let it see the system's packages."`
}

// Rules says which options go together.
func (Pip) Rules() argspec.Rules {
	return argspec.Rules{
		RequiredOneOf:     [][]string{{"name", "requirements"}},
		MutuallyExclusive: [][]string{{"name", "requirements"}, {"executable", "virtualenv"}},
	}
}

// pipTask is one run of Pip.
type pipTask struct {
	Pip
	call   *module.Call
	base   system.Command // pip itself
	result *value.Dict
}

// Run implements module.Module.
func (m Pip) Run(c *module.Call) (any, error) {
	t := &pipTask{Pip: m, call: c, result: argspec.Result(m)}
	if m.Names == nil {
		t.result.Set("name", nil)
	}
	err := t.run()
	if err == nil && c.CheckMode() {
		return nil, nil // Ansible's check says little more than whether it would change
	}
	return t.result, err
}

func (t *pipTask) run() error {
	specs, err := t.specs()
	if err != nil {
		return err
	}
	// Anywhere else, pip would take a folder for the package of that name.
	t.base = system.Command{Dir: cmp.Or(t.Chdir, "/tmp"), Env: []string{"LC_ALL=C.UTF-8", "PIP_DISABLE_PIP_VERSION_CHECK=1"}}
	if t.BreakSystem {
		t.base.Env = append(t.base.Env, "PIP_BREAK_SYSTEM_PACKAGES=1")
	}
	t.base.Umask, err = system.ParseUmask(t.Umask)
	if err != nil {
		return err
	}
	if usable, err := t.findPip(); !usable {
		return err
	}
	if t.Requirements != nil && *t.Requirements == "" {
		t.Requirements = nil
	}
	if len(specs) == 0 && t.Requirements == nil {
		t.call.Warn("No valid name or requirements file found.")
		return nil
	}
	args, err := t.arguments(specs)
	if err != nil {
		return err
	}
	command := t.command(args...)
	t.result.Set("cmd", value.ListOf(slices.Concat(t.base.Args, args))) // unexpanded, as a variable may hold a token
	if t.call.Simulated() {
		return t.foresee(specs, args)
	}
	// Such packages are installed anew each time, so only the list tells whether they changed.
	byList := t.Requirements != nil || slices.ContainsFunc(specs, isVersionControlURL)
	var before string
	if byList {
		before, _ = t.freeze()
	}
	output, err := t.call.Perform(command)
	t.result.Update(value.NewDict("stdout", t.result.Text("stdout")+output.Stdout, "stderr", output.Stderr))
	if err != nil {
		return fmt.Errorf("stdout: %s\n:stderr: %w", output.Stdout, err)
	}
	changed := strings.Contains(output.Stdout, "Successfully installed") || strings.Contains(output.Stdout, "Successfully uninstalled")
	if byList {
		after, _ := t.freeze()
		changed = after != before
	}
	if changed {
		t.note(args)
	}
	return nil
}

func (t *pipTask) note(args []string) {
	words := slices.Clone(args)
	for i, word := range words {
		if at := strings.LastIndexByte(word, '@'); at > 0 && strings.Contains(word[:at], "://") { // it may hold a password
			words[i] = "..." + word[at:]
		}
	}
	t.call.Record(change.Change{Kind: change.Effect, Name: "pip " + shlex.Join(words)})
}

func (t *pipTask) arguments(specs []string) ([]string, error) {
	args := []string{"install"}
	switch t.State {
	case "absent":
		args = []string{"uninstall", "-y"}
	case "latest":
		args = append(args, "-U")
	case "forcereinstall":
		args = append(args, "-U", "--force-reinstall")
	}
	extra, err := shlex.Split(t.ExtraArgs)
	args = append(args, slices.DeleteFunc(extra, func(word string) bool { return t.Editable && word == "-e" })...)
	if t.Editable && t.State != "absent" && len(specs) > 0 { // as in Ansible, it holds for the first name alone
		args = append(args, "-e")
	}
	args = append(args, specs...)
	if t.Requirements != nil {
		args = append(args, "-r", *t.Requirements)
	}
	return args, err
}

func (t *pipTask) command(args ...string) system.Command {
	command := t.base
	command.Args = slices.Concat(command.Args, args)
	for i, word := range command.Args {
		command.Args[i] = t.call.Expand(word)
	}
	return command
}

// findPip makes the virtual environment if need be. One that a simulation has not made is not usable.
func (t *pipTask) findPip() (usable bool, err error) {
	c := t.call
	python, _ := c.Python()
	if t.Env != nil && *t.Env != "" {
		folder := *t.Env
		if !filepath.IsAbs(folder) {
			folder, _ = filepath.Abs(filepath.Join(t.Chdir, folder))
		}
		if !c.Exists(folder + "/bin/activate") {
			if err := t.makeEnv(folder, python); err != nil || c.Simulated() {
				return false, err
			}
		}
		t.base.Args = []string{folder + "/bin/pip"}
		if c.Exists(folder + "/bin/pip3") {
			t.base.Args[0] += "3"
		}
		t.base.Env = append(t.base.Env, "PATH="+folder+"/bin:"+c.Getenv("PATH"))
		return true, nil
	}
	if t.Executable == "" && python != "" {
		if _, err := c.MustQuery(t.command(python, "-c", "import pip")); err == nil {
			t.base.Args = []string{python, "-m", "pip"}
			return true, nil
		}
	}
	path, err := c.FindProgram(cmp.Or(t.Executable, "pip3"))
	t.base.Args = []string{path}
	return err == nil, err
}

func (t *pipTask) makeEnv(folder, python string) error {
	args, err := shlex.Split(t.EnvCommand)
	if err != nil || args == nil {
		return fmt.Errorf("virtualenv_command %q is not a command", t.EnvCommand)
	}
	if !t.call.CheckMode() {
		args[0], err = t.call.FindProgram(args[0])
		if err != nil {
			return err
		}
	}
	if t.EnvSitePackages {
		args = append(args, "--system-site-packages")
	}
	if isVenv := slices.Contains(args, "venv") || strings.HasSuffix(args[0], "pyvenv"); !isVenv {
		args = append(args, "-p"+cmp.Or(t.EnvPython, python, "python3"))
	} else if t.EnvPython != "" {
		return errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	output, err := t.call.MustEffect(t.command(append(args, folder)...))
	t.result.Set("stdout", output.Stdout)
	return err
}

func (t *pipTask) freeze() (string, error) {
	output, err := t.call.MustQuery(t.command("list", "--format=freeze"))
	return output.Stdout, err
}

func (t *pipTask) foresee(specs, args []string) error {
	plain := t.ExtraArgs == "" && t.Requirements == nil && t.State != "latest" && !strings.ContainsAny(strings.Join(specs, ""), "/;")
	switch {
	case t.State == "forcereinstall", !plain && t.call.CheckMode():
		t.note(args)
		return nil
	case !plain:
		output, err := t.call.MustQuery(t.command(append(args, "--dry-run")...))
		if err != nil { // such as that of an older pip
			return errors.Join(err, system.ErrUnknown)
		} else if strings.Contains(output.Stdout, "Would install") {
			t.note(args)
		}
		return nil
	}
	listed, err := t.freeze()
	versions := map[string]string{}
	for line := range strings.Lines(listed) {
		name, version, _ := strings.Cut(strings.TrimSpace(line), "==")
		versions[projectName(name)] = version
	}
	if slices.ContainsFunc(specs, func(spec string) bool { return satisfied(spec, versions) == (t.State == "absent") }) {
		t.note(args)
	}
	return err
}
