package device

import (
	"cmp"
	"context"
	"net"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/network/conftree"
	cli "fixpoint/internal/network/device"
	"fixpoint/internal/network/ios"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/template"
)

// Attend implements task.DeviceUse.
func (u *use) Attend(ctx context.Context, run func() (*value.Dict, error)) (result *value.Dict, err error) {
	report, failure := u.visit(ctx, func(socket string) {
		u.step.Socket = socket
		defer func() { u.step.Socket = "" }()
		result, err = run()
	})
	if err := cmp.Or(err, failure); err != nil || !report.Used {
		return result, err
	}
	u.step.OnDevice = true
	if u.devices.Snapshots && !u.hasShell {
		u.observe(report)
	}
	if msg, isText := result.Get("msg").(string); isText { // it may quote the line that the device refused
		result.Set("msg", cli.Mask(msg))
	}
	return result, u.account(result)
}

func (u *use) logInThroughPlugins(ctx context.Context) error {
	visit, err := u.prepareVisit(ctx)
	if err != nil {
		return err
	}
	visit.LogIn = true
	return u.keep(u.line.plugins.Attend(ctx, visit, func(string) {}))
}

func (u *use) visit(ctx context.Context, work func(socket string)) (plugins.Report, error) {
	visit, err := u.prepareVisit(ctx)
	if err != nil {
		return plugins.Report{}, err
	}
	report, err := u.line.plugins.Attend(ctx, visit, work)
	return report, u.keep(report, err)
}

// prepareVisit starts the plugins' process if need be, and gives it its turn at the terminal.
func (u *use) prepareVisit(ctx context.Context) (visit plugins.Visit, err error) {
	l, host := u.lock(), u.step.Access
	if l.plugins != nil && l.plugins.Helper != u.devices.Plugins { // an earlier run's
		l.hangUp()
	}
	pool := host.Pool(l.sshTarget())
	visit = plugins.Visit{
		Host: cmp.Or(u.step.Delegate, u.step.Host), Task: u.step.Use, Target: l.target, Platform: l.platform,
		Snapshots: u.devices.Snapshots && !u.hasShell,
		Variable:  func(name string) value.Value { return host.Var(name) },
		Terminal:  func(ctx context.Context, borrower net.Conn) error { return l.connectPlugins(ctx, pool, borrower) },
		Transfer: func(ctx context.Context, local, remote, protocol string, upload bool) error {
			transfer := cli.Transfer{Local: u.devices.Config.Abs(local), Remote: remote, Protocol: protocol, Upload: upload}
			return transfer.Run(ctx, pool.Dialer(), l.target.SSH())
		},
	}
	become, enable := host.BecomeSettings()
	if enable {
		visit.Become = &become
	}
	if l.shell != nil {
		l.recall()
		if err := l.raise(ctx, enable, become.Password); err != nil {
			return visit, err
		}
		visit.Prompt = l.shell.Prompt
	}
	if l.plugins == nil {
		l.plugins, err = u.devices.Plugins.StartDevice(l.target.Connection, l.platform)
	}
	l.lend()
	return visit, cmp.Or(err, host.Err())
}

// keep notes where the plugins have left the device, and shows what they had to say.
func (u *use) keep(report plugins.Report, err error) error {
	l := u.line
	for _, message := range report.Messages {
		switch level, text := message[0], cli.Mask(message[1]); {
		case level == "warning":
			u.devices.Plugins.Warn(text)
		case strings.HasPrefix(level, "v") && u.devices.Trace != nil && !u.step.NoLog:
			u.devices.Trace(cmp.Or(u.step.Delegate, u.step.Host), text)
		}
	}
	if report.Over {
		l.hangUp()
	} else if l.borrower != nil {
		l.prompt = report.Prompt
		_, l.raised = u.step.Access.BecomeSettings()
		if l.shell != nil {
			l.shell.Prompt = report.Prompt
		}
	}
	return err
}

func (u *use) observe(report plugins.Report) {
	seen := u.observation()
	if report.Before == nil || report.After == nil {
		seen.Missed = unreadable
		return
	}
	u.change.Before = conftree.Parse(*report.Before).String()
	u.change.After = conftree.Parse(*report.After).String()
}

// account records the commands in a module's result. In a plan, its error says that the result cannot be trusted.
func (u *use) account(result *value.Dict) error {
	commands := commandsOf(result)
	if result.Is("changed") && len(commands) > 0 {
		u.Record(commands, nil)
	}
	if u.step.Mode != wire.Plan {
		return nil
	}
	// The module has seen the device as it is, without what earlier tasks would do.
	planned := u.Planned()
	replies, isCommand := result.Get("stdout").(*value.List)
	withheld := isCommand && replies.Len() < len(texts(u.step.Args.Get("commands")))
	switch {
	case result.Is("changed"):
		u.plan(ios.Batch{Task: u.step.Task, Commands: commands, Foreign: true})
	case withheld:
		return &template.UnknownError{}
	case len(planned) > 0:
		return &template.UnknownError{Task: planned[len(planned)-1].Task}
	}
	return nil
}

// commandsOf reads what a module says that it sends, under the names that collections use for that.
func commandsOf(result *value.Dict) (commands []string) {
	for _, sent := range cmp.Or(result.List("commands"), result.List("updates"), result.List("xml")).All() {
		if question, ok := sent.(*value.Dict); ok {
			sent = question.Get("command")
		}
		commands = append(commands, value.Str(sent))
	}
	if prepared := result.Dict("diff").Text("prepared"); commands == nil && prepared != "" {
		return strings.Split(prepared, "\n")
	}
	return commands
}
