package vars

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// A Scope is the variables of one host in one task. Any of host, play and task may be missing.
type Scope struct {
	// Item holds a loop's variables, and Earlier what the task has itself produced. They outrank all else.
	Item, Earlier *value.Dict
	// Foreseen is what tasks that are still to run will register or set.
	Foreseen *value.Dict
	// Doubt, if set, may give a value in place of one that such tasks could change.
	Doubt func(name string, mayBeFact bool) (value.Value, bool)
	// Fallback answers for names that nothing else has.
	Fallback func(name string) (value.Value, bool)
	// FallbackNames gives the names that Fallback may know.
	FallbackNames func() []string
	// BeforeReading, if set, is called before the variable Watched is read.
	Watched       string
	BeforeReading func()
	// ReadsCheckMode, if set, is told in place of the store that ansible_check_mode has been read.
	ReadsCheckMode func()

	store     *Store
	host      *Host
	inventory *inventoryVars
	play      *Play
	task      *playbook.Scope
	files     *playbook.Layer
	// namingFiles hides all that outranks vars_files but extra vars, while their names are rendered.
	namingFiles bool
}

// Scope returns the variables that a host has in a task.
func (s *Store) Scope(host *Host, play *Play, task *playbook.Scope) (*Scope, error) {
	scope := &Scope{store: s, host: host, play: play, task: task}
	if host != nil {
		var err error
		scope.inventory, err = host.inventoryVarsFor(task)
		if err != nil {
			return nil, err
		}
		host.loadCache()
	}
	if play == nil {
		return scope, nil
	}
	return scope, play.readFiles(scope)
}

// A Finding is one value that a name has, and where it comes from.
type Finding struct {
	Value  value.Value
	Source string
	Pos    fault.Pos
}

// A search goes down the layers, and stops when visit returns false.
type search struct {
	name  string
	visit func(v value.Value, source string, in *value.Dict) bool
	// explains says that values count which even hash_behaviour=merge would not use.
	explains bool
}

func (s search) dict(source string, vars *value.Dict) bool {
	v, ok := vars.Lookup(s.name)
	return !ok || s.visit(v, source, vars)
}

func (s search) layers(layer *playbook.Layer) bool {
	for ; layer != nil; layer = layer.Under {
		if !s.dict(layer.Source, layer.Vars) {
			return false
		}
	}
	return true
}

// innermost is layers for those of blocks, tasks and includes, which Ansible never merges with each other.
func (s search) innermost(layer *playbook.Layer) bool {
	if s.explains {
		return s.layers(layer)
	}
	for ; layer != nil; layer = layer.Under {
		if v, ok := layer.Vars.Lookup(s.name); ok {
			return s.visit(v, layer.Source, layer.Vars)
		}
	}
	return true
}

// walk is Ansible's order of precedence, strongest first.
func (s *Scope) walk(in search) bool {
	if v, ok := s.magic(in.name); ok && !in.visit(v, "magic variable", nil) {
		return false
	}
	task, role, roles := &playbook.Scope{}, &playbook.Role{}, &playRoles{}
	var playVars *value.Dict
	var learnt [3]value.Value
	var has [3]bool
	if s.task != nil {
		task = s.task
		if task.Role != nil {
			role = task.Role
		}
	}
	if s.play != nil {
		roles, playVars = s.play.roles.Load(), s.play.Vars
	}
	if s.host != nil {
		learnt, has = s.host.learnt(in.name)
	}
	return in.dict("extra vars", s.store.Extra) &&
		(s.namingFiles ||
			in.innermost(task.Params) &&
				in.layers(role.Params) &&
				in.dict("a task to come", s.Foreseen) &&
				(!has[0] || in.visit(learnt[0], "set_fact or register", nil)) &&
				(!has[1] || in.visit(learnt[1], "include_vars", nil)) &&
				in.innermost(task.Vars) &&
				in.layers(role.Vars) &&
				in.layers(roles.vars)) &&
		in.layers(s.files) &&
		in.dict("play vars", playVars) &&
		(!has[2] || in.visit(learnt[2], "facts", nil)) &&
		s.walkInventory(in) &&
		in.layers(role.Defaults) &&
		in.layers(roles.defaults)
}

// walkInventory ranks inventory_hostname and its kin as Ansible does: just above the host's own line.
func (s *Scope) walkInventory(in search) bool {
	if s.host == nil {
		return true
	}
	layer := s.inventory.layers
	if name, isOwn := s.hostMagic(in.name); isOwn {
		for ; layer != s.inventory.belowHostFiles; layer = layer.Under {
			if !in.dict(layer.Source, layer.Vars) {
				return false
			}
		}
		if !in.visit(name, "magic variable", nil) {
			return false
		}
	}
	return in.layers(layer)
}

