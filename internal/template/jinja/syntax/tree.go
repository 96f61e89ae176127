// Package syntax reads Jinja templates and expressions into trees.
package syntax

import "fmt"

// Options are the settings that change how a template is read. Start from Defaults.
type Options struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatementPrefix        string
	LineCommentPrefix          string
	Newline                    string // what every line ending in the template becomes
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	LiteralBackslashes         bool // in strings between the variable delimiters, a backslash is itself
	Do, LoopControls           bool // the extensions of those names
}

// Defaults returns Jinja's own settings.
func Defaults() Options {
	return Options{
		BlockStart: "{%", BlockEnd: "%}", VariableStart: "{{", VariableEnd: "}}",
		CommentStart: "{#", CommentEnd: "#}", Newline: "\n",
	}
}

// An Error is a mistake in a template's text.
type Error struct {
	Line int
	Msg  string
}

func (e *Error) Error() string { return e.Msg }

// failAt abandons reading; the entry points recover it.
func failAt(line int, format string, args ...any) {
	panic(&Error{Line: line, Msg: fmt.Sprintf(format, args...)})
}

// A Template is a parsed template. It never changes, so goroutines may share it.
type Template struct {
	Body   []Stmt
	Blocks map[string]*Block
}

// An Expr is a pointer to one of the expression types below.
type Expr any

// Expressions.
type (
	// A Literal is a constant.
	Literal struct{ Value any }
	// An Embedded is a string constant that itself looks like a template.
	Embedded struct{ Text string }
	// A Name reads, or as a target sets, a variable.
	Name struct {
		Name string
		Line int
	}
	// A List is [a, b].
	List struct{ Items []Expr }
	// A Tuple is (a, b).
	Tuple struct{ Items []Expr }
	// A Dict is {a: b}.
	Dict struct{ Keys, Values []Expr }
	// An Attribute is x.name.
	Attribute struct {
		Of   Expr
		Name string
	}
	// An Index is x[key].
	Index struct{ Of, Key Expr }
	// A Slice is x[start:stop:step]; parts left out are nil.
	Slice struct{ Of, Start, Stop, Step Expr }
	// A Unary is not, - or +.
	Unary struct {
		Op string
		Of Expr
	}
	// A Binary is arithmetic or ~.
	Binary struct {
		Op          string
		Left, Right Expr
	}
	// A Logic is and, or else or.
	Logic struct {
		And         bool
		Left, Right Expr
	}
	// A Compare is a chain such as a < b <= c, with one operand more than operators.
	Compare struct {
		Ops      []string
		Operands []Expr
	}
	// A Choice is a if test else b; Else may be nil.
	Choice struct{ Test, Then, Else Expr }
	// A Call is f(args).
	Call struct {
		Callee Expr
		Args
	}
	// A Filter is x | name(args), or x is name(args). In a filter block the innermost Of is nil.
	Filter struct {
		Of     Expr
		Name   string
		IsTest bool
		Args
	}
)

// Args are the arguments of a call, filter or test.
type Args struct {
	Positional []Expr
	Names      []string
	Named      []Expr
	Star       Expr
	DoubleStar Expr
	Line       int
}

// A Stmt is one statement, whose Node is a pointer to one of the types below.
type Stmt struct {
	Line int
	Node any
}

// Statements.
type (
	// Text is output as it is. It holds a string, boxed once.
	Text struct{ Text any }
	// Print outputs a value.
	Print struct{ Value Expr }
	// Do evaluates a value and drops it.
	Do struct{ Value Expr }
	// If chooses; an elif is an If alone in Else.
	If struct {
		Test       Expr
		Then, Else []Stmt
	}
	// For loops.
	For struct {
		Target, Over, Test Expr
		Recursive          bool
		Body, Else         []Stmt
	}
	// Jump is break or continue.
	Jump struct{ Break bool }
	// Set assigns a value.
	Set struct{ Target, Value Expr }
	// Capture renders Body through Filter, if any, into Target, or with no Target into the output.
	Capture struct {
		Target, Filter Expr
		Body           []Stmt
	}
	// With runs Body in a scope of its own.
	With struct {
		Targets, Values []Expr
		Body            []Stmt
	}
	// Autoescape turns HTML escaping on or off for Body.
	Autoescape struct {
		Enabled Expr
		Body    []Stmt
	}
	// A Macro defines a function. Defaults is as long as Params, with nil where there is none.
	Macro struct {
		Name                    string
		Params                  []string
		Defaults                []Expr
		Body                    []Stmt
		Varargs, Kwargs, Caller bool // the special names that Body uses
	}
	// A CallBlock calls a macro, passing its own body as caller.
	CallBlock struct {
		Call   *Call
		Caller *Macro
	}
	// A Block is a part that a child template may replace.
	Block struct {
		Name             string
		Scoped, Required bool
		Body             []Stmt
	}
	// Extends names the parent template.
	Extends struct{ Template Expr }
	// Include renders another template.
	Include struct {
		Template                   Expr
		IgnoreMissing, WithContext bool
	}
	// Import binds another template as a whole to As, or else its Names to Aliases.
	Import struct {
		Template       Expr
		As             string
		Names, Aliases []string
		WithContext    bool
	}
)
