package network

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
	"fixpoint/internal/template"
)

// TextOptions are those that ios_config and cli_config share.
type TextOptions struct {
	Backup        bool `arg:"backup" doc:"First save the running configuration to a file on the controller."`
	BackupOptions *struct {
		Filename string `arg:"filename"`
		Folder   string `arg:"dir_path,path"`
	} `arg:"backup_options" doc:"The file's filename and dir_path."`
	Defaults    bool     `arg:"defaults" doc:"Compare against the configuration with its defaults."`
	IgnoreLines []string `arg:"diff_ignore_lines" doc:"Patterns of lines to leave out of comparisons."`
	Delimiter   string   `arg:"multiline_delimiter" default:"@" doc:"The character that encloses a banner."`
}

// CLIConfig keeps text in the configuration of any platform.
type CLIConfig struct {
	TextOptions
	Config  string `arg:"config" doc:"The lines, indented as the device shows them."`
	Match   string `arg:"diff_match" default:"line" choices:"line,strict,exact,none" doc:"How lines are compared."`
	Replace string `arg:"diff_replace" default:"line" choices:"line,block" doc:"Send what differs, or its whole block."`
}

// Run implements the action.
func (c CLIConfig) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	if c.Config == "" && !c.Backup {
		return action.Outcome{}, errors.New("one of the following is required: backup, config")
	}
	return IOSConfig{TextOptions: c.TextOptions, Match: c.Match, Replace: c.Replace}.apply(ctx, call, c.Config)
}

// IOSConfig keeps lines in the configuration.
type IOSConfig struct {
	TextOptions
	Lines    []value.Value `arg:"lines" alias:"commands" doc:"The lines, each as text or with config_line, prompt and answer."`
	Parents  []string      `arg:"parents" doc:"The headers that they stand under, outermost first."`
	Src      string        `arg:"src" doc:"A template of lines, indented as the device shows them."`
	Before   []string      `arg:"before" doc:"Sent first, if anything is."`
	After    []string      `arg:"after" doc:"Sent last, if anything is."`
	Match    string        `arg:"match" default:"line" choices:"line,strict,exact,none" doc:"How lines are compared."`
	Replace  string        `arg:"replace" default:"line" choices:"line,block" doc:"Send what differs, or its whole block."`
	Running  string        `arg:"running_config" alias:"config" doc:"Text to compare against, in place of the device's."`
	Intended string        `arg:"intended_config" doc:"The text for diff_against: intended."`
	SaveWhen string        `arg:"save_when" default:"never" choices:"always,never,modified,changed" doc:"When to copy running to startup."`
	Against  string        `arg:"diff_against" choices:"running,startup,intended" doc:"What --diff compares the running configuration with."`
}

// Rules implements argspec's rules.
func (IOSConfig) Rules() argspec.Rules {
	return argspec.Rules{
		MutuallyExclusive: [][]string{{"lines", "src"}, {"parents", "src"}},
		RequiredIf: []argspec.RequiredIf{
			{Option: "match", Is: "strict", Needs: []string{"lines", "src"}, Any: true},
			{Option: "match", Is: "exact", Needs: []string{"lines", "src"}, Any: true},
			{Option: "replace", Is: "block", Needs: []string{"lines", "src"}, Any: true},
			{Option: "diff_against", Is: "intended", Needs: []string{"intended_config"}},
		},
	}
}

// Run implements the action.
func (c IOSConfig) Run(ctx context.Context, call *action.Call) (outcome action.Outcome, err error) {
	var text string
	if c.Src != "" {
		path, err := call.Project.Find("templates", c.Src)
		if err != nil {
			return outcome, err
		}
		text, err = call.Project.RenderFile(path, template.FileOptions{})
		if err != nil {
			return outcome, err
		}
	}
	outcome, err = c.apply(ctx, call, text)
	if err == nil && outcome.Result.Has("commands") {
		outcome.Result.Set("updates", outcome.Result.Get("commands"))
	}
	return outcome, err
}

// An edit is one run of a module that compares text.
type edit struct {
	IOSConfig
	call   *action.Call
	shell  *device.Shell
	ignore []*regexp.Regexp
	result *value.Dict
}

func (c IOSConfig) apply(ctx context.Context, call *action.Call, text string) (outcome action.Outcome, err error) {
	e := &edit{IOSConfig: c, call: call, result: value.NewDict("changed", false)}
	for _, pattern := range c.IgnoreLines {
		compiled, err := regexp.Compile("^(?:" + pattern + ")")
		if err != nil {
			return outcome, lacking("diff_ignore_lines: %w", err)
		}
		e.ignore = append(e.ignore, compiled)
	}
	e.shell, err = shellOf(ctx, call, "")
	if err != nil {
		return outcome, err
	}
	before, err := e.read(ctx)
	if err == nil && c.Backup {
		err = e.backUp(before)
	}
	after := before
	if err == nil {
		after, err = e.change(ctx, text, before)
	}
	if err == nil {
		err = e.save(ctx)
	}
	if err == nil && call.Diff {
		err = e.diff(ctx, before, after)
	}
	return action.Outcome{Result: e.result}, err
}

