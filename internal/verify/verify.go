// Package verify runs a playbook until it is stable, and says which tasks do not settle and why.
// It knows a run only by its events.
package verify

import (
	"errors"
	"fmt"
	"slices"

	"fixpoint/internal/core/event"
)

// AcceptTag marks a task that is meant to act on every run.
const AcceptTag = "verify-accept"

// Options shape a verification.
type Options struct {
	Runs        int      // at most, the first included
	Ignore      []string // folders and patterns whose changes do not count
	NoCheckMode bool
	Rehearsed   bool
	WorkDir     string                       // files are named relative to it
	ReadFile    func(string) ([]byte, error) // reads a template of the project
}

// A Pass is one run of the playbooks.
type Pass struct {
	Title    string
	Check    bool
	First    bool // it converges the hosts, and its failure is the user's to read
	Judged   bool // what it alters counts against a task
	SkipTags []string
	Without  []string // hosts that take no more part
}

// A Runner plays a pass, and returns the exit status of play.
type Runner func(Pass, event.Sink) (int, error)

// Verify returns the report. If the first run fails, or a run cannot end, it returns none, with
// the status or the error.
func Verify(options Options, play Runner) (*Report, int, error) {
	h := &history{Options: options, noise: map[machineName]bool{}}
	always, later := []string{"molecule-notest"}, []string{"molecule-notest", onceTag}
	var err error
	if !options.NoCheckMode {
		h.asFound = h.newRun(0)
		_, err = play(Pass{Title: "check mode, on the hosts as found", Check: true, Judged: true, SkipTags: always}, h.asFound)
		if err != nil {
			if len(h.asFound.outcomes) == 0 {
				return nil, 0, err
			}
			h.asFound.err = err // the real run may well get further
		}
	}
	first := h.newRun(1)
	h.runs = append(h.runs, first)
	if status, err := play(Pass{Title: "run 1", First: true, SkipTags: always}, first); status != 0 || err != nil {
		return nil, status, err
	} else if len(first.outcomes) == 0 {
		return nil, 0, errors.New("no task ran on any host, so there is nothing to verify")
	}
	var stopped []string
	hostsLeft := func() bool {
		return slices.ContainsFunc(first.outcomes, func(o *outcome) bool { return !slices.Contains(stopped, o.host) })
	}
	for stable := false; !stable && len(h.runs) < options.Runs && hostsLeft(); {
		r := h.newRun(len(h.runs) + 1)
		h.runs = append(h.runs, r)
		if _, err := play(Pass{Title: fmt.Sprint("run ", r.number), Judged: true, SkipTags: later, Without: stopped}, r); err != nil {
			return nil, 0, fmt.Errorf("in run %d: %w", r.number, err)
		}
		stable = true
		for _, o := range r.outcomes {
			switch effect := h.effect(o); {
			case effect == Error || o.status == event.Unreachable || o.isFatal():
				stopped = append(stopped, o.host)
			case effect != "" && !o.accepted():
				stable = false
			}
		}
	}
	if !options.NoCheckMode && hostsLeft() {
		h.converged = h.newRun(0)
		_, h.converged.err = play(Pass{Title: "check mode, on the converged hosts", Check: true, Judged: true, SkipTags: later, Without: stopped}, h.converged)
	}
	return h.report(), 0, nil
}
