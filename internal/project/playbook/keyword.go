package playbook

import (
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// A Keyword is one that tasks inherit.
type Keyword int

// The keywords: first those of every level, then of all but plays, then of blocks and tasks, then of tasks.
const (
	AnyErrorsFatal Keyword = iota
	Become
	BecomeExe
	BecomeFlags
	BecomeMethod
	BecomeUser
	CheckMode
	Connection
	Debugger
	Diff
	Environment
	IgnoreErrors
	IgnoreUnreachable
	ModuleDefaults
	NoLog
	Port
	RemoteUser
	RunOnce
	Tags
	Throttle
	Timeout

	DelegateFacts
	DelegateTo
	When

	Notify

	Async
	ChangedWhen
	Delay
	FailedWhen
	Poll
	Register
	Retries
	Until

	keywordCount
)

var keywordNames = [keywordCount]string{
	"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode",
	"connection", "debugger", "diff", "environment", "ignore_errors", "ignore_unreachable", "module_defaults",
	"no_log", "port", "remote_user", "run_once", "tags", "throttle", "timeout",
	"delegate_facts", "delegate_to", "when",
	"notify",
	"async", "changed_when", "delay", "failed_when", "poll", "register", "retries", "until",
}

func (k Keyword) String() string { return keywordNames[k] }

// Written returns the keywords that are set, by name. Those that Ansible keeps as lists are lists.
func (s *Scope) Written() *value.Dict {
	written := value.NewDict()
	for k, setting := range s.keywords {
		if setting == nil || setting.Value == nil {
			continue
		}
		v := setting.Value
		switch Keyword(k) {
		case Environment, ModuleDefaults, Tags, When:
			all := value.NewList()
			for item := range setting.OutermostFirst() {
				all.Append(item)
			}
			v = all
		case Notify, ChangedWhen, FailedWhen, Until:
			v = value.NewList(asList(v)...)
		default:
		}
		written.Set(keywordNames[k], v)
	}
	return written
}

// A level is a kind of mapping in a playbook.
type level struct {
	name  string
	limit Keyword // it takes the keywords before this one
	own   []string
}

var (
	playLevel = level{"play", DelegateFacts, []string{
		"name", "vars", "collections", "hosts", "fact_path", "force_handlers", "gather_facts", "gather_subset",
		"gather_timeout", "handlers", "max_fail_percentage", "order", "post_tasks", "pre_tasks", "roles", "serial",
		"strategy", "tasks", "vars_files", "vars_prompt", "user", "validate_argspec",
	}}
	roleLevel  = level{"role", Notify, []string{"name", "vars", "collections", "role"}}
	blockLevel = level{"block", Async, []string{"name", "vars", "collections", "block", "rescue", "always"}}
	taskLevel  = level{"task", keywordCount, []string{
		"name", "vars", "collections", "action", "local_action", "args", "loop", "loop_control", "listen",
	}}
)

func (l level) takes(key string) bool {
	return slices.Contains(keywordNames[:l.limit], key) || slices.Contains(l.own, key)
}

func (l level) refuse(key string, pos fault.Pos) error {
	hint := fault.DidYouMean(key, slices.Concat(keywordNames[:l.limit], l.own))
	if hint == "" && l.name == "play" {
		hint = "a play names its `hosts`, and its tasks go in a list under `tasks`"
	}
	return &source.SyntaxError{Err: fault.At(pos, "%q is not a valid keyword for a %s", key, l.name).WithHint(hint)}
}

func (l level) check(entry *value.Dict) error {
	for key := range entry.Named() {
		if !l.takes(key) {
			return l.refuse(key, entry.Origin(key).Key)
		}
	}
	return nil
}

func syntaxError(pos fault.Pos, format string, args ...any) error {
	return &source.SyntaxError{Err: fault.At(pos, format, args...)}
}

// within returns the scope inside a mapping: its keywords and collections over those of s.
func (s Scope) within(entry *value.Dict, l level) (Scope, error) {
	for key, v := range entry.Named() {
		k := Keyword(slices.Index(keywordNames[:l.limit], key))
		if k < 0 {
			continue
		}
		pos := entry.Origin(key).Value
		if err := checkKeyword(k, v, pos); err != nil {
			return s, err
		}
		s.keywords[k] = &Setting{Value: v, Pos: pos, Outer: s.keywords[k]}
	}
	if entry.Get("collections") != nil {
		s.Collections = nil
		for _, name := range asList(entry.Get("collections")) {
			s.Collections = append(s.Collections, value.Str(name))
		}
	}
	return s, nil
}

// yieldTo lets the keywords of other, within which s lies, beat those of s.
func (s *Scope) yieldTo(other *Scope) {
	for k, setting := range other.keywords {
		switch k := Keyword(k); {
		case setting == nil || k == Tags || k == When:
		case k != Environment && k != ModuleDefaults:
			s.keywords[k] = setting
		case s.keywords[k] != setting:
			s.keywords[k] = setting.moved(nil, s.keywords[k]) // its entries come again, on top
		}
	}
}

func checkKeyword(k Keyword, v value.Value, pos fault.Pos) error {
	_, templated := v.(*value.Template)
	switch {
	case v == nil:
	case k == Register:
		return checkVarName(value.Str(v), pos)
	case k == Debugger:
		choices := []string{"always", "never", "on_failed", "on_unreachable", "on_skipped"}
		if text, _ := v.(string); text != "" && !slices.Contains(choices, text) {
			return syntaxError(pos, "debugger must be one of %s, not %q", strings.Join(choices, ", "), text)
		}
	case k == ModuleDefaults:
		for _, defaults := range asList(v) {
			if _, ok := defaults.(*value.Dict); !ok {
				return syntaxError(pos, "module_defaults must be a mapping or a list of mappings, whose keys are not templates")
			}
		}
	case k == Tags && value.TypeName(v) == "dict":
		return syntaxError(pos, "tags must be a list")
	case !templated && slices.Contains([]Keyword{AnyErrorsFatal, Become, CheckMode, Diff, IgnoreErrors, IgnoreUnreachable, NoLog, RunOnce, DelegateFacts}, k):
		if _, ok := value.Bool(v); !ok && value.TypeName(v) != "str" {
			return syntaxError(pos, "%s must be true or false, not %s", k, value.Repr(v))
		}
	}
	return nil
}

func checkVarName(name string, pos fault.Pos) error {
	if err := value.CheckName(name); err != nil {
		return &source.SyntaxError{Err: fault.Locate(pos, err)}
	}
	return nil
}

// varsOf returns a mapping's vars keyword.
func varsOf(entry *value.Dict) (*value.Dict, error) {
	vars := entry.Dict("vars")
	if vars == nil && entry.Get("vars") != nil {
		return nil, syntaxError(entry.Origin("vars").Value, "vars must be a mapping, not a %s", value.TypeName(entry.Get("vars")))
	}
	for name := range vars.Named() {
		if err := checkVarName(name, vars.Origin(name).Key); err != nil {
			return nil, err
		}
	}
	return vars, nil
}

// asList reads a value that may be one item or a list of them.
func asList(v value.Value) []value.Value {
	if list, ok := v.(*value.List); ok || v == nil {
		return list.Items()
	}
	return []value.Value{v}
}