// Lookup returns a variable as it was written, not yet rendered.
func (s *Scope) Lookup(name string) (found value.Value, ok bool) {
	if s.BeforeReading != nil && name == s.Watched {
		s.BeforeReading()
	}
	if v, ok := s.Item.Lookup(name); ok {
		return v, true
	}
	if v, ok := s.Earlier.Lookup(name); ok {
		return v, true
	}
	merges := s.store.merges()
	s.walk(search{name: name, visit: func(v value.Value, _ string, _ *value.Dict) bool {
		weaker, isDict := v.(*value.Dict)
		if !ok {
			found, ok = v, true
		} else if isDict {
			found = value.Merge(weaker, found.(*value.Dict))
		}
		return merges && isDict
	}})
	if !ok && s.Fallback != nil {
		found, ok = s.Fallback(name)
	}
	if s.Doubt != nil {
		_, has := s.host.learnt(name)
		if doubtful, is := s.Doubt(name, !ok || has[2]); is {
			return doubtful, true
		}
	}
	return found, ok
}

// Explain returns every value that name has, the winning one first.
func (s *Scope) Explain(name string) []Finding {
	var findings []Finding
	s.walk(search{name: name, explains: true, visit: func(v value.Value, source string, in *value.Dict) bool {
		findings = append(findings, Finding{Value: v, Source: source, Pos: in.Origin(name).Key})
		return true
	}})
	return findings
}

func (s *Scope) magic(name string) (value.Value, bool) {
	switch name {
	case "hostvars":
		return hostVars{s.store}, true
	case "ansible_check_mode":
		if s.ReadsCheckMode != nil {
			s.ReadsCheckMode()
		} else {
			s.store.CheckModeSpread.Store(true)
		}
	case "groups":
		return s.store.Inventory.Members(), true
	case "playbook_dir":
		if s.play != nil {
			return s.play.Dir, true
		}
		return s.store.Dir(), true
	case "ansible_playbook_python":
		return s.store.Python(), true
	case "role_name", "ansible_role_name", "role_path", "role_uuid", "ansible_collection_name":
		return s.roleMagic(name)
	case "ansible_dependent_role_names", "ansible_play_role_names", "ansible_role_names", "role_names":
		if s.play != nil {
			return s.play.roles.Load().names().Lookup(name)
		}
	case "ansible_play_name", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts",
		"ansible_current_hosts", "ansible_failed_hosts":
		if s.play != nil {
			return s.play.magicVars().Lookup(name)
		}
	}
	return s.store.Run.Lookup(name)
}

func (s *Scope) hostMagic(name string) (value.Value, bool) {
	switch name {
	case "group_names":
		return s.inventory.groupNames, true
	case "inventory_hostname":
		return s.host.Name, true
	case "inventory_hostname_short":
		if strings.Trim(s.host.Name, "0123456789.") == "" {
			return s.host.Name, true
		}
		short, _, _ := strings.Cut(s.host.Name, ".")
		return short, true
	}
	return nil, false
}

func (s *Scope) roleMagic(name string) (value.Value, bool) {
	if s.task == nil || s.task.Role == nil {
		return nil, false
	}
	switch role := s.task.Role; name {
	case "role_name":
		return role.Name, true
	case "ansible_role_name":
		return role.FullName(), true
	case "role_path":
		return role.Path, true
	case "role_uuid":
		sum := sha1.Sum([]byte(role.Key))
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]), true
	default:
		if role.Collection == "" {
			return nil, true
		}
		return role.Collection, true
	}
}

// ImpliedNames returns the names that may have a value though Names leaves them out.
func (s *Scope) ImpliedNames() []string {
	if s.FallbackNames == nil {
		return nil
	}
	return s.FallbackNames()
}

// Names returns every name that has a value, from the weakest layer to the strongest.
func (s *Scope) Names() []string {
	var names []string
	var add func(layer *playbook.Layer)
	add = func(layer *playbook.Layer) {
		if layer != nil {
			add(layer.Under)
			names = append(names, layer.Vars.Names()...)
		}
	}
	task, role := &playbook.Scope{}, &playbook.Role{}
	if s.task != nil {
		task = s.task
		if task.Role != nil {
			role = task.Role
		}
	}
	if s.play != nil {
		add(s.play.roles.Load().defaults)
	}
	add(role.Defaults)
	if s.host != nil {
		add(s.inventory.layers)
		names = append(append(names, "inventory_hostname", "inventory_hostname_short", "group_names"), s.host.learntNames()...)
	}
	if s.play != nil {
		names = slices.Concat(names, s.play.Vars.Names(), s.play.roles.Load().names().Names(), s.play.magicVars().Names(), []string{"hostvars"})
		add(s.files)
		add(s.play.roles.Load().vars)
	}
	for _, layer := range []*playbook.Layer{role.Vars, task.Vars, role.Params, task.Params} {
		add(layer)
	}
	names = slices.Concat(names, s.store.Extra.Names(), []string{
		"playbook_dir", "ansible_playbook_python", "groups", "role_name", "role_path", "role_uuid", "ansible_collection_name", "ansible_role_name",
	}, s.store.Run.Names(), s.Foreseen.Names(), s.Earlier.Names(), s.Item.Names())
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) (drop bool) {
		drop, seen[name] = seen[name], true
		if !drop {
			_, defined := s.Lookup(name)
			drop = !defined
		}
		return drop
	})
}
