// Package shtrace follows a shell script without running it. It tells which programs the script is
// sure to run, which it may run, and with what words, given what is known of the files that it tests.
//
// The script is taken to succeed: a branch that may end it with an error is one that is not taken.
package shtrace

import (
	"errors"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Truth is an answer that may be open. Of two, min is "and" and max is "or".
type Truth int

// The truths.
const (
	No Truth = iota
	Maybe
	Yes
)

// Is returns the Truth of what is known.
func Is(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

func (t Truth) not() Truth { return Yes - t }

// A Command is a program that the script may run.
type Command struct {
	// Words are expanded. A part that is not known is the last value that it may have had, or else a "$".
	Words []string
	// Certain says that it runs, and with just these words.
	Certain bool
	// Captured says that the script or another program reads its output.
	Captured bool
}

// A World is what a script runs in.
type World interface {
	// Run says whether a program succeeds.
	Run(Command) Truth
	// Test answers a test of a file, such as -d.
	Test(operator, path string) Truth
	// Locate returns the path of a program, or "" if none is known.
	Locate(program string) string
	// Touch is given text whose paths the script may alter in ways that are not followed.
	Touch(text string)
}

const (
	maxSteps = 50_000
	maxDepth = 100
)

// ErrTooLong means that a script was followed only in part.
var ErrTooLong = errors.New("the script takes too many steps to follow")

type tracer struct {
	world       World
	environment map[string]string
	state
	steps, depth int
	gaveUp       bool
}

// state is what a subshell has a copy of.
type state struct {
	variables map[string]variable
	functions map[string]*syntax.Stmt
	shadowed  map[string]variable // by the running function's locals
	args      []string            // nil if they are not known

	taken                    Truth // whether the branches so far are
	exited, returned, jumped Truth
	status                   Truth // whether the last command has succeeded
	captured                 bool
	inLoop                   bool
	sourced                  bool // so there may be functions that have not been seen
}

// Follow goes through a script. Variables that neither it nor environment sets are not known.
func Follow(script string, args []string, environment map[string]string, world World) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	t := &tracer{world: world, environment: environment}
	t.state = state{variables: map[string]variable{}, functions: map[string]*syntax.Stmt{}, args: append([]string{}, args...), taken: Yes}
	t.list(file.Stmts)
	if t.gaveUp {
		return ErrTooLong
	}
	return nil
}

// reached says whether the script comes to where it is being followed.
func (t *tracer) reached() Truth { return min(t.taken, max(t.exited, t.returned, t.jumped).not()) }

func (t *tracer) list(statements []*syntax.Stmt) Truth {
	status := Yes
	for _, statement := range statements {
		status = t.statement(statement)
	}
	return status
}

func (t *tracer) statement(s *syntax.Stmt) Truth {
	t.steps++
	t.gaveUp = t.gaveUp || t.steps > maxSteps || t.depth > maxDepth
	if t.gaveUp || t.reached() == No {
		return Maybe
	}
	t.depth++
	defer func() { t.depth-- }()
	for _, redirect := range s.Redirs {
		t.redirect(redirect)
	}
	status := Maybe
	if s.Background {
		t.subshell(func() Truth { return t.when(Maybe, func() Truth { return t.command(s.Cmd) }) })
	} else {
		status = t.command(s.Cmd)
	}
	if s.Negated {
		status = status.not()
	}
	t.status = status
	return status
}

func (t *tracer) redirect(r *syntax.Redirect) {
	if r.Op != syntax.RdrIn {
		t.world.Touch(t.text(r.Word).text)
	}
	if r.Hdoc != nil { // it may be a script
		t.world.Touch(t.text(r.Hdoc).text)
	}
}

func (t *tracer) command(command syntax.Command) Truth {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return t.call(c)
	case *syntax.Block:
		return t.list(c.Stmts)
	case *syntax.Subshell:
		return t.subshell(func() Truth { return t.list(c.Stmts) })
	case *syntax.BinaryCmd:
		return t.binary(c)
	case *syntax.IfClause:
		t.ifClause(c)
	case *syntax.CaseClause:
		t.caseClause(c)
	case *syntax.ForClause:
		t.forClause(c)
	case *syntax.FuncDecl:
		t.define(c)
	case *syntax.DeclClause:
		t.declare(c)
	case *syntax.WhileClause:
		t.repeat(c)
	default: // such as arithmetic, which may set any variable
		t.forgetAll()
		t.repeat(c)
	}
	return Maybe
}

