package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"fixpoint/internal/core/value"
)

// A longer text is a document. It is recognised by its lines.
const maxSpelled = 1 << 10

// quotings returns a secret as it stands within a larger text that has been quoted.
func quotings(secret string) []string {
	if len(secret) > maxSpelled {
		return nil
	}
	spellings := []string{
		url.QueryEscape(secret),
		url.PathEscape(secret),
		strings.ReplaceAll(secret, "'", `'"'"'`), // for a shell
		strings.ReplaceAll(secret, "'", `'\''`),
		strings.ReplaceAll(secret, "'", "''"), // for YAML and SQL
		strings.ReplaceAll(secret, `"`, `\"`),
	}
	// A string always encodes.
	forHTML, _ := json.Marshal(secret)
	plain, _ := value.JSONStyle{}.Encode(secret)
	ascii, _ := value.JSONStyle{ASCII: true}.Encode(secret)
	for _, quoted := range []string{string(forHTML), plain, ascii, value.Repr(secret)} {
		spellings = append(spellings, quoted[1:len(quoted)-1])
	}
	return spellings
}

// encodings returns a secret in base64, as slurp returns it: alone, and at each of the three
// places that it can have within a group of bytes.
func encodings(secret string) []string {
	if len(secret) > maxSpelled {
		return nil
	}
	const shortest = 8 // less would turn up by chance
	spellings := []string{base64.RawStdEncoding.EncodeToString([]byte(secret))}
	for skipped := range 3 {
		rest := secret[skipped:]
		encoded := base64.RawStdEncoding.EncodeToString([]byte(rest[:len(rest)-len(rest)%3]))
		if len(encoded) >= shortest {
			spellings = append(spellings, encoded)
		}
	}
	return spellings
}
