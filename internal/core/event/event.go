// Package event is what the engine says about a run. Reports, plan and verify know nothing else of it.
//
// Each text in an event has its secrets hidden on the way to the reports, unless its field is tagged
// redact:"keep". That is for the names by which readers tell things apart.
package event

import (
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// An Event is one of this package's types.
type Event interface{ isEvent() }

// PlaybookStart opens a playbook.
type PlaybookStart struct {
	Path  string `redact:"keep"`
	Plays int
}

// PlayStart opens a play, once for each serial batch.
type PlayStart struct {
	Name      string
	Pos       fault.Pos
	CheckMode bool
	Lockstep  bool // all hosts finish a task before any starts the next
}

// NoHostsMatched follows the start of a play that has no hosts.
type NoHostsMatched struct{}

// NoHostsRemaining means that too many hosts have failed for the play to go on.
type NoHostsRemaining struct{}

// A Task is one run of a task across hosts. As an event, it announces that run.
type Task struct {
	// Use is the same in every run of a project, and differs between two uses of one role or file.
	Use       string `redact:"keep"`
	Role      string // its full name, if the task is in one
	Name      string // with its role's in front
	Action    string `redact:"keep"` // as written
	Module    string `redact:"keep"` // fully qualified
	Pos       fault.Pos
	Tags      []string    `redact:"keep"`
	Args      *value.Dict // as written; nil under no_log
	Register  string      `redact:"keep"`
	When      []string    // as written
	Handler   bool
	Implicit  bool
	CheckMode bool
	Hosts     int
	// These are what its module is declared to do: only steer the run, as an include does, or only gather facts.
	Steers, Gathers bool

	announcement ID
}

// HostStart says that a host has begun a task.
type HostStart struct {
	Task *Task
	Host string `redact:"keep"`
}

// A Status is how a task ended on a host.
type Status string

// The statuses. Only a plan has Unknown and HeldBack.
const (
	OK          Status = "ok"
	Changed     Status = "changed"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
	Unknown     Status = "unknown"
	HeldBack    Status = "held_back"
)

// A Result is the end of a task on a host, or of one item of its loop.
type Result struct {
	Task     *Task
	Module   string `redact:"keep"` // as Task's, but also known where the action's name is a template
	Host     string `redact:"keep"`
	Delegate string // as shown: the name, and the address if that differs
	Status   Status
	Data     *value.Dict
	Err      error // why it failed, where the cause is a mistake in the project
	// BadArguments says that it failed because its module has no such options.
	BadArguments bool
	// DependsOn names the task that makes it unknown.
	DependsOn string
	Ignored   bool
	Rescued   bool
	NoLog     bool
	NoDiff    bool // the task says diff: false; set when the run records changes
	Verbose   bool // the result is the task's whole point, as for debug

	IsItem bool
	Label  value.Value // of an item
	Looped bool        // it sums up items that have been reported already

	Diff     []*value.Dict
	Args     *value.Dict     // rendered; set when the run records changes
	Machine  string          `redact:"keep"` // the host that it ran on
	Changes  []change.Change // set when the run records them
	Real     bool            // it ran on the machine, and not in check mode
	RanAhead bool            // in a plan, it really ran although earlier tasks' changes are only pending
	// Checked says that its condition held, and its action was run in check mode.
	Checked bool
	// Untried says that it is taken to succeed, though its command or validate has not been run on the host.
	Untried bool
	// Pretended says that it has check_mode: true, and so changes nothing in any run.
	Pretended bool
	// These are what its module is declared to do: run a command line, stay on the controller, or act
	// on more than the files, accounts and services of its host.
	Command, Local, Beyond bool
	// Notifies has the places of the handlers that it has notified; set when the run records changes.
	Notifies []fault.Pos

	Observation *Observation // set where the machine was to be watched; what was seen is in Changes
}

// CensoredLabel is the label of an item under no_log.
const CensoredLabel = "(censored due to no_log)"

// An Observation says how well a machine was watched while a task ran.
type Observation struct {
	Missed   string   // why it was not, if so
	Rootless bool     // only files that the task's user can list were seen
	More     int      // changes beyond those listed
	Contacts []string // the sockets and ports that were connected to
	Unwalked []string // the places that are too large or too remote to look at
	Noise    []string // paths and units found to change by themselves; a trailing slash means all in a folder
}

// Retry says that until does not hold yet.
type Retry struct {
	Task *Task
	Host string `redact:"keep"`
	Left int
	Data *value.Dict
}

// AsyncStatus reports on a job that is being polled.
type AsyncStatus struct {
	Task             *Task
	Host             string `redact:"keep"`
	Job              string
	Finished, Failed bool
}

// Included says that hosts go on into a file or role.
type Included struct {
	Task   *Task
	Name   string
	Hosts  []string    `redact:"keep"`
	Label  value.Value // of the loop's item
	Looped bool
}

// Output is a piece of what a running command has printed. A no_log task has none.
type Output struct {
	Task *Task
	Host string `redact:"keep"`
	Text string
}

// A Level says how a Notice is shown.
type Level int

// The levels of a Notice.
const (
	Message Level = iota
	Warning
	Deprecation
	Trace // a step of a task's way to a host, shown at -vvvv
)

// A Notice is a line for the user that belongs to no result.
type Notice struct {
	Level Level
	Text  string
	Pos   fault.Pos
	// ForLog keeps it off the screen.
	ForLog bool
}

// Totals count one host's results.
type Totals struct {
	Host                                                        string `redact:"keep"`
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
	Unknown                                                     int
	Custom                                                      *value.Dict // from set_stats
}

// Recap closes a playbook.
type Recap struct {
	Hosts   []Totals // by name
	Custom  *value.Dict
	Elapsed time.Duration
}

func (PlaybookStart) isEvent()    {}
func (PlayStart) isEvent()        {}
func (NoHostsMatched) isEvent()   {}
func (NoHostsRemaining) isEvent() {}
func (*Task) isEvent()            {}
func (HostStart) isEvent()        {}
func (*Result) isEvent()          {}
func (Retry) isEvent()            {}
func (AsyncStatus) isEvent()      {}
func (Included) isEvent()         {}
func (Output) isEvent()           {}
func (Notice) isEvent()           {}
func (Recap) isEvent()            {}
