package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

const (
	// A look this fresh, with nothing run since, serves as the start of the next step.
	freshLook = 100 * time.Millisecond
	// What a service writes as it starts must not be blamed on the next step.
	startUp = time.Second
)

// Machines are those that have been looked at. Runs that follow one another may share them, along
// with the connections to their watchers. The zero value has none.
type Machines struct {
	known sync.Map // by task.Machine
	// start stands in for startWatcher in tests.
	start func(context.Context, *task.Step, wire.Observe) (watcher, error)
}

func (all *Machines) of(s *task.Step) *machine {
	fresh := &machine{start: all.start}
	if fresh.start == nil {
		fresh.start = startWatcher
	}
	known, _ := all.known.LoadOrStore(task.MachineOf(*s.Target), fresh)
	return known.(*machine)
}

// A watcher is the agent that looks.
type watcher interface {
	Run(context.Context, *wire.Request) (*wire.Reply, error)
}

// A machine is the observation of one.
type machine struct {
	start func(context.Context, *task.Step, wire.Observe) (watcher, error)

	mu             sync.Mutex
	watcher        watcher
	looked         time.Time
	serviceStarted time.Time // when a step last started or stopped one
	only           []string  // the places that the last look was of, if not all
	running        int       // steps that are being watched
	ran            bool      // another has run since the last look
	altered        bool      // and it changed something
}

// begin makes sure of a look from just before the step, and reports whether there is one.
func (m *machine) begin(ctx context.Context, s *task.Step, options Options) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if options.Confirm {
		_ = clock.Sleep(ctx, time.Until(m.serviceStarted.Add(startUp))) // if it is cut short, so is the look
	}
	stale := m.ran || time.Since(m.looked) > freshLook || options.Narrow
	if m.running == 0 && stale {
		look := options.look(s)
		look.Quiet = options.LearnNoise && !m.altered && !m.looked.IsZero()
		look.Stock = options.Narrow
		m.only = look.Only
		if m.look(ctx, s, look) == nil {
			return false
		}
	}
	m.running++
	return true
}

// end returns what has changed since the last look.
func (m *machine) end(ctx context.Context, s *task.Step, options Options) []change.Change {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running--
	if m.watcher == nil {
		s.Observation.Missed = "the watch on the host was lost"
		return nil
	}
	look := options.look(s)
	look.Confirm = options.Confirm
	look.Only = m.only
	reply := m.look(ctx, s, look)
	if reply == nil {
		return nil
	}
	m.noteServices(reply)
	s.Observation.More, _ = reply.Result.Get("more").(int)
	s.Observation.Rootless = !reply.Result.Is("root")
	s.Observation.Contacts = texts(reply.Result.List("contacts"))
	s.Observation.Unwalked = texts(reply.Result.List("unwalked"))
	return reply.Changes
}

func texts(list *value.List) (all []string) {
	for _, item := range list.All() {
		all = append(all, value.Str(item))
	}
	return all
}

// noteDisturbance keeps what another layer has done from being blamed on a step, or taken for noise.
func (m *machine) noteDisturbance() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ran, m.altered = true, true
	m.serviceStarted = time.Now()
}

func (m *machine) noteActivity(mode wire.Mode, reply *wire.Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noteServices(reply)
	m.ran = true
	changed := len(reply.Changes) > 0 || reply.Result.Is("changed")
	if changed && mode == wire.Live {
		m.altered = true
	}
}

func (m *machine) noteServices(reply *wire.Reply) {
	if slices.ContainsFunc(reply.Changes, func(c change.Change) bool { return c.Kind == change.Unit }) {
		m.serviceStarted = time.Now()
		m.altered = true
	}
}

// look asks the watcher what has changed. If that fails, it says so in the step's observation and returns nil.
func (m *machine) look(ctx context.Context, s *task.Step, options wire.Observe) *wire.Reply {
	var reply *wire.Reply
	var err error
	if m.watcher == nil {
		m.watcher, err = m.start(ctx, s, options)
	}
	if err == nil {
		reply, err = m.watcher.Run(ctx, &wire.Request{Observe: &options})
	}
	if err != nil {
		s.Observation.Missed = fmt.Sprintf("the host could not be watched: %v", err)
		m.watcher = nil
		m.looked = time.Time{}
		return nil
	}
	m.looked = time.Now()
	m.ran, m.altered = false, false
	s.Observation.Noise = append(s.Observation.Noise, texts(reply.Result.List("noise"))...)
	return reply
}

// startWatcher returns the agent that keeps the view, else root's, else one of the step's own user.
func startWatcher(ctx context.Context, s *task.Step, options wire.Observe) (watcher, error) {
	if s.Target.View != nil {
		return s.Target.View.Keeper, nil
	}
	pool := s.Access.Pool(*s.Target)
	var keeper *remote.Keeper
	err := s.AsRoot(*s.Target, func(become remote.Become) (err error) {
		keeper, err = pool.Keeper(*s.Target, become)
		userIsKnown := become != (remote.Become{}) || s.Target.User != ""
		if err != nil || userIsKnown {
			return err
		}
		reply, err := keeper.Run(ctx, &wire.Request{Observe: &options})
		if err == nil && !reply.Result.Is("root") {
			keeper.Close()
			return wire.ErrNotRoot
		}
		return err
	})
	if err != nil {
		return pool.Keeper(*s.Target, s.Become)
	}
	return keeper, nil
}
