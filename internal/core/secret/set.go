// Package secret knows what must not be shown, and takes it out of texts and values.
//
// Secrets are recognised by their text, since a value that has been to a host and back carries no
// mark. A Set therefore holds each secret in the spellings in which it commonly comes back: line by
// line, quoted and encoded. It learns any other spelling as a template makes it: see Set.Derive.
package secret

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Stars stand in place of a secret.
const Stars = "********"

// MinLength is the length of the shortest secret. Values such as yes or 80 would hide too much.
const MinLength = 4

// A Set holds texts to hide. It is safe for concurrent use. The zero value is empty, and so is a nil
// one, which ignores what it is given.
type Set struct {
	mu sync.RWMutex
	// secrets has, for each spelling, the secret that can be read from it, or "" for an encoding.
	secrets map[string]string
	// lengths has the lengths of the spellings that start with the same four bytes, longest first.
	// Searching so costs the same however many there are, and adding one rebuilds nothing.
	lengths map[uint32][]int
	starts  [256]bool
	short   map[string]func(text string, start, end int) bool
}

// Empty reports whether there is nothing to hide.
func (s *Set) Empty() bool {
	if s == nil {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.secrets)+len(s.short) == 0
}

// Has reports whether the whole of text was added.
func (s *Set) Has(text string) bool {
	if s == nil {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.secrets[text] != ""
}

// Add hides each text, and each of its lines, that has MinLength.
func (s *Set) Add(texts ...string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		if len(strings.TrimSpace(text)) < MinLength || s.secrets[text] == text {
			continue
		}
		s.insert(text, text)
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			s.insert(line, line)
		}
		for _, quoted := range quotings(text) {
			s.insert(quoted, text)
		}
		for _, encoded := range encodings(text) {
			s.insert(encoded, "")
		}
	}
}

// AddWords is Add, but also hides a shorter text wherever it stands as a word of its own.
func (s *Set) AddWords(texts ...string) { s.addShort(texts, isWord) }

// AddAnyLength is Add, but also hides a shorter text wherever it stands.
func (s *Set) AddAnyLength(texts ...string) {
	s.addShort(texts, func(string, int, int) bool { return true })
}

func (s *Set) addShort(texts []string, counts func(text string, start, end int) bool) {
	if s == nil {
		return
	}
	s.Add(texts...)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if text == "" || len(text) >= MinLength {
			continue
		}
		if s.short == nil {
			s.short = map[string]func(string, int, int) bool{}
		}
		s.short[text] = counts
	}
}

func isWord(text string, start, end int) bool {
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && strings.IndexByte(wordBytes, text[at]) >= 0
	}
	return !inWord(start-1) && !inWord(end)
}

const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func (s *Set) insert(spelling, secret string) {
	if len(spelling) < MinLength || s.secrets[spelling] != "" {
		return
	}
	if s.secrets == nil {
		s.secrets = map[string]string{}
		s.lengths = map[uint32][]int{}
	}
	s.secrets[spelling] = secret
	s.starts[spelling[0]] = true
	prefix := prefixOf(spelling)
	at, found := slices.BinarySearchFunc(s.lengths[prefix], len(spelling), func(a, b int) int { return b - a })
	if !found {
		s.lengths[prefix] = slices.Insert(s.lengths[prefix], at, len(spelling))
	}
}

func prefixOf(text string) uint32 { return binary.LittleEndian.Uint32([]byte(text[:MinLength])) }

// A span is where a spelling stands in a text.
type span struct{ start, end int }

// find returns the spans of the spellings in text, by their starts. They may overlap, but none
// lies within an earlier one of MinLength.
func (s *Set) find(text string) []span {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var spans []span
	covered := 0
	for at := 0; at+MinLength <= len(text); at++ {
		if !s.starts[text[at]] {
			continue
		}
		if end := s.longestAt(text, at, covered); end > 0 {
			spans = append(spans, span{at, end})
			covered = end
		}
	}
	for short, counts := range s.short {
		for at := range occurrences(text, short) {
			if counts(text, at, at+len(short)) {
				spans = append(spans, span{at, at + len(short)})
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// longestAt returns the end of the longest spelling that starts at start and ends beyond covered, or 0.
func (s *Set) longestAt(text string, start, covered int) int {
	for _, length := range s.lengths[prefixOf(text[start:])] {
		end := start + length
		if end <= covered {
			break
		} else if end > len(text) {
			continue
		}
		if _, known := s.secrets[text[start:end]]; known {
			return end
		}
	}
	return 0
}

func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			next := strings.Index(text[from:], part)
			if next < 0 || !yield(from+next) {
				return
			}
			from += next
		}
	}
}

// In reports whether text holds a secret.
func (s *Set) In(text string) bool { return len(s.find(text)) > 0 }

// Mask returns text with Stars in place of each secret. Secrets that overlap become one.
func (s *Set) Mask(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, found := range spans {
		if found.start >= done {
			masked.WriteString(text[done:found.start])
			masked.WriteString(Stars)
		}
		done = max(done, found.end)
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// Derive takes note of a function that has made outputs from inputs. If a secret went in and
// cannot be recognised in what came out, then each output is a secret too, unless it stands as it
// is in the rest of the inputs. So the hash of a password is hidden, and the host's name taken
// from an address with a password in it is not.
//
// It reports whether a secret may have been cut into pieces too short to hide. The caller must then
// hide what is made of those.
func (s *Set) Derive(inputs, outputs []string) (shredded bool) {
	lost := s.secretsIn(inputs)
	if len(lost) == 0 {
		return false
	}
	for kept := range s.secretsIn(outputs) {
		delete(lost, kept)
	}
	if len(lost) == 0 {
		return false
	}
	rest := s.Mask(strings.Join(inputs, "\x00"))
	for _, output := range outputs {
		if !strings.Contains(rest, output) {
			s.Add(output)
			shredded = shredded || len(output) < MinLength
		}
	}
	return shredded && len(outputs) > 1
}

func (s *Set) secretsIn(texts []string) map[string]bool {
	var found map[string]bool
	for _, text := range texts {
		for _, at := range s.find(text) {
			if found == nil {
				found = map[string]bool{}
			}
			found[s.secretOf(text[at.start:at.end])] = true
		}
	}
	return found
}

// secretOf takes an encoding for a secret of its own, since it does not hide all that was encoded with it.
func (s *Set) secretOf(spelling string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return cmp.Or(s.secrets[spelling], spelling)
}
