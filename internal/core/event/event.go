// Package event is what the engine says about a run. Reports, plan and verify know nothing else of it.
// What no_log hides is gone before an event is made.
package event

import (
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// An Event is one of this package's types.
type Event interface{ isEvent() }

// A Sink takes events, one at a time.
type Sink interface{ Handle(Event) }

// Sinks passes each event to several.
type Sinks []Sink

// Handle implements Sink.
func (s Sinks) Handle(e Event) {
	for _, sink := range s {
		sink.Handle(e)
	}
}

// PlaybookStart opens a playbook.
type PlaybookStart struct {
	Path  string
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
	Name      string // with its role's in front
	Action    string // as written
	Module    string // fully qualified
	Pos       fault.Pos
	Tags      []string
	Args      *value.Dict // as written; nil under no_log
	Register  string
	When      []string // as written
	Handler   bool
	Implicit  bool
	CheckMode bool
	Hosts     int
}

// HostStart says that a host has begun a task.
type HostStart struct {
	Task *Task
	Host string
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
	Module   string // as Task's, but also known where the action's name is a template
	Host     string
	Delegate string // as shown: the name, and the address if that differs
	Status   Status
	Data     *value.Dict
	Err      error // why it failed, where the cause is a mistake in the project
	Ignored  bool
	Rescued  bool
	NoLog    bool
	Verbose  bool // the result is the task's whole point, as for debug

	IsItem bool
	Label  value.Value // of an item
	Looped bool        // it sums up items that have been reported already

	Diff     []*value.Dict
	Args     *value.Dict     // rendered; set when the run records changes
	Machine  string          // the host that it ran on
	Changes  []change.Change // set when the run records them
	Real     bool            // it ran on the machine, and not in check mode
	RanAhead bool            // in a plan, it really ran although earlier tasks' changes are only pending

	Observation *Observation // set where the machine was to be watched; what was seen is in Changes
}

// An Observation says how well a machine was watched while a task ran.
type Observation struct {
	Missed   string   // why it was not, if so
	Rootless bool     // only files that the task's user can list were seen
	More     int      // changes beyond those listed
	Noise    []string // paths and units found to change by themselves; a trailing slash means all in a folder
}

// Retry says that until does not hold yet.
type Retry struct {
	Task *Task
	Host string
	Left int
	Data *value.Dict
}

// AsyncStatus reports on a job that is being polled.
type AsyncStatus struct {
	Host, Job        string
	Finished, Failed bool
}

// Included says that hosts go on into a file or role.
type Included struct {
	Task   *Task
	Name   string
	Hosts  []string
	Label  value.Value // of the loop's item
	Looped bool
}

// Output is a piece of what a running command has printed. A no_log task has none.
type Output struct {
	Task *Task
	Host string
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
}

// Totals count one host's results.
type Totals struct {
	Host                                                        string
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
