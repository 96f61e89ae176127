package secrets

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// Shorter lines of a longer secret would hide too much that is not secret.
const minLineLength = 4

// Spellings returns the ways in which secrets commonly end up in a message: as they are, line by
// line, quoted and encoded.
func Spellings(secrets []string) (spellings []string) {
	for _, secret := range secrets {
		quoted, _ := json.Marshal(secret) // a string always encodes
		plain, _ := value.JSONStyle{}.Encode(secret)
		ascii, _ := value.JSONStyle{ASCII: true}.Encode(secret)
		for _, text := range []string{string(quoted), plain, ascii, value.Repr(secret)} {
			spellings = append(spellings, text[1:len(text)-1])
		}
		spellings = append(spellings, secret, url.QueryEscape(secret), url.PathEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)))
		spellings = append(spellings, Lines(secret)...)
	}
	slices.Sort(spellings)
	return slices.DeleteFunc(slices.Compact(spellings), func(text string) bool { return text == "" })
}

// Lines returns the lines of texts that are long enough to hide.
func Lines(texts ...string) (lines []string) {
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		line = strings.TrimSpace(line)
		if len(line) >= minLineLength {
			lines = append(lines, line)
		}
	}
	return lines
}

// Masker returns what replaces each spelling with stars, the longest first.
func Masker(spellings []string) *strings.Replacer {
	var pairs []string
	for _, text := range slices.SortedFunc(slices.Values(spellings), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, text, "********")
	}
	return strings.NewReplacer(pairs...)
}
