// Package charset finds a text encoding by the names that Python has for it.
package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Lookup returns a Unicode or single-byte encoding. UTF-8 and ASCII pass all bytes through.
func Lookup(name string) (encoding.Encoding, error) {
	key := normalise(name)
	switch key {
	case "", "utf8", "u8", "ascii", "usascii":
		return encoding.Nop, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case "latin", "latin1", "l1":
		return charmap.ISO8859_1, nil
	case "latin2", "l2":
		return charmap.ISO8859_2, nil
	case "latin9", "l9":
		return charmap.ISO8859_15, nil
	}
	for _, candidate := range charmap.All {
		if normalise(fmt.Sprint(candidate)) == key {
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}

func normalise(name string) string {
	name = strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	return strings.NewReplacer("windowscodepage", "cp", "windows", "cp", "ibmcodepage", "cp", "ibm", "cp").Replace(name)
}
