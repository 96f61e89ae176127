// Package rawurl sends an address as it was written, as Python does. Go's parser refuses a lone %,
// and where a path has a character such as | it encodes the path anew, which turns %2F into a slash.
package rawurl

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var parts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^((?:[a-zA-Z][\w+.-]*:)?(?://[^/?#]*)?)([^?#]*)(\?[^#]*)?(.*)$`)
})

// Parse returns an address whose Path and Fragment are still encoded. Its ResolveReference keeps them so.
func Parse(text string) (*url.URL, error) {
	found := parts().FindStringSubmatch(strings.TrimSpace(text))
	start, path, query, fragment := found[1], found[2], found[3], found[4]
	keep := strings.NewReplacer("%", "%25").Replace
	return url.Parse(start + keep(printable(path)) + printable(query) + keep(fragment))
}

// printable encodes the bytes that cannot stand in a request's first line.
func printable(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// String writes an address from Parse, without its login.
func String(address *url.URL) string {
	text := address.Scheme + "://" + address.Host + address.Path + query(address)
	if address.Fragment != "" {
		text += "#" + address.Fragment
	}
	return text
}

// Target is what a server is asked for.
func Target(address *url.URL) string { return cmp.Or(address.Path, "/") + query(address) }

func query(address *url.URL) string {
	if address.RawQuery == "" && !address.ForceQuery {
		return ""
	}
	return "?" + address.RawQuery
}

// ForRequest returns what makes net/http send the address. A proxy must be told of the host too.
func ForRequest(address *url.URL, proxied bool) *url.URL {
	sent := *address
	sent.RawPath = address.Path
	sent.Path = Unescape(address.Path)
	switch {
	case sent.EscapedPath() == address.Path:
	case proxied && address.Scheme == "http", strings.HasPrefix(address.Path, "//"):
		sent.Opaque = "//" + address.Host + address.Path
	default:
		sent.Opaque = address.Path
	}
	return &sent
}

// Unescape decodes the escapes in text, and keeps a % that starts none.
func Unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b = byte(code)
				i += 2
			}
		}
		out = append(out, b)
	}
	return string(out)
}
