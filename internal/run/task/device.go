package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/action/builtin"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// A line is the way to one device. A task holds its lock for as long as it uses the shell.
type line struct {
	sync.Mutex
	shell  *device.Shell
	raised bool // by enable
}

func (l *line) hangUp() {
	l.Lock()
	defer l.Unlock()
	if l.shell != nil {
		l.shell.Close()
	}
}

// A deviceUse is an item as a network action sees it.
type deviceUse struct {
	it     *Item
	line   *line
	change change.DeviceChange
}

func (it *Item) connectionName() string {
	return it.hostText(cmp.Or(it.text(playbook.Connection), it.x.project.Config.Connection.Type), "ansible_connection")
}

func isNetworkCLI(connection string) bool {
	return connection == "network_cli" || connection == "ansible.netcommon.network_cli"
}

func (it *Item) deviceTarget() remote.Target {
	target := it.targetOver("ssh")
	target.Timeout = it.deviceTimeout("ansible_connect_timeout", "PERSISTENT_CONNECT_TIMEOUT")
	if !target.HostKeyChecking { // unlike ssh, network_cli then neither reads nor records keys
		target.SSHExtraArgs += " -o UserKnownHostsFile=/dev/null -o GlobalKnownHostsFile=/dev/null"
	}
	for _, option := range [][2]string{{"KexAlgorithms", "key_exchange_algorithms"}, {"HostKeyAlgorithms", "hostkeys"}, {"PubkeyAcceptedAlgorithms", "publickey_algorithms"}} {
		if names := it.hostTexts("ansible_libssh_" + option[1]); len(names) > 0 {
			target.SSHExtraArgs += fmt.Sprintf(" -o %s=%s", option[0], strings.ReplaceAll(strings.Join(names, ","), " ", ""))
		}
	}
	return target
}

func (it *Item) deviceTimeout(variable, setting string) time.Duration {
	configured, _ := it.x.project.Config.Setting(setting)
	seconds, _ := configured.(int)
	return time.Duration(it.asInt(variable, it.hostVar(variable), fault.Pos{}, seconds)) * time.Second
}

// hostTexts reads a variable that holds a text or several, each perhaps as a pattern with flags.
func (it *Item) hostTexts(name string) (found []string) {
	v := it.hostVar(name)
	items := []value.Value{v}
	if list, ok := v.(*value.List); ok || v == nil {
		items = list.Items()
	}
	for _, item := range items {
		if pattern, ok := item.(*value.Dict); ok {
			item = pattern.Text("pattern")
			if pattern.Has("flags") {
				item = "(?" + strings.ToLower(strings.TrimPrefix(pattern.Text("flags")+"i", "re.")[:1]) + ")" + pattern.Text("pattern")
			}
		}
		found = append(found, value.Str(item))
	}
	return found
}

func (it *Item) deviceOptions() device.Options {
	platform, err := device.FindPlatform(it.hostText("", "ansible_network_os"))
	it.note(err)
	options := device.Options{
		Platform: platform, Timeout: it.deviceTimeout("ansible_command_timeout", "PERSISTENT_COMMAND_TIMEOUT"),
		Prompts: it.hostTexts("ansible_terminal_stdout_re"), Errors: it.hostTexts("ansible_terminal_stderr_re"),
	}
	answers := append(it.hostTexts("ansible_terminal_initial_answer"), "")
	for i, prompt := range it.hostTexts("ansible_terminal_initial_prompt") {
		options.LoginQuestions = append(options.LoginQuestions, device.Question{Pattern: prompt, Answer: answers[min(i, max(0, len(answers)-2))]})
	}
	if project, name := it.x.project, it.machine(); project.Config.Verbosity >= 4 && !it.NoLog {
		options.Trace = func(step string) { project.Emit(event.Notice{Level: event.Trace, Text: "<" + name + "> " + step}) }
	}
	return options
}

