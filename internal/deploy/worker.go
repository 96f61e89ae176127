package deploy

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"fixpoint/internal/deploy/callback"
	"fixpoint/internal/deploy/workflow"
)

const (
	callbackInterval = 250 * time.Millisecond
	scheduleInterval = time.Second
	pruneInterval    = time.Hour
)

// A Worker carries deployments out, sends their callbacks and prunes.
type Worker struct {
	*workflow.Worker
	service *Service
	only    string
	sender  *callback.Sender
	log     *slog.Logger
}

// StartWorker begins to run all deployments and schedules or, if only is set, that deployment and its members.
func (s *Service) StartWorker(ctx context.Context, only string, log *slog.Logger) (*Worker, error) {
	running, err := workflow.Start(ctx, s.Settings, s.Store, only, log)
	if err != nil {
		return nil, err
	}
	w := &Worker{Worker: running, service: s, only: only, log: log}
	w.sender = &callback.Sender{Settings: s.Settings, Store: s.Store, Worker: w.ID, Log: log}
	w.repeat(ctx, callbackInterval, "sending callbacks", w.deliver)
	if only == "" {
		w.repeat(ctx, scheduleInterval, "running schedules", s.fireSchedules)
		w.repeat(ctx, pruneInterval, "pruning", w.prune)
	}
	return w, nil
}

// repeat logs an error once, however long it lasts.
func (w *Worker) repeat(ctx context.Context, interval time.Duration, what string, work func(context.Context) error) {
	last := ""
	w.Every(context.WithoutCancel(ctx), interval, func(ctx context.Context) {
		err := work(ctx)
		if err == nil || ctx.Err() != nil {
			last = ""
		} else if err.Error() != last {
			last = err.Error()
			w.log.Warn(what, "error", err)
		}
	})
}

func (w *Worker) deliver(ctx context.Context) error { return w.sender.Deliver(ctx, w.only) }

func (w *Worker) prune(ctx context.Context) error {
	age := w.service.Settings.Retention.Age
	if age == 0 {
		return nil
	}
	_, err := w.service.Prune(ctx, false)
	return errors.Join(err, w.ForgetSteps(ctx, time.Now().Add(-age)))
}

// Finish does what is left for a worker whose one deployment has ended: its last callbacks, and pruning.
func (w *Worker) Finish(ctx context.Context) {
	err := w.deliver(ctx)
	// Pruning reads every deployment, which is too much to do after each.
	stamp := filepath.Join(w.service.Settings.Dir(), "pruned")
	if last, missing := os.Stat(stamp); missing != nil || time.Since(last.ModTime()) > min(pruneInterval, w.service.Settings.Retention.Age) {
		err = errors.Join(err, w.prune(ctx), os.WriteFile(stamp, []byte(time.Now().UTC().Format(time.RFC3339)), 0o600))
	}
	if err != nil && ctx.Err() == nil {
		w.log.Warn("after the deploy", "error", err)
	}
}

// SendCallbacks delivers what a deployment that has ended still owes, where no worker may be left to.
func (s *Service) SendCallbacks(ctx context.Context, id string, log *slog.Logger) error {
	if due, err := s.Store.Subscriptions(ctx, id); len(due) == 0 || s.Settings.IsShared() {
		return err
	}
	sender := &callback.Sender{Settings: s.Settings, Store: s.Store, Worker: workflow.NewID(), Log: log}
	leave, err := s.Store.Join(ctx, sender.Worker)
	if err != nil {
		return err
	}
	defer leave(ctx)
	return sender.Deliver(ctx, id)
}
