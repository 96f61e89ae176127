package jinja

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja/syntax"
)

// A Func is a filter, a test, a method or a global function.
type Func struct {
	Name string
	// ReadsWorld says that it looks at more than its arguments and the variables.
	ReadsWorld bool
	// Callee is set for a filter that applies another, which an argument names.
	Callee *Callee

	params   []string
	required int
	variadic bool
	keywords bool
	lenient  bool
	selects  bool
	body     func(*Call) Value
}

// A Callee says which positional argument names the filter or test to apply.
type Callee struct {
	Position int
	IsTest   bool
}

// Funcs are functions by name.
type Funcs map[string]*Func

// Def adds a function under each of the names, which spaces divide. Its parameters, not counting
// the subject, are written as in "width fill? * **": required, optional, any more, any keywords.
// A leading "!" lets it receive undefined values; otherwise it is not called, and yields them.
// A leading "@" sets ReadsWorld. A leading "=" says that it returns a value that it was given, or a
// member of one, so that Host.Derived need not go through them all.
func (fs Funcs) Def(names, params string, body func(*Call) Value) {
	for name := range strings.FieldsSeq(names) {
		fs[name] = NewFunc(name, params, body)
	}
}

// NewFunc returns a function; see Def.
func NewFunc(name, params string, body func(*Call) Value) *Func {
	f := &Func{Name: name, body: body}
	for word := range strings.FieldsSeq(params) {
		switch param, optional := strings.CutSuffix(word, "?"); word {
		case "!":
			f.lenient = true
		case "@":
			f.ReadsWorld = true
		case "=":
			f.selects = true
		case "*":
			f.variadic = true
		case "**":
			f.keywords = true
		default:
			f.params = append(f.params, param)
			if !optional {
				f.required++
			}
		}
	}
	return f
}

// TypeName is Python's name for the type.
func (f *Func) TypeName() string { return "function" }

func (f *Func) String() string { return "<function " + f.Name + ">" }

// A method is a function with its subject.
type method struct {
	*Func
	self Value
}

// A Call holds the arguments of one call.
type Call struct {
	Run   *Run
	In    Value // what is filtered or tested, or the method's receiver
	Args  []Value
	Names []string
	Named []Value
	f     *Func
}

// Name is that of the filter or method, and "" for a slice.
func (c *Call) Name() string {
	if c.f == nil {
		return ""
	}
	return c.f.Name
}

func (c *Call) check() {
	f := c.f
	if len(c.Args) > len(f.params) && !f.variadic {
		Fail("%s() takes at most %d arguments (%d given)", f.Name, len(f.params), len(c.Args))
	}
	for _, name := range c.Names {
		if i := slices.Index(f.params, name); i < 0 && !f.keywords {
			Fail("%s() got an unexpected keyword argument '%s'", f.Name, name)
		} else if i >= 0 && i < len(c.Args) {
			Fail("%s() got multiple values for argument '%s'", f.Name, name)
		}
	}
	for i := len(c.Args); i < f.required; i++ {
		if !slices.Contains(c.Names, f.params[i]) {
			Fail("%s() missing required argument '%s'", f.Name, f.params[i])
		}
	}
}

// stoppedBy returns the first marker among the arguments that the function must not see.
func (c *Call) stoppedBy() Value {
	for _, group := range [...][]Value{{c.In}, c.Args, c.Named} {
		for _, v := range group {
			_, isUnknown := v.(value.Unknown)
			refused := !c.f.lenient && IsMarker(v)
			if isUnknown || refused {
				return v
			}
		}
	}
	return nil
}

// Invoke calls f. The result may be a marker.
func (c *Call) Invoke(f *Func) (Value, error) {
	c.f = f
	if marker := c.stoppedBy(); marker != nil {
		return marker, nil
	}
	return c.Run.catchMarker(func() Value {
		c.check()
		c.Run.Budget.Spend(1)
		result := Adopt(f.body(c), nil)
		if !f.selects {
			result = c.Run.Host.Derived(c, result)
		}
		return result
	})
}

// Apply calls a filter or a test.
func (c *Call) Apply(f *Func, isTest bool) Value {
	result, err := c.Invoke(f)
	if err != nil {
		Throw(c.Run.Host.Blame(f, isTest, err))
	}
	return result
}

