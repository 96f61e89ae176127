package wire

import "errors"

// ErrNotRoot is the refusal of what only root can do. It travels as the problem NeedsRoot.
var ErrNotRoot = errors.New("it takes root")

// ViewAgent is where every user finds the agent inside a rehearsal's view.
const ViewAgent = "/dev/.fixpoint/agent"

// A View asks root's agent to build a throwaway view of its host, which lasts as long as the agent.
// A limit of 0 stands for the default.
type View struct {
	MemoryMB, SpaceMB, Processes int
}

// An Entry runs a shell line in the view, as a login would. The request's only file is its input,
// Download takes its output, Output its errors, and the result's rc is its exit status.
type Entry struct {
	User     string
	Line     string
	Dir      string // by default the user's home
	Environ  []string
	Terminal bool
}

// An Observe asks what has changed on the host, or in its view, since the agent last looked. The
// answer is in Reply.Changes, and the result's noise lists paths that change by themselves.
type Observe struct {
	Ignore []string // folders and patterns
	// Only, if set, are the places to walk. Stock then forgets the last look, which was of others.
	Only  []string
	Stock bool
	// Whole counts what is removed from logs and caches, and lists many more changes.
	Whole bool
	// Contacts has the agent also find out which services were talked to.
	Contacts bool
	// Quiet says that no task has changed anything since the last look, so all that moved is noise.
	Quiet bool
	// Confirm has the agent wait, and leave out what goes on changing with no task running.
	Confirm bool
}
