package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// A construction is the settings of the constructed plugin, which derives variables and groups
// from the hosts read so far.
type construction struct {
	Plugin           string        `arg:"plugin"`
	Strict           bool          `arg:"strict"`
	Compose          *value.Dict   `arg:"compose"`
	Groups           *value.Dict   `arg:"groups"`
	KeyedGroups      []*value.Dict `arg:"keyed_groups"`
	LeadingSeparator bool          `arg:"leading_separator" default:"true"`
	UseVarsPlugins   bool          `arg:"use_vars_plugins"`
	UseExtraVars     bool          `arg:"use_extra_vars"`
}

func (inv *Inventory) construct(settings *value.Dict) error {
	var c construction
	if err := argspec.Decode(settings, &c); err != nil {
		return err
	}
	if !settings.Has("use_extra_vars") {
		c.UseExtraVars = inv.options.Settings.UseExtraVars
	}
	for _, host := range inv.hostOrder {
		if err := inv.constructHost(&c, host); err != nil {
			return fmt.Errorf("host %s: %w", host.Name, err)
		}
	}
	return nil
}

func (inv *Inventory) constructHost(c *construction, host *Host) error {
	vars, err := inv.visibleVars(c, host)
	if err != nil {
		return err
	}
	// Without strict, an expression that fails is passed over.
	evaluate := func(expression value.Value) (result value.Value, ok bool) {
		result, failure := inv.options.Evaluate(expression, vars)
		if failure != nil && c.Strict && err == nil {
			err = failure
		}
		return result, failure == nil
	}
	composed := value.NewDict() // no entry sees another
	for name, expression := range c.Compose.All() {
		if result, ok := evaluate(asExpression(expression)); ok {
			composed.Set(name, keepTrust(expression, result))
		}
	}
	host.vars = inv.combine(host.vars, composed)
	vars = inv.combine(vars, composed)
	if c.UseExtraVars {
		vars.Update(inv.options.ExtraVars)
	}
	for name, condition := range c.Groups.Named() {
		if result, ok := evaluate(condition); ok && value.Truth(result) {
			inv.group(safeName(name)).add(host)
		}
	}
	for _, keyed := range c.KeyedGroups {
		key, ok := evaluate(asExpression(keyed.Get("key")))
		parent := keyed.Get("parent_group")
		if _, templated := parent.(*value.Template); ok && templated {
			parent, ok = evaluate(parent)
		}
		if ok {
			err = errors.Join(err, inv.joinKeyed(c, keyed, host, key, parent))
		}
	}
	return err
}

// asExpression keeps braces in an expression from making it a template.
func asExpression(written value.Value) value.Value {
	if text, isText := value.Text(written); isText {
		return text
	}
	return written
}

// keepTrust makes a template of a result that stands, as a constant, in the expression that the project wrote.
func keepTrust(written, result value.Value) value.Value {
	template, isTemplate := written.(*value.Template)
	if text, isText := result.(string); isText && isTemplate && strings.Contains(template.Text, text) {
		return value.Trusted(text, template.Pos)
	}
	return result
}

func (inv *Inventory) visibleVars(c *construction, host *Host) (*value.Dict, error) {
	vars := value.NewDict()
	var groups []string
	ancestry := inv.ancestry(host)
	names := []string{}
	for _, group := range ancestry[1:] {
		names = append(names, group.Name)
	}
	// As in Ansible, a group that has no parent comes under all only when every source has been read.
	if !slices.Contains(withRelatives(host.groups, func(g *Group) []*Group { return g.parents }), inv.groups["all"]) {
		ancestry = ancestry[1:]
	}
	for _, group := range ancestry {
		vars, groups = inv.combine(vars, group.Vars), append(groups, group.Name)
	}
	vars = inv.combine(vars, host.vars)
	short, _, _ := strings.Cut(host.Name, ".")
	vars.Update(value.NewDict("inventory_hostname", host.Name, "inventory_hostname_short", short,
		"group_names", value.ListOf(slices.Sorted(slices.Values(names)))))
	extra, err := inv.options.Extra(inv.varsCall("", host.Name, true), groups, inv.Dirs(), c.UseVarsPlugins)
	vars = inv.combine(vars, extra)
	if c.UseExtraVars {
		vars.Update(inv.options.ExtraVars)
	}
	return vars, err
}

func (inv *Inventory) joinKeyed(c *construction, keyed *value.Dict, host *Host, key, parent value.Value) error {
	separator, prefix := "_", keyed.Text("prefix")
	if keyed.Has("separator") {
		separator = keyed.Text("separator")
	}
	if prefix != "" || c.LeadingSeparator {
		prefix += separator
	}
	names := keyedNames(keyed, key, separator)
	if len(names) == 0 && c.Strict && value.TypeName(key) != "list" && value.TypeName(key) != "dict" {
		return fmt.Errorf("the key %s is empty", keyed.Text("key"))
	}
	for _, name := range names {
		group := inv.group(safeName(prefix + name))
		group.add(host)
		if value.Truth(parent) {
			if err := inv.adopt(inv.group(safeName(value.Str(parent))), group); err != nil {
				return err
			}
		}
	}
	return nil
}

func keyedNames(keyed *value.Dict, key value.Value, separator string) (names []string) {
	orDefault := func(v value.Value) string {
		empty := v == "" || v == nil
		if empty && keyed.Has("default_value") {
			return keyed.Text("default_value")
		}
		return value.Str(v)
	}
	switch key := key.(type) {
	case *value.List:
		for _, item := range key.All() {
			names = append(names, orDefault(item))
		}
	case *value.Dict:
		for name, item := range key.Named() {
			if item != "" || keyed.Get("trailing_separator") != false {
				name += separator + orDefault(item)
			}
			names = append(names, name)
		}
	default:
		if value.Truth(key) || keyed.Has("default_value") {
			names = append(names, orDefault(key))
		}
	}
	return names
}
