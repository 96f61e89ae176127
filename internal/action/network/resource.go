package network

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/resource"
)

type resourceModule struct {
	*resource.Resource
	fqcn string
	spec func() argspec.Spec
}

func (m resourceModule) run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	args, problems := m.spec().Validate(call.Args)
	if len(problems) > 0 {
		if unsupported, ok := errors.AsType[*argspec.UnsupportedError](problems[0]); ok {
			return action.Outcome{}, fmt.Errorf("%s Other options of %s are not implemented", unsupported.For(m.fqcn), call.Name)
		}
		return action.Outcome{}, problems[0]
	}
	state, config, result := args.Text("state"), withoutNulls(args.Get("config")), value.NewDict("changed", false)
	var err error
	switch state {
	case "parsed":
		result.Set(state, m.Model.Parse(args.Text("running_config")))
	case "rendered":
		var texts []string
		texts, _, err = m.commands(resource.Merged, config, "")
		result.Set(state, value.ListOf(texts))
	default:
		err = m.onDevice(ctx, call, state, config, result)
	}
	return action.Outcome{Result: result}, err
}

func withoutNulls(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		kept := value.NewDict()
		for name, item := range v.All() {
			if item != nil {
				kept.Set(name, withoutNulls(item))
			}
		}
		return kept
	case *value.List:
		kept := value.NewList()
		for _, item := range v.All() {
			kept.Append(withoutNulls(item))
		}
		return kept
	}
	return v
}

func (m resourceModule) commands(state string, config value.Value, running string) (all, beyond []string, err error) {
	if err := checkTexts(config); err != nil {
		return nil, nil, err
	}
	commands, err := m.Model.Commands(state, config, running)
	for _, command := range commands {
		all = append(all, command.Text)
		if command.Beyond {
			beyond = append(beyond, command.Text)
		}
	}
	return all, beyond, err
}

func checkTexts(v value.Value) (err error) {
	switch v := v.(type) {
	case string:
		return device.CheckLine(strings.TrimSpace(v))
	case *value.Dict:
		for _, item := range v.All() {
			err = errors.Join(err, checkTexts(item))
		}
	case *value.List:
		for _, item := range v.All() {
			err = errors.Join(err, checkTexts(item))
		}
	}
	return err
}

func (m resourceModule) reported(text string) value.Value {
	if m.Reported != nil {
		return m.Reported(m.Model.Parse(text))
	}
	return m.Model.Parse(text)
}

// read returns the resource's part of the configuration. A router refuses the command for VLANs, and has none.
func read(ctx context.Context, shell *device.Shell, r *resource.Resource) (string, error) {
	text, err := shell.Read(ctx, r.Show)
	if _, rejected := errors.AsType[*device.RejectedError](err); rejected && r.Name == "vlans" {
		return "", nil
	}
	return text, err
}

func (m resourceModule) onDevice(ctx context.Context, call *action.Call, state string, config value.Value, result *value.Dict) error {
	shell, err := iosShell(ctx, call)
	if err != nil {
		return err
	}
	before, err := read(ctx, shell, m.Resource)
	if err != nil {
		return err
	}
	if call.Controller.Verbosity() > 0 {
		call.Controller.Say(call.Name + " compares against: " + m.Show)
	}
	if state == "gathered" {
		result.Set(state, m.Model.Parse(before))
		return nil
	}
	commands, beyond, err := m.commands(state, config, before)
	if err != nil {
		return err
	}
	if len(beyond) > 0 && !call.Device.AllowsRemovals() {
		return errors.New(device.Mask(fmt.Sprintf("nothing was sent, because cisco.ios would not have sent: %s\nthe task's commands are:\n  %s\n"+
			"to allow them, set the variable fixpoint_allow_network_removals, or allow_network_removals under [fixpoint] in ansible.cfg",
			strings.Join(beyond, "; "), strings.Join(commands, "\n  "))))
	}
	result.Update(value.NewDict("before", m.reported(before), "commands", value.ListOf(commands), "changed", len(commands) > 0))
	if len(commands) == 0 {
		return nil
	}
	call.Device.Record(commands, nil)
	if call.Mode != wire.Live {
		result.Update(value.NewDict("after", m.reported(before)))
		showCommands(call, result, commands)
		return nil
	}
	if err := shell.Configure(ctx, plain(commands), nil); err != nil {
		return err
	}
	after, err := read(ctx, shell, m.Resource)
	result.Set("after", m.reported(after))
	showDiff(call, result, conftree.Parse(before), conftree.Parse(after))
	return err
}

// showCommands is the diff of a task that sends nothing.
func showCommands(call *action.Call, result *value.Dict, commands []string) {
	if call.Diff && len(commands) > 0 {
		result.Set("diff", value.NewDict("prepared", device.Mask("+ "+strings.Join(commands, "\n+ "))))
	}
}

func showDiff(call *action.Call, result *value.Dict, before, after *conftree.Node) {
	if call.Diff {
		result.Set("diff", value.NewDict("before", device.Mask(before.String()), "after", device.Mask(after.String())))
	}
}
