package playbook

import "slices"

// handlerScope returns the scope of a role's handlers. Ansible takes in those of an imported role while it reads
// the file with the import. If that is another role's, they get nothing from the task that calls that role.
func (c *compiler) handlerScope(scope Scope) (_ Scope, err error) {
	call := scope.outerCall
	if call == nil {
		return scope, nil
	}
	var callers []*Role
	for caller := call.Role; caller != nil; caller = caller.Parent {
		callers = append(callers, caller)
	}
	base := c.play.Scope
	for _, caller := range slices.Backward(callers) {
		base, err = base.within(caller.request.entry, roleLevel)
		if err != nil {
			return scope, err
		}
	}
	for k, setting := range scope.keywords {
		scope.keywords[k] = setting.moved(call.keywords[k], base.keywords[k])
	}
	scope.Vars = scope.Vars.moved(call.Vars, base.Vars)
	scope.Params = scope.Params.moved(call.Params, base.Params)
	return scope, nil
}

// moved returns the settings that lie within from, as if they lay within to.
func (s *Setting) moved(from, to *Setting) *Setting {
	if s == from || s == nil {
		return to
	}
	return &Setting{Value: s.Value, Pos: s.Pos, Outer: s.Outer.moved(from, to)}
}

// moved returns the layers that lie on from, as if they lay on to.
func (l *Layer) moved(from, to *Layer) *Layer {
	if l == from || l == nil {
		return to
	}
	return l.Under.moved(from, to).With(l.Source, l.Vars)
}
