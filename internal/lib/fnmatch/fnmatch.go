// Package fnmatch matches names against shell patterns as Python does: * also matches a slash.
package fnmatch

import (
	"slices"
	"strings"
)

// Match is Python's fnmatch.fnmatchcase.
func Match(pattern, name string) bool {
	p, n := []rune(pattern), []rune(name)
	at, star, retry := 0, -1, 0
	for i := 0; i < len(n); {
		if at < len(p) && p[at] == '*' {
			at++
			star, retry = at, i
		} else if length, ok := matchOne(p[at:], n[i]); ok {
			at += length
			i++
		} else if star >= 0 {
			retry++
			at, i = star, retry
		} else {
			return false
		}
	}
	return strings.Trim(string(p[at:]), "*") == ""
}

// matchOne matches the start of a pattern against one character, and says how much it used.
func matchOne(p []rune, c rune) (length int, ok bool) {
	if len(p) == 0 {
		return 0, false
	}
	if p[0] != '[' || len(p) < 3 {
		return 1, p[0] == '?' || p[0] == c
	}
	start := 1
	if p[1] == '!' {
		start++
	}
	end := start + 1 + slices.Index(p[start+1:], ']')
	if end == start {
		return 1, c == '['
	}
	for i := start; i < end; i++ {
		low := p[i]
		if i+2 < end && p[i+1] == '-' {
			i += 2
		}
		if low <= c && c <= p[i] {
			ok = true
		}
	}
	return end + 1, ok != (start == 2)
}
