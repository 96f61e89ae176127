package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/run/engine"
)

// A Memory keeps what must outlast a run, for one application, environment and artifact.
type Memory interface {
	Pending(ctx context.Context) ([]*Leftover, error)
	SavePending(ctx context.Context, left Leftover) error
	// Passwords returns the content of the files that password lookups have made, by path.
	Passwords(ctx context.Context) (map[string]string, error)
	// SavePassword stores after unless another run has changed the file from before, and returns what is stored.
	SavePassword(ctx context.Context, path, before, after string) (kept string, err error)
}

// ErrNoKey is the one error of a Memory that is not the database being out of reach.
var ErrNoKey = errors.New("the key for generated passwords")

// A Leftover is what a run that did not succeed has left to be done on a host. It is stored as JSON.
type Leftover struct {
	Host       string           `json:"host"`
	Deployment string           `json:"deployment"`
	Project    string           `json:"project"` // the artifact's hash and the playbook
	Pending    []engine.Pending `json:"pending"`
}

// insist repeats a call of the memory until the database is back.
func insist(ctx context.Context, call func() error) error {
	for {
		err := call()
		if err == nil || errors.Is(err, ErrNoKey) || clock.Sleep(ctx, 250*time.Millisecond) != nil {
			return err
		}
	}
}

// recall returns the engine's memory, with what earlier tries and deploys have left on the batch's hosts.
func (s *session) recall(ctx context.Context) (*engine.Memory, error) {
	var stored []*Leftover
	err := insist(ctx, func() (err error) {
		stored, err = s.Memory.Pending(ctx)
		return err
	})
	project := s.Job.Artifact.SHA256 + " " + s.book()
	memory := &engine.Memory{Pending: map[string][]engine.Pending{}, Save: func(host string, pending []engine.Pending) error {
		if s.Job.DryRun {
			return nil
		}
		return insist(ctx, func() error { return s.Memory.SavePending(ctx, Leftover{host, s.Job.ID, project, pending}) })
	}}
	inBatch, isTarget := setOf(spec.Hosts(s.Targets)), setOf(spec.Hosts(s.Job.Targets))
	for _, left := range stored {
		// A run also has hosts that are no targets: localhost, and those that it adds.
		if isOurs := inBatch[left.Host] || !isTarget[left.Host] && left.Deployment == s.Job.ID; !isOurs {
			continue
		}
		for _, pending := range left.Pending {
			if left.Project != project {
				pending = engine.Pending{Where: pending.Where, Notified: pending.Notified}
			}
			pending.Earlier = true
			memory.Pending[left.Host] = append(memory.Pending[left.Host], pending)
		}
	}
	return memory, err
}

// forget clears the memory after a run that succeeded. It fails if a handler that an earlier try of
// this project notified has still not run.
func (s *session) forget(memory *engine.Memory) error {
	var lost []string
	for _, host := range slices.Sorted(maps.Keys(memory.Pending)) {
		for _, pending := range memory.Pending[host] {
			switch {
			case !pending.Earlier || len(pending.Notified) == 0:
			case pending.Task == "":
				s.watcher.warn(fmt.Sprintf("%s: a handler that another version notified at %s never ran, and this one has none of that name", host, pending.Where))
			default:
				lost = append(lost, pending.Where+" on "+host)
			}
		}
		if len(memory.Pending[host]) > 0 {
			if err := memory.Save(host, nil); err != nil {
				return err
			}
		}
	}
	if len(lost) > 0 {
		return fmt.Errorf("an earlier try notified a handler at %s, and this one ended without being able to run it: run it by hand, and deploy again", strings.Join(lost, ", "))
	}
	return nil
}
