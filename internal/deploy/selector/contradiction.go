package selector

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

// maxSteps bounds the search for a value. Past it, the conditions are taken to be possible.
const maxSteps = 200_000

// Contradiction returns a label for which no value meets all the conditions, or "".
//
// It looks for such a value by running the conditions' patterns side by side as automata, breadth
// first, on one character from each class that they can tell apart. There are only so many states
// that they can be in together, so the search ends.
func (s Selector) Contradiction() (label string) {
	for i, c := range s {
		if !s[:i].Names(c.label) && !s.on(c.label).canHold() {
			return c.label
		}
	}
	return ""
}

// A state is where each automaton stands after some text.
type state struct {
	last    rune       // the text's last character, or -1, for ^ and \b
	threads [][]uint32 // by automaton
}

func (s Selector) canHold() bool {
	programs := make([]*syntax.Prog, len(s))
	start := state{last: -1}
	for i, c := range s {
		parsed, _ := syntax.Parse(c.pattern.String(), syntax.Perl) // it has compiled before
		programs[i], _ = syntax.Compile(parsed.Simplify())
		start.threads = append(start.threads, []uint32{uint32(programs[i].Start)})
	}
	characters := alphabet(programs)
	seen := map[string]bool{}
	steps := 0
	for queue := []state{start}; len(queue) > 0; queue = queue[1:] {
		steps += len(characters) * len(programs)
		if steps > maxSteps || s.holdsAt(programs, queue[0]) {
			return true
		}
		for _, character := range characters {
			next := queue[0].after(programs, character)
			key := fmt.Sprint(syntax.EmptyOpContext(character, -1), next.threads)
			if !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
	return false
}

// holdsAt reports whether the conditions hold if the text ends here.
func (s Selector) holdsAt(programs []*syntax.Prog, at state) bool {
	for i, program := range programs {
		waiting := follow(program, at.threads[i], syntax.EmptyOpContext(at.last, -1))
		matched := slices.ContainsFunc(waiting, func(inst *syntax.Inst) bool { return inst.Op == syntax.InstMatch })
		if matched == s[i].negated {
			return false
		}
	}
	return true
}

func (at state) after(programs []*syntax.Prog, character rune) state {
	next := state{last: character}
	for i, program := range programs {
		var threads []uint32
		for _, inst := range follow(program, at.threads[i], syntax.EmptyOpContext(at.last, character)) {
			if inst.Op != syntax.InstMatch && inst.MatchRune(character) {
				threads = append(threads, inst.Out)
			}
		}
		slices.Sort(threads)
		next.threads = append(next.threads, slices.Compact(threads))
	}
	return next
}

// follow takes every step that reads no character, and returns the instructions at which that ends.
func follow(program *syntax.Prog, threads []uint32, context syntax.EmptyOp) (waiting []*syntax.Inst) {
	seen := map[uint32]bool{}
	for queue := slices.Clone(threads); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		switch inst := &program.Inst[queue[0]]; inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			queue = append(queue, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			queue = append(queue, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				queue = append(queue, inst.Out)
			}
		default:
			waiting = append(waiting, inst)
		}
	}
	return waiting
}

// alphabet returns the characters at which some pattern's answer may change. It has a line break
// only if a pattern names one, or else k!~".*" would count as possible.
func alphabet(programs []*syntax.Prog) []rune {
	characters := []rune{0, '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	namesLineBreak := false
	for _, program := range programs {
		for _, inst := range program.Inst {
			namesLineBreak = namesLineBreak || slices.Contains(inst.Rune, '\n')
			for _, bound := range inst.Rune {
				characters = append(characters, bound, min(bound+1, unicode.MaxRune))
				for other := unicode.SimpleFold(bound); other != bound; other = unicode.SimpleFold(other) {
					characters = append(characters, other, other+1)
				}
			}
		}
	}
	if !namesLineBreak {
		characters = slices.DeleteFunc(characters, func(character rune) bool { return character == '\n' })
	}
	slices.Sort(characters)
	return slices.Compact(characters)
}
