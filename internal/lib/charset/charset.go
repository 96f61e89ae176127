// Package charset turns text into bytes and back, by the names that Python has for encodings and
// for ways to handle errors.
package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A Charset is one encoding.
type Charset struct {
	name      string
	codec     encoding.Encoding
	onlyASCII bool
}

// Lookup finds an encoding. An empty name is UTF-8.
func Lookup(name string) (Charset, error) {
	key := normalise(name)
	if key == "ascii" || key == "usascii" || key == "646" {
		return Charset{name, encoding.Nop, true}, nil
	}
	for names, codec := range aliases() {
		for alias := range strings.SplitSeq(names, ",") {
			if alias == key {
				return Charset{name: name, codec: codec}, nil
			}
		}
	}
	for _, codec := range charmap.All {
		if normalise(fmt.Sprint(codec)) == key {
			return Charset{name: name, codec: codec}, nil
		}
	}
	return Charset{}, fmt.Errorf("unknown encoding: %s", name)
}

// aliases has the names that do not follow from those of package charmap.
func aliases() map[string]encoding.Encoding {
	return map[string]encoding.Encoding{
		",utf8,u8,utf,cp65001": encoding.Nop,
		"utf8sig":              unicode.UTF8BOM,
		"utf16,u16":            unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf16le":              unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"utf16be":              unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf32,u32":            utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"utf32le":              utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		"utf32be":              utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),

		"latin,latin1,l1,8859,cp819": charmap.ISO8859_1,
		"latin2,l2":                  charmap.ISO8859_2,
		"latin3,l3":                  charmap.ISO8859_3,
		"latin4,l4":                  charmap.ISO8859_4,
		"cyrillic":                   charmap.ISO8859_5,
		"arabic":                     charmap.ISO8859_6,
		"greek,greek8":               charmap.ISO8859_7,
		"hebrew":                     charmap.ISO8859_8,
		"latin5,l5":                  charmap.ISO8859_9,
		"latin6,l6":                  charmap.ISO8859_10,
		"thai,tis620,iso885911":      charmap.Windows874,
		"latin7,l7":                  charmap.ISO8859_13,
		"latin8,l8":                  charmap.ISO8859_14,
		"latin9,l9":                  charmap.ISO8859_15,
		"latin10,l10":                charmap.ISO8859_16,
		"macroman":                   charmap.Macintosh,
		"maccyrillic":                charmap.MacintoshCyrillic,

		"shiftjis,sjis,csshiftjis,cp932,ms932,mskanji,cp31j": japanese.ShiftJIS,
		"eucjp,ujis":                           japanese.EUCJP,
		"iso2022jp,csiso2022jp":                japanese.ISO2022JP,
		"euckr,korean,cp949,ms949,uhc":         korean.EUCKR,
		"gbk,gb2312,euccn,chinese,cp936,ms936": simplifiedchinese.GBK,
		"gb18030":                              simplifiedchinese.GB18030,
		"hz,hzgb,hzgb2312":                     simplifiedchinese.HZGB2312,
		"big5,big5tw,big5hkscs,cp950,ms950":    traditionalchinese.Big5,
	}
}

func normalise(name string) string {
	name = strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	return strings.NewReplacer("windowscodepage", "cp", "windows", "cp", "ibmcodepage", "cp", "ibm", "cp").Replace(name)
}
