package jinja

import (
	"slices"
	"unicode/utf8"

	"fixpoint/internal/core/value"
)

// An Object has attributes.
type Object interface {
	Attr(name string) (Value, bool)
}

// attribute is Python's getattr.
func attribute(v Value, name string) (Value, bool) {
	var methods Funcs
	switch v := v.(type) {
	case *Dict:
		methods = dictMethods()
	case string, Markup:
		methods = stringMethods()
	case *List:
		methods = listMethods()
		if v.isSet {
			methods = setMethods()
		}
	case value.Tuple:
		methods = tupleMethods()
	case value.Bytes:
		methods = bytesMethods()
	default:
		return objectAttribute(v, name)
	}
	if f := methods[name]; f != nil {
		return method{f, v}, true
	}
	return nil, false
}

func objectAttribute(v Value, name string) (Value, bool) {
	switch v := v.(type) {
	case Object:
		return v.Attr(name)
	case value.Date, value.DateTime:
		return dateAttribute(v, name)
	}
	return numberAttribute(v, name)
}

// item is Python's v[key], where that does not fail.
func item(v, key Value) (Value, bool) {
	if d, ok := v.(*Dict); ok {
		switch key.(type) {
		case *List, *Dict:
			return nil, false
		}
		return d.Get(key)
	}
	if f, ok := v.(Foreign); ok {
		return tryForeign(f, "item", key)
	}
	i, isInt := number(key).(int)
	s := asSequence(v)
	if !isInt || s == nil || isSet(v) {
		return nil, false
	}
	if i < 0 {
		i += s.Len()
	}
	if i < 0 || i >= s.Len() {
		return nil, false
	}
	return s.At(i), true
}

// Attribute is v.name: an attribute, or else an item.
func (r *Run) Attribute(v Value, name string) Value {
	if IsMarker(v) {
		return v
	}
	if member, ok := attribute(v, name); ok {
		return member
	}
	if member, ok := item(v, name); ok {
		return member
	}
	return r.missing(v, name)
}

// Item is v[key]: an item, or else an attribute.
func (r *Run) Item(v, key Value) Value {
	if IsMarker(v) {
		return v
	}
	if isUnknown(key) {
		return key
	}
	if member, ok := item(v, Need(key)); ok {
		return member
	}
	if name, ok := Text(key); ok {
		if member, ok := attribute(v, name); ok {
			return member
		}
	}
	return r.missing(v, Plain(key))
}

func (r *Run) missing(owner, key Value) Value {
	return &Undefined{Pos: r.Pos(), owner: owner, key: key, isMember: true}
}

// A sequence has items by number.
type sequence interface {
	Len() int
	At(i int) Value
}

type fixed []Value

func (s fixed) Len() int       { return len(s) }
func (s fixed) At(i int) Value { return s[i] }

// A namedTuple is a tuple whose items also have names.
type namedTuple struct {
	items value.Tuple
	names []string
	// foreign is the tuple in Python, if a plugin has made it. That has its names, its methods and its text.
	foreign Foreign
}

func (t namedTuple) TypeName() string {
	if t.foreign != nil {
		return value.TypeName(t.foreign)
	}
	return "tuple"
}

func (t namedTuple) Attr(name string) (Value, bool) {
	if t.foreign != nil {
		return t.foreign.Attr(name)
	}
	if i := slices.Index(t.names, name); i >= 0 {
		return t.items[i], true
	}
	return attribute(t.items, name)
}

// rawItems reads a list without resolving what has not been reached.
type rawItems struct{ *List }

func (s rawItems) At(i int) Value {
	if v, ok := s.reached[i]; ok {
		return v
	}
	return s.items[i]
}

type asciiText string

func (s asciiText) Len() int       { return len(s) }
func (s asciiText) At(i int) Value { return string(s[i : i+1]) }

type byteValues string

func (s byteValues) Len() int       { return len(s) }
func (s byteValues) At(i int) Value { return int(s[i]) }

func length(text string) int { return utf8.RuneCountInString(text) }

func asSequence(v Value) sequence {
	switch v := v.(type) {
	case *List:
		return v
	case value.Tuple:
		return fixed(v)
	case namedTuple:
		return fixed(v.items)
	case Range:
		return v
	case value.Bytes:
		return byteValues(v)
	}
	text, ok := Text(v)
	switch {
	case !ok:
		return nil
	case length(text) == len(text):
		return asciiText(text)
	}
	characters := make(fixed, 0, length(text))
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		characters = append(characters, text[:size])
		text = text[size:]
	}
	return characters
}

