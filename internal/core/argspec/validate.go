package argspec

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// Validate returns args under their main names, converted and with defaults filled in, and
// everything that is wrong with them. Options that have no value are left out.
func (s Spec) Validate(args *value.Dict) (*value.Dict, []error) {
	return Decoder{}.validate(s, args)
}

func (d Decoder) validate(spec Spec, args *value.Dict) (*value.Dict, []error) {
	v := validator{Decoder: d}
	valid := v.check(spec, args, nil)
	if len(v.unknown) > 0 {
		slices.Sort(v.unknown)
		v.unsupported.Names = strings.Join(slices.Compact(v.unknown), ", ")
		v.errors = append(v.errors, &v.unsupported)
	}
	return valid, v.errors
}

type validator struct {
	Decoder
	errors      []error
	unknown     []string
	unsupported UnsupportedError
}

func (v *validator) fail(parents []string, format string, args ...any) {
	if len(parents) > 0 {
		format += " found in %s"
		args = append(args, strings.Join(parents, " -> "))
	}
	v.errors = append(v.errors, fmt.Errorf(format, args...))
}

func (v *validator) check(spec Spec, args *value.Dict, parents []string) *value.Dict {
	valid := v.resolveNames(spec, args, parents)
	var clashes, missing []string
	for _, group := range spec.MutuallyExclusive {
		if len(absent(valid, group)) < len(group)-1 {
			clashes = append(clashes, strings.Join(group, "|"))
		}
	}
	if len(clashes) > 0 {
		v.fail(parents, "parameters are mutually exclusive: %s", strings.Join(clashes, ", "))
	}
	for _, option := range spec.Options {
		switch {
		case option.Default != nil && !valid.Has(option.Name):
			valid.Set(option.Name, option.Default)
		case option.Required && !valid.Has(option.Name):
			missing = append(missing, option.Name)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		v.fail(parents, "missing required arguments: %s", strings.Join(missing, ", "))
	}
	for _, option := range spec.Options {
		given, ok := valid.Lookup(option.Name)
		staysNull := given == nil && !option.Required && option.Default == nil
		if ok && !staysNull {
			valid.Set(option.Name, v.convertOption(option, given, parents))
		}
	}
	for _, option := range spec.Options {
		if given := valid.Get(option.Name); given != nil && option.Choices != nil {
			valid.Set(option.Name, v.choose(option, given, parents))
		}
	}
	v.checkRules(spec.Rules, valid, parents)
	for _, option := range spec.Options {
		if option.Nested != nil {
			v.checkNested(option, valid, append(slices.Clip(parents), option.Name))
		}
	}
	return valid
}

func (v *validator) resolveNames(spec Spec, args *value.Dict, parents []string) *value.Dict {
	valid := value.NewDict()
	for name, given := range args.Named() {
		option, ok := spec.Option(name)
		switch {
		case !ok:
			v.unknown = append(v.unknown, strings.Join(append(slices.Clip(parents), name), "."))
			if v.unsupported.Supported == "" {
				v.unsupported = UnsupportedError{Supported: spec.supported(), Hint: fault.DidYouMean(name, spec.Names())}
			}
		case name != option.Name || !valid.Has(name): // an alias wins over the main name
			valid.Set(option.Name, given)
		}
	}
	return valid
}

func (s Spec) supported() string {
	var names, aliases []string
	for _, option := range s.Options {
		names = append(names, option.Name)
		aliases = append(aliases, option.Aliases...)
	}
	slices.Sort(names)
	slices.Sort(aliases)
	if len(aliases) == 0 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s (%s)", strings.Join(names, ", "), strings.Join(aliases, ", "))
}

func absent(args *value.Dict, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), args.Has)
}

