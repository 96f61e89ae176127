// Package drain takes a batch out of its load balancer, and puts it back once that finds it healthy.
// Each call may be repeated, since a worker can die at any point.
package drain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/lib/clock"
)

// A member is one server as the balancer sees it.
type member struct {
	healthy     bool
	drained     bool
	maintenance bool // an operator has taken it out, and it is left so
	sessions    int
}

func (m member) serves() bool { return m.healthy && !m.drained && !m.maintenance }

type balancer interface {
	members(ctx context.Context) (map[string]member, error)
	set(ctx context.Context, name string, drained bool) error
}

// A Batch is some of a pool's members.
type Batch struct {
	// Members are those that Drain has found in the pool.
	Members  []string
	Warnings []string

	pool     *spec.Pool
	balancer balancer
	names    []string
	taken    []string // the members that were not drained before
}

// New returns the batch of the given targets in the job's pool.
func New(ctx context.Context, s *settings.Settings, job *spec.Job, targets []spec.Target) (b *Batch, err error) {
	b = &Batch{pool: job.Pool}
	byName := map[string]spec.Target{}
	for _, target := range targets {
		name := target.Fill(cmp.Or(job.Pool.Member, "{host}"), strings.TrimSpace)
		b.names = append(b.names, name)
		byName[name] = target
	}
	options := job.Pool.Settings
	if options.RuntimeAddresses != "" {
		var all instances
		for _, address := range spec.List(options.RuntimeAddresses) {
			all = append(all, runtimeAPI{address: address, backend: options.Backend, timeout: s.Rollout.CheckTimeout})
		}
		b.balancer = all
		return b, nil
	}
	api, err := newAPI(ctx, s, job)
	if err != nil {
		return nil, err
	}
	if job.Pool.Provider == spec.HealthFlag {
		b.balancer = &healthFlag{api: api, options: options, targets: byName, since: map[string]time.Time{}}
		return b, nil
	}
	var all instances
	for _, address := range spec.List(options.DataplaneURLs) {
		all = append(all, dataPlane{api: api, address: strings.TrimSuffix(address, "/"), backend: options.Backend, isV2: options.APIVersion == "v2"})
	}
	b.balancer = all
	return b, nil
}

func (b *Batch) interval() time.Duration { return cmp.Or(b.pool.PollInterval, 5*time.Second) }

// poll calls try until it has no complaint, and returns the last one after the timeout.
func (b *Batch) poll(ctx context.Context, timeout time.Duration, try func() error) error {
	deadline := time.Now().Add(cmp.Or(timeout, 5*time.Minute))
	for {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		// Uneven pauses let one of two passes that have backed off go first.
		if err := clock.Sleep(ctx, b.interval()/2+rand.N(b.interval())); err != nil {
			return err
		}
	}
}

// Drain waits until the pool can spare the batch, takes it out, and waits for its connections to
// end. After an error, the batch is as it was, as far as the balancer can be reached.
func (b *Batch) Drain(ctx context.Context) error {
	err := b.poll(ctx, b.pool.DrainTimeout, func() error { return b.takeOut(ctx) })
	if err == nil {
		err = b.poll(ctx, b.pool.DrainTimeout, func() error { return b.isIdle(ctx) })
		if err != nil && ctx.Err() == nil && b.pool.OnTimeout != "fail" {
			b.Warnings = append(b.Warnings, fmt.Sprintf("going on after drain_timeout: %v", err))
			return nil
		}
	}
	if err != nil {
		return errors.Join(err, b.Undo(context.WithoutCancel(ctx)))
	}
	return nil
}

// Undo puts back only the members that Drain took out. Those that an earlier failure has left drained stay so.
func (b *Batch) Undo(ctx context.Context) error { return b.setAll(ctx, b.taken, false) }

func (b *Batch) takeOut(ctx context.Context) error {
	all, err := b.balancer.members(ctx)
	if err != nil {
		return err
	}
	b.Members = nil
	b.Warnings = nil
	for _, name := range b.names {
		switch m, known := all[name]; {
		case !known:
			b.Warnings = append(b.Warnings, fmt.Sprintf("%q is no member of the pool, so it is not drained", name))
		case m.maintenance:
			b.Warnings = append(b.Warnings, name+" is in maintenance, and stays so")
		default:
			b.Members = append(b.Members, name)
		}
	}
	serving := len(b.taken) > 0 || slices.ContainsFunc(b.Members, func(name string) bool { return all[name].serves() })
	if err := b.canSpare(all); serving && err != nil {
		return err
	}
	for _, name := range b.Members {
		if !all[name].drained && !slices.Contains(b.taken, name) {
			b.taken = append(b.taken, name)
		}
	}
	if err := b.setAll(ctx, b.Members, true); err != nil || !serving {
		return err
	}
	// A parallel pass may have counted on the same members.
	all, err = b.balancer.members(ctx)
	if err != nil {
		return err
	}
	if err := b.canSpare(all); err != nil {
		return errors.Join(err, b.Undo(ctx))
	}
	return nil
}

func (b *Batch) canSpare(all map[string]member) error {
	if b.pool.Provider == spec.HealthFlag {
		return nil
	}
	others := 0
	for name, m := range all {
		if m.serves() && !slices.Contains(b.Members, name) {
			others++
		}
	}
	if least := b.pool.Minimum(len(all)); others < least {
		return fmt.Errorf("without %s, %d of the pool's %d members would serve, and min_healthy is %d", strings.Join(b.Members, ", "), others, len(all), least)
	}
	return nil
}

func (b *Batch) setAll(ctx context.Context, names []string, drained bool) (err error) {
	for _, name := range names {
		err = errors.Join(err, b.balancer.set(ctx, name, drained))
	}
	return err
}

func (b *Batch) isIdle(ctx context.Context) error {
	all, err := b.balancer.members(ctx)
	for _, name := range b.Members {
		if all[name].sessions > 0 {
			return fmt.Errorf("%s still has connections", name)
		}
	}
	return err
}

// Hold drains the batch again at intervals, until stop is called. HAProxy forgets a server's state
// when it is reloaded, which the playbook itself may do.
func (b *Batch) Hold(ctx context.Context) (stop func()) {
	waiting, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for b.pool.Provider == spec.HAProxy && clock.Sleep(waiting, b.interval()) == nil {
			// A request that is cut off could arrive after Restore's. One that fails is made again next time.
			all, _ := b.balancer.members(ctx)
			serving := slices.DeleteFunc(slices.Clone(b.Members), func(name string) bool { return !all[name].serves() })
			_ = b.setAll(ctx, serving, true)
		}
	})
	return func() {
		cancel()
		done.Wait()
	}
}

// Restore puts the batch back in service, and waits until the balancer finds it healthy. If it does
// not, the batch is drained again.
func (b *Batch) Restore(ctx context.Context) error {
	err := b.poll(ctx, b.pool.RestoreTimeout, func() error {
		if err := b.setAll(ctx, b.Members, false); err != nil {
			return err
		}
		all, err := b.balancer.members(ctx)
		for _, name := range b.Members {
			if err == nil && !all[name].serves() {
				return fmt.Errorf("the balancer does not find %s healthy", name)
			}
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return errors.Join(err, b.setAll(ctx, b.Members, true))
	}
	return err
}
