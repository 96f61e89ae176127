package argspec

import (
	"fmt"
	"reflect"
	"strings"

	"fixpoint/internal/core/value"
)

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
