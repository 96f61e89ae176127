package template

import (
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jinja/syntax"
)

// MayReadWorld reports whether rendering v could look at anything but variables: files, commands,
// the clock. It reads the parsed templates, and follows every variable that they name. What it
// cannot follow, such as a variable whose name is computed, may.
func (r *Renderer) MayReadWorld(v value.Value) bool {
	return (&inspection{Renderer: r, followed: map[string]bool{}}).value(v)
}

// ConditionMayReadWorld is MayReadWorld for a condition.
func (r *Renderer) ConditionMayReadWorld(condition value.Value) bool {
	text, isText := value.Text(condition)
	if !isText {
		return r.MayReadWorld(condition)
	}
	if value.HasMarkup(text) {
		return true // what it renders to is evaluated in turn
	}
	expression, err := r.engine.parseExpression(strings.TrimSpace(text), fault.Pos{})
	in := &inspection{Renderer: r, followed: map[string]bool{}}
	return err != nil || in.node(reflect.ValueOf(expression))
}

// An inspection looks for what reads the world. Each method reports whether it has found any.
type inspection struct {
	*Renderer
	followed map[string]bool
}

func (in *inspection) value(v value.Value) bool {
	switch v := v.(type) {
	case *value.Template:
		tree, err := in.engine.parseInline(v)
		return err != nil || in.node(reflect.ValueOf(tree.Body))
	case *value.List:
		return slices.ContainsFunc(v.Items(), in.value)
	case *value.Dict:
		for key, member := range v.All() {
			if in.value(key) || in.value(member) {
				return true
			}
		}
	case value.Mapping: // such as hostvars, whose members are not known until they are asked for
		return true
	}
	return false
}

func (in *inspection) node(v reflect.Value) bool { return anyNode(v, in.reads) }

// anyNode reports whether found is true of any node of a syntax tree. It walks the tree by its types,
// so that no kind of node can be overlooked.
func anyNode(v reflect.Value, found func(node any) bool) bool {
	switch v.Kind() {
	case reflect.Interface:
		return !v.IsNil() && anyNode(v.Elem(), found)
	case reflect.Pointer:
		return !v.IsNil() && (found(v.Interface()) || anyNode(v.Elem(), found))
	case reflect.Slice:
		for _, member := range v.Seq2() {
			if anyNode(member, found) {
				return true
			}
		}
	case reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() && anyNode(member, found) {
				return true
			}
		}
	default:
	}
	return false
}

// reads looks at one node, apart from those below it.
func (in *inspection) reads(node any) bool {
	switch node := node.(type) {
	case *syntax.Name:
		return in.name(node.Name)
	case *syntax.Filter:
		return in.filter(node.Name, node.IsTest, node.Args)
	case *syntax.Embedded, *syntax.Include, *syntax.Import, *syntax.Extends:
		return true
	}
	return false
}

func (in *inspection) name(name string) bool {
	if in.followed[name] {
		return false
	}
	in.followed[name] = true
	if raw, defined := in.vars.Lookup(name); defined {
		return in.value(raw)
	}
	global := globals()[name]
	return name == "vars" || global != nil && global.ReadsWorld
}

func (in *inspection) filter(name string, isTest bool, args syntax.Args) bool {
	var f *jinja.Func
	if err := jinja.Catch(func() { f = (*host)(in.Renderer).Filter(name, isTest) }); err != nil || f.ReadsWorld {
		return true
	}
	callee := f.Callee
	switch {
	case callee == nil:
		return false
	case args.Star != nil:
		return true
	case len(args.Positional) <= callee.Position:
		return false
	}
	literal, isLiteral := args.Positional[callee.Position].(*syntax.Literal)
	if !isLiteral {
		return true
	}
	rest := syntax.Args{Positional: args.Positional[callee.Position+1:]}
	return in.filter(value.Str(literal.Value), callee.IsTest, rest)
}
