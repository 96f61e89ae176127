// Package yamlout writes YAML byte for byte as PyYAML's safe dumper does on top of libyaml. The
// text lands in users' files, where any difference would count as a change.
package yamlout

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"fixpoint/internal/core/value"
)

// A Flow says which collections are written on one line, in brackets.
type Flow int

// PyYAML's default_flow_style.
const (
	Block      Flow = iota // False: none but the empty ones
	FlowLeaves             // None: those that hold only scalars
	FlowAll                // True
)

// A Style holds the options of yaml.dump. The zero style is
// yaml.dump(v, allow_unicode=True, sort_keys=False).
type Style struct {
	Indent        int // 2 unless from 2 to 9
	Width         int // 80 if zero; negative is unlimited
	Flow          Flow
	SortKeys      bool
	Scalars       byte // default_style: 0, or one of ' " | >
	LiteralLines  bool // strings of several lines are written with | where they can be
	ExplicitStart bool
	ExplicitEnd   bool
	Canonical     bool
	LineBreak     string // "\n" if empty
	Aliases       bool   // a list or dict that occurs twice, by identity, gets an anchor
}

// Encode writes v as one document.
func (s Style) Encode(v value.Value) (string, error) {
	b := builder{Style: s}
	root := b.node(v, 0)
	if b.err != nil {
		return "", b.err
	}
	return newEmitter(s).document(root), nil
}

// A node is a scalar, a sequence, or a mapping whose children alternate keys and values.
type node struct {
	tag      string // without its "!!"
	text     string
	style    byte
	children []*node
	flow     bool
	anchor   string
	written  bool
}

func (n *node) isScalar() bool { return n.tag != "seq" && n.tag != "map" }

type builder struct {
	Style
	seen    map[value.Value]*node
	anchors int
	err     error
}

func (b *builder) scalar(tag, text string) *node {
	return &node{tag: tag, text: text, style: b.Scalars}
}

func (b *builder) node(v value.Value, depth int) *node {
	if depth > value.MaxDepth {
		b.err = fmt.Errorf("nested more than %d deep", value.MaxDepth)
	}
	if b.err != nil {
		return &node{}
	}
	switch v := v.(type) {
	case nil:
		return b.scalar("null", "null")
	case bool:
		return b.scalar("bool", strings.ToLower(value.Str(v)))
	case int, *big.Int:
		return b.scalar("int", value.Str(v))
	case float64:
		return b.scalar("float", floatText(v))
	case value.Date, value.DateTime:
		return b.scalar("timestamp", value.Str(v))
	case string, *value.Template, value.Unknown:
		n := b.scalar("str", strings.ToValidUTF8(value.Str(v), string(utf8.RuneError)))
		if b.LiteralLines && strings.Contains(n.text, "\n") {
			n.style = '|'
		}
		return n
	case value.Bytes:
		return &node{tag: "binary", text: base64Lines(string(v)), style: '|'}
	case *value.Encrypted:
		return &node{tag: "!vault", text: v.Ciphertext, style: '|'}
	case value.Tuple:
		return b.collection("seq", nil, v, depth)
	case *value.List:
		return b.collection("seq", v, v.Items(), depth)
	case *value.Dict:
		return b.collection("map", v, b.entries(v), depth)
	}
	b.err = fmt.Errorf("cannot represent an object of type %s", value.TypeName(v))
	return &node{}
}

func (b *builder) collection(tag string, identity value.Value, members []value.Value, depth int) *node {
	if n := b.seen[identity]; n != nil {
		if n.anchor == "" {
			b.anchors++
			n.anchor = fmt.Sprintf("id%03d", b.anchors)
		}
		return n
	}
	n := &node{tag: tag, flow: b.Flow != Block}
	if b.Aliases && identity != nil {
		if b.seen == nil {
			b.seen = map[value.Value]*node{}
		}
		b.seen[identity] = n
	}
	for _, member := range members {
		child := b.node(member, depth+1)
		n.children = append(n.children, child)
		plainScalar := child.isScalar() && child.style == 0
		if b.Flow != FlowAll && !plainScalar {
			n.flow = false
		}
	}
	return n
}

// entries returns keys and values in turn. Keys that Python cannot compare keep their order.
func (b *builder) entries(d *value.Dict) []value.Value {
	pairs := make([][]value.Value, 0, d.Len())
	texts, numbers := 0, 0
	for key, v := range d.All() {
		pairs = append(pairs, []value.Value{key, v})
		if _, ok := value.Text(opened(key)); ok {
			texts++
		} else if _, ok := magnitude(key); ok {
			numbers++
		}
	}
	if b.SortKeys && max(texts, numbers) == len(pairs) {
		slices.SortStableFunc(pairs, func(p, q []value.Value) int {
			x, _ := magnitude(p[0])
			y, _ := magnitude(q[0])
			return cmp.Or(cmp.Compare(x, y), strings.Compare(value.Str(opened(p[0])), value.Str(opened(q[0]))))
		})
	}
	return slices.Concat(pairs...)
}

// opened is a key as it is sorted: a vault value goes by its text.
func opened(key value.Value) value.Value {
	if sealed, ok := key.(*value.Encrypted); ok {
		text, _ := sealed.Open() // it has been opened to become a key
		return text
	}
	return key
}

func magnitude(v value.Value) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func floatText(f float64) string {
	text := value.FormatFloat(f)
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."):
		return strings.Replace(text, "e", ".0e", 1)
	}
	return text
}

func base64Lines(data string) string {
	var out strings.Builder
	for line := range slices.Chunk([]byte(data), 57) {
		out.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return out.String()
}

// notText matches what YAML 1.1 would read as something other than a string, if it had no quotes.
var notText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF`,
		`~|null|Null|NULL||<<|=|!|&|\*`,
		`[-+]?(?:0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(?::[0-5]?[0-9])*)`,
		`(?:[-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*(?:[eE][-+][0-9]+)?`,
		`[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)`,
		`\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?`,
	}, "|") + `)$`)
})
