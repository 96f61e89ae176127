package playbook

import (
	"path/filepath"
	"slices"
	"sync"
)

// Where roles share dependencies, the uses of roles in a play can double with each further role, although
// each role runs once. So beyond manyUses, what a role depends on is not loaded again at its next use,
// unless some host turns out not to have run it all.

const manyUses = 200

// Repeated stands for the steps of roles that have all been used earlier in the play.
type Repeated struct {
	// Roles run no task on a host that has completed them.
	Roles []*Role
	Steps func() ([]Step, error)
}

func (c *compiler) loadDependencies(role *Role) (err error) {
	c.uses++
	earlier := c.firstUses[role.Path]
	if c.uses > manyUses && earlier != nil && !slices.ContainsFunc(earlier.Needs(), func(r *Role) bool { return r.AllowDuplicates }) {
		role.Dependencies = earlier.Dependencies
		role.repeats = true
		return nil
	}
	role.Dependencies, err = c.dependenciesOf(role)
	if c.firstUses == nil {
		c.firstUses = map[string]*Role{}
	}
	if earlier == nil {
		c.firstUses[role.Path] = role
	}
	return err
}

func (c *compiler) dependenciesOf(role *Role) ([]*Role, error) {
	return c.roleList(role.meta, "dependencies", Scope{Collections: role.collections()}, role, filepath.Dir(role.Path))
}

// Needs returns the roles that this one depends on, directly or not, each once.
func (r *Role) Needs() []*Role { return r.closure[:len(r.closure)-1] }

func closureOf(role *Role) (closure []*Role) {
	seen := map[string]bool{}
	for _, dependency := range slices.Backward(role.Dependencies) {
		for _, needed := range slices.Backward(dependency.closure) {
			if !seen[needed.Key] {
				seen[needed.Key] = true
				closure = append(closure, needed)
			}
		}
	}
	slices.Reverse(closure)
	return append(closure, role)
}

func (c *compiler) compileDependencies(role *Role, scope Scope, ofTask *Scope) ([]Step, error) {
	if !role.repeats {
		return c.compileAll(role.Dependencies, scope, ofTask)
	}
	steps := sync.OnceValues(func() ([]Step, error) {
		apart := &compiler{Loader: c.Loader, play: c.play, roles: c.roles, uses: c.uses, firstUses: c.firstUses} // the handlers are known
		dependencies, err := apart.dependenciesOf(role)
		if err != nil {
			return nil, err
		}
		return apart.compileAll(dependencies, scope, ofTask)
	})
	return []Step{&Block{Repeated: &Repeated{Roles: role.Needs(), Steps: steps}}}, nil
}

func (c *compiler) compileAll(roles []*Role, scope Scope, ofTask *Scope) (steps []Step, err error) {
	for _, role := range roles {
		more, err := c.compileRole(role, scope, ofTask)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}
