package task

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
)

const (
	// A look this fresh, with nothing run since, serves as the start of the next task.
	freshLook = 100 * time.Millisecond
	// What a service writes as it starts must not be blamed on the next task.
	startUp = time.Second
)

// A watch is the observation of one machine.
type watch struct {
	mu      sync.Mutex
	keeper  *remote.Keeper
	looked  time.Time
	started time.Time // when a task last started or stopped a service
	running int       // tasks that are being watched
	ran     bool      // another has run since the last look
	altered bool      // and it changed something
}

func (x *Executor) watches() bool { return x.Watch != nil || x.Rehearse && x.Record }

// isOpaque reports whether a native module does things that its record does not tell.
func isOpaque(module string) bool {
	declared, _ := catalog.Find(module)
	return declared.Opaque
}

// beginWatch looks at the machine before work whose effects are not declared.
func (it *Item) beginWatch(ctx context.Context) {
	if !it.x.watches() || it.observation != nil {
		return
	}
	it.observation = &event.Observation{}
	if it.route.target.Connection == "local" && it.delegate != nil {
		it.observation.Missed = "it ran on the controller"
		return
	}
	w := &it.x.Connections.machine(it.route.target).watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if it.x.Watch != nil && it.x.Watch.Confirm {
		_ = clock.Sleep(ctx, time.Until(w.started.Add(startUp))) // if it is cut short, so is the look
	}
	if w.running == 0 && (w.ran || time.Since(w.looked) > freshLook) {
		// Only what verify would judge is worth telling from noise.
		if _, err := it.look(ctx, w, wire.Observe{Quiet: it.x.Watch != nil && !w.altered && !w.looked.IsZero()}); err != nil {
			return
		}
	}
	w.running++
	it.watch = w
}

// endWatch adds to the item's changes what has happened on the machine since beginWatch.
func (it *Item) endWatch() {
	w := it.watch
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running, it.watch = w.running-1, nil
	if w.keeper == nil {
		it.observation.Missed = "the watch on the host was lost"
	} else if reply, err := it.look(it.ctx, w, wire.Observe{Confirm: it.x.Watch != nil && it.x.Watch.Confirm}); err == nil {
		// A native command that its creates or removes kept from running records no effect.
		if len(it.changes) > 0 || it.Number(playbook.Async, 0) > 0 || it.module.Kind != resolve.Native || !it.module.Is("command") && !it.module.Is("shell") {
			it.changes = append(it.changes, reply.Changes...)
		}
		w.noteServices(reply)
		it.observation.More, _ = reply.Result.Get("more").(int)
		it.observation.Rootless = !reply.Result.Is("root")
	}
}

// noteActivity tells the machine's watch that a request has run outside it.
func (it *Item) noteActivity(reply *wire.Reply) {
	if !it.x.watches() || it.watch != nil {
		return
	}
	w := &it.x.Connections.machine(it.route.target).watch
	w.mu.Lock()
	defer w.mu.Unlock()
	w.noteServices(reply)
	w.ran, w.altered = true, w.altered || it.mode == wire.Live && (len(reply.Changes) > 0 || reply.Result.Is("changed"))
}

func (w *watch) noteServices(reply *wire.Reply) {
	if slices.ContainsFunc(reply.Changes, func(c change.Change) bool { return c.Kind == change.Unit }) {
		w.started, w.altered = time.Now(), true
	}
}

func (it *Item) look(ctx context.Context, w *watch, options wire.Observe) (*wire.Reply, error) {
	if it.x.Watch != nil {
		options.Ignore = it.x.Watch.Ignore
	}
	var reply *wire.Reply
	var err error
	if w.keeper == nil {
		w.keeper, err = it.startWatcher(ctx, options)
	}
	if err == nil {
		reply, err = w.keeper.Run(ctx, &wire.Request{Observe: &options})
	}
	if err != nil {
		it.observation.Missed = fmt.Sprintf("the host could not be watched: %v", err)
		w.keeper, w.looked = nil, time.Time{}
		return nil, err
	}
	w.looked, w.ran, w.altered = time.Now(), false, false
	it.observation.Noise = append(it.observation.Noise, texts(reply.Result.List("noise"))...)
	return reply, nil
}

// startWatcher returns the agent that keeps the view, else root's, else one of the task's own user.
func (it *Item) startWatcher(ctx context.Context, options wire.Observe) (keeper *remote.Keeper, err error) {
	route := it.route
	if route.target.View != nil {
		return route.target.View.Keeper, nil
	}
	err = it.asRoot(route.target, func(become remote.Become) (err error) {
		keeper, err = route.pool.Keeper(route.target, become)
		if err != nil || become != (remote.Become{}) || route.target.User != "" {
			return err
		}
		reply, err := keeper.Run(ctx, &wire.Request{Observe: &wire.Observe{Ignore: options.Ignore}})
		if err == nil && !reply.Result.Is("root") {
			keeper.Close()
			return wire.ErrNotRoot
		}
		return err
	})
	if err != nil {
		return route.pool.Keeper(route.target, route.become)
	}
	return keeper, nil
}
