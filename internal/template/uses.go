package template

import (
	"cmp"
	"reflect"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jinja/syntax"
)

// A Use is a filter, a test or a lookup that a template names.
type Use struct {
	Kind Kind
	Name string
	Pos  fault.Pos
}

// Uses lists what the templates in v name, without rendering any. One that cannot be parsed names nothing.
func (e *Engine) Uses(v value.Value) (uses []Use) {
	switch v := v.(type) {
	case *value.Template:
		if tree, err := e.parseInline(v); err == nil {
			return usesIn(tree.Body, func(int) fault.Pos { return v.Pos })
		}
	case *value.List:
		for _, item := range v.All() {
			uses = append(uses, e.Uses(item)...)
		}
	case *value.Dict:
		for _, member := range v.All() {
			uses = append(uses, e.Uses(member)...)
		}
	}
	return uses
}

// ConditionUses is Uses for a condition.
func (e *Engine) ConditionUses(condition value.Value, pos fault.Pos) []Use {
	text, isPlain := condition.(string)
	if !isPlain {
		return e.Uses(condition)
	}
	expression, err := e.parseExpression(strings.TrimSpace(text), pos)
	if err != nil {
		return nil
	}
	return usesIn(expression, func(int) fault.Pos { return pos })
}

// FileUses is Uses for a template file with the usual delimiters.
func (e *Engine) FileUses(path string) []Use {
	data, err := e.options.ReadFile(path)
	if err != nil {
		return nil
	}
	tree, err := e.parseFile(path, string(data), e.defaults, true)
	if err != nil {
		return nil
	}
	return usesIn(tree.Body, func(line int) fault.Pos { return fault.Pos{File: path, Line: line} })
}

func usesIn(tree any, at func(line int) fault.Pos) (uses []Use) {
	literal := func(args syntax.Args, position int) string {
		if position < len(args.Positional) {
			if literal, ok := args.Positional[position].(*syntax.Literal); ok {
				name, _ := literal.Value.(string)
				return name
			}
		}
		return ""
	}
	add := func(kind Kind, name string, args syntax.Args) {
		if name != "" {
			uses = append(uses, Use{kind, name, at(cmp.Or(args.Line, 1))})
		}
	}
	anyNode(reflect.ValueOf(tree), func(node any) bool {
		switch node := node.(type) {
		case *syntax.Filter:
			add(kindOf(node.IsTest), node.Name, node.Args)
			if f := filters()[node.Name]; f != nil && f.Callee != nil && !node.IsTest {
				add(kindOf(f.Callee.IsTest), literal(node.Args, f.Callee.Position), node.Args)
			}
		case *syntax.Call:
			if name, ok := node.Callee.(*syntax.Name); ok && (name.Name == "lookup" || name.Name == "query" || name.Name == "q") {
				add(LookupPlugin, literal(node.Args, 0), node.Args)
			}
		}
		return false
	})
	return uses
}

// Natives returns the filters, tests or lookups that are built in, by name. The caller must not change them.
func Natives(kind Kind) jinja.Funcs {
	return map[Kind]func() jinja.Funcs{FilterPlugin: filters, TestPlugin: tests, LookupPlugin: lookups}[kind]()
}

// IsNative reports whether a name leads to something built in. An error means that it leads nowhere.
func (r *Renderer) IsNative(kind Kind, name string) (native bool, err error) {
	err = jinja.Catch(func() {
		found := r.find(kind, name, Natives(kind))
		native = found == Natives(kind)[found.Name]
	})
	return native, err
}
