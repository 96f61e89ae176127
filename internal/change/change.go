// Package change is the record of what a module did, or would do, to a host. It is plain data,
// shared by the agent, which makes it, and by plan and verify, which read it.
package change

// A Kind is the sort of thing that changed.
type Kind string

// The kinds of change. An Effect is work whose outcome cannot be declared, such as a command.
const (
	File    Kind = "file"
	User    Kind = "user"
	Group   Kind = "group"
	Package Kind = "package"
	Unit    Kind = "unit"
	Effect  Kind = "effect"
)

// A Change is one step from a state before to a state after.
type Change struct {
	Kind Kind
	Name string // the path, account, package or unit; for an Effect, what was run
}
