package argspec

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
)

// Convert returns v as type t, the way Ansible converts an argument. A path is not expanded.
func Convert(t Type, v value.Value) (value.Value, error) { return Decoder{}.convert(t, v) }

func (d Decoder) convert(t Type, v value.Value) (value.Value, error) {
	if _, unknown := v.(value.Unknown); unknown {
		return v, nil
	}
	switch t {
	case Raw:
		return v, nil
	case Str:
		return toText(v), nil
	case Path:
		if d.ExpandPath != nil {
			return d.ExpandPath(toText(v)), nil
		}
		return toText(v), nil
	case Bool:
		return toBool(v)
	case Int:
		return toInt(v)
	case Float:
		return toFloat(v)
	case List:
		return toList(v)
	case Dict:
		return toDict(v)
	case JSON, JSONArg:
		return toJSON(v)
	case Bytes, Bits:
		return toSize(v, t)
	}
	return nil, fmt.Errorf("there is no type %q", t)
}

func toText(v value.Value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case value.Bytes:
		return string(v)
	}
	return value.Str(v)
}

func cannot(v value.Value, to string) error {
	return fmt.Errorf("<class '%s'> cannot be converted to %s", value.TypeName(v), to)
}

func toBool(v value.Value) (value.Value, error) {
	if b, ok := value.Bool(v); ok {
		return b, nil
	}
	switch v.(type) {
	case string, int, float64:
		//nolint:staticcheck // Ansible's wording
		return nil, fmt.Errorf("The value '%s' is not a valid boolean. Valid booleans include: "+
			"0, 1, 'y', 'yes', 'on', '1', 'true', 't', 'n', 'no', 'off', '0', 'false', 'f'", value.Str(v))
	}
	return nil, cannot(v, "a bool")
}

func toInt(v value.Value) (value.Value, error) {
	switch n := v.(type) {
	case int, *big.Int:
		return v, nil
	case bool:
		if n {
			return 1, nil
		}
		return 0, nil
	case string:
		if parsed, err := value.ParseInt(strings.TrimSpace(n), 10); err == nil {
			return parsed, nil
		}
	}
	if f, err := toFloat(v); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<62 {
		return int(f), nil
	}
	return nil, fmt.Errorf(`"%s" cannot be converted to an int`, value.Repr(v))
}

func toFloat(v value.Value) (float64, error) {
	switch v.(type) {
	case string, int, *big.Int, float64:
		if f, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64); err == nil {
			return f, nil
		}
	}
	return 0, cannot(v, "a float")
}

func toList(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		return v, nil
	case value.Tuple:
		return value.ListOf(v), nil
	case string:
		return value.ListOf(strings.Split(v, ",")), nil
	case int, *big.Int, float64, bool:
		return value.NewList(value.Str(v)), nil
	}
	return nil, cannot(v, "a list")
}

func toDict(v value.Value) (*value.Dict, error) {
	if d, ok := v.(*value.Dict); ok {
		return d, nil
	}
	text, ok := v.(string)
	if !ok {
		return nil, cannot(v, "a dict")
	}
	if !strings.HasPrefix(text, "{") {
		return pairs(text)
	}
	parsed, err := value.ParseJSON(text)
	if err != nil {
		parsed, _ = value.ParseJSON(literalToJSON(text))
	}
	if d, ok := parsed.(*value.Dict); ok {
		return d, nil
	}
	return nil, errors.New("unable to evaluate string as dictionary")
}

// literalToJSON rewrites the quotes and constants of a dict as Python prints it.
func literalToJSON(text string) string {
	constants := strings.NewReplacer("True", "true", "False", "false", "None", "null")
	var out strings.Builder
	for {
		i := strings.IndexAny(text, `'"`)
		if i < 0 {
			return out.String() + constants.Replace(text)
		}
		out.WriteString(constants.Replace(text[:i]) + `"`)
		quote := text[i]
		for i++; i < len(text) && text[i] != quote; i++ {
			switch {
			case text[i] == '"':
				out.WriteByte('\\')
			case text[i] == '\\' && i+1 < len(text):
				i++
				if text[i] != '\'' {
					out.WriteByte('\\')
				}
			}
			out.WriteByte(text[i])
		}
		out.WriteByte('"')
		text = text[min(i+1, len(text)):]
	}
}

// pairs reads key=value pairs parted by commas or spaces.
func pairs(text string) (*value.Dict, error) {
	var fields []string
	var field []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			field = append(field, text[i])
		case quote == 0 && strings.IndexByte(`'"`, c) >= 0:
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && strings.IndexByte(", ", c) >= 0:
			fields = append(fields, string(field))
			field = nil
		default:
			field = append(field, c)
		}
	}
	d := value.NewDict()
	for _, field := range append(fields, string(field)) {
		key, v, ok := strings.Cut(field, "=")
		if ok {
			d.Set(key, v)
		} else if field != "" || text == "" {
			return nil, errors.New("dictionary requested, could not parse JSON or key=value")
		}
	}
	return d, nil
}

func toJSON(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case string:
		return strings.TrimSpace(v), nil
	case *value.List, value.Tuple, *value.Dict:
		return value.JSONStyle{}.Encode(v)
	}
	return nil, cannot(v, "a json string")
}

// toSize reads a size such as 10M, 1.5 GB or, for bits, 8Mb.
func toSize(v value.Value, t Type) (value.Value, error) {
	text := strings.TrimSpace(value.Str(v))
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(unit)], 64)
	power, suffix := 0, ""
	unit = strings.TrimSpace(unit)
	if unit != "" {
		power = strings.Index("BKMGTPEZY", strings.ToUpper(unit[:1]))
		suffix = unit[1:]
	}
	symbol, word := "B", "byte"
	if t == Bits {
		symbol, word = "b", "bit"
	}
	unitFits := suffix == "" || suffix == symbol || strings.Contains(strings.ToLower(unit), word)
	if err != nil || power < 0 || !unitFits {
		return nil, cannot(v, "a "+word+" value")
	}
	return value.ParseInt(strconv.FormatFloat(math.RoundToEven(math.Ldexp(number, 10*power)), 'f', 0, 64), 10)
}
