// Package source reads a project's YAML and JSON into values that know where they were written.
package source

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// maxAliasedValues bounds what aliases may expand to, against documents that double at each level.
const maxAliasedValues = 5_000_000

// ParseYAML reads one document as plain data, in which no string is a template.
func ParseYAML(text, name string) (value.Value, error) {
	return (&composer{file: name}).one(text)
}

// ParseAllYAML is ParseYAML for a stream of documents.
func ParseAllYAML(text, name string) ([]value.Value, error) {
	return (&composer{file: name}).all(text, false)
}

// A composer turns nodes into values.
type composer struct {
	file      string
	trusted   bool // strings with markup become templates
	encrypted func(ciphertext string, pos fault.Pos) value.Value
	duplicate func(key value.Value, pos fault.Pos) error

	anchored map[*yaml.Node]*anchored
	values   int // made so far, with aliases expanded
	aliased  int
}

type anchored struct {
	value    value.Value
	size     int
	complete bool
}

func (c *composer) one(text string) (value.Value, error) {
	documents, err := c.all(text, true)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return documents[0], nil
}

func (c *composer) all(text string, single bool) ([]value.Value, error) {
	for tries := 0; ; tries++ {
		fresh := *c
		documents, err := fresh.documents(text, single)
		if _, isSyntax := errors.AsType[*yaml.LoadError](err); !isSyntax {
			return documents, err
		}
		respelt, ok := respell(text, err)
		if !ok || tries == maxRespellings {
			return nil, Explain(err, text, c.file)
		}
		text = respelt
	}
}

func (c *composer) documents(text string, single bool) ([]value.Value, error) {
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithUniqueKeys(false))
	if err != nil {
		return nil, err
	}
	var documents []value.Value
	for {
		var node yaml.Node
		if err := loader.Load(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if single && len(documents) > 0 {
			return nil, fault.At(c.pos(&node), "YAML parsing failed: expected a single document, but found another")
		}
		document, err := c.compose(&node, 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// Explain places an error of the YAML parser in its file, and hints at the usual causes.
func Explain(err error, text, file string) *fault.Error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fault.At(fault.Pos{File: file}, "YAML parsing failed: %w", err)
	}
	pos := fault.Pos{File: file, Line: syntax.Mark.Line, Column: syntax.Mark.Column}
	located := fault.At(pos, "YAML parsing failed: %s", syntax.Message)
	switch line := Line(text, pos.Line); {
	case !utf8.ValidString(text):
		located.Pos.Line, located.Hint = firstInvalidLine(text), "save the file as UTF-8"
	case strings.Contains(line, "\t"):
		located.Hint = "YAML is indented with spaces; this line has a tab"
	case strings.Contains(line+Line(text, pos.Line-1), "\u00A0"):
		located.Hint = "this line or the one before has a no-break space (U+00A0), which YAML does not take for a space"
	case strings.Contains(line, ": {{") || strings.Contains(line, "- {{"):
		located.Hint = quoteHint
	case strings.Count(line, ": ") > 1:
		located.Hint = "a value with a colon and a space in it must be quoted"
	}
	return located
}

const quoteHint = `a value that starts with {{ must be quoted whole: "{{ name }}"`

func (c *composer) pos(node *yaml.Node) fault.Pos {
	return fault.Pos{File: c.file, Line: node.Line, Column: node.Column}
}

func (c *composer) compose(node *yaml.Node, depth int) (value.Value, error) {
	if depth > value.MaxDepth {
		return nil, fault.At(c.pos(node), "YAML is nested more than %d deep", value.MaxDepth)
	}
	if node.Kind == yaml.AliasNode {
		return c.alias(node)
	}
	if node.Anchor == "" {
		return c.build(node, depth)
	}
	if c.anchored == nil {
		c.anchored = map[*yaml.Node]*anchored{}
	}
	target, before := &anchored{}, c.values
	c.anchored[node] = target
	v, err := c.build(node, depth)
	*target = anchored{value: v, size: c.values - before, complete: true}
	return v, err
}

func (c *composer) alias(node *yaml.Node) (value.Value, error) {
	target := c.anchored[node.Alias]
	if target == nil || !target.complete {
		return nil, fault.At(c.pos(node), "the alias *%s is inside what it refers to", node.Value)
	}
	c.values += target.size
	c.aliased += target.size
	if c.aliased > maxAliasedValues {
		return nil, fault.At(c.pos(node), "YAML aliases expand to more than %d values", maxAliasedValues)
	}
	return target.value, nil
}

func explicitTag(node *yaml.Node) string {
	if node.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return node.Tag
}

func (c *composer) build(node *yaml.Node, depth int) (value.Value, error) {
	c.values++
	tag := explicitTag(node)
	if tag == "!unsafe" {
		defer func(trusted bool) { c.trusted = trusted }(c.trusted)
		c.trusted, tag = false, ""
	}
	switch {
	case node.Kind == yaml.DocumentNode && len(node.Content) == 1:
		return c.compose(node.Content[0], depth)
	case node.Kind == yaml.ScalarNode:
		v, err := c.scalar(node, tag)
		return v, fault.Locate(c.pos(node), err)
	case node.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		return c.list(node, depth)
	case node.Kind == yaml.SequenceNode && (tag == "!!omap" || tag == "!!pairs"):
		return c.pairs(node, depth)
	case node.Kind == yaml.MappingNode && (tag == "" || tag == "!!map"):
		return c.dict(node, depth)
	case node.Kind == yaml.MappingNode && tag == "!!set":
		members, err := c.dict(node, depth)
		set := value.NewSet()
		for key := range members.All() {
			set.Append(key)
		}
		return set, err
	case tag == "":
		return nil, nil
	}
	return nil, fault.At(c.pos(node), "YAML parsing failed: the tag %s is not known", tag)
}

func (c *composer) scalar(node *yaml.Node, tag string) (value.Value, error) {
	const quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	switch tag {
	case "", "!":
		if node.Style&quoted != 0 {
			return c.text(node), nil
		}
		v, err := plainScalar(node.Value)
		if _, isText := v.(string); isText {
			return c.text(node), nil
		}
		return v, err
	case "!!str", "!!python/unicode":
		return c.text(node), nil
	case "!!int":
		return parseInt(node.Value)
	case "!!float":
		if f, _ := plainScalar(node.Value); value.TypeName(f) == "float" {
			return f, nil
		}
		return parseFloat(node.Value)
	case "!!bool", "!!timestamp":
		return plainScalar(node.Value)
	case "!!null":
		return nil, nil
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), ""))
		return value.Bytes(data), err
	case "!vault", "!vault-encrypted":
		if c.encrypted != nil {
			return c.encrypted(node.Value, c.pos(node)), nil
		}
	}
	return nil, fmt.Errorf("YAML parsing failed: the tag %s is not known", tag)
}