func (d *deviceUse) Shell(ctx context.Context) (_ *device.Shell, err error) {
	it := d.it
	if name := it.connectionName(); !isNetworkCLI(name) {
		return nil, fmt.Errorf("%s needs ansible_connection: ansible.netcommon.network_cli, and the connection is %s", it.module.Name, name)
	}
	target, options, password := it.deviceTarget(), it.deviceOptions(), it.becomeSettings().Password
	enable := it.asFlag("ansible_become", it.hostVar("ansible_become"), fault.Pos{}, it.Flag(playbook.Become, it.x.project.Config.Become.Enabled))
	if it.err == nil && it.unknown != "" {
		it.err = &template.UnknownError{Task: it.unknown}
	}
	if it.err != nil {
		return nil, it.err
	}
	l, dialer := it.x.Connections.line(target), it.x.pool(target, "").Dialer()
	l.Lock()
	d.line, it.onDevice = l, true
	if l.shell == nil || !l.shell.Alive() {
		if l.shell != nil {
			l.shell.Close()
		}
		l.raised = false
		l.shell, err = device.Dial(ctx, dialer, target.SSH(), options)
		if err != nil {
			return nil, errors.New(err.Error()) // as in Ansible, a device that cannot be reached fails the task
		}
	}
	l.shell.Timeout, l.shell.Trace = options.Timeout, options.Trace
	if it.module.Name != "cli_command" { // which may configure across tasks
		err = l.shell.LeaveConfiguration(ctx)
	}
	if err == nil && enable != l.raised {
		if enable {
			err = l.shell.Enable(ctx, password)
		} else {
			err = l.shell.Disable(ctx)
		}
		l.raised = enable && err == nil
	}
	if err == nil && it.x.Watch != nil {
		d.change.Before = d.snapshot(ctx)
	}
	return l.shell, err
}

// snapshot reads the whole configuration, for verify.
func (d *deviceUse) snapshot(ctx context.Context) string {
	if d.it.observation == nil {
		d.it.observation = &event.Observation{}
	}
	text, err := d.line.shell.Read(ctx, d.line.shell.Platform.ShowConfig)
	if err != nil {
		d.it.observation.Missed = "the device's configuration could not be read"
	}
	return conftree.Parse(text).String()
}

func (d *deviceUse) Record(commands []string, spellings []conftree.Spelling) {
	d.it.onDevice = true
	for _, command := range commands {
		d.change.Commands = append(d.change.Commands, d.it.x.Mask(device.Mask(command)))
	}
	for _, spelling := range spellings {
		d.change.Spellings = append(d.change.Spellings, change.Step[string]{Before: device.Mask(spelling.Sent), After: device.Mask(spelling.Shown)})
	}
}

func (d *deviceUse) AllowsRemovals() bool {
	const name = "fixpoint_allow_network_removals"
	return d.it.asFlag(name, d.it.hostVar(name), fault.Pos{}, d.it.x.project.Config.Bool(strings.ToUpper(name)))
}

// release gives the shell back, and records what the action did.
func (d *deviceUse) release(ctx context.Context) {
	it, c := d.it, &d.change
	if d.line != nil {
		if d.line.shell != nil && it.observation != nil && it.x.Watch != nil {
			c.After = d.snapshot(ctx)
		}
		d.line.Unlock()
	}
	differs := c.Before != c.After && it.observation.Missed == ""
	c.Before, c.After = it.x.Mask(device.Mask(c.Before)), it.x.Mask(device.Mask(c.After))
	if it.NoLog && (differs || len(c.Commands) > 0) {
		c = &change.DeviceChange{Commands: []string{"(hidden by no_log)"}}
	}
	if differs || len(c.Commands) > 0 {
		it.changes = append(it.changes, change.Change{Kind: change.Device, Name: "running configuration", Observed: differs, Device: c})
	}
}

// deviceFacts stands in for gather_facts on a device.
func deviceFacts(ctx context.Context, call *action.Call) (action.Outcome, error) {
	subset := call.Args.Get("gather_subset")
	call.Args = value.NewDict()
	if value.Truth(subset) {
		call.Args.Set("gather_subset", subset)
	}
	outcome, err := builtin.Find("cisco.ios.ios_facts").Run(ctx, call)
	if err == nil {
		outcome.Result.Dict("ansible_facts").Set("_ansible_facts_gathered", true)
	}
	return outcome, err
}

// maskDevice hides the passwords and keys in what a device's task shows.
func maskDevice(e *event.Result) {
	e.Data, e.Args, e.Label = maskLines(e.Data).(*value.Dict), maskLines(e.Args).(*value.Dict), maskLines(e.Label)
}

func maskLines(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		return device.Mask(v)
	case *value.Dict:
		masked := value.NewDict()
		for key, item := range v.All() {
			if key != "msg" { // errors are masked where they are made
				item = maskLines(item)
			}
			masked.Set(key, item)
		}
		return masked
	case *value.List:
		items := slices.Clone(v.Items())
		for i := range items {
			items[i] = maskLines(items[i])
		}
		return value.NewList(items...)
	}
	return v
}
