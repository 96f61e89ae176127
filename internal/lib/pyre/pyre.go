// Package pyre is Python's re module, on top of regexp2. Positions count bytes, and bytes that
// are not UTF-8 pass through unharmed.
package pyre

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Flags have the values that they have in Python.
type Flags int

// The flags of a pattern.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Verbose    Flags = 64
	ASCII      Flags = 256 // also how Python treats a pattern of bytes
)

// Timeout bounds the search for one match.
const Timeout = 5 * time.Second

// ErrTimeout means that a pattern backtracked for longer than Timeout.
var ErrTimeout = errors.New("the regular expression took too long")

// A Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	flags   Flags
	names   []string // by group number; "" for a group without one

	anywhere      *regexp2.Regexp
	atStart, full func() (*regexp2.Regexp, error)
	notEmpty      func() (*regexp2.Regexp, error) // matches only where the search starts, and at least one character
}

// CharacterNames finds the character of a \N{name}.
type CharacterNames func(name string) (rune, bool)

// ErrNamedCharacter means that a pattern has a \N{name}, and was compiled without CharacterNames.
var ErrNamedCharacter = errors.New(`\N{name} cannot be used here: write \u and the character's number`)

// Compile is re.compile, without the names of characters.
func Compile(pattern string, flags Flags) (*Regexp, error) { return compileWith(nil, pattern, flags) }

func compileWith(find CharacterNames, pattern string, flags Flags) (*Regexp, error) {
	t := translator{source: []rune(pattern), flags: flags, names: []string{""}, atom: -1, find: find}
	if err := t.translate(); err != nil {
		return nil, err
	}
	body := string(t.out)
	build := func(prefix, suffix string) func() (*regexp2.Regexp, error) {
		return sync.OnceValues(func() (*regexp2.Regexp, error) { return compile(prefix+body+suffix, t.flags) })
	}
	anywhere, err := compile(body, t.flags)
	if err != nil {
		return nil, err
	}
	return &Regexp{pattern, t.flags, t.names, anywhere, build(`\A(?:`, `)`), build(`\A(?:`, `)\z`), build(`\G(?:`, `)(?!\G)`)}, nil
}

func compile(expr string, flags Flags) (*regexp2.Regexp, error) {
	var options regexp2.RegexOptions
	if flags&IgnoreCase != 0 {
		options |= regexp2.IgnoreCase
	}
	if flags&Multiline != 0 {
		options |= regexp2.Multiline
	}
	if flags&DotAll != 0 {
		options |= regexp2.Singleline
	}
	re, err := regexp2.Compile(expr, options, regexp2.OptionMaxBacktrackingStackSize(-1))
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = Timeout
	return re, nil
}

func (r *Regexp) String() string { return r.pattern }

// Flags returns the flags, with those that the pattern sets at its start.
func (r *Regexp) Flags() Flags { return r.flags }

// Groups is the number of capturing groups.
func (r *Regexp) Groups() int { return len(r.names) - 1 }

// Names returns each group's name by number, "" where it has none. The caller must not change it.
func (r *Regexp) Names() []string { return r.names }

// Index returns the number of the named group, or -1.
func (r *Regexp) Index(name string) int {
	for i, candidate := range r.names {
		if candidate == name && name != "" {
			return i
		}
	}
	return -1
}

// Search is re.search. The match is nil when there is none.
func (r *Regexp) Search(text string) (*Match, error) { return r.first(r.anywhere, text) }

// Match is re.match.
func (r *Regexp) Match(text string) (*Match, error) {
	re, err := r.atStart()
	if err != nil {
		return nil, err
	}
	return r.first(re, text)
}

// FullMatch is re.fullmatch.
func (r *Regexp) FullMatch(text string) (*Match, error) {
	re, err := r.full()
	if err != nil {
		return nil, err
	}
	return r.first(re, text)
}

// Contains reports whether Search would find a match.
func (r *Regexp) Contains(text string) (bool, error) {
	found, err := r.anywhere.MatchString(text)
	return found, r.explain(err)
}

func (r *Regexp) first(re *regexp2.Regexp, text string) (*Match, error) {
	m, err := re.FindStringMatch(text)
	if m == nil {
		return nil, r.explain(err)
	}
	return r.newMatch(text, m), nil
}

// explain replaces regexp2's error, which quotes the whole text, secrets included.
func (r *Regexp) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrTimeout, r.pattern)
}

// each visits the first count matches, or all of them when count is 0.
func (r *Regexp) each(text string, count int, visit func(*Match)) error {
	if count < 0 {
		return nil
	}
	m, err := r.anywhere.FindStringMatch(text)
	for n := 1; m != nil; n++ {
		visit(r.newMatch(text, m))
		if n == count {
			break
		}
		m, err = r.next(m)
	}
	return r.explain(err)
}

