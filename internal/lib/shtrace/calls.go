package shtrace

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (t *tracer) call(c *syntax.CallExpr) Truth {
	for _, assignment := range c.Assigns {
		if len(c.Args) == 0 {
			t.assignNode(assignment)
		} else {
			t.world.Touch(t.text(assignment.Value).text)
		}
	}
	words, known := t.fields(c.Args)
	if len(words) == 0 {
		return Maybe
	}
	if body := t.functions[words[0]]; body != nil {
		return t.callFunction(body, words[1:], known)
	}
	if status, ok := t.builtin(words, known); ok {
		return status
	}
	if t.sourced && t.world.Locate(words[0]) == "" {
		defer t.forgetAll()
	}
	return t.world.Run(Command{Words: words, Certain: known && t.reached() == Yes, Captured: t.captured})
}

func (t *tracer) define(c *syntax.FuncDecl) {
	if c.Name == nil {
		return
	}
	body := c.Body
	if t.reached() != Yes { // either may run
		either := &syntax.WhileClause{Do: []*syntax.Stmt{body}}
		if earlier := t.functions[c.Name.Value]; earlier != nil {
			either.Do = append(either.Do, earlier)
		}
		body = &syntax.Stmt{Cmd: either}
	}
	t.functions[c.Name.Value] = body
}

func (t *tracer) callFunction(body *syntax.Stmt, args []string, known bool) Truth {
	outer := t.state
	t.args = args
	t.shadowed = map[string]variable{}
	if !known {
		t.world.Touch(strings.Join(args, " "))
		t.args = nil
	}
	status := t.statement(body)
	if t.returned != outer.returned {
		status = Maybe
	}
	maps.Copy(t.variables, t.shadowed)
	t.args = outer.args
	t.shadowed = outer.shadowed
	t.returned = outer.returned
	return status
}

// builtin follows the commands that are the shell's own.
func (t *tracer) builtin(words []string, known bool) (status Truth, ok bool) {
	args := words[1:]
	switch words[0] {
	case ":", "true":
		return Yes, true
	case "false":
		return No, true
	case "[", "test":
		if words[0] == "[" && len(args) > 0 {
			args = args[:len(args)-1]
		}
		if known {
			return t.test(args), true
		}
	case "exit":
		t.exit(args, known)
	case "exec":
		if len(args) > 0 {
			t.world.Run(Command{Words: args})
			t.exited = max(t.exited, t.reached())
		}
	case "return":
		t.returned = max(t.returned, t.reached())
	case "break", "continue":
		t.jumped = Maybe
	case "set", "shift":
		isOption := func(word string) bool { return word != "--" && strings.IndexAny(word, "-+") == 0 }
		if len(args) == 0 || !isOption(args[0]) || slices.Contains(args, "--") {
			t.world.Touch(strings.Join(slices.Concat(args, t.args), " "))
			t.args = nil
		}
	case "read", "unset", "getopts":
		for _, name := range args {
			t.assign(name, variable{text: unknownText})
		}
	case ".", "source":
		t.sourced = true
		t.forgetAll()
	case "eval":
		t.forgetAll()
		return Maybe, false
	default:
		return Maybe, false
	}
	return Maybe, true
}

func (t *tracer) exit(args []string, known bool) {
	fails := t.status == No
	if len(args) > 0 {
		fails = args[0] != "0" && (known || args[0] == failedStatus)
	}
	if !fails {
		t.exited = max(t.exited, t.reached())
	} else if t.reached() == Yes {
		t.exited = Maybe
	}
}

func (t *tracer) test(args []string) Truth {
	for _, joint := range []string{"-o", "-a"} {
		if at := slices.Index(args, joint); len(args) > 3 && at > 0 && !slices.Contains(args, "(") {
			left, right := t.test(args[:at]), t.test(args[at+1:])
			if joint == "-o" {
				return max(left, right)
			}
			return min(left, right)
		}
	}
	switch {
	case len(args) < 2:
		return Is(len(args) == 1 && args[0] != "")
	case len(args) == 3 && (args[1] == "=" || args[1] == "!="):
		return Is((args[0] == args[2]) == (args[1] == "="))
	case slices.Contains(args, "("):
	case args[0] == "!":
		return t.test(args[1:]).not()
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return Is((args[1] == "") == (args[0] == "-z"))
	case len(args) == 2:
		return t.world.Test(args[0], args[1])
	}
	return Maybe
}
