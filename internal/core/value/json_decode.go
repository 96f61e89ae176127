package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
)

// MaxDepth is how deeply data may nest.
const MaxDepth = 500

// ParseJSON reads text as Python's json.loads would: keys keep their order, integers their
// size, and NaN, Infinity and escaped raw bytes are accepted. encoding/json does none of that.
func ParseJSON(text string) (Value, error) {
	v, rest, err := ParseJSONPrefix(text)
	if err == nil && strings.Trim(rest, jsonSpace) != "" {
		return nil, jsonErrorAt(text, len(text)-len(strings.TrimLeft(rest, jsonSpace)), errors.New("extra data"))
	}
	return v, err
}

// ParseJSONPrefix reads one value from the start of text and returns what follows it.
func ParseJSONPrefix(text string) (v Value, rest string, err error) {
	p := jsonParser{rest: text}
	v, err = p.value(0)
	if err != nil {
		return nil, "", jsonErrorAt(text, len(text)-len(p.rest), err)
	}
	return v, p.rest, nil
}

func jsonErrorAt(text string, offset int, err error) error {
	before := text[:offset]
	return fmt.Errorf("%w: line %d column %d", err, strings.Count(before, "\n")+1, offset-strings.LastIndex(before, "\n"))
}

const jsonSpace = " \t\r\n"

type jsonParser struct{ rest string }

func (p *jsonParser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, jsonSpace), token)
	return found
}

func (p *jsonParser) value(depth int) (Value, error) {
	switch {
	case depth > MaxDepth:
		return nil, fmt.Errorf("nested more than %d deep", MaxDepth)
	case p.take(`"`):
		return p.text()
	case p.take("{"):
		return p.dict(depth)
	case p.take("["):
		return p.list(depth)
	case p.take("null"):
		return nil, nil
	case p.take("true"):
		return true, nil
	case p.take("false"):
		return false, nil
	case p.take("NaN"):
		return math.NaN(), nil
	case p.take("Infinity"):
		return math.Inf(1), nil
	case p.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return p.number()
}

func (p *jsonParser) list(depth int) (Value, error) {
	list := NewList()
	for !p.take("]") {
		if list.Len() > 0 && !p.take(",") {
			return nil, errors.New("expecting ',' delimiter")
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list.Append(item)
	}
	return list, nil
}

func (p *jsonParser) dict(depth int) (Value, error) {
	dict := NewDict()
	for !p.take("}") {
		if dict.Len() > 0 && !p.take(",") {
			return nil, errors.New("expecting ',' delimiter")
		}
		if !p.take(`"`) {
			return nil, errors.New("expecting property name enclosed in double quotes")
		}
		key, err := p.text()
		if err != nil {
			return nil, err
		}
		if !p.take(":") {
			return nil, errors.New("expecting ':' delimiter")
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		dict.Set(key, item)
	}
	return dict, nil
}

func (p *jsonParser) number() (Value, error) {
	digitsFrom := func(i int) int { return len(p.rest) - len(strings.TrimLeft(p.rest[i:], "0123456789")) }
	at := func(i int, set string) bool { return i < len(p.rest) && strings.Contains(set, p.rest[i:i+1]) }
	start := 0
	if at(0, "-") {
		start = 1
	}
	whole := digitsFrom(start)
	if whole == start {
		return nil, errors.New("expecting value")
	}
	if at(start, "0") {
		whole = start + 1
	}
	end := whole
	if at(end, ".") && digitsFrom(end+1) > end+1 {
		end = digitsFrom(end + 1)
	}
	if exponent := end + 1; at(end, "eE") {
		if at(exponent, "+-") {
			exponent++
		}
		if digitsFrom(exponent) > exponent {
			end = digitsFrom(exponent)
		}
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	if end > whole {
		f, _ := strconv.ParseFloat(text, 64) // out of range gives infinity, as in Python
		return f, nil
	}
	return ParseInt(text, 10)
}

// Python's own limit, which keeps conversion from taking quadratic time.
const maxIntDigits = 4300

// ParseInt reads an integer of any size.
func ParseInt(text string, base int) (Value, error) {
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return int(n), nil
	}
	if len(text) > maxIntDigits {
		return nil, fmt.Errorf("an integer has more than %d digits", maxIntDigits)
	}
	n, ok := new(big.Int).SetString(text, base)
	if !ok {
		return nil, fmt.Errorf("invalid literal for int() with base %d: %s", base, Repr(text))
	}
	return n, nil
}

func (p *jsonParser) text() (string, error) {
	var out []byte
	for {
		i := strings.IndexFunc(p.rest, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' })
		if i < 0 {
			return "", errors.New("unterminated string")
		}
		plain, stop := p.rest[:i], p.rest[i]
		p.rest = p.rest[i+1:]
		switch {
		case stop == '"' && out == nil:
			return plain, nil
		case stop == '"':
			return string(append(out, plain...)), nil
		case stop != '\\':
			return "", errors.New("invalid control character")
		}
		decoded, err := p.escape()
		if err != nil {
			return "", err
		}
		out = append(append(out, plain...), decoded...)
	}
}

func (p *jsonParser) escape() (string, error) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if p.rest != "" {
		if i := strings.IndexByte(letters, p.rest[0]); i >= 0 {
			p.rest = p.rest[1:]
			return meanings[i : i+1], nil
		}
	}
	r, ok := codeUnit(p.rest, "u")
	if !ok {
		return "", errors.New(`invalid \escape`)
	}
	p.rest = p.rest[len("u0000"):]
	if low, ok := codeUnit(p.rest, `\u`); ok && utf16.DecodeRune(r, low) != '\uFFFD' {
		p.rest = p.rest[len(`\u0000`):]
		return string(utf16.DecodeRune(r, low)), nil
	}
	if r >= 0xdc80 && r <= 0xdcff {
		return string([]byte{byte(r & 0xff)}), nil // Python's surrogateescape
	}
	return string(r), nil
}

func codeUnit(text, prefix string) (rune, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	n, err := strconv.ParseUint(digits[:4], 16, 16)
	return rune(n), err == nil
}