func (v *validator) convertOption(option Option, given value.Value, parents []string) value.Value {
	refuse := func(what string, given value.Value, to Type, err error) {
		where := ""
		if len(parents) > 0 {
			where = fmt.Sprintf(" found in '%s'.", strings.Join(parents, " -> "))
		}
		v.fail(nil, "%s '%s' is of type %s%s and we were unable to convert to %s: %v",
			what, option.Name, value.TypeName(given), where, to, err)
	}
	converted, err := v.convert(option.Type, given)
	if err != nil {
		refuse("argument", given, option.Type, err)
		return given
	}
	list, ok := converted.(*value.List)
	if !ok || option.Elements == "" {
		return converted
	}
	elements := value.NewList()
	for _, item := range list.Items() {
		if element, err := v.convert(option.Elements, item); err != nil {
			refuse("Elements value for option", item, option.Elements, err)
		} else {
			elements.Append(element)
		}
	}
	return elements
}

func (v *validator) choose(option Option, given value.Value, parents []string) value.Value {
	allowed := func(candidate value.Value) bool {
		_, unknown := candidate.(value.Unknown)
		return unknown || slices.ContainsFunc(option.Choices, func(c value.Value) bool { return value.Equal(c, candidate) })
	}
	listed := func(all []value.Value) string { return strings.Join(texts(value.Tuple(all)), ", ") }
	if list, ok := given.(*value.List); ok {
		if strays := slices.DeleteFunc(slices.Clone(list.Items()), allowed); len(strays) > 0 {
			v.fail(parents, "value of %s must be one or more of: %s. Got no match for: %s",
				option.Name, listed(option.Choices), listed(strays))
		}
		return given
	}
	if allowed(given) {
		return given
	}
	// YAML turned the user's yes or no into a boolean, and conversion made that True or False.
	if given == "True" || given == "False" {
		alike := slices.DeleteFunc(slices.Clone(option.Choices), func(choice value.Value) bool {
			b, ok := value.Bool(choice)
			return !ok || b != (given == "True")
		})
		if len(alike) == 1 {
			return alike[0]
		}
	}
	v.fail(parents, "value of %s must be one of: %s, got: %s", option.Name, listed(option.Choices), value.Str(given))
	return given
}

func (v *validator) checkRules(rules Rules, args *value.Dict, parents []string) {
	for _, group := range rules.RequiredTogether {
		if n := len(absent(args, group)); n > 0 && n < len(group) {
			v.fail(parents, "parameters are required together: %s", strings.Join(group, ", "))
			break
		}
	}
	for _, group := range rules.RequiredOneOf {
		if len(absent(args, group)) == len(group) {
			v.fail(parents, "one of the following is required: %s", strings.Join(group, ", "))
			break
		}
	}
	for _, rule := range rules.RequiredIf {
		missing := absent(args, rule.Needs)
		quantity := "all"
		broken := len(missing) > 0
		if rule.Any {
			broken = broken && len(missing) == len(rule.Needs)
			quantity = "any"
		}
		applies := args.Has(rule.Option) && value.Equal(args.Get(rule.Option), rule.Is)
		if applies && broken {
			v.fail(parents, "%s is %s but %s of the following are missing: %s",
				rule.Option, value.Str(rule.Is), quantity, strings.Join(missing, ", "))
			break
		}
	}
	for _, rule := range rules.RequiredBy {
		missing := slices.DeleteFunc(slices.Clone(rule.Needs), func(name string) bool { return args.Get(name) != nil })
		if args.Get(rule.Option) != nil && len(missing) > 0 {
			v.fail(parents, "missing parameter(s) required by '%s': %s", rule.Option, strings.Join(missing, ", "))
			break
		}
	}
}

func (v *validator) checkNested(option Option, args *value.Dict, path []string) {
	switch given := args.Get(option.Name).(type) {
	case nil:
		if option.ApplyDefaults {
			args.Set(option.Name, v.check(*option.Nested, nil, path))
		}
	case *value.Dict:
		args.Set(option.Name, v.check(*option.Nested, given, path))
	case *value.List:
		checked := slices.Clone(given.Items())
		for i, item := range checked {
			if inner, ok := item.(*value.Dict); ok {
				checked[i] = v.check(*option.Nested, inner, path)
			}
		}
		args.Set(option.Name, value.NewList(checked...))
	}
}
