package wire

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"fixpoint/internal/core/value"
)

// A link delays what is written to it, and loses it once cut.
type link struct {
	io.Writer
	delay time.Duration
	cut   atomic.Bool
}

func (l *link) Write(data []byte) (int, error) {
	time.Sleep(l.delay)
	if l.cut.Load() {
		return len(data), nil
	}
	return l.Writer.Write(data)
}

func TestAWindowNeedsItsController(t *testing.T) {
	const items, each = 20, 2 * time.Second
	for name, c := range map[string]struct {
		cutAt, want int32
	}{"a slow link": {0, items}, "a silent link": {3, 3}} {
		synctest.Test(t, func(t *testing.T) {
			agentIn, controllerOut := io.Pipe()
			controllerIn, agentOut := io.Pipe()
			way := &link{Writer: controllerOut, delay: 300 * time.Millisecond}
			var ran atomic.Int32
			var serving sync.WaitGroup
			serving.Go(func() {
				_ = Serve(t.Context(), agentIn, agentOut, func(context.Context, *Request) *Reply {
					if ran.Add(1) == c.cutAt {
						way.cut.Store(true)
					}
					time.Sleep(each)
					return &Reply{Result: value.NewDict()}
				})
			})
			client := NewClient(controllerIn, way, func(err error) error { return err })
			var last *Call
			for range items {
				last = send(t, client, &Request{}, last)
			}
			time.Sleep((items-1)*each + time.Second) // too little for a round trip with each item
			got := ran.Load()
			controllerOut.Close()
			agentOut.Close()
			serving.Wait()
			time.Sleep(each) // for what is still on the link
			if got != c.want || ran.Load() != c.want {
				t.Errorf("%s: %d items ran, and %d by the end", name, got, ran.Load())
			}
		})
	}
}
