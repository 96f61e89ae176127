package remote

import (
	"context"
	"time"
)

// A task accepts the failure of an attempt that began at most this long before the task asked. After
// an older one it tries again, since the host may have come up meanwhile.
const freshAttempt = time.Second

// An attempt is one try at opening something, shared by all who need it meanwhile.
type attempt[T any] struct {
	began  time.Time
	done   chan struct{}
	opened T
	err    error
}

func begin[T any](open func() (T, error)) *attempt[T] {
	a := &attempt[T]{began: time.Now(), done: make(chan struct{})}
	go func() {
		a.opened, a.err = open()
		close(a.done)
	}()
	return a
}

func ended(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// usable reports whether the attempt has succeeded or still may. It takes a nil attempt.
func (a *attempt[T]) usable() bool {
	if a == nil {
		return false
	}
	return !ended(a.done) || a.err == nil
}

func (a *attempt[T]) succeeded() bool { return a != nil && ended(a.done) && a.err == nil }

func (a *attempt[T]) wait(ctx context.Context) (opened T, err error) {
	select {
	case <-a.done:
		return a.opened, a.err
	case <-ctx.Done():
		return opened, context.Cause(ctx)
	}
}

// then passes on what was opened, now or when it is.
func (a *attempt[T]) then(use func(T)) {
	switch {
	case a.succeeded():
		use(a.opened)
	case a.usable():
		go func() {
			<-a.done
			if a.err == nil {
				use(a.opened)
			}
		}()
	}
}

// A lease closes something once it has been retired and its last user has let go.
type lease struct {
	users   int
	retired bool
	close   func()
}

func (l *lease) release() {
	l.users--
	if l.retired && l.users == 0 {
		l.close()
	}
}

func (l *lease) retire() {
	if !l.retired {
		l.retired = true
		l.users++
		l.release()
	}
}
