// Package conftree reads a device's configuration as a tree of lines, and works out which lines to send.
package conftree

import (
	"regexp"
	"slices"
	"strings"
)

// A Node is a line and those indented under it. The root has no text.
type Node struct {
	Text     string
	Children []*Node

	byText map[string]*Node
}

// Parse reads configuration text, without comments, headers and lines that match ignore.
func Parse(text string, ignore ...*regexp.Regexp) *Node {
	type level struct {
		node   *Node
		indent int
	}
	root := &Node{}
	stack := []level{{root, -1}}
	for raw := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line := strings.TrimSpace(raw)
		if isNoise(line) || slices.ContainsFunc(ignore, func(re *regexp.Regexp) bool { return re.MatchString(line) }) {
			continue
		}
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		for stack[len(stack)-1].indent >= indent {
			stack = stack[:len(stack)-1]
		}
		stack = append(stack, level{stack[len(stack)-1].node.Add(line), indent})
	}
	return root
}

func isNoise(line string) bool {
	if strings.HasPrefix(line, "Using ") && strings.Contains(line, " out of ") {
		return true
	}
	return line == "" || line == "end" || line[0] == '!' || line[0] == '#' ||
		strings.HasPrefix(line, "Building configuration") || strings.HasPrefix(line, "Current configuration")
}

// Add appends a child.
func (n *Node) Add(text string) *Node {
	child := &Node{Text: text}
	n.Children = append(n.Children, child)
	n.byText = nil
	return child
}

// Remove takes away the children that match, and reports whether there were any.
func (n *Node) Remove(matches func(*Node) bool) bool {
	before := len(n.Children)
	n.Children = slices.DeleteFunc(n.Children, matches)
	n.byText = nil
	return len(n.Children) < before
}

// Child returns the child with exactly this text, or nil. A nil node has none.
func (n *Node) Child(text string) *Node {
	if n == nil {
		return nil
	}
	if n.byText == nil {
		n.byText = make(map[string]*Node, len(n.Children))
		for _, child := range slices.Backward(n.Children) {
			n.byText[child.Text] = child
		}
	}
	return n.byText[text]
}

func (n *Node) children() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Lines returns every line under the node, parents first.
func (n *Node) Lines() (lines []string) {
	for _, child := range n.Children {
		lines = append(append(lines, child.Text), child.Lines()...)
	}
	return lines
}

func (n *Node) String() string {
	var out strings.Builder
	for _, child := range n.Children {
		out.WriteString(child.Text + "\n")
		for line := range strings.Lines(child.String()) {
			out.WriteString(" " + line)
		}
	}
	return out.String()
}

// CutBanners takes the banners out of configuration text, and returns them by their command.
func CutBanners(text string) (rest string, names []string, banners map[string]string) {
	var out strings.Builder
	banners = map[string]string{}
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		line, after, _ := strings.Cut(text, "\n")
		if words := strings.Fields(line); len(words) >= 3 && strings.HasPrefix(line, "banner ") {
			delimiter := words[2][:1]
			if strings.HasPrefix(words[2], "^C") {
				delimiter = "^C"
			}
			_, opened, _ := strings.Cut(text[strings.Index(text, words[1])+len(words[1]):], delimiter)
			body, tail, closed := strings.Cut(opened, delimiter)
			isDelimiter := delimiter == "^C" || !isLetter(delimiter[0])
			if closed && isDelimiter {
				name := "banner " + words[1]
				names, banners[name], text = append(names, name), strings.Trim(body, "\n"), tail
				continue
			}
		}
		out.WriteString(line + "\n")
		text = after
	}
	return out.String(), names, banners
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// Indent returns lines that were taken from the tree, in its order, each indented to its depth there.
func (n *Node) Indent(lines []string) (indented []string) {
	for whole := range strings.Lines(n.String()) {
		if len(lines) > 0 && strings.TrimSpace(whole) == lines[0] {
			indented = append(indented, strings.TrimRight(whole, "\n"))
			lines = lines[1:]
		}
	}
	return indented
}
