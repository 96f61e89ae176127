// Package wire is the protocol between the controller and the agent.
package wire

import (
	"io"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// A Mode says what becomes of a module's changes.
type Mode uint8

// The modes of a request.
const (
	Live  Mode = iota // they are made
	Check             // they are forgotten after the request, as under Ansible's --check
	Plan              // they are remembered, and later requests see them
)

// A Request asks an agent to run one module.
type Request struct {
	Module    string      // a native module's short name
	Args      *value.Dict // as the user wrote them, rendered; the agent validates them
	Mode      Mode
	Diff      bool // return the result's diff
	Record    bool // return Reply.Changes
	NoLog     bool
	Verbosity int
	Env       map[string]string // the task's environment keyword
	ExpandEnv bool              // each $NAME in Env stands for the agent's variable, as under `sudo -i`
	Files     []File
	Journal   []change.Change // in Plan mode, pending changes that this agent has not seen
	Forget    bool            // in Plan mode, the module's changes are not kept
	Hold      *Hold           // set where a plan is being saved or applied
	Async     *Async
	Script    *Script // set for a module that is not native
	// After holds the request back until the one sent before it in its session has ended, so a
	// window of loop items can travel together and still run in order.
	After bool
	// Window, unless 0, names the window of a module that may return facts, which the later items would have to see.
	// A reply with facts ends it, and its remaining requests are not run.
	Window uint64
	// Early, unless 0, sends the request ahead of its turn, as one of the series with this number. It changes
	// nothing, is not logged, and gets no file's content. Its reply counts only if it is Quiet, and the first that is not ends the series.
	Early uint64
	// LogOnly writes the Log of a request whose early reply has been used, and runs nothing.
	LogOnly bool
	// Downloads lets the module, in a rehearsal's view, fetch files through the agent outside.
	Downloads bool
	// NeedsOutput says that the playbook reads the result, so output beyond the limit fails the task.
	NeedsOutput bool
	// MaxDiffSize, if above zero, is the size of file beyond which a copy shows no diff.
	MaxDiffSize int
	// Rejected are the modules to which this one may not hand its work.
	Rejected []string
	// ScratchFolders are those that the settings name for temporary files.
	ScratchFolders []string
	// LabelledByMount, if set, are the types of file system whose files all have one SELinux context.
	LabelledByMount []string
	// Harmless says that the task calls itself no change, so a plan may send its GET or HEAD.
	Harmless bool
	// Python is the host's, in which Ansible would run a native module. It may be a command line.
	Python string
	// Pythons, if the host's Python is not known yet, are the interpreters to look for.
	Pythons []string
	// LoginPath is where to look for them under become: as in Ansible, the login user's PATH counts.
	LoginPath string
	// ReportPython makes the one that is found a fact in the result.
	ReportPython bool
	// OpenFiles, unless 0, is the soft limit on open files for the module's processes.
	OpenFiles int
	// Log, if set, has a native module say in the host's syslog that it was invoked.
	Log *Log

	// One of these may stand in place of a module.
	View    *View
	Entry   *Entry
	Observe *Observe
	// Wake asks a view to start the host's services that Module and Args name. It is changed if there were any.
	Wake bool

	// These stay on the controller.

	// Output, if set, receives a running command's output as it arrives.
	Output func(chunk []byte)
	// Download, if set, receives what the module sends back in bulk, as fetch does.
	Download io.Writer
}

// Awaits returns the task that makes part of the request's content unknown, or "".
func (r Request) Awaits() string {
	if len(r.Files) == 0 {
		return ""
	}
	return r.Files[0].Awaits
}

// A Hold has the agent note each change for a saved plan, or check it against one, before making it.
type Hold struct {
	Noting  bool // the changes are returned in Reply.Intents
	Free    bool // any change may be made but a removal
	Salt    string
	Allowed []change.Expected
	// Trial is for a module that does not declare its changes beforehand. It runs in check mode
	// first, and is refused if it would change anything.
	Trial bool
}

// A Log is how a line in the host's syslog is written.
type Log struct {
	Name     string      // of the module, as Ansible would have it
	Facility string      // such as LOG_USER
	Prefix   string      // target_log_info
	Args     *value.Dict // if set, shown in place of the request's
}

// A File is content that a module may ask for. Small content travels with the request; the rest
// is sent in chunks, and only if the module opens it.
type File struct {
	Name    string // how the module's arguments refer to it
	Size    int64
	SHA1    string // in hex, as Ansible's checksum is
	Content []byte // used when Open is nil
	Lazy    bool   // sent only if the module opens it, however small
	// Awaits, in a plan, says that this is only how the file begins, and names the task that makes the rest unknown.
	Awaits string

	// Open stays on the controller.
	Open func() (io.ReadCloser, error)
}

// Async starts the module as a job that outlives the connection. The reply is the job's
// started result, and the module async_status reads the rest.
type Async struct {
	Seconds int
	Dir     string // ansible_async_dir
}

// A Script is a module that is not native. Its code is in the request's Files, which are named by
// their paths in one tree.
type Script struct {
	Style Style
	// Interpreter runs it. When empty, one of the request's Pythons does, unless the module is Binary.
	Interpreter []string
	Main        string // the module's file
	Tree        string // a hash of all the files and their names
	Shared      string // a hash of those that a warm interpreter imports beforehand
}

// A Style is how a module takes its arguments.
type Style uint8

// The styles of module.
const (
	Python   Style = iota // through AnsibleModule
	KeyValue              // in a file of shell-quoted pairs
	WantJSON              // in a file of JSON
	JSONArgs              // written into its text
	Binary                // as WantJSON, with no interpreter
)

// A Reply is a module's outcome.
type Reply struct {
	// Result is what Ansible's module would return, with changed, failed, skipped, msg, diff,
	// warnings and ansible_facts as it has them.
	Result  *value.Dict
	Changes []change.Change
	// Intents are the changes as a Hold has seen them. One that it has refused is in Changes.
	Intents []change.Change

	// Problem says what sort of failure the result is, where the controller acts on that.
	Problem Problem
	// Fallback names Ansible's module to run through Python instead.
	Fallback string
	// Unknown, in a plan, says that the result may be overturned.
	Unknown *Unknown
	// HeldBack, in a rehearsal, says why the view could not run the module.
	HeldBack string
	// Blind, in a rehearsal, says why the result may not be what the host would give.
	Blind string
	// Stunted says that it has also gone without the network, and so may have done less than it would.
	Stunted bool
	// Lacks, in a rehearsal, are the paths that the module's arguments name and that the view does not have.
	Lacks []string

	// Secrets are what the module has found in its arguments to be secret.
	Secrets []string
	// Files, for a no_log request that is recorded, are the real paths of the files that it names.
	Files []string

	// Quiet says that a native module has succeeded by only reading its host, just as it would have in any mode.
	Quiet bool

	// EndsWindow says that the request's Window has ended, with this request or before it.
	EndsWindow bool

	// Passwords changes when the host's passwords may have.
	Passwords uint64
}

// A Problem is a sort of failure.
type Problem uint8

// The sorts of failure that are told apart.
const (
	OtherProblem     Problem = iota
	UnknownArguments         // the module has no such options
	NeedsRoot
	OutputCut // the result would have lacked part of what a program printed
	Missing   // a file, program, account, package or unit is not there
	OutsidePlan
)

// An Unknown says why a plan cannot know a result.
type Unknown struct {
	// After is the Name of the pending effect or package that may overturn it. It is empty where the
	// module cannot say what it would do, or needs content or package lists that are still to come.
	After string
	// ValuesOnly says that the status holds, and that only what the result tells may be overturned.
	ValuesOnly bool
}

// Acted reports whether a request may have changed its host.
func Acted(request *Request, reply *Reply) bool {
	acted := reply.Result.Is("changed") || reply.Result.Is("failed") || request.Module == "async_status"
	return acted && request.Mode == Live
}
