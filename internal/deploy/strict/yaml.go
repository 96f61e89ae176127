package strict

import (
	"reflect"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/load/source"
)

// YAML is the type of a field that keeps a mapping as text, for Ansible's loader to give it meaning.
type YAML string

const maxDepth = 100

// keepYAML returns what was wanted, if node is not that.
func (d *Doc) keepYAML(node *yaml.Node, into reflect.Value) (wanted string) {
	if node.Kind != yaml.MappingNode {
		return "a mapping"
	}
	whole := d.withoutAliases(node, 0)
	if whole == nil {
		return "a mapping that does not hold itself"
	}
	text, err := yaml.Marshal(whole)
	if err == nil {
		_, err = source.ParseYAML(string(text), d.File)
	}
	if err != nil {
		return "a mapping of variables: " + err.Error()
	}
	into.SetString(string(text))
	return ""
}

// withoutAliases returns a copy that can stand alone, or nil if that would be too deep or too large.
func (d *Doc) withoutAliases(node *yaml.Node, depth int) *yaml.Node {
	d.values++
	if depth > maxDepth || d.values > maxValues {
		return nil
	}
	node = followAlias(node)
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		child = d.withoutAliases(child, depth+1)
		if child == nil {
			return nil
		}
		copied.Content = append(copied.Content, child)
	}
	return copied
}