// next finds the match after m. After an empty one, Python first tries for a longer one at the same place.
func (r *Regexp) next(m *regexp2.Match) (*regexp2.Match, error) {
	if m.RuneLength > 0 {
		return r.anywhere.FindNextMatch(m)
	}
	notEmpty, err := r.notEmpty()
	if err != nil {
		return nil, err
	}
	here := *m
	here.RuneLength = 1 // or regexp2 would move on by a character
	if longer, err := notEmpty.FindNextMatch(&here); longer != nil || err != nil {
		return longer, err
	}
	return r.anywhere.FindNextMatch(m)
}

// FindAll is re.findall: for each match its groups, or the whole match if the pattern has none.
// Python gives a string where there is one element and a tuple where there are more.
func (r *Regexp) FindAll(text string) ([][]string, error) {
	var all [][]string
	err := r.each(text, 0, func(m *Match) {
		var row []string
		for i := min(1, r.Groups()); i <= r.Groups(); i++ {
			row = append(row, m.Text(i))
		}
		all = append(all, row)
	})
	return all, err
}

// Split is re.split. A piece is a string, or nil for a group that took no part.
func (r *Regexp) Split(text string, maxSplit int) ([]any, error) {
	var pieces []any
	last := 0
	err := r.each(text, maxSplit, func(m *Match) {
		start, end := m.Span(0)
		pieces = append(pieces, text[last:start])
		last = end
		for i := 1; i <= r.Groups(); i++ {
			if group, ok := m.Group(i); ok {
				pieces = append(pieces, group)
			} else {
				pieces = append(pieces, nil)
			}
		}
	})
	return append(pieces, text[last:]), err
}

// Sub is re.subn: it replaces the first count matches, or all when count is 0, and says how many.
func (r *Regexp) Sub(replacement, text string, count int) (string, int, error) {
	parts, err := r.parseReplacement(replacement)
	if err != nil {
		return "", 0, err
	}
	var out strings.Builder
	last, n := 0, 0
	err = r.each(text, count, func(m *Match) {
		start, end := m.Span(0)
		out.WriteString(text[last:start])
		m.write(&out, parts)
		last = end
		n++
	})
	out.WriteString(text[last:])
	return out.String(), n, err
}

// A Match is one match of a pattern. Group 0 is the whole of it.
type Match struct {
	re    *Regexp
	text  string
	spans [][2]int
}

func (r *Regexp) newMatch(text string, m *regexp2.Match) *Match {
	spans := make([][2]int, len(r.names))
	for i := range spans {
		spans[i] = [2]int{-1, -1}
		if group := m.GroupByNumber(i); group != nil && len(group.Captures) > 0 {
			start, length := group.ByteRange()
			spans[i] = [2]int{start, start + length}
		}
	}
	return &Match{r, text, spans}
}

// Span returns a group's byte offsets, or -1 twice if it took no part or does not exist.
func (m *Match) Span(group int) (start, end int) {
	if group < 0 || group >= len(m.spans) {
		return -1, -1
	}
	return m.spans[group][0], m.spans[group][1]
}

// Group returns a group's text; ok is false where Python gives None.
func (m *Match) Group(group int) (text string, ok bool) {
	start, end := m.Span(group)
	if start < 0 {
		return "", false
	}
	return m.text[start:end], true
}

// Text returns a group's text, or "".
func (m *Match) Text(group int) string {
	text, _ := m.Group(group)
	return text
}

// Named is Group by name.
func (m *Match) Named(name string) (text string, ok bool) { return m.Group(m.re.Index(name)) }

// Escape is re.escape.
func Escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

const cacheSize = 512

// A Cache keeps recently compiled patterns. The zero value is ready, and safe for concurrent
// use; a nil *Cache compiles every time.
type Cache struct {
	Names CharacterNames // may be nil

	mu       sync.Mutex
	compiled map[cacheKey]*Regexp
}

type cacheKey struct {
	pattern string
	flags   Flags
}

// Compile is the package's Compile, remembered.
func (c *Cache) Compile(pattern string, flags Flags) (*Regexp, error) {
	if c == nil {
		return Compile(pattern, flags)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := cacheKey{pattern, flags}
	if re, ok := c.compiled[key]; ok {
		return re, nil
	}
	re, err := compileWith(c.Names, pattern, flags)
	if err != nil {
		return nil, err
	}
	if c.compiled == nil || len(c.compiled) >= cacheSize {
		c.compiled = map[cacheKey]*Regexp{}
	}
	c.compiled[key] = re
	return re, nil
}
