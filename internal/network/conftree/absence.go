package conftree

import (
	"net/netip"
	"slices"
	"strings"
)

// holdsUnseen reports whether a line under parent is in force although the device does not print it: it
// only leaves a block, or it negates what is off by default and is certainly not there.
func holdsUnseen(text string, parent, whole *Node) bool {
	line := Canonical(text)
	negated, isNegation := strings.CutPrefix(line, "no ")
	if !isNegation {
		return line == "exit"
	}
	phrase, at := leadingKeywords(negated)
	if !at.isOff {
		return false
	}
	// A global command is obeyed under any parent, so only an interface's own setting is looked for there alone.
	where := whole
	if at.ofInterface {
		if !strings.HasPrefix(parent.Text, "interface ") {
			return false
		}
		where = parent
	}
	// The device may print a line with other keywords around its main one, as it does numbered access lists.
	keyword := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(phrase, "ip "), "ipv6 "))[0]
	subject, _, _ := strings.Cut(strings.TrimSpace(negated[len(phrase):]), " ")
	if !at.printsAsTyped(subject) {
		subject = ""
	}
	return !slices.ContainsFunc(where.Lines(), func(shown string) bool {
		return slices.Contains(strings.Fields(shown), keyword) && strings.Contains(strings.ToLower(Canonical(shown)), strings.ToLower(subject))
	})
}

// printsAsTyped reports whether the word after a phrase would stand in the configuration. A host's name is
// replaced by its address, and a community may be encrypted.
func (k *keyword) printsAsTyped(word string) bool {
	if k.beforeInterface {
		return strings.ContainsAny(word, "0123456789")
	}
	address, _, _ := strings.Cut(word, "/")
	_, err := netip.ParseAddr(address)
	return k.beforeName || err == nil && !k.beforeText
}

// OffByDefault reports whether a canonical line is known to be one whose negation the device does not print.
func OffByDefault(line string) bool {
	_, at := leadingKeywords(line)
	return at.isOff
}

// MayReplace reports whether two canonical lines could be values of one setting.
func MayReplace(line, old string) bool {
	phrase, at := leadingKeywords(line)
	words, shared := strings.Fields(line), len(strings.Fields(phrase))
	severalMayStand := at.isOff && !at.beforeText || slices.Contains([]string{"network", "permit", "deny", "passive-interface", "ipv6 address", "ip address"}, phrase)
	switch {
	case severalMayStand && at.beforeName:
		shared++
	case severalMayStand: // the same thing with other options, if it is about the same addresses
		for shared < len(words) && strings.ContainsAny(words[shared], ".:/") {
			shared++
		}
		shared = max(shared, len(strings.Fields(phrase))+1)
	case phrase == "" || len(at.next) > 0:
		shared = max(len(words)-1, 1)
	}
	return strings.HasPrefix(old+" ", strings.Join(words[:min(shared, len(words))], " ")+" ")
}
