package firewall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// UFW sets the state, a policy, a rule and the logging of ufw, in that order.
type UFW struct {
	State     string `arg:"state" choices:"disabled,enabled,reloaded,reset" doc:"What becomes of the firewall."`
	Default   string `arg:"default" alias:"policy" choices:"allow,deny,reject" doc:"What becomes of packets that no rule decides."`
	Logging   string `arg:"logging" choices:"on,off,low,medium,high,full" doc:"How much is logged."`
	Direction string `arg:"direction" choices:"in,incoming,out,outgoing,routed" doc:"Of a rule, in or out; of a policy, one of the others."`
	UFWRule
}

// Rules says which options go together.
func (UFW) Rules() argspec.Rules {
	return argspec.Rules{
		MutuallyExclusive: [][]string{{"name", "proto", "logging"}, {"direction", "interface_in"}, {"direction", "interface_out"}},
		RequiredOneOf:     [][]string{{"state", "default", "rule", "logging"}},
		RequiredBy:        []argspec.RequiredBy{{Option: "interface", Needs: []string{"direction"}}},
	}
}

// A ufwCall is one run of the module.
type ufwCall struct {
	UFW
	*module.Call
	program  string
	commands []string // all that were run
	status   string   // as it was at first
	changed  bool     // as Ansible counts it, which sees only what `ufw status` and the rules show
}

// Run implements module.Module.
func (m UFW) Run(c *module.Call) (any, error) {
	program, err := c.FindProgram("ufw")
	if err != nil {
		return nil, err
	}
	u := &ufwCall{UFW: m, Call: c, program: program}
	result := value.NewDict()
	err = u.converge(result)
	result.Set("commands", value.ListOf(u.commands))
	result.Set("changed", u.changed && err == nil)
	return result, err
}

func (u *ufwCall) converge(result *value.Dict) (err error) {
	u.status, err = u.query("status verbose")
	if err != nil {
		return err
	}
	for _, step := range []func() error{u.setState, u.setPolicy, u.setRule, u.setLogging} {
		if err := step(); err != nil {
			return err
		}
	}
	if u.Setting(resetSetting, "") != "" && u.State != "reset" {
		u.OverturnedBy = resetSetting
	}
	status := u.status
	switch {
	case u.CheckMode():
		return nil
	case u.HasPending():
		result.Set("msg", value.Unknown{})
		return nil
	case len(u.Changes()) > 0:
		status, err = u.query("status verbose")
	}
	u.changed = u.changed || status != u.status
	result.Set("msg", strings.TrimRight(status, "\n "))
	return err
}

// command takes words as a shell would split them, since playbooks put several into one option.
func (u *ufwCall) command(line string) (system.Command, error) {
	u.commands = append(u.commands, u.program+" "+line)
	args, err := shlex.Split(line)
	return u.Tool("ufw", args...), err
}

func (u *ufwCall) query(line string) (string, error) {
	command, err := u.command(line)
	if err != nil {
		return "", err
	}
	output, err := u.MustQuery(command)
	return output.Stdout, err
}

func (u *ufwCall) perform(line string, changes ...change.Change) error {
	command, err := u.command(line)
	if err == nil {
		_, err = u.Perform(command, changes...)
	}
	return err
}

// set runs a command, and records the setting if it differs. Even if not, the command loads what the files hold.
func (u *ufwCall) set(line, name, found, wanted string) (differs bool, err error) {
	current := u.Setting(name, found)
	if current == wanted {
		return false, u.perform(line)
	}
	return true, u.perform(line, system.SettingChange(name, current, wanted))
}

const (
	stateSetting = "ufw"
	resetSetting = "ufw rules"
)

func (u *ufwCall) foundState() string {
	if strings.HasPrefix(u.status, "Status: active") {
		return "enabled"
	}
	return "disabled"
}

func (u *ufwCall) setState() (err error) {
	switch state := u.State; state {
	case "enabled", "disabled":
		u.changed, err = u.set("-f "+strings.TrimSuffix(state, "d"), stateSetting, u.foundState(), state)
	case "reloaded":
		u.changed = true
		command, _ := u.command("-f reload")
		_, err = u.MustEffect(command)
	case "reset":
		u.changed = true
		changes := []change.Change{system.SettingChange(resetSetting, "any", "none")}
		if u.Setting(stateSetting, u.foundState()) == "enabled" {
			changes = append(changes, system.SettingChange(stateSetting, "enabled", "disabled"))
		}
		err = u.perform("-f reset", changes...)
	}
	return err
}

func (u *ufwCall) setPolicy() error {
	if u.Default == "" {
		return nil
	}
	direction := cmp.Or(u.Direction, "incoming")
	chain, ok := map[string]string{"incoming": "INPUT", "outgoing": "OUTPUT", "routed": "FORWARD"}[direction]
	if !ok {
		return errors.New("the direction of a default policy is incoming, outgoing or routed")
	}
	target := u.Settings("/etc/default/ufw")["DEFAULT_"+chain+"_POLICY"]
	found := map[string]string{"ACCEPT": "allow", "DROP": "deny", "REJECT": "reject"}[target]
	differs, err := u.set(strings.TrimSpace("default "+u.Default+" "+u.Direction), "ufw default "+direction, found, u.Default)
	isShown := u.Setting(stateSetting, u.foundState()) == "enabled" && !strings.Contains(u.status, "disabled ("+direction+")")
	u.changed = u.changed || differs && isShown || u.CheckMode() && u.foundState() == "disabled"
	return err
}

func (u *ufwCall) setLogging() error {
	if u.Logging == "" {
		return nil
	}
	const name = "ufw logging"
	wasEnabled := u.foundState() == "enabled"
	if u.State == "" {
		wasEnabled = u.Setting(stateSetting, u.foundState()) == "enabled"
	}
	found := u.Settings("/etc/ufw/ufw.conf")["LOGLEVEL"]
	level := u.Logging
	if level == "on" { // it keeps a level that is set
		level = u.Setting(name, found)
		if slices.Contains([]string{"", "off"}, level) {
			level = "low"
		}
	}
	differs, err := u.set("logging "+u.Logging, name, found, level)
	u.changed = u.changed || differs || !wasEnabled
	return err
}
