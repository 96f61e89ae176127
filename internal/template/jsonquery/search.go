// Package jsonquery runs JMESPath queries on values. It uses only the parser of go-jmespath, whose
// own evaluator works on Go maps and floats, and so loses the order of keys and the type of numbers.
// Like a filter, it fails by jinja.Fail.
package jsonquery

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

const maxQuery = 10_000 // bytes, which also bounds the parser's recursion

type query struct {
	run      *jinja.Run
	literals []value.Value
}

var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|` + "`(?:\\\\.|[^`])*`")
})

// Search returns what expression selects from data.
func Search(run *jinja.Run, data value.Value, expression string) value.Value {
	if len(expression) > maxQuery {
		jinja.Fail("%w: a query of more than %d bytes", jinja.ErrLimit, maxQuery)
	}
	q := query{run: run}
	// The parser sees each literal as its number here, so that `1` stays an integer and `text` a string.
	numbered := quoted().ReplaceAllStringFunc(expression, func(token string) string {
		if token[0] != '`' {
			return token
		}
		text := strings.ReplaceAll(token[1:len(token)-1], "\\`", "`")
		literal, err := value.ParseJSON(text)
		if err != nil {
			literal = jinja.Must(value.ParseJSON(`"` + strings.TrimLeft(text, " ") + `"`))
		}
		q.literals = append(q.literals, jinja.Adopt(literal, nil))
		return "`" + strconv.Itoa(len(q.literals)-1) + "`"
	})
	tree, err := parsing.NewParser().Parse(numbered)
	if err != nil {
		jinja.Fail("invalid JMESPath expression %s: %w", value.Repr(expression), err)
	}
	return q.eval(tree, data)
}

func isTrue(v value.Value) bool {
	_, isBool := v.(bool)
	isNumber := !isBool && jinja.IsNumber(v) // in JMESPath, 0 is true
	return isNumber || jinja.Truth(v)
}

func (q *query) eval(n parsing.ASTNode, v value.Value) value.Value {
	q.run.Budget.Spend(1)
	child := func(i int) value.Value { return q.eval(n.Children[i], v) }
	switch n.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return v
	case parsing.ASTLiteral:
		if i, ok := n.Value.(float64); ok {
			return q.literals[int(i)]
		}
		return n.Value
	case parsing.ASTField:
		if d, ok := v.(*jinja.Dict); ok {
			return d.Field(n.Value)
		}
		return nil
	case parsing.ASTSubexpression, parsing.ASTPipe, parsing.ASTIndexExpression:
		return q.eval(n.Children[1], child(0))
	case parsing.ASTIndex, parsing.ASTSlice:
		return q.index(n, v)
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := child(0); isTrue(left) == (n.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return child(1)
	case parsing.ASTNotExpression:
		return !isTrue(child(0))
	case parsing.ASTComparator:
		return compare(n.Value, child(0), child(1))
	case parsing.ASTFlatten:
		return flatten(child(0))
	case parsing.ASTProjection, parsing.ASTFilterProjection:
		return q.project(n, child(0))
	case parsing.ASTValueProjection:
		if d, ok := child(0).(*jinja.Dict); ok {
			return q.project(n, values(d))
		}
		return nil
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return q.selectSeveral(n, v)
	case parsing.ASTExpRef:
		return reference(func(item value.Value) value.Value { return q.eval(n.Children[0], item) })
	case parsing.ASTFunctionExpression:
		args := make([]value.Value, len(n.Children))
		for i := range args {
			args[i] = child(i)
		}
		return call(n.Value.(string), args)
	default:
		jinja.Fail("invalid JMESPath expression: it has no arithmetic or variables")
		return nil
	}
}

func (q *query) index(n parsing.ASTNode, v value.Value) value.Value {
	if !jinja.IsList(v) {
		return nil
	}
	if bounds, ok := n.Value.([]*int); ok {
		var parts [3]value.Value
		for i, bound := range bounds {
			if bound != nil {
				parts[i] = *bound
			}
		}
		return jinja.Slice(v, parts[0], parts[1], parts[2])
	}
	if i := n.Value.(int); i < jinja.Len(v) && i >= -jinja.Len(v) {
		return jinja.Need(q.run.Item(v, i))
	}
	return nil
}

func equal(a, b value.Value) bool { return typeOf(a) == typeOf(b) && jinja.Equal(a, b) }

func compare(operator any, a, b value.Value) value.Value {
	if operator == parsing.TOKEQ || operator == parsing.TOKNE {
		return equal(a, b) == (operator == parsing.TOKEQ)
	}
	if orderable := []string{"number", "string"}; !slices.Contains(orderable, typeOf(a)) || !slices.Contains(orderable, typeOf(b)) {
		return nil
	}
	symbols := map[any]string{parsing.TOKLT: "<", parsing.TOKLTE: "<=", parsing.TOKGT: ">", parsing.TOKGTE: ">="}
	return jinja.Compare(symbols[operator], a, b)
}

func flatten(v value.Value) value.Value {
	if !jinja.IsList(v) {
		return nil
	}
	flat := jinja.NewList()
	for _, item := range jinja.Items(v) {
		if jinja.IsList(item) {
			flat.Append(jinja.Items(item)...)
		} else {
			flat.Append(item)
		}
	}
	return flat
}

func values(d *jinja.Dict) *jinja.List {
	list := jinja.NewList()
	for _, v := range d.All() {
		list.Append(v)
	}
	return list
}

func (q *query) project(n parsing.ASTNode, over value.Value) value.Value {
	if !jinja.IsList(over) {
		return nil
	}
	results := jinja.NewList()
	for _, item := range jinja.Items(over) {
		if n.NodeType == parsing.ASTFilterProjection && !isTrue(q.eval(n.Children[2], item)) {
			continue
		}
		if result := q.eval(n.Children[1], item); result != nil {
			results.Append(result)
		}
	}
	return results
}

func (q *query) selectSeveral(n parsing.ASTNode, v value.Value) value.Value {
	if v == nil {
		return nil
	}
	if n.NodeType == parsing.ASTMultiSelectHash {
		d := jinja.NewDict()
		for _, pair := range n.Children {
			d.Set(pair.Value, q.eval(pair.Children[0], v))
		}
		return d
	}
	list := jinja.NewList()
	for _, child := range n.Children {
		list.Append(q.eval(child, v))
	}
	return list
}
