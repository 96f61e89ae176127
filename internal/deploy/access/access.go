// Package access says who a caller of the server is, and what their roles let them do.
package access

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/lib/fnmatch"
)

// An Action is something that a role may allow.
type Action string

// The actions. Their names are shown in refusals and by /me.
const (
	Read           Action = "read"
	DryRun         Action = "dry-run"
	Submit         Action = "submit"
	Cancel         Action = "cancel"
	Rollback       Action = "rollback"
	Schedule       Action = "schedule"
	SeeWorkers     Action = "see-workers"
	Approve        Action = "approve"
	Freeze         Action = "freeze"
	OverrideFreeze Action = "override-freeze"
)

// Admin is the role that may do everything.
const Admin = "admin"

func roles() map[string][]Action {
	return map[string][]Action{
		"viewer":          {Read},
		"tester":          {Read, DryRun},
		"deployer":        {Read, DryRun, Submit, Cancel, Rollback},
		"operator":        {Read, DryRun, Submit, Cancel, Rollback, Schedule, SeeWorkers},
		"approver":        {Read, Approve},
		"release-manager": {Read, Freeze},
		Admin:             {Read, DryRun, Submit, Cancel, Rollback, Schedule, SeeWorkers, Approve, Freeze, OverrideFreeze},
	}
}

// A Binding gives a role to some people, for some applications and environments.
type Binding struct {
	governance.Scope
	Role     string   `json:"role"`
	Groups   []string `json:"groups,omitempty"`
	Subjects []string `json:"subjects,omitempty"`
}

// RBAC is the section of the settings that gives roles.
type RBAC struct {
	Bindings []Binding `json:"bindings"`
}

// Check notes the mistakes of the section that doc has at path.
func (r RBAC) Check(doc *strict.Doc, path string) {
	for i, binding := range r.Bindings {
		at := fmt.Sprintf("%s.bindings[%d]", path, i)
		binding.Check(doc, at)
		if roles()[binding.Role] == nil {
			doc.Refuse(at+".role", "role must be one of %s", strings.Join(slices.Sorted(maps.Keys(roles())), ", "))
		}
		if len(binding.Groups)+len(binding.Subjects) == 0 {
			doc.Refuse(at, "a binding needs groups or subjects")
		}
		for n, subject := range binding.Subjects {
			if !strings.HasPrefix(subject, "oidc:") && !strings.HasPrefix(subject, "token:") && subject != "*" {
				doc.Refuse(fmt.Sprintf("%s.subjects[%d]", at, n), "a subject is written oidc:NAME or token:NAME, unlike %q", subject)
			}
		}
	}
}

// An Identity is someone who has signed in.
type Identity struct {
	Actor  string   `json:"actor"` // as the audit names them
	Groups []string `json:"groups"`
}

// A Caller is an identity with its roles.
type Caller struct {
	Identity
	Grants []Grant `json:"roles"`
}

// A Grant is one role, and where it holds.
type Grant struct {
	governance.Scope
	Role    string   `json:"role"`
	Actions []Action `json:"may"`
}

// Caller gives an identity its roles.
func (r RBAC) Caller(who Identity) Caller {
	caller := Caller{Identity: who, Grants: []Grant{}}
	for _, binding := range r.Bindings {
		byName := slices.ContainsFunc(binding.Subjects, func(glob string) bool { return fnmatch.Match(glob, who.Actor) })
		if byName || slices.ContainsFunc(binding.Groups, func(group string) bool { return slices.Contains(who.Groups, group) }) {
			caller.Grants = append(caller.Grants, Grant{binding.Scope, binding.Role, roles()[binding.Role]})
		}
	}
	return caller
}

// Owner returns the one caller of a server that has no sign-in.
func Owner(actor string) Caller {
	return Caller{Identity{Actor: actor, Groups: []string{}}, []Grant{{Role: Admin, Actions: roles()[Admin]}}}
}

func (c Caller) has(action Action, fits func(governance.Scope) bool) bool {
	return slices.ContainsFunc(c.Grants, func(g Grant) bool { return slices.Contains(g.Actions, action) && fits(g.Scope) })
}

// May reports whether the caller may do something in one place.
func (c Caller) May(action Action, application, environment string) bool {
	return c.has(action, func(scope governance.Scope) bool { return scope.Covers(application, environment) })
}

// MaySomewhere reports whether there is any place in which the caller may do something.
func (c Caller) MaySomewhere(action Action) bool {
	return c.has(action, func(governance.Scope) bool { return true })
}

// MayThroughout reports whether one role lets the caller do something in all of a scope. The zero scope is everywhere.
func (c Caller) MayThroughout(action Action, wanted governance.Scope) bool {
	return c.has(action, func(scope governance.Scope) bool { return scope.Contains(wanted) })
}

// IsAdmin reports whether the caller is an admin of everything.
func (c Caller) IsAdmin() bool { return c.MayThroughout(OverrideFreeze, governance.Scope{}) }
