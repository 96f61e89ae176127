package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"

	"fixpoint/internal/core/value"
)

const (
	// maxDepth bounds the nesting of a value, and so stops a cycle.
	maxDepth = 1000
	// maxMembers bounds the items in all the lists and dictionaries of a message. One that travels
	// as a byte or two may take a hundred in memory.
	maxMembers = 16_000_000
	// maxRoom bounds the members that get memory before they arrive, since their number is only a claim.
	maxRoom = 64
	// A message with more than manyMembers repeats its words, as facts do for each interface and disk.
	// Its first maxWords, of up to maxWord bytes, are each kept once.
	manyMembers, maxWords, maxWord = 100, 1024, 32
)

var errTooMany = fmt.Errorf("the message has more than the limit of %d million items", maxMembers/1_000_000)

// Each value starts with one of these tags.
const (
	tagNil byte = iota
	tagFalse
	tagTrue
	tagInt
	tagBigInt
	tagFloat
	tagString
	tagBytes
	tagDate
	tagNaiveTime
	tagZonedTime
	tagList
	tagTuple
	tagDict
	tagUnknown
	tagOmit
)

// ErrMalformed is the cause of every error about what the other side sent.
var ErrMalformed = errors.New("malformed message")

// An encoder appends to out, and keeps its first error.
type encoder struct {
	out  []byte
	held int // members so far
	err  error
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) tag(tag byte)    { e.out = append(e.out, tag) }
func (e *encoder) uint(n uint64)   { e.out = binary.AppendUvarint(e.out, n) }
func (e *encoder) int(n int64)     { e.out = binary.AppendVarint(e.out, n) }
func (e *encoder) count(n int)     { e.uint(uint64(n)) }
func (e *encoder) string(s string) { e.count(len(s)); e.out = append(e.out, s...) }
func (e *encoder) bytes(b []byte)  { e.count(len(b)); e.out = append(e.out, b...) }

// members starts a list or a dictionary.
func (e *encoder) members(n int) {
	e.held += n
	if e.held > maxMembers {
		e.fail(errTooMany)
	}
	e.count(n)
}

func (e *encoder) time(tag byte, t time.Time) {
	_, offset := t.Zone()
	e.tag(tag)
	e.int(t.Unix())
	e.int(int64(t.Nanosecond()))
	e.int(int64(offset))
}

func (e *encoder) items(tag byte, items []value.Value, depth int) {
	e.tag(tag)
	e.members(len(items))
	for _, item := range items {
		e.value(item, depth+1)
	}
}

func (e *encoder) value(v value.Value, depth int) {
	switch {
	case depth > maxDepth:
		e.fail(fmt.Errorf("a value is nested more than %d deep", maxDepth))
	case len(e.out) > MaxMessage:
		e.fail(errTooLarge)
	}
	if e.err != nil {
		return
	}
	switch v := v.(type) {
	case nil:
		e.tag(tagNil)
	case bool:
		if v {
			e.tag(tagTrue)
		} else {
			e.tag(tagFalse)
		}
	case int:
		e.tag(tagInt)
		e.int(int64(v))
	case *big.Int:
		e.tag(tagBigInt)
		e.int(int64(v.Sign()))
		e.bytes(v.Bytes())
	case float64:
		e.tag(tagFloat)
		e.uint(math.Float64bits(v))
	case string:
		e.tag(tagString)
		e.string(v)
	case *value.Template:
		e.value(v.Text, depth)
	case *value.Encrypted:
		text, err := v.Open()
		e.fail(err)
		e.value(text, depth)
	case value.Bytes:
		e.tag(tagBytes)
		e.string(string(v))
	case value.Date:
		e.time(tagDate, v.Time)
	case value.DateTime:
		switch {
		case v.Clock: // as a module of Ansible's gets it
			e.tag(tagString)
			e.string(v.ISO(""))
		case v.Zoned:
			e.time(tagZonedTime, v.Time)
		default:
			e.time(tagNaiveTime, v.Time)
		}
	case *value.List:
		e.items(tagList, v.Items(), depth)
	case value.Tuple:
		e.items(tagTuple, v, depth)
	case *value.Dict:
		e.tag(tagDict)
		e.members(v.Len())
		for key, member := range v.All() {
			e.value(key, depth+1)
			e.value(member, depth+1)
		}
	case value.Unknown:
		e.tag(tagUnknown)
		e.string(v.Task)
	case value.Omit:
		e.tag(tagOmit)
	default:
		e.fail(fmt.Errorf("a value of type %T cannot travel between controller and host", v))
	}
}

