package task

import (
	"errors"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/template/jinja"
)

// environment merges the environment keyword of every level.
func (k *Keywords) environment() map[string]string {
	var env map[string]string
	var add func(v value.Value, pos fault.Pos)
	add = func(v value.Value, pos fault.Pos) {
		switch v := v.(type) {
		case *value.List:
			for _, item := range v.All() {
				add(item, pos)
			}
		case *value.Dict:
			if env == nil {
				env = make(map[string]string, v.Len())
			}
			for name, text := range v.Named() {
				k.isUnknown(text)
				env[name] = value.Str(text)
			}
		case nil, value.Omit:
		default:
			if !k.isUnknown(v) {
				k.warn("could not parse environment value, skipping: "+value.Repr(v), pos)
			}
		}
	}
	render := func(written value.Value, pos fault.Pos) {
		rendered, err := k.Render(written)
		if err == nil {
			add(rendered, pos)
		} else if !k.awaitsFacts(err) {
			k.note(fault.Locate(pos, err))
		}
	}
	for written, pos := range k.job.Task.Keyword(playbook.Environment).OutermostFirst() {
		variables, ok := written.(*value.Dict)
		if !ok {
			render(written, pos)
		}
		for name, v := range variables.All() { // one that awaits facts leaves the others set
			render(value.NewDict(name, v), pos)
		}
	}
	return env
}

// awaitsFacts reports whether an environment is passed over because it uses the host's own, which
// is not gathered yet. Ansible allows ansible_env to every task, and ansible_facts.env only to
// those that gather k.
func (k *Keywords) awaitsFacts(err error) bool {
	undefined, ok := errors.AsType[*jinja.Undefined](err)
	if !ok {
		return false
	}
	gathers := k.job.Task.Is("gather_facts") || k.job.Task.Is("setup")
	return undefined.Variable == "ansible_env" || gathers && undefined.LacksMember("env")
}
