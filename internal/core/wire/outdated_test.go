package wire

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"testing/synctest"

	"fixpoint/internal/core/value"
)

func TestAWindowAsksAgainWhenTheHostMayHaveChanged(t *testing.T) {
	for name, c := range map[string]struct {
		quiet, late bool // the second request only reads; the third arrives while it runs
		refused     bool
	}{
		"after a read":                 {quiet: true},
		"after a change":               {refused: true},
		"sent since the last question": {quiet: true, late: true, refused: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			agentIn, controllerOut := io.Pipe()
			controllerIn, agentOut := io.Pipe()
			goOn := make(chan struct{})
			outdated := false
			handle := func(_ context.Context, request *Request) *Reply {
				<-goOn
				outdated = request.Module == "second"
				return &Reply{Result: value.NewDict(), Quiet: outdated && c.quiet}
			}
			var serving sync.WaitGroup
			serving.Go(func() {
				_ = ServeUntilOutdated(t.Context(), agentIn, agentOut, handle, func() bool { return outdated })
			})
			client := NewClient(controllerIn, controllerOut, func(err error) error { return err })
			var last *Call
			send := func(module string) {
				last, _ = client.SendOn(Terms{After: last, UnlessOutdated: true}, &Request{Module: module})
				synctest.Wait()
			}
			send("first")
			send("second")
			if !c.late {
				send("third")
			}
			goOn <- struct{}{}
			synctest.Wait()
			if c.late {
				send("third")
			}
			close(goOn)
			if _, err := last.Wait(t.Context()); errors.Is(err, ErrOutdated) != c.refused {
				t.Errorf("%s: got %v, want refused to be %v", name, err, c.refused)
			}
			controllerOut.Close()
			serving.Wait()
			agentOut.Close()
		})
	}
}