// Forward calls f with the same arguments, as if it had been called in the first place.
func (c *Call) Forward(f *Func) Value {
	c.f = f
	c.check()
	return f.body(c)
}

// Lookup returns an argument, given by position or by name.
func (c *Call) Lookup(name string) (Value, bool) {
	if i := slices.Index(c.f.params, name); i >= 0 && i < len(c.Args) {
		return c.Args[i], true
	}
	if i := slices.Index(c.Names, name); i >= 0 {
		return c.Named[i], true
	}
	return nil, false
}

// Or returns an argument, or fallback if it was not given.
func (c *Call) Or(name string, fallback Value) Value {
	if v, ok := c.Lookup(name); ok {
		return v
	}
	return fallback
}

// Arg returns an argument, or nil.
func (c *Call) Arg(name string) Value { return c.Or(name, nil) }

// Is reports whether an argument was given and is true.
func (c *Call) Is(name string) bool { return Truth(c.Arg(name)) }

// Int returns an integer argument, or fallback if it is None or was not given.
func (c *Call) Int(name string, fallback int) int {
	if v := c.Arg(name); v != nil {
		return AsInt(v)
	}
	return fallback
}

// Text returns a string argument, or fallback if it is None or was not given.
func (c *Call) Text(name, fallback string) string {
	if v := c.Arg(name); v != nil {
		return AsText(v)
	}
	return fallback
}

// Rest returns the positional arguments beyond the named parameters.
func (c *Call) Rest() []Value { return c.Args[min(len(c.Args), len(c.f.params)):] }

// Keywords returns the keyword arguments that are not among the named parameters.
func (c *Call) Keywords() *Dict {
	d := NewDict()
	for i, name := range c.Names {
		if !slices.Contains(c.f.params, name) {
			d.Set(name, c.Named[i])
		}
	}
	return d
}

// AsInt returns v, which must be an integer.
func AsInt(v Value) int {
	n, ok := number(Need(v)).(int)
	if !ok {
		Fail("'%s' object cannot be interpreted as an integer", value.TypeName(v))
	}
	return n
}

// AsText returns v, which must be a string.
func AsText(v Value) string {
	text, ok := Text(Need(v))
	if !ok {
		Fail("expected a string, got '%s'", value.TypeName(v))
	}
	return text
}

// AsDict returns v, which must be a dict.
func AsDict(v Value) *Dict {
	d, ok := Need(v).(*Dict)
	if !ok {
		Fail("expected a dictionary, got '%s'", value.TypeName(v))
	}
	return d
}

func (r *Run) arguments(in Value, args *syntax.Args) *Call {
	c := &Call{Run: r, In: r.detach(in), Names: slices.Clip(args.Names)}
	c.Args = r.detachAll(r.evalAll(args.Positional))
	c.Named = r.detachAll(r.evalAll(args.Named))
	if args.Star != nil {
		c.Args = append(c.Args, Members(r.eval(args.Star))...)
	}
	if args.DoubleStar != nil {
		for key, v := range AsDict(r.eval(args.DoubleStar)).All() {
			if slices.Contains(c.Names, AsText(key)) {
				Fail("got multiple values for keyword argument '%s'", key)
			}
			c.Names = append(c.Names, AsText(key))
			c.Named = append(c.Named, v)
		}
	}
	r.line = args.Line
	return c
}

// A callable is an object that a template can call.
type callable interface{ call(c *Call) Value }

func (f *Func) call(c *Call) Value { return Must(c.Invoke(f)) }

func (m method) call(c *Call) Value {
	c.In = m.self
	return c.Run.detach(m.Func.call(c))
}

func call(callee Value, c *Call) Value {
	if IsMarker(callee) {
		return callee
	}
	if f, ok := callee.(Foreign); ok {
		keywords := NewDict()
		for i, name := range c.Names {
			keywords.Set(name, c.Named[i])
		}
		return f.Apply("call", f, NewList(c.Args...), keywords)
	}
	f, ok := callee.(callable)
	if !ok {
		Fail("'%s' object is not callable", value.TypeName(callee))
	}
	return f.call(c)
}
