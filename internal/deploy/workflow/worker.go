// Package workflow carries deployments out, durably. DBOS remembers which steps of a workflow are
// done. It may run a step twice, so each is written to bear that, and the store alone decides
// whose turn it is and who may run a batch.
//
// A deployment is one workflow. It is admitted (it waits for earlier deploys, for approval and for
// its turn); its imports and stages are fixed for its first approval, or else then. Each stage waits out freezes, runs its passes
// side by side and their batches in order, and ends with a health gate and perhaps an approval. The
// first step that returns a halt ends this, and what was reached is rolled back if the job asks for it.
package workflow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // teaches DBOS the driver's errors
	"github.com/jackc/pgx/v5/pgxpool"

	"fixpoint/internal/deploy/confine"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

const (
	// stepsVersion stands for the order and names of the workflows' steps. DBOS resumes only
	// workflows of the same version, so a change to the steps goes through dbos.Patch instead.
	stepsVersion = "1"

	pollInterval    = 100 * time.Millisecond
	scanInterval    = 250 * time.Millisecond
	shutdownTimeout = 20 * time.Second
)

// A Worker runs deployments until it is stopped.
type Worker struct {
	ID string

	only     string // a deployment or release; empty for all
	settings *settings.Settings
	store    *store.Store
	runner   *confine.Runner
	log      *slog.Logger
	dbos     dbos.Context
	lease    lease
	running  sync.Map // the batches that this process has claimed
	undo     []func()

	mu        sync.Mutex
	policy    governance.Policy
	complaint string // the last about the settings
}

// NewID returns a name that no other process has, nor will have.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Start begins to run all deployments or, if only is set, that one and its members.
func Start(ctx context.Context, s *settings.Settings, state *store.Store, only string, log *slog.Logger) (_ *Worker, err error) {
	w := &Worker{ID: NewID(), only: only, settings: s, store: state, log: log, policy: s.Governance}
	defer func() {
		if err != nil {
			w.Stop()
		}
	}()
	// Cancelling the context of DBOS would cancel its workflows for good.
	lasting := context.WithoutCancel(ctx)
	w.runner, err = confine.NewRunner(s, w.ID)
	if err != nil {
		return nil, err
	}
	w.undo = append(w.undo, w.runner.Close)
	if err := w.connect(lasting); err != nil {
		return nil, err
	}
	if err := w.join(lasting); err != nil {
		_ = dbos.Shutdown(w.dbos, shutdownTimeout) // err says more
		return nil, err
	}
	w.undo = append(w.undo, func() {
		if err := dbos.Shutdown(w.dbos, shutdownTimeout); err != nil {
			log.Warn("stopping the worker", "error", err)
		}
	})
	if err := dbos.Launch(w.dbos); err != nil {
		return nil, err
	}
	w.undo = append(w.undo, func() { w.dropQueue(lasting) })
	w.Every(lasting, scanInterval, func(ctx context.Context) {
		if err := w.scan(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot look for work; trying again", "error", err)
			_ = clock.Sleep(ctx, time.Second)
		}
	})
	return w, nil
}

// Stop interrupts what is running. Another worker takes that up where it was.
func (w *Worker) Stop() {
	for _, undo := range slices.Backward(w.undo) {
		undo()
	}
	w.undo = nil
}

// Every calls work now and at intervals, until the worker stops.
func (w *Worker) Every(ctx context.Context, interval time.Duration, work func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for work(ctx); clock.Sleep(ctx, interval) == nil; {
			work(ctx)
		}
	})
	w.undo = append(w.undo, done.Wait, cancel)
}

// Each worker has a queue of its own, so that passes can be dealt out, and so that one deploy
// command never picks up the work of another, whose secrets it may lack.
const queuePrefix = "worker-"

func (w *Worker) connect(ctx context.Context) (err error) {
	config := dbos.Config{AppName: "fixpoint", ApplicationVersion: stepsVersion, ExecutorID: w.ID, Logger: slog.New(slog.DiscardHandler)}
	if w.log.Enabled(ctx, slog.LevelDebug) {
		config.Logger = w.log
	}
	if w.settings.IsShared() {
		config.SystemDBPool, err = connectPool(ctx, w.settings)
		if err != nil {
			return err
		}
	} else {
		config.SQLiteSystemDB, err = store.Connect(w.settings)
		if err != nil {
			return err
		}
	}
	w.dbos, err = dbos.NewContext(ctx, config)
	if err != nil {
		return fmt.Errorf("opening the deploy state: %w", err)
	}
	if dbos.GetExecutorID(w.dbos) != w.ID || dbos.GetApplicationVersion(w.dbos) != stepsVersion {
		err = errors.New("unset DBOS__VMID and DBOS__APPVERSION: they would let two workers run one batch")
	} else {
		_, err = dbos.RegisterQueue(w.dbos, queuePrefix+w.ID, dbos.WithQueueBasePollingInterval(pollInterval))
	}
	if err != nil {
		return errors.Join(err, dbos.Shutdown(w.dbos, shutdownTimeout))
	}
	dbos.ListenQueues(w.dbos, queuePrefix+w.ID)
	tireless := dbos.WithMaxRecoveryAttempts(math.MaxInt32)
	dbos.RegisterWorkflow(w.dbos, w.deployWorkflow, dbos.WithWorkflowName("deploy"), tireless)
	dbos.RegisterWorkflow(w.dbos, w.passWorkflow, dbos.WithWorkflowName("pass"), tireless)
	return nil
}