// A decoder consumes in. After its first error it yields zeros.
type decoder struct {
	in    []byte
	held  int // members so far
	words map[string]value.Value
	err   error
}

func (d *decoder) fail(what string) {
	if d.err == nil {
		d.err = fmt.Errorf("%w: %s", ErrMalformed, what)
	}
	d.in = nil
}

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint(d.in)
	if size <= 0 {
		d.fail("bad number")
		return 0
	}
	d.in = d.in[size:]
	return n
}

func (d *decoder) int() int64 {
	n := d.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads a number of things that each take at least a byte of what is left.
func (d *decoder) count() int {
	n := d.uint()
	if n > uint64(len(d.in)) {
		d.fail("cut short")
		return 0
	}
	return int(n)
}

func (d *decoder) members() int {
	n := d.count()
	d.held += n
	if d.held > maxMembers {
		d.fail(errTooMany.Error())
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	n := d.count()
	b := d.in[:n:n]
	d.in = d.in[n:]
	return b
}

func (d *decoder) text() value.Value {
	b := d.bytes()
	if d.held <= manyMembers || len(b) > maxWord {
		return string(b)
	}
	if word, seen := d.words[string(b)]; seen {
		return word
	}
	if d.words == nil {
		d.words = map[string]value.Value{}
	}
	text := string(b)
	if len(d.words) == maxWords {
		return text
	}
	d.words[text] = text
	return d.words[text]
}

func (d *decoder) time() time.Time {
	t := time.Unix(d.int(), d.int()).UTC()
	if offset := d.int(); offset != 0 {
		return t.In(time.FixedZone("", int(offset)))
	}
	return t
}

func (d *decoder) items(depth int) []value.Value {
	n := d.members()
	items := make([]value.Value, 0, min(n, maxRoom))
	for ; n > 0 && d.err == nil; n-- {
		items = append(items, d.value(depth+1))
	}
	return items
}

func (d *decoder) value(depth int) value.Value {
	if depth > maxDepth {
		d.fail("nested too deep")
	}
	tag := d.uint()
	if tag > uint64(tagOmit) {
		d.fail("unknown type of value")
		return nil
	}
	switch byte(tag) {
	case tagFalse:
		return false
	case tagTrue:
		return true
	case tagInt:
		return int(d.int())
	case tagBigInt:
		sign, n := d.int(), new(big.Int).SetBytes(d.bytes())
		if sign < 0 {
			n.Neg(n)
		}
		return value.Int(n)
	case tagFloat:
		return math.Float64frombits(d.uint())
	case tagString:
		return d.text()
	case tagBytes:
		return value.Bytes(d.bytes())
	case tagDate:
		return value.Date{Time: d.time()}
	case tagNaiveTime:
		return value.DateTime{Time: d.time()}
	case tagZonedTime:
		return value.DateTime{Time: d.time(), Zoned: true}
	case tagList:
		return value.NewList(d.items(depth)...)
	case tagTuple:
		return value.Tuple(d.items(depth))
	case tagDict:
		n := d.members()
		dict := value.DictWithRoom(min(n, maxRoom))
		for ; n > 0 && d.err == nil; n-- {
			dict.Set(d.value(depth+1), d.value(depth+1))
		}
		return dict
	case tagUnknown:
		return value.Unknown{Task: string(d.bytes())}
	case tagOmit:
		return value.Omit{}
	}
	return nil
}
