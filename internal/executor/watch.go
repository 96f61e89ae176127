package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"fixpoint/internal/event"
	"fixpoint/internal/module/catalog"
	"fixpoint/internal/remote"
	"fixpoint/internal/wire"
)

// A look this fresh, with nothing run since, serves as the start of the next task.
const freshLook = 100 * time.Millisecond

// A watch is the observation of one machine.
type watch struct {
	mu      sync.Mutex
	keeper  *remote.Keeper
	looked  time.Time
	running int  // tasks that are being watched
	ran     bool // another has run since the last look
	altered bool // and it changed something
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
		it.changes = append(it.changes, reply.Changes...)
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
	w.ran, w.altered = true, w.altered || it.mode == wire.Live && (len(reply.Changes) > 0 || reply.Result.Is("changed"))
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
		if keeper, err = route.pool.Keeper(route.target, become); err != nil || become != (remote.Become{}) || route.target.User != "" {
			return err
		}
		reply, err := keeper.Run(ctx, &wire.Request{Observe: &wire.Observe{Ignore: options.Ignore}})
		if err == nil && !reply.Result.Is("root") {
			keeper.Close()
			return errors.New("it takes root")
		}
		return err
	})
	if err != nil {
		return route.pool.Keeper(route.target, route.become)
	}
	return keeper, nil
}
