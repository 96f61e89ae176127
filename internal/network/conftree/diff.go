package conftree

import (
	"slices"
	"strings"
)

// A Comparison says how wanted lines are held against the running ones.
type Comparison struct {
	Match   string // line, strict, exact or none
	Replace string // line, or block to send all of a block in which anything differs
	Depth   int    // how many levels are only the parents of what is compared
	// Complete says that the running configuration is whole, so that what it lacks is not set.
	Complete bool

	whole *Node // the running configuration
}

// Commands returns the lines to send, with their parents.
//
// What is known of abbreviations and defaults only ever decides that there is nothing to do. Once
// anything is missing, the lines are those that comparing text gives: leaving out the second of
// "shutdown" and "no shutdown" would do harm.
func (c Comparison) Commands(want, running *Node) []string {
	if c.Match == "none" {
		return want.Lines()
	}
	c.whole = running
	if len(c.missing(want, running, 0, true)) == 0 {
		return nil
	}
	return c.missing(want, running, 0, false)
}

// missing returns the wanted lines that running lacks. With anySpelling, abbreviations and defaults count as present.
func (c Comparison) missing(want, running *Node, depth int, anySpelling bool) (lines []string) {
	compared := depth >= c.Depth
	if compared && c.Match == "exact" && len(want.Children) != len(running.children()) {
		return want.Lines()
	}
	for i, line := range want.Children {
		var found *Node
		if compared && c.Match != "line" {
			found = running.childAt(i, line.Text, anySpelling)
		} else {
			found = running.Child(line.Text)
			if found == nil && anySpelling {
				found = running.Meaning(line.Text)
			}
		}
		mayBeDefault := anySpelling && c.Complete && c.Match == "line" && running != nil && len(line.Children) == 0
		if found == nil && mayBeDefault && holdsUnseen(line.Text, running, c.whole) {
			continue
		}
		inner := c.missing(line, found, depth+1, anySpelling)
		if len(inner) > 0 && c.Replace == "block" {
			inner = line.Lines()
		}
		if found == nil || len(inner) > 0 {
			lines = append(append(lines, line.Text), inner...)
		}
	}
	if compared && c.Match == "exact" && len(lines) > 0 {
		return want.Lines()
	}
	return lines
}

// Meaning returns the only child that text is another spelling of, or nil.
func (n *Node) Meaning(text string) (found *Node) {
	wanted := Canonical(text)
	for _, child := range n.children() {
		// Lines that differ only in spelling start alike.
		if wanted != "" && child.Text[0]|0x20 == wanted[0]|0x20 && Canonical(child.Text) == wanted {
			if found != nil {
				return nil
			}
			found = child
		}
	}
	return found
}

// childAt returns the child at a position if that is the line text, and otherwise nil.
func (n *Node) childAt(i int, text string, anySpelling bool) *Node {
	children := n.children()
	if i >= len(children) {
		return nil
	}
	respelt := anySpelling && Canonical(text) == Canonical(children[i].Text)
	if text == children[i].Text || respelt {
		return children[i]
	}
	return nil
}

// A Spelling is a line as it was sent, and as the device shows it.
type Spelling struct{ Sent, Shown string }

// Spellings finds the wanted lines that the configuration, read back, has in other words.
func Spellings(want, before, after *Node) (spellings []Spelling) {
	for _, line := range want.Children {
		found := after.Child(line.Text)
		if found == nil && !strings.HasPrefix(line.Text, "no ") {
			found = after.likeliest(line.Text, before)
			if found != nil {
				spellings = append(spellings, Spelling{line.Text, found.Text})
			}
		}
		if found != nil {
			spellings = append(spellings, Spellings(line, before.Child(found.Text), found)...)
		}
	}
	return spellings
}

// likeliest guesses which child a line became. It serves only for advice.
func (n *Node) likeliest(text string, before *Node) *Node {
	if found := n.Meaning(text); found != nil {
		return found
	}
	typed := strings.Fields(strings.ToLower(text))
	var best *Node
	bestScore := len(typed) / 2
	for _, child := range n.children() {
		shown, score := strings.Fields(strings.ToLower(child.Text)), 0
		if !strings.HasPrefix(shown[0], typed[0]) {
			continue
		}
		for _, word := range typed {
			if slices.ContainsFunc(shown, func(other string) bool { return strings.HasPrefix(other, word) }) {
				score++
			}
		}
		if isNew := before.Child(child.Text) == nil; isNew {
			score++
		} else if score < len(typed)-max(strings.Count(text, " 255."), len(typed)/5) { // a mask may have gone, or a port got its name
			continue
		}
		if score > bestScore {
			best, bestScore = child, score
		}
	}
	return best
}