func (c *composer) text(node *yaml.Node) value.Value {
	if !c.trusted {
		return node.Value
	}
	return value.Trusted(node.Value, c.pos(node))
}

func (c *composer) list(node *yaml.Node, depth int) (*value.List, error) {
	list := value.NewList()
	for _, child := range node.Content {
		item, err := c.compose(child, depth+1)
		if err != nil {
			return nil, err
		}
		list.AppendAt(item, c.pos(child))
	}
	return list, nil
}

func (c *composer) pairs(node *yaml.Node, depth int) (value.Value, error) {
	items, err := c.list(node, depth)
	pairs := value.NewList()
	for i, item := range items.All() {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, fault.At(items.Pos(i), "YAML parsing failed: expected one key and its value")
		}
		for key, v := range pair.All() {
			pairs.Append(value.Tuple{key, v})
		}
	}
	return pairs, err
}

func (c *composer) dict(node *yaml.Node, depth int) (*value.Dict, error) {
	own := value.NewDict()
	var merged *value.Dict
	origins := make([]value.Origin, len(node.Content)/2)
	for i := range origins {
		keyNode, valueNode := node.Content[2*i], node.Content[2*i+1]
		origins[i] = value.Origin{Key: c.pos(keyNode), Value: c.pos(valueNode)}
		key, err := c.key(keyNode, depth)
		if err != nil {
			return nil, err
		}
		v, err := c.compose(valueNode, depth+1)
		if err != nil {
			return nil, err
		}
		if key == "<<" && keyNode.Style == 0 {
			merged, err = merge(merged, v)
			if err != nil {
				return nil, fault.Locate(origins[i].Value, err)
			}
			continue
		}
		size := own.Len()
		own.SetAt(key, v, &origins[i])
		if own.Len() == size && c.duplicate != nil {
			if err := c.duplicate(key, origins[i].Key); err != nil {
				return nil, err
			}
		}
	}
	if merged == nil {
		return own, nil
	}
	merged.Update(own)
	return merged, nil
}

func (c *composer) key(node *yaml.Node, depth int) (value.Value, error) {
	key, err := c.compose(node, depth+1)
	switch key := key.(type) {
	case *value.Template:
		return key.Text, nil
	case *value.Dict, *value.List:
		return nil, fault.At(c.pos(node), "YAML parsing failed: a mapping or list cannot be a key").WithHint(quoteHint)
	}
	return key, err
}

// merge adds what a << key names. Of several mappings, the first wins.
func merge(into *value.Dict, from value.Value) (*value.Dict, error) {
	into = into.Copy()
	sources := []value.Value{from}
	if list, ok := from.(*value.List); ok {
		sources = list.Items()
	}
	for i := len(sources) - 1; i >= 0; i-- {
		source, ok := sources[i].(*value.Dict)
		if !ok {
			return nil, errors.New("YAML parsing failed: << needs a mapping or a list of mappings")
		}
		into.Update(source)
	}
	return into, nil
}
