package workflow

import (
	"context"
	"sync"
	"time"
)

// A lease is a worker's right to run batches, on PostgreSQL. A worker that cannot renew it stops
// its batches before the others may take them over.
type lease struct {
	timeout time.Duration // zero on SQLite, where a worker lives as long as its process

	mu      sync.Mutex
	renewed time.Time // when the last renewal that worked was sent
	settled time.Time // before this, the others may simply not have reconnected yet
}

// term is how long a renewal lets batches run. The rest of the timeout is for stopping them.
func (l *lease) term() time.Duration { return l.timeout * 2 / 3 }

func (l *lease) isHeld() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.timeout == 0 || time.Since(l.renewed) < l.term()
}

func (l *lease) mayTakeOver() bool {
	if !l.isHeld() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return !time.Now().Before(l.settled)
}

func (l *lease) renew(sent time.Time) {
	lapsed := !l.isHeld()
	l.mu.Lock()
	defer l.mu.Unlock()
	if lapsed && !l.renewed.IsZero() {
		l.settled = time.Now().Add(l.timeout)
	}
	l.renewed = sent
}

func (w *Worker) join(ctx context.Context) error {
	sent := time.Now()
	leave, err := w.store.Join(ctx, w.ID)
	if err != nil {
		return err
	}
	w.undo = append(w.undo, func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		leave(ctx)
	})
	if !w.settings.IsShared() {
		return nil
	}
	w.lease.timeout = w.settings.WorkerTimeout
	w.lease.renew(sent)
	w.Every(ctx, min(w.lease.timeout/8, time.Second), func(ctx context.Context) {
		sent := time.Now()
		ctx, cancel := context.WithTimeout(ctx, w.lease.term())
		defer cancel()
		if w.store.Renew(ctx, w.ID) == nil {
			w.lease.renew(sent)
		}
	})
	return nil
}
