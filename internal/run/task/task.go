// Package task runs one task on one host, with Ansible's meaning. What the outcome means for the
// play is the engine's business.
//
// A task is one item, or one for each turn of its loop. An item goes through these stages:
//
//  1. prepare finds the delegate, evaluates when, and renders the arguments and keywords.
//  2. attempts runs the action's half on the controller, sends the request that it leaves to the
//     machine's agent, applies changed_when and failed_when to the reply, and repeats under until.
//  3. conclude fixes the status, and reads the keywords that depend on it.
//  4. event reports the item, without what no_log hides.
//
// Whatever makes a run more than a play is a Layer, which sees the item as a Step at each stage.
// A layer may end an item as unknown. This package then spreads that: whatever reads its result or
// its facts is unknown too.
package task

import (
	"context"
	"iter"
	"sync"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
)

// An Asker shows a prompt and reads a line.
type Asker interface {
	Ask(ctx context.Context, prompt string, echo bool) (string, error)
}

// A Terminal is the user, where there is one to ask.
type Terminal interface {
	Asker
	// Pause waits for a time, or without one for a line. Ctrl-C lets the user go on early, or abort.
	Pause(ctx context.Context, echo bool, wait time.Duration) (string, error)
}

// Options shape how tasks run.
type Options struct {
	Connections *Connections
	Devices     Devices
	Layers      []Layer
	Terminal    Terminal // nil when standard input is none
	Input       Asker    // standard input, terminal or not, for the debugger and --step
	LiveOutput  bool     // report what commands print while they run
	Record      bool     // report each task's arguments and changes
	Foresees    bool     // the run is a plan
	NoBatching  bool     // send loop items one at a time
	ConnectLate bool     // open no connection before a task needs it
	LookAhead   LookAhead
}

// A Runner is safe for concurrent use.
type Runner struct {
	Options
	project *project.Project

	// unknownDefiners has, by a host's name, the last unknown task that may have defined variables for it.
	unknownDefiners sync.Map
	ahead           foresight
}

// NewRunner returns a runner of the project's tasks.
func NewRunner(p *project.Project, options Options) *Runner {
	return &Runner{Options: options, project: p}
}

// A Job is a task on a host.
type Job struct {
	Task *playbook.Task
	Info *event.Task
	Site template.Site
	Play *vars.Play
	Host *vars.Host
	// DependsOn names the unknown task that decides whether this one runs at all, if there is one.
	DependsOn string
	// Emit takes what happens before the outcome: items, retries and output.
	Emit func(event.Event)
	// BeforeActing, if set, is told what an item would notify, before it may change anything.
	BeforeActing func(notifications []string) error
	// Upcoming, if set, gives the host's jobs that would follow if nothing failed or was included.
	Upcoming iter.Seq[*Job]

	readCheckMode bool
}

// An Outcome is how a job ended.
type Outcome struct {
	// Result is what register stores.
	Result value.Value
	// Invocation has the arguments of a module that has failed outside a loop.
	Invocation *value.Dict
	// Event reports the outcome, once the engine has said whether a failure is rescued.
	Event *event.Result
	// Items has the one run of a task without a loop, or each run of one with.
	Items []ItemResult
}

// Run runs a job. An error is a fault in the project's variable files, which ends the whole run.
func (r *Runner) Run(ctx context.Context, job *Job) (*Outcome, error) {
	base, err := r.newItem(ctx, r.withCurrentModule(job))
	if err != nil {
		return nil, err
	}
	if job.Task.Loop != nil {
		return (&loop{base: base}).run(), nil
	}
	base.leads = true
	base.perform()
	return base.outcome(), nil
}

// withCurrentModule looks a native module up again, as Ansible does for each task: a role may since have brought its own.
func (r *Runner) withCurrentModule(job *Job) *Job {
	module := r.project.Modules.Replacement(job.Task.Module, job.Task.Action, job.Task.Collections)
	if module == nil {
		return job
	}
	current, task := *job, *job.Task
	task.Module = module
	current.Task = &task
	return &current
}

// Keywords returns a reader of the job's keywords, outside any loop.
func (r *Runner) Keywords(ctx context.Context, job *Job) (*Keywords, error) {
	it, err := r.newItem(ctx, job)
	if err != nil {
		return nil, err
	}
	return &it.Keywords, nil
}

// Warm opens the connection that a job will need, without waiting for it. A mistake is left for the job to meet.
func (r *Runner) Warm(ctx context.Context, job *Job) {
	if r.ConnectLate {
		return
	}
	it, err := r.newItem(ctx, job)
	if err != nil {
		return
	}
	if session, err := it.session(); err == nil {
		session.Warm(ctx)
	}
}

// ResetConnection makes the next task on the job's machine log in anew.
func (r *Runner) ResetConnection(ctx context.Context, job *Job) error {
	it, err := r.newItem(ctx, job)
	if err != nil {
		return err
	}
	if it.settings().isDevice() {
		r.Devices.HangUp(&it.step)
	}
	if _, err := it.session(); err != nil {
		return err
	}
	it.reset()
	return nil
}
