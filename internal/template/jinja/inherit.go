package jinja

import (
	"strings"

	"fixpoint/internal/template/jinja/syntax"
)

// A page is a template together with those that it extends.
type page struct {
	scope  *frame    // the top level, which they share
	chain  []*Source // those that have blocks, the child first
	parent *Source   // named by extends, and not yet run
}

// template runs a template and then its ancestors, in the current scope and page.
func (r *Run) template(source *Source) {
	p := r.inherit
	for depth := 0; source != nil; depth++ {
		if depth > MaxDepth {
			Fail("%w: a template extends itself", ErrLimit)
		}
		if source.Blocks != nil {
			p.chain = append(p.chain, source)
		}
		r.source = source
		r.run(source.Body)
		source = p.parent
		p.parent = nil
		r.out.muted = false
	}
}

// load returns the template that name, or the first of a list of names, refers to.
func (r *Run) load(name syntax.Expr, optional bool) *Source {
	names := []Value{r.eval(name)}
	if _, isText := Text(names[0]); !isText {
		names = Members(names[0])
	}
	var tried []string
	for _, name := range names {
		if _, isUndefined := name.(*Undefined); isUndefined {
			continue
		}
		if source, ok := r.Host.Load(AsText(name)); ok {
			return &source
		}
		tried = append(tried, AsText(name))
	}
	if !optional {
		Fail("template not found: %s", strings.Join(tried, ", "))
	}
	return nil
}

func (r *Run) extends(s *syntax.Extends) {
	if r.inherit.parent != nil {
		Fail("extended multiple times")
	}
	r.inherit.parent = r.load(s.Template, false)
	r.out.muted = true
}

func (r *Run) block(s *syntax.Block) {
	if r.inherit.parent != nil {
		return
	}
	version := blockVersion{page: r.inherit, name: s.Name, scope: r.inherit.scope}
	if s.Scoped {
		version.scope = r.scope
	}
	if version.find() {
		version.write(r)
	}
}

// A blockVersion is one template's text for a block. It is also what super and self.name are.
type blockVersion struct {
	page  *page
	name  string
	index int // in the page's chain
	scope *frame
}

// find moves on to the first template, from index, that has the block.
func (b *blockVersion) find() bool {
	for b.index < len(b.page.chain) && b.page.chain[b.index].Blocks[b.name] == nil {
		b.index++
	}
	return b.index < len(b.page.chain)
}

func (b blockVersion) super(r *Run) Value {
	b.index++
	if b.find() {
		return b
	}
	return r.Undefined("there is no parent block called '" + b.name + "'.")
}

func (b blockVersion) write(r *Run) {
	before, source := r.place, b.page.chain[b.index]
	if source.Blocks[b.name].Required {
		Fail("Required block '%s' not found", b.name)
	}
	r.Budget.enter()
	r.source = source
	r.inherit = b.page
	r.scope = &frame{parent: b.scope, bindings: []binding{{"super", b.super(r)}}}
	r.run(source.Blocks[b.name].Body)
	r.Budget.leave()
	r.place = before
}

func (b blockVersion) call(c *Call) Value { return c.Run.capture(b.scope, func() { b.write(c.Run) }) }

func (b blockVersion) TypeName() string { return "BlockReference" }

func (b blockVersion) String() string { return "<block " + b.name + ">" }

func (b blockVersion) Attr(name string) (Value, bool) {
	b.index++
	found := name == "super" && b.find()
	return b, found
}

// blocks is the variable self.
type blocks struct{ page *page }

func (blocks) TypeName() string { return "TemplateReference" }

func (blocks) String() string { return "<TemplateReference>" }

func (s blocks) Attr(name string) (Value, bool) {
	version := blockVersion{page: s.page, name: name, scope: s.page.scope}
	found := version.find()
	return version, found
}

// runOther runs another template into out, and returns its top-level scope.
func (r *Run) runOther(source *Source, withContext bool, out *output) *frame {
	before := r.place
	scope := &frame{isolated: !withContext}
	if withContext {
		scope.parent = r.scope
	}
	r.Budget.enter()
	r.scope = scope
	r.out = out
	r.inherit = &page{scope: scope}
	r.template(source)
	r.Budget.leave()
	r.place = before
	return scope
}

func (r *Run) include(s *syntax.Include) {
	if source := r.load(s.Template, s.IgnoreMissing); source != nil {
		muted := r.out.muted // Jinja prints an included template even outside a child's blocks
		r.out.muted = false
		r.runOther(source, s.WithContext, r.out)
		r.out.muted = muted
	}
}

// A module is an imported template.
type module struct {
	scope *frame
	out   *output
}

func (module) TypeName() string { return "TemplateModule" }

func (m module) String() string {
	if m.out.count == 0 {
		return ""
	}
	return Printed(m.out.result())
}

func (m module) Attr(name string) (Value, bool) {
	if strings.HasPrefix(name, "_") {
		return nil, false
	}
	return m.scope.get(name)
}

func (r *Run) importTemplate(s *syntax.Import) {
	source := r.load(s.Template, false)
	m := module{out: &output{}}
	m.scope = r.runOther(source, s.WithContext, m.out)
	if s.As != "" {
		r.scope.set(s.As, m)
	}
	for i, name := range s.Names {
		v, ok := m.Attr(name)
		if !ok {
			v = r.Undefined("the template " + source.Pos.File + " does not export the requested name '" + name + "'")
		}
		r.scope.set(s.Aliases[i], v)
	}
}
