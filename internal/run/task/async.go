package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
)

// poll waits for a job, unless poll is 0. It asks early and often at first, so that a short job
// does not cost a whole interval.
func (it *item) poll(ctx context.Context, started *value.Dict, seconds int) (*value.Dict, error) {
	interval := time.Duration(it.Number(playbook.Poll, it.runner.project.Config.PollInterval)) * time.Second
	if interval <= 0 && it.step.Socket == "" {
		return started, nil
	}
	// A device's connection serves one task at a time, so such a job is awaited all the same, and left for async_status.
	unasked := interval <= 0
	interval = max(interval, time.Second)
	job := started.Text("ansible_job_id")
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	report := func(finished, failed bool) {
		it.job.Emit(event.AsyncStatus{Task: it.job.Info, Host: it.job.Host.Name, Job: job, Finished: finished, Failed: failed})
	}
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, interval) {
		if err := clock.Sleep(ctx, min(wait, max(time.Until(deadline), 0))); err != nil {
			return nil, err
		}
		status, err := it.request(ctx, &wire.Request{Module: "async_status", Args: value.NewDict("jid", job)})
		_, unreachable := errors.AsType[*remote.UnreachableError](err)
		late := !time.Now().Before(deadline)
		switch {
		case unreachable && !late: // the job itself may be restarting the network
		case err != nil:
			return nil, err
		case unasked && (late || status.Is("finished") || status.Is("failed")):
			return started, nil
		case status.Is("finished") || status.Is("failed"):
			report(true, status.Is("failed"))
			_, err := it.request(ctx, &wire.Request{Module: "async_status", Args: value.NewDict("jid", job, "mode", "cleanup")})
			return status, err
		case late:
			report(true, true)
			msg := fmt.Sprintf("async task did not complete within the requested time - %ds", seconds)
			return value.NewDict("failed", true, "msg", msg, "async_result", status), nil
		case wait == interval && !unasked:
			report(false, false)
		}
	}
}
