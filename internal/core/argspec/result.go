package argspec

import (
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// Result turns a struct into a dict by its tags, ret:"name" or ret:"name,omitempty". Embedded
// structs add their keys, unless they are nil pointers. A nil pointer is None and a nil slice an
// empty list. A *value.Dict is returned as it is, and nil gives an empty one.
func Result(result any) *value.Dict {
	if d, ok := encode(reflect.ValueOf(result)).(*value.Dict); ok {
		return d
	}
	return value.NewDict()
}

func encode(v reflect.Value) value.Value {
	if !v.IsValid() {
		return nil
	}
	if refers := v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface; refers && v.IsNil() {
		return nil
	}
	if v.CanInterface() {
		switch plain := v.Interface().(type) {
		case string, *value.Dict, *value.List, value.Unknown, value.Bytes, value.Tuple:
			return plain
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		return encode(v.Elem())
	case kind == reflect.String:
		return v.String()
	case kind == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case kind == reflect.Slice:
		list := value.NewList()
		for i := range v.Len() {
			list.Append(encode(v.Index(i)))
		}
		return list
	case kind == reflect.Map:
		d := value.NewDict()
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			d.Set(key.String(), encode(v.MapIndex(key)))
		}
		return d
	}
	d := value.NewDict()
	for field, slot := range v.Fields() {
		name, flag, _ := strings.Cut(field.Tag.Get("ret"), ",")
		omitted := flag == "omitempty" && slot.IsZero()
		switch {
		case name == "" && field.Anonymous:
			inner, _ := encode(slot).(*value.Dict)
			d.Update(inner)
		case name != "" && !omitted:
			d.Set(name, encode(slot))
		}
	}
	return d
}
