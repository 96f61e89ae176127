package argspec

import (
	"fmt"
	"reflect"
	"strings"

	"fixpoint/internal/core/value"
)

// Of returns the Spec of a struct, or of a pointer to one, from its tags:
//
//	arg:"name"         followed by any of ,required ,nolog ,defaults and a Type such as ,path
//	alias:"a,b"  default:"x"  choices:"a,b"  doc:"One sentence."
//
// Choices that have commas in them are written with | between.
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
	t := indirect(field.Type)
	scalar := &option.Type
	if t.Kind() == reflect.Slice {
		option.Type = List
		t = indirect(t.Elem())
		scalar = &option.Elements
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
		if list, ok := option.Default.(*value.List); ok && option.Elements == Int {
			option.Default = value.NewList()
			for _, item := range list.Items() {
				option.Default.(*value.List).Append(tagValue(field, Int, value.Str(item)))
			}
		}
	}
	if choices, ok := field.Tag.Lookup("choices"); ok {
		separator := ","
		if strings.Contains(choices, "|") {
			separator = "|"
		}
		for choice := range strings.SplitSeq(choices, separator) {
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
	default:
	}
	return Raw
}
