package plugins

import (
	"encoding/base64"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// tag marks, in the helper's JSON, what JSON cannot say.
const tag = "__fixpoint"

func tagged(kind string, content value.Value) value.Value {
	return value.NewDict(tag, kind, "is", content)
}

func mapped(items []value.Value, convert func(value.Value) value.Value) []value.Value {
	converted := make([]value.Value, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func encode(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		return value.NewList(mapped(v.Items(), encode)...)
	case value.Tuple:
		return tagged("tuple", value.NewList(mapped(v, encode)...))
	case value.Bytes:
		return tagged("bytes", base64.StdEncoding.EncodeToString([]byte(v)))
	case value.Date:
		return tagged("date", value.NewList(v.Year(), int(v.Month()), v.Day()))
	case value.DateTime:
		var offset value.Value
		if v.Zoned {
			_, offset = v.Zone()
		}
		return tagged("time", value.NewList(v.Year(), int(v.Month()), v.Day(), v.Hour(), v.Minute(), v.Second(), v.Nanosecond()/1000, offset))
	case *value.Dict:
		var pairs []value.Value
		plain := true
		for key, member := range v.All() {
			name, isText := key.(string)
			plain = plain && isText && name != tag
			pairs = append(pairs, encode(key), encode(member))
		}
		if plain {
			return value.NewDict(pairs...)
		}
		return tagged("dict", value.NewList(pairs...))
	}
	return v
}

func decode(v value.Value) value.Value {
	if list, ok := v.(*value.List); ok {
		return value.NewList(mapped(list.Items(), decode)...)
	}
	dict, ok := v.(*value.Dict)
	if !ok {
		return v
	}
	text := dict.Text("is")
	switch dict.Text(tag) {
	case "tuple":
		return value.Tuple(mapped(dict.List("is").Items(), decode))
	case "dict":
		return value.NewDict(mapped(dict.List("is").Items(), decode)...)
	case "template":
		return value.Trusted(text, fault.Pos{})
	case "bytes":
		content, _ := base64.StdEncoding.DecodeString(text)
		return value.Bytes(content)
	case "date":
		day, _ := time.Parse(time.DateOnly, text)
		return value.Date{Time: day}
	case "time":
		moment, err := time.Parse(time.RFC3339, text)
		if err != nil {
			moment, _ = time.Parse("2006-01-02T15:04:05", text)
		}
		return value.DateTime{Time: moment, Zoned: err == nil}
	}
	plain := value.NewDict()
	for key, member := range dict.All() {
		plain.Set(key, decode(member))
	}
	return plain
}
