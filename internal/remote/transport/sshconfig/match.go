package sshconfig

import (
	"slices"
	"strings"
)

// match evaluates the criteria of a Match line. One that only ssh can judge sets Beyond, unless the
// line cannot apply anyway.
func (s *Settings) match(words []string, possible bool) bool {
	for len(words) > 0 {
		criterion, argument, joined := strings.Cut(words[0], "=")
		criterion, negated := strings.CutPrefix(strings.ToLower(criterion), "!")
		words = words[1:]
		bare := slices.Contains([]string{"all", "final", "canonical"}, criterion)
		if !bare && !joined && len(words) > 0 {
			argument, words = words[0], words[1:]
		}
		holds, known := s.holds(criterion, argument)
		if !known && possible {
			s.Beyond = "Match " + criterion
		}
		possible = possible && known && holds != negated
	}
	return possible
}

func (s *Settings) holds(criterion, argument string) (holds, known bool) {
	switch criterion {
	case "all":
		return true, true
	case "final":
		s.wantsFinal = true
		return s.final, true
	case "canonical":
		return s.final, true
	case "host":
		return MatchesHost(argument, s.HostName()), true
	case "originalhost":
		return MatchesHost(argument, s.alias), true
	case "user":
		return Matches(strings.Split(argument, ","), s.User()), true
	case "localuser":
		return Matches(strings.Split(argument, ","), s.reader.LocalUser), true
	}
	return false, false
}

// MatchesHost is Matches for a list with commas, in which case does not matter.
func MatchesHost(list, name string) bool {
	return Matches(strings.Split(strings.ToLower(list), ","), strings.ToLower(name))
}

// Matches reports whether name fits one of the patterns and none that starts with "!".
func Matches(patterns []string, name string) bool {
	found := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if !fits(pattern, name) {
			continue
		}
		if negated {
			return false
		}
		found = true
	}
	return found
}

// fits knows only * and ?. After a mismatch it lets the last * take one more byte.
func fits(pattern, name string) bool {
	p, n, star, starEnd := 0, 0, -1, 0
	for n < len(name) {
		more := p < len(pattern)
		switch {
		case more && pattern[p] == '*':
			star, starEnd = p, n
			p++
		case more && pattern[p] == '?', more && pattern[p] == name[n]:
			p++
			n++
		case star >= 0:
			starEnd++
			p, n = star+1, starEnd
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
