// Package strict reads a YAML file into a struct, by its json tags. It refuses unknown fields,
// keeps text as written (a version 1.10 is not 1.1), and collects every mistake with its line.
package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

const (
	maxFileSize = 16 << 20
	maxValues   = 2_000_000 // with aliases expanded
	maxMerges   = 32        // merge keys within merge keys
)

// Unsupported is the type of a field that the format has and fixpoint refuses by name.
type Unsupported struct{}

// Mappable is a list that may also be written as a mapping, which is read into a struct before done is called.
type Mappable interface {
	AsMapping() (into any, done func())
}

// A Doc is a file that has been read. Its values are named by paths such as rollout.waves[0].name.
type Doc struct {
	File     string
	mistakes *Mistakes
	places   map[string]fault.Pos
	broken   map[string]bool
	values   int
}

// ReadFile is os.ReadFile with a limit.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return text, err
}

// Parse fills target from text. It returns nil if the text is no YAML mapping at all.
func Parse(text []byte, file string, target any, mistakes *Mistakes) *Doc {
	d := &Doc{File: file, mistakes: mistakes, places: map[string]fault.Pos{"": {File: file, Line: 1}}, broken: map[string]bool{}}
	var root, second yaml.Node
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithUniqueKeys(false))
	if err == nil {
		err = loader.Load(&root)
	}
	if err == nil {
		err = loader.Load(&second)
		if err == nil && len(second.Content) > 0 && !isNull(second.Content[0]) {
			mistakes.At(d.pos(&second), "expected one YAML document, but found another")
			return nil
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		mistakes.add(source.Explain(err, source.Text(text), file))
		return nil
	}
	if len(root.Content) > 0 {
		d.decode(root.Content[0], reflect.ValueOf(target).Elem(), "")
	}
	if d.values > maxValues {
		mistakes.At(fault.Pos{File: file}, "the file has more than %d values once its aliases are expanded", maxValues)
		return nil
	} else if d.broken[""] {
		return nil
	}
	return d
}

// Has reports whether the file gives path a value.
func (d *Doc) Has(path string) bool {
	_, ok := d.places[path]
	return ok
}

// Pos returns where path was written or, failing that, the nearest thing around it.
func (d *Doc) Pos(path string) fault.Pos {
	for !d.Has(path) {
		path = Parent(path)
	}
	return d.places[path]
}

// Parent returns the path of what holds path.
func Parent(path string) string { return path[:max(strings.LastIndexAny(path, ".["), 0)] }

// Refuse notes a mistake at path, unless the value there could not even be read.
func (d *Doc) Refuse(path, format string, args ...any) {
	for outer := path; outer != ""; outer = Parent(outer) {
		if d.broken[outer] {
			return
		}
	}
	d.mistakes.At(d.Pos(path), format, args...)
}

func (d *Doc) pos(node *yaml.Node) fault.Pos {
	return fault.Pos{File: d.File, Line: node.Line, Column: node.Column}
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (d *Doc) decode(node *yaml.Node, into reflect.Value, path string) {
	node = followAlias(node)
	d.values++
	if isNull(node) || d.values > maxValues {
		return
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if list, ok := into.Addr().Interface().(Mappable); ok && node.Kind == yaml.MappingNode {
		other, done := list.AsMapping()
		defer done()
		into = reflect.ValueOf(other).Elem()
	}
	wanted := ""
	kind := into.Kind()
	hasKeys := kind == reflect.Struct || kind == reflect.Map
	switch {
	case into.Type() == reflect.TypeFor[YAML]():
		wanted = d.keepYAML(node, into)
	case hasKeys && node.Kind != yaml.MappingNode:
		wanted = "a mapping"
	case hasKeys:
		d.mapping(node, into, path, map[string]bool{}, 0)
	case kind == reflect.Slice && node.Kind != yaml.SequenceNode:
		wanted = "a list"
	case kind == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
		for i := 0; i < len(node.Content) && d.values <= maxValues; i++ {
			item := fmt.Sprintf("%s[%d]", path, i)
			d.places[item] = d.pos(node.Content[i])
			d.decode(node.Content[i], into.Index(i), item)
		}
	case node.Kind != yaml.ScalarNode:
		wanted = "a single value"
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		wanted = "a value without the tag " + node.ShortTag()
	default:
		wanted = setScalar(node.Value, into)
	}
	if wanted != "" {
		d.broken[path] = true
		if path == "" {
			path = "the file"
		}
		d.mistakes.At(d.pos(node), "%s must be %s", path, wanted)
	}
}

// setScalar returns what was wanted, if text is not that.
func setScalar(text string, into reflect.Value) (wanted string) {
	switch into.Interface().(type) {
	case time.Duration:
		length, err := time.ParseDuration(text)
		if err != nil || length < 0 {
			return "a length of time such as 30s or 1h30m"
		}
		into.SetInt(int64(length))
	case int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return "a whole number"
		}
		into.SetInt(int64(n))
	case float64:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return "a number"
		}
		into.SetFloat(n)
	case bool:
		b, ok := value.Bool(text)
		if !ok {
			return "true or false"
		}
		into.SetBool(b)
	default:
		into.SetString(text)
	}
	return ""
}

// mapping reads a mapping's own entries, then those of its merge keys that are not yet taken.
func (d *Doc) mapping(node *yaml.Node, into reflect.Value, path string, taken map[string]bool, depth int) {
	var merged []*yaml.Node
	for i := 0; i+1 < len(node.Content) && d.values <= maxValues; i += 2 {
		key, content := followAlias(node.Content[i]), followAlias(node.Content[i+1])
		d.values++
		switch {
		case key.Value == "<<" && content.Kind == yaml.SequenceNode:
			merged = append(merged, content.Content...)
		case key.Value == "<<":
			merged = append(merged, content)
		case key.Kind != yaml.ScalarNode:
			d.mistakes.At(d.pos(key), "a key must be a single value")
		case !taken[key.Value]:
			taken[key.Value] = true
			d.entry(key, content, into, path)
		case depth == 0:
			d.mistakes.At(d.pos(key), "%q is given twice", key.Value)
		}
	}
	for _, other := range merged {
		other = followAlias(other)
		if other.Kind != yaml.MappingNode || depth >= maxMerges {
			d.mistakes.At(d.pos(other), "<< must name a mapping that does not hold itself")
			return
		}
		d.mapping(other, into, path, taken, depth+1)
	}
}

func (d *Doc) entry(key, content *yaml.Node, into reflect.Value, outer string) {
	path := strings.TrimPrefix(outer+"."+key.Value, ".")
	d.places[path] = d.pos(key)
	if into.Kind() == reflect.Map {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		item := reflect.New(into.Type().Elem()).Elem()
		d.decode(content, item, path)
		into.SetMapIndex(reflect.ValueOf(key.Value), item)
		return
	}
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = into.FieldByIndex(field.Index)
		}
	}
	switch field, known := fields[key.Value]; {
	case !known:
		d.mistakes.add(fault.At(d.pos(key), "unknown field %s", path).WithHint(fault.DidYouMean(key.Value, slices.Sorted(maps.Keys(fields)))))
	case field.Type() == reflect.TypeFor[Unsupported]():
		d.mistakes.At(d.pos(key), "%s is not supported by fixpoint", path)
	default:
		d.decode(content, field, path)
	}
}
