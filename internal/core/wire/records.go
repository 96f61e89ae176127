package wire

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"hash/fnv"
	"io"
	"reflect"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// Marshal encodes the struct that record points to: its exported fields in order, without names.
// Functions and interfaces stay behind. Changes, which few messages have, are left to gob.
func Marshal(record any) ([]byte, error) {
	var e encoder
	e.record(reflect.ValueOf(record).Elem())
	if len(e.out) > MaxMessage {
		e.fail(errTooLarge)
	}
	return e.out, e.err
}

// Unmarshal is the reverse of Marshal. The record may share memory with data.
func Unmarshal(data []byte, record any) error {
	d := decoder{in: data}
	d.record(reflect.ValueOf(record).Elem())
	if len(d.in) > 0 {
		d.fail("bytes left over")
	}
	return d.err
}

func travels(field reflect.StructField) bool {
	return field.IsExported() && field.Type.Kind() != reflect.Func && field.Type.Kind() != reflect.Interface
}

func (e *encoder) record(v reflect.Value) {
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Bool {
		if v.IsZero() {
			e.uint(0)
			return
		}
		e.uint(1)
	}
	switch {
	case v.Kind() == reflect.Bool:
	case v.CanInt():
		e.int(v.Int())
	case v.CanUint():
		e.uint(v.Uint())
	case v.Kind() == reflect.String:
		e.string(v.String())
	case v.Type() == reflect.TypeFor[*value.Dict]():
		e.value(v.Interface(), 0)
	case v.Type() == reflect.TypeFor[[]byte]():
		e.bytes(v.Bytes())
	case v.Type() == reflect.TypeFor[[]change.Change]():
		e.changes(v.Interface().([]change.Change))
	case v.Kind() == reflect.Pointer:
		e.record(v.Elem())
	case v.Kind() == reflect.Slice:
		e.members(v.Len())
		for i := range v.Len() {
			e.record(v.Index(i))
		}
	case v.Kind() == reflect.Map:
		e.members(v.Len())
		for key, member := range v.Seq2() {
			e.record(key)
			e.record(member)
		}
	case v.Kind() == reflect.Struct:
		for field, member := range v.Fields() {
			if travels(field) {
				e.record(member)
			}
		}
	default:
		e.fail(fmt.Errorf("a field of type %s cannot travel", v.Type()))
	}
}

// changes packs them one by one, so that the reader's count bounds what gob allocates.
func (e *encoder) changes(all []change.Change) {
	e.members(len(all))
	if len(all) == 0 {
		return
	}
	var packed bytes.Buffer
	packer := gob.NewEncoder(&packed)
	for i := range all {
		e.fail(packer.Encode(&all[i]))
	}
	e.bytes(packed.Bytes())
}

func (d *decoder) changes() (all []change.Change) {
	n := d.members()
	if n == 0 {
		return nil
	}
	for unpacker := gob.NewDecoder(bytes.NewReader(d.bytes())); len(all) < n && d.err == nil; {
		all = append(all, change.Change{})
		if err := unpacker.Decode(&all[len(all)-1]); err != nil {
			d.fail(err.Error())
		}
	}
	return all
}

func (d *decoder) record(v reflect.Value) {
	flagged := v.Kind() == reflect.Pointer || v.Kind() == reflect.Bool
	if flagged && d.uint() == 0 {
		return
	}
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(d.int())
	case v.CanUint():
		v.SetUint(d.uint())
	case v.Kind() == reflect.String:
		v.SetString(string(d.bytes()))
	case v.Type() == reflect.TypeFor[*value.Dict]():
		dict, ok := d.value(0).(*value.Dict)
		if !ok {
			d.fail("not a dictionary")
		}
		v.Set(reflect.ValueOf(dict))
	case v.Type() == reflect.TypeFor[[]byte]():
		if b := d.bytes(); len(b) > 0 {
			v.SetBytes(b)
		}
	case v.Type() == reflect.TypeFor[[]change.Change]():
		v.Set(reflect.ValueOf(d.changes()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.record(v.Elem())
	case v.Kind() == reflect.Slice:
		for n := d.members(); n > 0 && d.err == nil; n-- {
			v.Set(reflect.Append(v, d.fresh(v.Type().Elem())))
		}
	case v.Kind() == reflect.Map:
		for n := d.members(); n > 0 && d.err == nil; n-- {
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			v.SetMapIndex(d.fresh(v.Type().Key()), d.fresh(v.Type().Elem()))
		}
	case v.Kind() == reflect.Struct:
		for field, member := range v.Fields() {
			if travels(field) {
				d.record(member)
			}
		}
	}
}

func (d *decoder) fresh(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	d.record(v)
	return v
}

// Protocol names this version of the protocol. It covers the layout of the messages, so an agent
// built from source that has moved on is refused rather than misread.
func Protocol() string {
	sum := fnv.New32a()
	seen := map[reflect.Type]bool{reflect.TypeFor[value.Dict](): true}
	describe(sum, reflect.TypeFor[envelope](), seen)
	describe(sum, reflect.TypeFor[Reply](), seen)
	return fmt.Sprintf("%d.%08x", version, sum.Sum32())
}

func describe(out io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(out, t.Kind())
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		describe(out, t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if travels(field) {
				fmt.Fprint(out, field.Name)
				describe(out, field.Type, seen)
			}
		}
	default:
	}
}