// IsIterable reports whether a loop could go over v.
func IsIterable(v Value) bool {
	switch v := v.(type) {
	case string, Markup, value.Bytes, *List, *Dict, value.Tuple, namedTuple, Range, Blank:
		return true
	case Foreign:
		return v.IsIterable()
	}
	return false
}

// IsList reports whether v is a sequence other than text.
func IsList(v Value) bool {
	switch v.(type) {
	case *List, value.Tuple, namedTuple, Range:
		return true
	}
	return false
}

// indexable returns what a loop over v goes through.
func indexable(v Value) sequence {
	switch v := Need(v).(type) {
	case *Dict:
		return fixed(v.Keys())
	case Blank:
		return fixed(nil)
	case Foreign:
		return indexable(v.Apply("list", v))
	}
	s := asSequence(v)
	if s == nil {
		Fail("'%s' object is not iterable", value.TypeName(v))
	}
	return s
}

// Members returns what a loop over v goes through, markers included. The caller must not change it.
func Members(v Value) []Value {
	s := indexable(v)
	switch s := s.(type) {
	case *List:
		return slices.Clip(s.all())
	case fixed:
		return slices.Clip(s)
	}
	CheckItems(s.Len())
	items := make([]Value, s.Len())
	for i := range items {
		items[i] = s.At(i)
	}
	return items
}

// Items is Members, but fails on a marker.
func Items(v Value) []Value {
	items := Members(v)
	for _, item := range items {
		Need(item)
	}
	return items
}

// Len is Python's len(v).
func Len(v Value) int {
	if text, ok := Text(v); ok {
		return length(text)
	}
	if d, ok := v.(*Dict); ok {
		return d.Len()
	}
	if f, ok := v.(Foreign); ok {
		return AsInt(f.Apply("len", f))
	}
	if !IsIterable(Need(v)) {
		Fail("object of type '%s' has no len()", value.TypeName(v))
	}
	return indexable(v).Len()
}

// sliceIndexes returns the indexes that start:stop:step picks from n items.
func sliceIndexes(n int, start, stop, step Value) Range {
	picked := Range{Start: 0, Stop: n, Step: 1}
	low := 0
	high := n
	if step != nil {
		picked.Step = AsInt(step)
	}
	if picked.Step == 0 {
		Fail("slice step cannot be zero")
	}
	if picked.Step < 0 {
		picked.Start = n - 1
		picked.Stop = -1
		low = -1
		high = n - 1
	}
	clamp := func(v Value, fallback int) int {
		if v == nil {
			return fallback
		}
		i := AsInt(v)
		if i < 0 {
			i += n
		}
		return min(max(i, low), high)
	}
	picked.Start, picked.Stop = clamp(start, picked.Start), clamp(stop, picked.Stop)
	return picked
}

// Slice is v[start:stop:step].
func Slice(v, start, stop, step Value) Value {
	if IsMarker(v) {
		return v
	}
	for _, part := range [...]Value{start, stop, step} {
		if isUnknown(part) {
			return part
		}
	}
	s := asSequence(v)
	if s == nil {
		Fail("'%s' object cannot be sliced", value.TypeName(v))
	}
	picked := sliceIndexes(s.Len(), start, stop, step)
	switch s := s.(type) {
	case Range:
		return Range{s.Start + picked.Start*s.Step, s.Start + picked.Stop*s.Step, s.Step * picked.Step}
	case asciiText:
		if picked.Step == 1 {
			return string(s[picked.Start:max(picked.Start, picked.Stop)])
		}
	case *List:
		return &List{items: pick(rawItems{s}, picked), resolver: s.resolver, literal: s.literal}
	case byteValues:
		return value.Bytes(joinTexts(pick(asciiText(s), picked), ""))
	}
	if _, isText := Text(v); isText {
		return joinTexts(pick(s, picked), "")
	}
	return value.Tuple(pick(s, picked))
}

func pick(s sequence, indexes Range) []Value {
	items := make([]Value, indexes.Len())
	for i := range items {
		items[i] = s.At(indexes.Start + i*indexes.Step)
	}
	return items
}
