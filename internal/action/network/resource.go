package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
	"fixpoint/internal/network/resource"
)

const iosPlatform = "cisco.ios.ios"

type resourceModule struct {
	*resource.Resource
	spec func() argspec.Spec
}

func (m resourceModule) run(ctx context.Context, call *action.Call) (outcome action.Outcome, err error) {
	args, _ := m.spec().Validate(call.Args) // givingWay has seen any problems
	state, config := args.Text("state"), withoutNulls(args.Get("config"))
	outcome.Result = value.NewDict("changed", false)
	needsConfig := !slices.Contains([]string{resource.Deleted, resource.Purged, "gathered", "parsed"}, state)
	var answer value.Value
	switch {
	case needsConfig && !value.Truth(config):
		return outcome, fmt.Errorf("value of config parameter must not be empty for state %s", state)
	case state == "parsed" && args.Text("running_config") == "":
		return outcome, errors.New("value of running_config parameter must not be empty for state parsed")
	case state == "parsed":
		answer, err = wholeFacts(m.Resource, args.Text("running_config"))
	case state == "rendered":
		var texts []string
		texts, _, err = m.commands(resource.Merged, config, "")
		answer = value.ListOf(texts)
	case state == "gathered":
		answer, err = gatherResource(ctx, call, m.Resource)
	default:
		return outcome, m.change(ctx, call, state, config, outcome.Result)
	}
	outcome.Result.Set(state, answer)
	return outcome, err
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
		return value.MapMembers(v, withoutNulls)
	}
	return v
}

func (m resourceModule) commands(state string, config value.Value, running string) (all, beyond []string, err error) {
	if err := checkTexts(config); err != nil {
		return nil, nil, err
	}
	commands, err := m.Model().Commands(state, config, running)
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

// wholeFacts gives way unless every line of the resource was read.
func wholeFacts(r *resource.Resource, text string) (value.Value, error) {
	facts, unread := r.Model().Parse(text)
	if len(unread) > 0 {
		return nil, resource.UnreadError(unread[0])
	}
	return facts, nil
}

// A reading is what a device shows of a resource.
type reading struct{ configuration, table string }

func (r reading) String() string { return r.configuration + "\n" + r.table }

func read(ctx context.Context, call *action.Call, r *resource.Resource) (shown reading, err error) {
	shell, err := shellOf(ctx, call, iosPlatform)
	if err != nil {
		return shown, err
	}
	if r.Table != "" {
		shown.table, err = shell.Read(ctx, r.Table)
		if _, rejected := errors.AsType[*device.RejectedError](err); rejected {
			return reading{}, nil
		} else if err != nil {
			return shown, err
		}
		shown.table = ios.ForecastVLANs(shown.table, call.Device.Planned())
	}
	shown.configuration, err = shell.Read(ctx, r.Show)
	return shown, err
}

func gatherResource(ctx context.Context, call *action.Call, r *resource.Resource) (facts value.Value, err error) {
	shown, err := read(ctx, call, r)
	if err != nil {
		return nil, err
	}
	_, _, err = foresee(call, shown.configuration, func(configuration string) (_ []string, err error) {
		facts, err = wholeFacts(r, reading{configuration, shown.table}.String())
		return []string{value.Repr(facts)}, err
	})
	return facts, err
}

// reported is the facts for before and after. Commands that do not touch an unread line are sure without
// it, but the facts are whole only if the collection reads them.
func (m resourceModule) reported(ctx context.Context, call *action.Call, shown reading, result *value.Dict) value.Value {
	facts, unread := m.Model().Parse(shown.String())
	if len(unread) == 0 {
		return facts
	}
	parsed, err := call.Original(ctx, value.NewDict("state", "parsed", "running_config", strings.TrimSpace(shown.table+"\n"+shown.configuration)))
	if err == nil && parsed.Has("parsed") {
		return parsed.Get("parsed")
	}
	if !result.Has("before") {
		warn(result, "before and after leave out the line %q, which only the collection cisco.ios can read", unread[0])
	}
	return facts
}

func (m resourceModule) change(ctx context.Context, call *action.Call, state string, config value.Value, result *value.Dict) error {
	before, err := read(ctx, call, m.Resource)
	if err != nil {
		return err
	}
	if call.Controller.Verbosity() > 0 {
		call.Controller.Say(call.Name + " compares against: " + cmp.Or(m.Table, m.Show))
	}
	var beyond []string
	commands, foreseen, err := foresee(call, before.configuration, func(configuration string) (all []string, err error) {
		all, beyond, err = m.commands(state, config, reading{configuration, before.table}.String())
		return all, err
	})
	if err != nil {
		return err
	}
	if len(beyond) > 0 && !call.Device.AllowsRemovals() {
		return errors.New(device.Mask(fmt.Sprintf("nothing was sent, because cisco.ios would not have sent: %s\nthe task's commands are:\n  %s\n"+
			"to allow them, set the variable fixpoint_allow_network_removals, or allow_network_removals under [fixpoint] in ansible.cfg",
			strings.Join(beyond, "; "), strings.Join(commands, "\n  "))))
	}
	before.configuration = foreseen
	result.Update(value.NewDict("before", m.reported(ctx, call, before, result), "commands", value.ListOf(commands), "changed", len(commands) > 0))
	if len(commands) == 0 {
		return nil
	}
	if err := call.Device.Admit(commands); err != nil {
		return err
	}
	call.Device.Record(commands, nil)
	if call.Mode != wire.Live {
		earlier := len(call.Device.Planned())
		call.Device.Plan(commands)
		result.Set("after", result.Get("before"))
		if planned := call.Device.Planned(); len(planned) > earlier {
			result.Set("after", value.Unknown{Task: planned[earlier].Task})
		}
		showCommands(call, result, commands)
		return nil
	}
	return m.send(ctx, call, commands, before, result)
}

func (m resourceModule) send(ctx context.Context, call *action.Call, commands []string, before reading, result *value.Dict) error {
	shell, err := call.Device.Shell(ctx)
	if err != nil {
		return err
	}
	if err := shell.Configure(ctx, plain(commands), nil); err != nil {
		return err
	}
	after, err := read(ctx, call, m.Resource)
	if err != nil {
		return err
	}
	result.Set("after", m.reported(ctx, call, after, result))
	showDiff(call, result, conftree.Parse(before.String()), conftree.Parse(after.String()))
	return nil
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
