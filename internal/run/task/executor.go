// Package task runs one task on one host: its loop, conditions, arguments, connection and
// retries. What the outcome means for the play is the engine's business.
package task

import (
	"context"
	"sync"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// A Terminal is the user, where there is one to ask.
type Terminal interface {
	// Ask shows a prompt and reads a line.
	Ask(ctx context.Context, prompt string, echo bool) (string, error)
}

// Options shape how tasks run.
type Options struct {
	Terminal   Terminal // nil when standard input is none
	LiveOutput bool     // report what commands print while they run
	Record     bool     // report each task's arguments and changes
	Plan       bool     // under check mode, remember each task's changes for the tasks after it
	MaskVault  bool     // keep what came out of a vault from every event
	Secrets    []string // more to hide, with MaskVault
	NoBatching bool     // send loop items one at a time
	Rehearse   bool     // run everything in a throwaway view of each machine
	// Watch has the hosts observed around each task that does not declare what it changes.
	Watch *Watch
	// Connections, if set, outlast the executor, and are the caller's to close.
	Connections *Connections
}

// A Watch says how hosts are observed.
type Watch struct {
	Ignore  []string // folders and patterns
	Confirm bool     // wait, to leave out what goes on changing by itself
}

// An Executor is safe for concurrent use.
type Executor struct {
	Options
	project *project.Project

	mu       sync.Mutex
	masker   masker
	journals map[remote.Target]*journal
	doubts   sync.Map // a host's name to the task that may have defined variables for it
	lastHeld sync.Map // a host's name to the last task that a rehearsal held back
	shared   bool     // Connections are the caller's
}

// New returns an executor with no connections yet.
func New(p *project.Project, options Options) *Executor {
	shared := options.Connections != nil
	if !shared {
		options.Connections = &Connections{}
	}
	return &Executor{Options: options, project: p, shared: shared, journals: map[remote.Target]*journal{}}
}

// Close hangs up on every host.
func (x *Executor) Close() {
	if !x.shared {
		x.Connections.Close()
	}
}

func (x *Executor) pool(target remote.Target, playDir string) *remote.Pool {
	if target.Connection != "local" {
		playDir = ""
	}
	return x.Connections.pool(playDir, func() *remote.Pool { return x.newPool(playDir) })
}

func (x *Executor) newPool(playDir string) *remote.Pool {
	cfg := x.project.Config
	options := remote.Options{Environ: cfg.Environ, WorkDir: cfg.AbsFrom(cfg.WorkDir, playDir), Warn: func(msg string) { x.project.Warn(msg, fault.Pos{}) }}
	if cfg.Verbosity >= 4 {
		options.Trace = func(host, step string) {
			x.project.Emit(event.Notice{Level: event.Trace, Text: "<" + host + "> " + step})
		}
	}
	if x.Terminal != nil {
		options.AskPassphrase = func(prompt string) (string, error) { return x.Terminal.Ask(context.Background(), prompt, false) }
	}
	return remote.NewPool(options)
}

// A Job is a task on a host.
type Job struct {
	Task *playbook.Task
	Info *event.Task
	Site template.Site
	Play *vars.Play
	Host *vars.Host
	// Doubt, in a plan, names the task on which it depends whether this one runs at all.
	Doubt string
	// Emit takes what happens before the outcome: items, retries and output.
	Emit func(event.Event)
}

// An Outcome is how a job ended.
type Outcome struct {
	// Result is what register stores.
	Result value.Value
	// Event reports the outcome, once the engine has said whether a failure is rescued.
	Event *event.Result
	// Items has the one run of a task without a loop, or each run of one with.
	Items []ItemResult
}

// Run runs a job. An error is a fault in the project's variable files, which ends the whole run.
func (x *Executor) Run(ctx context.Context, job *Job) (*Outcome, error) {
	base, err := x.Bind(ctx, job)
	if err != nil {
		return nil, err
	}
	if job.Task.Loop != nil {
		return (&loop{base: base}).run(), nil
	}
	base.perform()
	return base.outcome(), nil
}

// Bind returns the job's variables and keywords, outside any loop.
func (x *Executor) Bind(ctx context.Context, job *Job) (*Item, error) {
	scope, err := x.project.Vars.Scope(job.Host, job.Play, &job.Task.Scope)
	if err != nil {
		return nil, err
	}
	item := &Item{x: x, ctx: ctx, job: job, scope: *scope, site: job.Site}
	item.bind()
	return item, nil
}

// Warm opens the connection that a job will need, without waiting for it.
func (x *Executor) Warm(ctx context.Context, job *Job) {
	if x.Rehearse {
		return // a view is built only for a task that needs it
	}
	if item, err := x.Bind(ctx, job); err == nil {
		if session, err := item.session(); err == nil {
			session.Warm(ctx)
		}
	}
}