// when follows a branch, unless it is not taken.
func (t *tracer) when(taken Truth, branch func() Truth) Truth {
	if taken == No {
		return Maybe
	}
	outer := t.taken
	t.taken = min(outer, taken)
	defer func() { t.taken = outer }()
	return branch()
}

func (t *tracer) subshell(body func() Truth) Truth {
	outer := t.state
	t.variables = maps.Clone(t.variables)
	t.functions = maps.Clone(t.functions)
	t.shadowed = nil
	status := body()
	if t.exited != outer.exited || t.returned != outer.returned {
		status = Maybe
	}
	t.state = outer
	return status
}

func (t *tracer) capture(statements ...*syntax.Stmt) {
	t.subshell(func() Truth {
		t.captured = true
		return t.list(statements)
	})
}

func (t *tracer) binary(c *syntax.BinaryCmd) Truth {
	if c.Op != syntax.AndStmt && c.Op != syntax.OrStmt {
		t.capture(c.X)
		t.subshell(func() Truth { return t.statement(c.Y) })
		return Maybe
	}
	left := t.statement(c.X)
	right := func() Truth { return t.statement(c.Y) }
	t.status = Is(c.Op == syntax.AndStmt) // as it is if the right side runs
	if c.Op == syntax.AndStmt {
		return min(left, t.when(left, right))
	}
	return max(left, t.when(left.not(), right))
}

func (t *tracer) ifClause(c *syntax.IfClause) Truth {
	holds := t.list(c.Cond)
	t.when(holds, func() Truth { return t.list(c.Then) })
	if c.Else != nil {
		t.when(holds.not(), func() Truth { return t.ifClause(c.Else) })
	}
	return Maybe
}

func (t *tracer) caseClause(c *syntax.CaseClause) {
	subject := t.text(c.Word)
	open := Yes
	for _, item := range c.Items {
		if item.Op != syntax.Break { // it goes on into the next
			t.repeat(c)
			return
		}
		matches := No
		for _, pattern := range item.Patterns {
			matches = max(matches, t.matches(subject, pattern))
		}
		t.when(min(open, matches), func() Truth { return t.list(item.Stmts) })
		open = min(open, matches.not())
	}
}

func (t *tracer) forClause(c *syntax.ForClause) {
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		t.forgetAll()
		t.repeat(c)
		return
	}
	items, known := t.args, t.args != nil
	if over.InPos.IsValid() {
		items, known = t.fields(over.Items)
	}
	if !known {
		items = append([]string{unknownText}, append(items, unknownText)...)
	}
	t.loop(func() {
		for _, item := range items {
			t.when(max(Is(known), Maybe), func() Truth {
				t.assign(over.Name.Value, variable{item, known})
				return t.list(c.Do)
			})
		}
	})
}

// repeat follows the statements in a node as if each may run any number of times. The second turn
// has forgotten what the first may have set.
func (t *tracer) repeat(node syntax.Node) {
	t.loop(func() {
		for range 2 {
			syntax.Walk(node, func(inner syntax.Node) bool {
				statement, ok := inner.(*syntax.Stmt)
				if ok {
					t.when(Maybe, func() Truth { return t.statement(statement) })
				}
				return !ok
			})
		}
	})
}

func (t *tracer) loop(body func()) {
	nested := t.inLoop
	t.inLoop = true
	body()
	t.inLoop = nested
	if !nested { // a break may leave several
		t.jumped = No
	}
}