func (e *edit) read(ctx context.Context) (string, error) {
	command := e.shell.Platform.ShowConfig
	if e.Defaults {
		command = e.shell.Platform.ShowDefaults
	}
	if e.call.Controller.Verbosity() > 0 && !e.result.Is("changed") {
		e.call.Controller.Say(e.call.Name + " compares against: " + command)
	}
	return e.shell.Read(ctx, command)
}

func (e *edit) tree(text string) *conftree.Node { return conftree.Parse(text, e.ignore...) }

// wanted returns the task's lines as a tree, and the questions that some of them ask.
func (e *edit) wanted(text string) (*conftree.Node, map[string][]device.Question, error) {
	root, questions := conftree.Parse(text), map[string][]device.Question{}
	under := root
	for i := 0; i < len(e.Parents) && len(e.Lines) > 0; i++ {
		under = under.Add(strings.TrimSpace(e.Parents[i]))
	}
	for _, entry := range e.Lines {
		command, err := commandOf(entry, "config_line")
		err = errors.Join(err, device.CheckLine(command.Text))
		if err != nil {
			return nil, nil, err
		}
		if line := strings.TrimSpace(command.Text); line != "" && line[0] != '!' {
			questions[under.Add(line).Text] = command.Questions
		}
	}
	return root, questions, nil
}

// change sends what is missing, and returns the configuration as it then is.
func (e *edit) change(ctx context.Context, text, running string) (string, error) {
	text, names, wantedBanners := conftree.CutBanners(text)
	want, questions, err := e.wanted(text)
	if err != nil {
		return "", err
	}
	rest, _, haveBanners := conftree.CutBanners(cmp.Or(e.Running, running))
	have := e.tree(rest)
	comparison := conftree.Comparison{Match: e.Match, Replace: e.Replace, Depth: len(e.Parents), Complete: e.Running == ""}
	lines, _, err := foresee(e.call, rest, func(configuration string) ([]string, error) {
		if configuration == rest || e.Running != "" {
			return comparison.Commands(want, have), nil
		}
		return comparison.Commands(want, e.tree(configuration)), nil
	})
	if err != nil {
		return "", err
	}
	var banners []device.Banner
	shownBanners := value.NewDict()
	for _, name := range names {
		if body := strings.TrimSpace(wantedBanners[name]); e.Match == "none" || body != strings.TrimSpace(haveBanners[name]) {
			banners = append(banners, device.Banner{Name: name, Text: wantedBanners[name], Delimiter: e.Delimiter})
			shownBanners.Set(name, body)
		}
	}
	if len(lines)+len(banners) == 0 {
		return running, nil
	}
	e.call.Device.Plan(slices.Concat(e.Before, want.Indent(lines), e.After))
	lines = slices.Concat(e.Before, lines, e.After)
	e.result.Update(value.NewDict("changed", true, "commands", value.ListOf(lines), "banners", shownBanners))
	recorded := slices.Clone(lines)
	for _, banner := range banners {
		recorded = append(recorded, banner.Name+" ...")
	}
	if e.call.Mode != wire.Live {
		e.call.Device.Record(recorded, nil)
		showCommands(e.call, e.result, recorded)
		return running, nil
	}
	if err := e.call.Device.Admit(recorded); err != nil {
		return "", err
	}
	commands := plain(lines)
	for i := range commands {
		commands[i].Questions = questions[commands[i].Text]
	}
	if err := e.shell.Configure(ctx, commands, banners); err != nil {
		return "", err
	}
	after, err := e.read(ctx)
	spellings := conftree.Spellings(want, have, e.tree(after))
	for _, spelling := range spellings {
		warn(e.result, "the device shows %q as %q: write it that way", spelling.Sent, spelling.Shown)
	}
	e.call.Device.Record(recorded, spellings)
	return after, err
}

func (e *edit) save(ctx context.Context) error {
	due := e.SaveWhen == "always" || e.SaveWhen == "changed" && e.result.Is("changed")
	if e.SaveWhen == "modified" {
		running, runningErr := e.shell.Read(ctx, e.shell.Platform.ShowConfig)
		saved, err := e.shell.Read(ctx, e.shell.Platform.ShowSaved)
		err = errors.Join(runningErr, err)
		if err != nil {
			return err
		}
		due = e.tree(running).String() != e.tree(saved).String() || len(e.call.Device.Planned()) > 0
	}
	if !due {
		return nil
	}
	save := []string{e.shell.Platform.Save.Text}
	if err := e.call.Device.Admit(save); err != nil {
		return err
	}
	e.result.Set("changed", true)
	e.call.Device.Record(save, nil)
	if e.call.Mode == wire.Check {
		warn(e.result, "the configuration is not saved in check mode")
	}
	if e.call.Mode != wire.Live {
		return nil
	}
	_, err := e.shell.Run(ctx, e.shell.Platform.Save)
	return err
}

func (e *edit) diff(ctx context.Context, before, after string) (err error) {
	switch e.Against {
	case "startup":
		before, err = e.shell.Read(ctx, e.shell.Platform.ShowSaved)
	case "intended":
		before, after = cmp.Or(e.Running, after), e.Intended
	}
	if from, to := e.tree(before), e.tree(after); err == nil && from.String() != to.String() {
		e.result.Set("changed", true)
		showDiff(e.call, e.result, from, to)
	}
	return err
}
