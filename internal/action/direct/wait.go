package direct

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
)

// WaitForConnection waits until a new login works.
type WaitForConnection struct {
	ConnectTimeout int `arg:"connect_timeout" default:"5" doc:"Seconds to wait for each try."`
	Delay          int `arg:"delay" default:"0" doc:"Seconds to wait before the first."`
	Sleep          int `arg:"sleep" default:"1" doc:"Seconds between tries."`
	Timeout        int `arg:"timeout" default:"600" doc:"Seconds to wait in all."`
}

// Run runs the action.
func (a WaitForConnection) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	switch call.Mode {
	case wire.Check:
		return done("changed", false, "skipped", true)
	case wire.Plan:
		return done("changed", false, "elapsed", 0)
	case wire.Live:
	}
	began := time.Now()
	if err := clock.Sleep(ctx, seconds(a.Delay)); err != nil {
		return action.Outcome{}, err
	}
	err := retry(ctx, call, seconds(a.Timeout), seconds(a.ConnectTimeout), seconds(a.Sleep), func(ctx context.Context) error {
		if call.Device.Reached() {
			return call.Device.LogInAnew(ctx)
		}
		result, err := call.Host.Run(ctx, &wire.Request{Module: "ping", Args: value.NewDict()})
		if err == nil && result.Is("failed") {
			err = errors.New(result.Text("msg"))
		}
		return err
	})
	if err != nil {
		message := fmt.Sprint("timed out waiting for ping module test: ", err)
		return done("changed", false, "elapsed", elapsed(began), "failed", true, "msg", message)
	}
	return done("changed", false, "elapsed", elapsed(began))
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func elapsed(since time.Time) int { return int(time.Since(since).Seconds()) }

// retry tries over a new connection each time, and returns the last error once the time is up.
// A try that runs out of time gives the next one longer, so a slow link still gets through.
func retry(ctx context.Context, call *action.Call, limit, each, pause time.Duration, try func(context.Context) error) error {
	for deadline := time.Now().Add(limit); ; {
		call.Connection.Reset()
		attempt, cancel := context.WithTimeout(ctx, max(min(each, time.Until(deadline)), time.Second))
		err := try(attempt)
		if attempt.Err() != nil {
			each += each / 2
		}
		cancel()
		if err == nil || time.Until(deadline) < pause {
			return err
		}
		if err := clock.Sleep(ctx, max(pause, 100*time.Millisecond)); err != nil {
			return err
		}
	}
}
