package jinja

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func codecName(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func codec(name string) encoding.Encoding {
	switch codecName(name) {
	case "utf8sig":
		return unicode.UTF8BOM
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "latin1", "latin", "iso88591", "ascii", "usascii":
		return charmap.ISO8859_1
	case "iso885915", "latin9":
		return charmap.ISO8859_15
	case "cp1250", "windows1250":
		return charmap.Windows1250
	case "cp1251", "windows1251":
		return charmap.Windows1251
	case "cp1252", "windows1252":
		return charmap.Windows1252
	case "cp437":
		return charmap.CodePage437
	case "cp850":
		return charmap.CodePage850
	}
	Fail("unknown encoding: %s", name)
	return nil
}

// Encode is Python's text.encode(name, onError).
func Encode(text, name, onError string) string {
	if codecName(name) == "utf8" {
		return text
	}
	target := codec(name)
	table, isNarrow := target.(*charmap.Charmap)
	if !isNarrow {
		return Must(target.NewEncoder().String(text))
	}
	onlyASCII := strings.HasSuffix(codecName(name), "ascii")
	var out []byte
	for _, r := range text {
		switch b, ok := table.EncodeRune(r); {
		case ok && (!onlyASCII || r < utf8.RuneSelf):
			out = append(out, b)
		case onError == "replace":
			out = append(out, '?')
		case onError == "xmlcharrefreplace":
			out = fmt.Appendf(out, "&#%d;", r)
		case onError != "ignore":
			Fail("'%s' codec can't encode character %q", name, r)
		}
	}
	return string(out)
}

// Decode is Python's data.decode(name, onError).
func Decode(data, name, onError string) string {
	onlyASCII := strings.HasSuffix(codecName(name), "ascii")
	if codecName(name) != "utf8" && !onlyASCII {
		return Must(codec(name).NewDecoder().String(data))
	}
	var out strings.Builder
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if onlyASCII && r >= utf8.RuneSelf {
			r, size = utf8.RuneError, 1
		}
		switch {
		case r != utf8.RuneError || size > 1 || onError == "surrogateescape":
			out.WriteString(data[:size])
		case onError == "replace":
			out.WriteRune(utf8.RuneError)
		case onError != "ignore":
			Fail("'%s' codec can't decode byte %#x", name, data[0])
		}
		data = data[size:]
	}
	return out.String()
}
