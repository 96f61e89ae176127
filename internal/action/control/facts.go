package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// CacheableKey marks a result of set_fact whose variables are also facts.
const CacheableKey = "_ansible_facts_cacheable"

func setFact(_ context.Context, call *action.Call) (action.Outcome, error) {
	option, _ := call.Args.Delete("cacheable")
	cacheable, ok := value.Bool(option)
	if !ok && option != nil {
		return action.Outcome{}, fmt.Errorf("cacheable must be true or false, not %s", value.Repr(option))
	}
	if call.Args.Len() == 0 {
		return action.Outcome{}, errors.New("no key/value pairs provided, at least one is required for this action to succeed")
	}
	facts, err := renderNames(call, byName(call.Args))
	outcome := result("ansible_facts", facts)
	if cacheable {
		outcome.Result.Set(CacheableKey, true)
	}
	return outcome, err
}

// byName sorts a task's arguments, as Ansible does. Their order shows where variables are listed.
func byName(args *value.Dict) *value.Dict {
	names := args.Names()
	if slices.IsSorted(names) {
		return args
	}
	sorted := value.DictWithRoom(len(names))
	for _, name := range slices.Sorted(slices.Values(names)) {
		sorted.Set(name, args.Get(name))
	}
	return sorted
}

// renderNames renders the keys that the project wrote as templates, and checks that all are names.
func renderNames(call *action.Call, vars *value.Dict) (*value.Dict, error) {
	named := value.NewDict()
	for name, v := range vars.Named() {
		if value.HasMarkup(name) && call.Controller.Wrote(name) {
			rendered, err := call.Controller.Render(value.Trusted(name, call.Controller.Pos()))
			if err != nil {
				return nil, err
			}
			name = value.Str(rendered)
		}
		if err := value.CheckName(name); err != nil {
			return nil, err
		}
		named.Set(name, v)
	}
	return named, nil
}

// SetStats records figures for the recap.
type SetStats struct {
	Data      *value.Dict `arg:"data,required" doc:"The figures, by name."`
	PerHost   bool        `arg:"per_host" doc:"Keep them for this host, not for the run."`
	Aggregate bool        `arg:"aggregate" default:"true" doc:"Add to earlier figures instead of replacing them."`
}

// Run implements the action.
func (s SetStats) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	data, err := renderNames(call, s.Data)
	return result("changed", false, "ansible_stats", value.NewDict("data", data, "per_host", s.PerHost, "aggregate", s.Aggregate)), err
}

// Validate checks variables against an argument spec.
type Validate struct {
	Spec     value.Value `arg:"argument_spec,required" doc:"Options, as in a role's meta/argument_specs.yml."`
	Provided *value.Dict `arg:"provided_arguments" doc:"Values that beat the variables of the same name."`
	Context  *value.Dict `arg:"validate_args_context" doc:"Says in the result what was checked."`
}

// Run implements the action.
func (v Validate) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	rendered, err := call.Controller.Render(withoutDescriptions(v.Spec))
	if err != nil {
		return action.Outcome{}, err
	}
	options, ok := rendered.(*value.Dict)
	if !ok {
		return action.Outcome{}, fmt.Errorf("argument_spec must be a mapping, not a %s", value.TypeName(rendered))
	}
	args := value.NewDict()
	for name := range options.Named() {
		if given, found, err := call.Project.Var(name); err != nil {
			return action.Outcome{}, err
		} else if found {
			args.Set(name, given)
		}
	}
	args.Update(v.Provided)
	_, problems := argspec.FromValue(options).Validate(args)
	if len(problems) == 0 {
		return result("validate_args_context", v.Context.Copy(), "changed", false, "msg", "The arg spec validation passed"), nil
	}
	messages := make([]string, len(problems))
	for i, problem := range problems {
		messages[i] = problem.Error()
	}
	return result("validate_args_context", v.Context.Copy(), "failed", true, "msg", "Validation of arguments failed:\n"+strings.Join(messages, "\n"),
		"argument_spec_data", options, "argument_errors", value.ListOf(messages)), nil
}

// withoutDescriptions drops an option's prose, which often quotes templates as examples.
func withoutDescriptions(spec value.Value) value.Value {
	options, ok := spec.(*value.Dict)
	if !ok {
		return spec
	}
	bare := value.NewDict()
	for name, v := range options.All() {
		if option, ok := v.(*value.Dict); ok {
			option = option.Copy()
			option.Delete("description")
			if option.Has("options") {
				option.Set("options", withoutDescriptions(option.Get("options")))
			}
			v = option
		}
		bare.Set(name, v)
	}
	return bare
}
