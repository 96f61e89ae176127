// Package linediff makes the unified diffs that Python's difflib makes, in less time.
//
// Like difflib, it takes the longest run of lines that both texts have, the earliest if there are several, and
// goes on to either side of it. No run there can be longer, so the search may stop at the first that is as long.
// That keeps a file with a change on every other line from costing the square of its length.
package linediff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A run is so many lines that are the same from a line of each text on.
type run struct{ a, b, size int }

// A region is a part of both texts that is still to be searched.
type region struct {
	aFrom, aTo, bFrom, bTo int
	longest                int // no run in it is longer
}

type matcher struct {
	a, b   []string
	places map[string][]int // in b
}

func newMatcher(a, b []string) matcher {
	m := matcher{a, b, map[string][]int{}}
	for i, line := range b {
		m.places[line] = append(m.places[line], i)
	}
	const long = 200 // in a long text, a line that makes up over a hundredth starts no run
	for line, places := range m.places {
		if len(b) >= long && len(places) > len(b)/100+1 {
			delete(m.places, line)
		}
	}
	return m
}

func (m matcher) longestRun(in region) run {
	best := run{a: in.aFrom, b: in.bFrom}
	ending, next := map[int]int{}, map[int]int{} // the sizes of the runs that end at each line of b
	for i := in.aFrom; i < in.aTo && best.size < in.longest; i++ {
		places := m.places[m.a[i]]
		first, _ := slices.BinarySearch(places, in.bFrom)
		for _, j := range places[first:] {
			if j >= in.bTo {
				break
			}
			size := ending[j-1] + 1
			next[j] = size
			if size > best.size {
				best = run{i - size + 1, j - size + 1, size}
			}
		}
		ending, next = next, ending
		clear(next)
	}
	return best
}

// widen takes in the common lines on both sides of a run.
func (m matcher) widen(r run, in region) run {
	for r.a > in.aFrom && r.b > in.bFrom && m.a[r.a-1] == m.b[r.b-1] {
		r = run{r.a - 1, r.b - 1, r.size + 1}
	}
	for r.a+r.size < in.aTo && r.b+r.size < in.bTo && m.a[r.a+r.size] == m.b[r.b+r.size] {
		r.size++
	}
	return r
}

// runs returns what the texts share, in order, and last an empty run at their ends.
func (m matcher) runs() []run {
	var found []run
	for todo := []region{{0, len(m.a), 0, len(m.b), math.MaxInt}}; len(todo) > 0; {
		in := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		core := m.longestRun(in)
		if r := m.widen(core, in); r.size > 0 {
			found = append(found, r)
			todo = append(todo, region{in.aFrom, r.a, in.bFrom, r.b, core.size}, region{r.a + r.size, in.aTo, r.b + r.size, in.bTo, core.size})
		}
	}
	slices.SortFunc(found, func(x, y run) int { return cmp.Compare(x.a, y.a) })
	return append(found, run{len(m.a), len(m.b), 0})
}

// edits returns the regions between the runs.
func (m matcher) edits() (all []region) {
	var done run
	for _, r := range m.runs() {
		if r.a > done.a+done.size || r.b > done.b+done.size {
			all = append(all, region{aFrom: done.a + done.size, aTo: r.a, bFrom: done.b + done.size, bTo: r.b})
		}
		done = r
	}
	return all
}

// Unified returns the hunks that make b of a, with so many lines of context. Each line has its own line break.
func Unified(a, b []string, context int) string {
	var out strings.Builder
	for edits := newMatcher(a, b).edits(); len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].aFrom-edits[n-1].aTo <= 2*context {
			n++
		}
		writeHunk(&out, a, b, edits[:n], context)
		edits = edits[n:]
	}
	return out.String()
}

func writeHunk(out *strings.Builder, a, b []string, edits []region, context int) {
	write := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark + line)
		}
	}
	first, last := edits[0], edits[len(edits)-1]
	before, after := min(context, first.aFrom), min(context, len(a)-last.aTo)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(first.aFrom-before, last.aTo+after), span(first.bFrom-before, last.bTo+after))
	at := first.aFrom - before
	for _, edit := range edits {
		write(" ", a[at:edit.aFrom])
		write("-", a[edit.aFrom:edit.aTo])
		write("+", b[edit.bFrom:edit.bTo])
		at = edit.aTo
	}
	write(" ", a[at:at+after])
}

func span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprint(from, ",0")
	case 1:
		return fmt.Sprint(from + 1)
	}
	return fmt.Sprint(from+1, ",", to-from)
}
