// Package runner runs a job's playbook once, in a private world, on one batch of its inventory.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/plan"
	"fixpoint/internal/run/redact"
)

// A Runner is safe for concurrent use.
type Runner struct {
	settings *settings.Settings
	cache    *artifact.Cache
	scratch  *filelock.Lock

	mu        sync.Mutex
	installed map[string]*installation
	facts     map[string]*factBook // by scope
}

// New makes the folder that runs work in, and removes those of processes that were killed.
func New(s *settings.Settings, name string) (*Runner, error) {
	scratch, err := filelock.Make(filepath.Join(s.Dir(), "runs"), name)
	if err != nil {
		return nil, err
	}
	return &Runner{settings: s, cache: s.Cache(), scratch: scratch, installed: map[string]*installation{}, facts: map[string]*factBook{}}, nil
}

// Scratch is that folder.
func (r *Runner) Scratch() string { return r.scratch.Dir }

// Close removes the runs' folders.
func (r *Runner) Close() { r.scratch.Release() }

// A Request is one run.
type Request struct {
	Owner   string // the deployment or release that it is for
	Scope   string // the owner's runs in one scope share facts, and what they read from Vault
	Job     *spec.Job
	Targets []spec.Target // the job's other targets are in the inventory, and take no part
	Memory  Memory        `json:"-"`
	Earlier Earlier       `json:"-"`
	Log     func(Line)    `json:"-"` // if set, it is told of each task
	// Undo runs the job's rollback_playbook, and sets the marker to Previous or removes it.
	Undo     bool
	Previous *spec.Job
	Verify   bool        // the playbook must prove idempotent
	Held     *plan.Saved // if set, the playbook may do only this
}

// A Result is how a run ended. It holds no secret, and is stored as JSON.
type Result struct {
	Error     string                  `json:"error,omitempty"`
	Permanent bool                    `json:"permanent,omitempty"` // another try would fail too
	Touched   bool                    `json:"touched"`             // it got as far as the hosts
	Hosts     []Host                  `json:"hosts,omitempty"`
	Idle      []string                `json:"idle,omitempty"`      // the targets on which no task ran
	Unreached []string                `json:"unreached,omitempty"` // those of them that were unreachable, which the playbook ignored
	Drained   []string                `json:"drained,omitempty"`   // the members that are left out of the pool
	Warnings  []string                `json:"warnings,omitempty"`
	Outputs   map[string]chain.Output `json:"outputs,omitempty"`
	Plan      *plan.Plan              `json:"plan,omitempty"`
}

// A Host is one host's totals and, if it failed, why.
type Host struct {
	Host        string   `json:"host"` // masked
	Name        string   `json:"-"`
	OK          int      `json:"ok"`
	Changed     int      `json:"changed"`
	Unreachable int      `json:"unreachable"`
	Failed      int      `json:"failed"`
	Skipped     int      `json:"skipped"`
	Rescued     int      `json:"rescued"`
	Ignored     int      `json:"ignored"`
	Failure     string   `json:"failure,omitempty"`
	Changes     []string `json:"changes,omitempty"` // under check mode, the tasks that would change something
	// The rest is set in a dry run.
	Unchecked []string `json:"unchecked,omitempty"` // the tasks that check mode skipped, or that could not reach it
	Compared  bool     `json:"compared,omitempty"`  // a task has looked at the host itself
}

func (h Host) String() string {
	return fmt.Sprintf("%s: ok=%d changed=%d unreachable=%d failed=%d skipped=%d rescued=%d ignored=%d",
		h.Host, h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored)
}

// errPassing marks an error that another try may not have.
var errPassing = errors.New("")

// Run runs the playbook and then, if that succeeds, writes the release markers.
func (r *Runner) Run(ctx context.Context, request Request) Result {
	return r.within(ctx, request, func(ctx context.Context, s *session) error {
		name := s.playbook(s.book())
		converge := s.converge
		if request.Verify && !request.Job.DryRun {
			converge = s.convergeAndVerify
		}
		if err := converge(ctx, name); err != nil || request.Job.DryRun {
			return err
		}
		if s.spec.Hold != nil { // the markers are in no plan
			s.spec.Hold = nil
			if err := s.openRun(ctx, nil); err != nil {
				return err
			}
		}
		return s.writeMarkers(ctx)
	})
}

func (s *session) converge(ctx context.Context, name string) error {
	err := s.play(ctx, name)
	s.result.Outputs = s.outputs()
	if s.Job.Plan {
		s.result.Plan = s.planner.Plan()
	}
	if err != nil {
		return err
	}
	s.findIdle()
	if err := s.keepLearnt(ctx); err != nil || s.spec.Memory == nil || s.Job.DryRun {
		return err
	}
	return s.forget(s.spec.Memory)
}

// within opens a private world for work, and words how that ended.
func (r *Runner) within(ctx context.Context, request Request, work func(context.Context, *session) error) (result Result) {
	var mistakes strict.Mistakes
	s := &session{Runner: r, Request: request, params: request.Job.ParseParams(&mistakes), result: &result, hidden: secret.NewRegistry()}
	limited, cancel := context.WithTimeout(ctx, s.params.Timeout)
	defer cancel()
	err := mistakes.Err()
	if err == nil {
		err = s.guard(limited, work)
	}
	if err != nil {
		result.Permanent = !errors.Is(err, errPassing) && !errors.Is(err, artifact.ErrPassing) && !secrets.IsPassing(err)
		result.Error = s.mask(err.Error())
		if limited.Err() != nil {
			result.Error, result.Permanent = fmt.Sprintf("the run took longer than its timeout of %s", s.params.Timeout), false
		}
	}
	for _, warning := range s.watcher.warnings {
		result.Warnings = append(result.Warnings, s.mask(warning))
	}
	result.Plan = redact.Copy(result.Plan, s.mask)
	return result
}

func (s *session) guard(ctx context.Context, work func(context.Context, *session) error) (err error) {
	s.dir, err = os.MkdirTemp(s.scratch.Dir, "")
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.open(ctx); err != nil {
		return err
	}
	return work(ctx, s)
}
