package wire

import (
	"context"
	"sync"
)

type vacateKey struct{}

// Vacate returns once no idle agent of this run holds another account on the host. A handler calls
// it, with its request's context, before it starts a program that may change the host. It costs a
// round trip only if there is such an agent.
func Vacate(ctx context.Context) {
	if vacate, ok := ctx.Value(vacateKey{}).(func()); ok {
		vacate()
	}
}

func (s *server) withVacate(ctx context.Context, id uint32, t *task) context.Context {
	return context.WithValue(ctx, vacateKey{}, sync.OnceFunc(func() {
		_ = s.sender.post(kindVacate, id, nil) // a dead connection ends ctx
		select {
		case <-t.vacated:
		case <-ctx.Done():
		}
	}))
}

// answerVacate runs the call's Vacate in the background, once.
func (c *Call) answerVacate() error {
	vacate := c.vacate
	if vacate == nil {
		return ErrMalformed
	}
	c.vacate = nil
	go func() {
		vacate()
		_ = c.client.sender.post(kindVacated, c.id, nil) // the reading side reports a dead connection
	}()
	return nil
}
