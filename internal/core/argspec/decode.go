package argspec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// Of returns the Spec of a struct, or of a pointer to one, from its tags:
//
//	arg:"name"         followed by any of ,required ,nolog ,defaults and a Type such as ,path
//	alias:"a,b"  default:"x"  choices:"a,b"  doc:"One sentence."
//
// The type follows from the field: string, bool, int, float64, a slice, *value.Dict, value.Value
// (raw) or another tagged struct. A Type in the tag replaces it, or for a slice that of the
// elements. A pointer field stays nil when the option has no value. Embedded structs add their
// options, and a method Rules() Rules adds the rules.
func Of(arguments any) Spec { return specOf(indirect(reflect.TypeOf(arguments))) }

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func specOf(t reflect.Type) Spec {
	spec := Spec{Options: optionsOf(t)}
	if ruled, ok := reflect.New(t).Interface().(interface{ Rules() Rules }); ok {
		spec.Rules = ruled.Rules()
	}
	return spec
}

func optionsOf(t reflect.Type) []Option {
	options := make([]Option, 0, t.NumField())
	for field := range t.Fields() {
		if tag, ok := field.Tag.Lookup("arg"); ok {
			options = append(options, optionOf(field, strings.Split(tag, ",")))
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			options = append(options, optionsOf(field.Type)...)
		}
	}
	return options
}

func optionOf(field reflect.StructField, tag []string) Option {
	option := Option{Name: tag[0], Doc: field.Tag.Get("doc")}
	t, scalar := indirect(field.Type), &option.Type
	if t.Kind() == reflect.Slice {
		option.Type, t, scalar = List, indirect(t.Elem()), &option.Elements
	}
	*scalar = typeOf(t)
	if t.Kind() == reflect.Struct && t != reflect.TypeFor[value.Dict]() {
		option.Nested = new(specOf(t))
	}
	for _, word := range tag[1:] {
		switch word {
		case "required":
			option.Required = true
		case "nolog":
			option.NoLog = true
		case "defaults":
			option.ApplyDefaults = true
		default:
			*scalar = Type(word)
		}
	}
	if aliases, ok := field.Tag.Lookup("alias"); ok {
		option.Aliases = strings.Split(aliases, ",")
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		option.Default = tagValue(field, option.Type, text)
	}
	if choices, ok := field.Tag.Lookup("choices"); ok {
		for choice := range strings.SplitSeq(choices, ",") {
			option.Choices = append(option.Choices, tagValue(field, *scalar, choice))
		}
	}
	return option
}

func tagValue(field reflect.StructField, t Type, text string) value.Value {
	if t == List && text == "" {
		return value.NewList()
	}
	v, err := Convert(t, text)
	if err != nil {
		panic(fmt.Sprintf("argspec: tag of field %s: %v", field.Name, err))
	}
	return v
}

func typeOf(t reflect.Type) Type {
	switch t.Kind() {
	case reflect.String:
		return Str
	case reflect.Bool:
		return Bool
	case reflect.Int, reflect.Int64:
		return Int
	case reflect.Float64:
		return Float
	case reflect.Struct:
		return Dict
	}
	return Raw
}

// A Decoder fills tagged structs.
type Decoder struct {
	// ExpandPath, if set, expands ~ and $VARIABLES in options of type path.
	ExpandPath func(string) string
}

// Decode validates args against the struct that into points to, and fills it. It returns the
// first mistake, as a module does.
func Decode(args *value.Dict, into any) error { return Decoder{}.Decode(Of(into), args, into) }

// Decode is the package's Decode for a caller that has kept spec, which is Of(into).
func (d Decoder) Decode(spec Spec, args *value.Dict, into any) error {
	valid, problems := d.validate(spec, args)
	if len(problems) > 0 {
		return problems[0]
	}
	return fill(reflect.ValueOf(into).Elem(), valid)
}

func fill(target reflect.Value, args *value.Dict) error {
	for field, slot := range target.Fields() {
		if tag, ok := field.Tag.Lookup("arg"); ok {
			name, _, _ := strings.Cut(tag, ",")
			if err := assign(slot, args.Get(name)); err != nil {
				return fmt.Errorf("argument '%s': %w", name, err)
			}
		} else if field.Anonymous && slot.Kind() == reflect.Struct {
			if err := fill(slot, args); err != nil {
				return err
			}
		}
	}
	return nil
}

func assign(slot reflect.Value, v value.Value) error {
	given := reflect.ValueOf(v)
	d, isDict := v.(*value.Dict)
	list, isList := v.(*value.List)
	switch {
	case v == nil:
	case given.Type().AssignableTo(slot.Type()):
		slot.Set(given)
	case slot.Kind() == reflect.Pointer:
		slot.Set(reflect.New(slot.Type().Elem()))
		return assign(slot.Elem(), v)
	case slot.Kind() == reflect.Struct && isDict:
		return fill(slot, d)
	case slot.Kind() == reflect.Slice && isList:
		slot.Set(reflect.MakeSlice(slot.Type(), list.Len(), list.Len()))
		for i, item := range list.All() {
			if err := assign(slot.Index(i), item); err != nil {
				return err
			}
		}
	case given.Kind() != reflect.Struct && given.Kind() != reflect.Pointer && given.CanConvert(slot.Type()):
		slot.Set(given.Convert(slot.Type()))
	default:
		return fmt.Errorf("%s is out of range or not known yet", value.Repr(v))
	}
	return nil
}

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
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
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
		d, keys := value.NewDict(), v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			d.Set(key.String(), encode(v.MapIndex(key)))
		}
		return d
	}
	d := value.NewDict()
	for field, slot := range v.Fields() {
		name, flag, _ := strings.Cut(field.Tag.Get("ret"), ",")
		switch {
		case name == "" && field.Anonymous:
			inner, _ := encode(slot).(*value.Dict)
			d.Update(inner)
		case name != "" && (flag != "omitempty" || !slot.IsZero()):
			d.Set(name, encode(slot))
		}
	}
	return d
}
