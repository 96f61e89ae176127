package plugins

import (
	"context"
	"runtime"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// An object is a jinja.Foreign: what a filter has returned that is not data. It stays in Python.
type object struct {
	process  *process
	handle   int
	typeName string
	iterable bool
	hasData  bool
}

func newObject(p *process, about *value.Dict) *object {
	o := &object{process: p, typeName: about.Text("type"), iterable: about.Is("iterable"), hasData: about.Is("has_data")}
	o.handle, _ = about.Get("handle").(int)
	runtime.AddCleanup(o, func(handle int) {
		go p.send(0, value.NewDict("forget", handle), nil) //nolint:errcheck // it always encodes
	}, o.handle)
	return o
}

func (o *object) handleIn(p *process) int {
	if p != o.process {
		jinja.Fail("an object of the type '%s' cannot be handed to this plugin", o.typeName)
	}
	return o.handle
}

func (o *object) TypeName() string { return o.typeName }

func (o *object) IsIterable() bool { return o.iterable }

func (o *object) HasData() bool { return o.hasData }

func (o *object) String() (text string) {
	if err := jinja.Catch(func() { text = value.Str(o.Apply("str", o)) }); err != nil {
		return "<" + o.typeName + ">"
	}
	return text
}

func (o *object) Attr(name string) (value.Value, bool) {
	found := jinja.Members(o.Apply("attribute", o, name))
	if len(found) == 0 {
		return nil, false
	}
	return found[0], true
}

func (o *object) Apply(operation string, operands ...value.Value) value.Value {
	defer runtime.KeepAlive(operands)
	message := value.NewDict("do", "functions.operate", "operation", operation, "operands", value.NewList(operands...))
	return jinja.Adopt(jinja.Must(o.process.converse().call(context.Background(), message)), nil)
}