func connectPool(ctx context.Context, s *settings.Settings) (*pgxpool.Pool, error) {
	config, err := store.PostgresConfig(s)
	if err != nil {
		return nil, err
	}
	config.MaxConns++ // DBOS keeps one to listen on
	return pgxpool.NewWithConfig(ctx, config)
}

// scan starts the deployments that are new, and takes over those of dead workers.
func (w *Worker) scan(ctx context.Context) error {
	client := dbos.From(w.dbos, ctx)
	flows, err := dbos.ListWorkflows(client, dbos.WithFilterStatus(dbos.WorkflowStatusPending, dbos.WorkflowStatusEnqueued),
		dbos.WithFilterLoadInput(false), dbos.WithFilterLoadOutput(false))
	if err != nil {
		return err
	}
	ids, err := w.store.Unfinished(ctx, w.only)
	if err != nil {
		return err
	}
	alive, err := w.store.Workers(ctx)
	if err != nil {
		return err
	}
	w.runner.Prune(func(owner string) bool { return slices.Contains(ids, owner) })
	begun := map[string]bool{}
	for _, flow := range flows {
		holder := flow.ExecutorID
		begun[flow.ID] = true
		if flow.Status == dbos.WorkflowStatusEnqueued {
			holder = strings.TrimPrefix(flow.QueueName, queuePrefix)
		}
		if holder == w.ID || slices.Contains(alive, holder) || !w.lease.mayTakeOver() {
			continue
		}
		switch id, _, _ := strings.Cut(flow.ID, "/"); {
		case slices.Contains(ids, id):
			w.log.Info("taking over", "workflow", flow.ID, "from", holder)
			err = w.resume(client, flow.ID)
		case w.only == "": // it was cancelled while nobody ran it
			err = dbos.CancelWorkflow(client, flow.ID)
		}
		if err != nil {
			return err
		}
	}
	for _, id := range ids {
		if !begun[id] {
			if err := w.begin(client, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Worker) resume(client dbos.Client, workflow string) error {
	_, err := dbos.ResumeWorkflow[bool](client, workflow, dbos.WithResumeQueue(queuePrefix+w.ID))
	return err
}

// begin starts a deployment's workflow. Of several workers that try, DBOS lets one.
func (w *Worker) begin(ctx context.Context, id string) error {
	handle, err := dbos.RunWorkflow(w.dbos, w.deployWorkflow, id, dbos.WithWorkflowID(id))
	if err != nil {
		return err
	}
	flow, err := handle.GetStatus()
	if err != nil || flow.Status != dbos.WorkflowStatusError {
		return err
	}
	return w.store.Update(ctx, id, func(t *store.Tx, d *store.Deployment) error {
		if busy, err := t.IsBusy(ctx, id); busy || err != nil {
			return err
		}
		return t.Finish(ctx, d, store.Failed, fmt.Sprintf("internal error: %v", flow.Error))
	})
}

// ForgetSteps removes what DBOS has recorded of workflows that were begun before a moment, and whose deployments have ended.
func (w *Worker) ForgetSteps(ctx context.Context, before time.Time) error {
	client := dbos.From(w.dbos, ctx)
	flows, err := dbos.ListWorkflows(client, dbos.WithFilterCreatedBefore(before), dbos.WithFilterLimit(1000),
		dbos.WithFilterLoadInput(false), dbos.WithFilterLoadOutput(false))
	if err != nil {
		return err
	}
	unfinished, err := w.store.Unfinished(ctx, "")
	var ids []string
	for _, flow := range flows {
		id, _, _ := strings.Cut(flow.ID, "/")
		if !slices.Contains(unfinished, id) && flow.Status != dbos.WorkflowStatusPending {
			ids = append(ids, flow.ID)
		}
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	return dbos.DeleteWorkflows(client, ids)
}

func (w *Worker) dropQueue(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = dbos.DeleteQueue(dbos.From(w.dbos, ctx), queuePrefix+w.ID) // one that stays is never polled
}

// currentPolicy reads the settings again, so that a new freeze holds back a running rollout.
func (w *Worker) currentPolicy() governance.Policy {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, err := settings.Load(w.settings.World)
	if err == nil {
		w.policy, w.complaint = s.Governance, ""
	} else if err.Error() != w.complaint {
		w.complaint = err.Error()
		w.log.Warn("the settings cannot be read, so their last rules and freezes hold", "error", err)
	}
	return w.policy
}
