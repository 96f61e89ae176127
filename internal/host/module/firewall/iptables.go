package firewall

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// IPTables keeps a rule, a chain or a policy in the running packet filter. It saves nothing.
type IPTables struct {
	Table           string  `arg:"table" default:"filter" choices:"filter,nat,mangle,raw,security" doc:"The table."`
	Chain           *string `arg:"chain" doc:"The chain. Without a rule, the task is about the chain itself."`
	State           string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the rule or chain should be there."`
	Action          string  `arg:"action" default:"append" choices:"append,insert" doc:"Where a new rule goes."`
	Position        string  `arg:"rule_num" doc:"The place of an inserted rule."`
	IPVersion       string  `arg:"ip_version" default:"ipv4" choices:"ipv4,ipv6,both" doc:"Whose filter to change."`
	Flush           bool    `arg:"flush" default:"false" doc:"Remove every rule of the chain, or of the table."`
	Policy          string  `arg:"policy" choices:"ACCEPT,DROP,QUEUE,RETURN" doc:"What becomes of packets that no rule of the chain decides."`
	ChainManagement bool    `arg:"chain_management" default:"false" doc:"Really make or remove the chain."`
	Numeric         bool    `arg:"numeric" default:"false" doc:"Has no effect: names are never looked up."`
	Wait            *string `arg:"wait" doc:"Seconds to wait for the filter's lock."`
	Rule
}

// Rules says which options go together.
func (IPTables) Rules() argspec.Rules {
	return argspec.Rules{
		MutuallyExclusive: [][]string{{"set_dscp_mark", "set_dscp_mark_class"}, {"flush", "policy"}},
		RequiredBy:        []argspec.RequiredBy{{Option: "set_dscp_mark", Needs: []string{"jump"}}, {Option: "set_dscp_mark_class", Needs: []string{"jump"}}},
		RequiredIf: []argspec.RequiredIf{
			{Option: "jump", Is: "TEE", Needs: []string{"gateway"}},
			{Option: "jump", Is: "tee", Needs: []string{"gateway"}},
			{Option: "flush", Is: false, Needs: []string{"chain"}},
		},
	}
}

type iptablesResult struct {
	Changed         bool    `ret:"changed"`
	IPVersion       string  `ret:"ip_version"`
	Table           string  `ret:"table"`
	Chain           *string `ret:"chain"`
	Flush           bool    `ret:"flush"`
	Rule            string  `ret:"rule"`
	State           string  `ret:"state"`
	ChainManagement bool    `ret:"chain_management"`
	Wait            *string `ret:"wait"`
}

// Run implements module.Module.
func (m IPTables) Run(c *module.Call) (any, error) {
	// An empty source would otherwise open a rule to everyone.
	if option := emptyOption(c.Args); option != "" {
		return nil, module.Failf("%s is empty: give it a value, or leave it out", option)
	}
	result := iptablesResult{
		IPVersion: m.IPVersion, Table: m.Table, Chain: m.Chain, Flush: m.Flush, State: m.State,
		Rule: strings.Join(m.words(m.IPVersion), " "), ChainManagement: m.ChainManagement, Wait: m.Wait,
	}
	programs := map[string][]string{"ipv4": {"iptables"}, "ipv6": {"ip6tables"}, "both": {"iptables", "ip6tables"}}[m.IPVersion]
	for _, program := range programs {
		if _, err := c.FindProgram(program); err != nil {
			return nil, err
		}
	}
	if m.LogPrefix != "" || m.LogLevel != "" {
		if m.Jump != "" && m.Jump != "LOG" {
			return nil, module.Failf("Logging options can only be used with the LOG jump target.")
		}
		m.Jump = "LOG"
	}
	for _, program := range programs {
		changed, err := filter{m, c, program}.converge()
		if err != nil {
			return module.FailedCommand(err)
		}
		result.Changed = result.Changed || changed
	}
	return result, nil
}

// A filter is that of one IP version.
type filter struct {
	IPTables
	call    *module.Call
	program string
}

func (f filter) converge() (changed bool, err error) {
	rule := f.words(f.IPVersion)
	switch {
	case f.Flush:
		_, err := f.call.Perform(f.command("-F"), system.SettingChange(f.name(f.chain(), "rules"), "any", flushed))
		return true, err
	case f.Policy != "":
		return f.setPolicy()
	case len(rule) == 0:
		return f.keepChain()
	}
	return f.keepRule(rule)
}

const flushed = "none"

func (f filter) chain() string {
	if f.Chain == nil {
		return ""
	}
	return *f.Chain
}

// name is that of a setting.
func (f filter) name(parts ...string) string {
	return strings.Join(slices.DeleteFunc(append([]string{f.program, f.Table}, parts...), func(part string) bool { return part == "" }), " ")
}

func (f filter) command(verb string, rest ...string) system.Command {
	args := []string{"-t", f.Table, verb}
	if f.Chain != nil {
		args = append(args, *f.Chain)
	}
	args = append(args, rest...)
	// Before 1.6, -w takes no time limit.
	if f.Wait != nil && *f.Wait != "" && !strings.Contains(f.call.Version(f.program, "--version"), " v1.4.") {
		args = append(args, "-w", *f.Wait)
	}
	return f.call.Tool(f.program, args...)
}

var policyPattern = regexp.MustCompile(`^Chain \S+ \(policy ([A-Z]+)\)`)

func (f filter) setPolicy() (changed bool, err error) {
	listing, err := f.call.MustQuery(f.command("-L", "--numeric"))
	if err != nil {
		return false, err
	}
	found := policyPattern.FindStringSubmatch(listing.Stdout)
	if found == nil {
		return false, errors.New("only a built-in chain has a policy")
	}
	name := f.name(f.chain(), "policy")
	current := f.call.Setting(name, found[1])
	if current == f.Policy {
		return false, nil
	}
	_, err = f.call.Perform(f.command("-P", f.Policy), system.SettingChange(name, current, f.Policy))
	return true, err
}

// keepChain reports a change, as Ansible does, even where it may not make one.
func (f filter) keepChain() (changed bool, err error) {
	listing, err := f.call.Query(f.command("-L", "--numeric"))
	name := f.name(f.chain())
	current := f.call.Setting(name, presence(listing.Code == 0))
	if err != nil || current == f.State || !f.ChainManagement {
		return current != f.State, err
	}
	verb := map[string]string{present: "-N", absent: "-X"}[f.State]
	_, err = f.call.Perform(f.command(verb), system.SettingChange(name, current, f.State))
	return true, err
}

func (f filter) keepRule(rule []string) (changed bool, err error) {
	check, err := f.call.Query(f.command("-C", rule...))
	willBeFlushed := f.call.Setting(f.name("rules"), "") == flushed || f.call.Setting(f.name(f.chain(), "rules"), "") == flushed
	name := f.name(f.chain(), shlex.Join(rule))
	current := f.call.Setting(name, presence(check.Code == 0 && !willBeFlushed))
	if err != nil || current == f.State {
		return false, err
	}
	command := f.command("-A", rule...)
	switch {
	case f.State == absent:
		command = f.command("-D", rule...)
	case f.Action == "insert":
		command = f.command("-I", append(strings.Fields(f.Position), rule...)...)
	}
	_, err = f.call.Perform(command, system.SettingChange(name, current, f.State))
	return true, err
}
