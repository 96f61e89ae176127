package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy"
	"fixpoint/internal/report"
)

func (c *deployCall) startWorker(ctx context.Context, only string, level slog.Level) (*deploy.Worker, error) {
	// DBOS would take its identity, and a service to call, from these.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "DBOS__") {
			os.Unsetenv(name)
		}
	}
	outliveReader()
	return c.own.StartWorker(ctx, only, c.logger(level))
}

func (c *deployCall) logger(level slog.Level) *slog.Logger {
	if c.config.Verbosity >= 3 {
		level = slog.LevelDebug
	}
	var handler slog.Handler = slog.NewTextHandler(c.call.Err, &slog.HandlerOptions{Level: level})
	if c.json {
		handler = slog.NewJSONHandler(c.call.Err, &slog.HandlerOptions{Level: level})
	}
	return slog.New(handler)
}

// startDetachedWorker leaves a worker behind that ends with the deployment.
func (c *deployCall) startDetachedWorker(id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.own.Settings.Dir(), 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(c.own.Settings.Dir(), "worker.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	worker := exec.Command(self, "worker", "--only", id)
	c.own.Settings.Prepare(worker)
	worker.Stdout = log
	worker.Stderr = log
	worker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := worker.Start(); err != nil {
		return err
	}
	return worker.Process.Release()
}

func (a *app) workerCommand() *cobra.Command {
	var only string
	command := &cobra.Command{
		Use:   "worker [flags]",
		Short: "Run submitted deploys, and take over those of dead workers",
		Long: `Run submitted deploys and schedules until stopped, and take over those of dead workers. With the state in
PostgreSQL, any number of workers share the deploys and their parallel passes.`,
		Args: arguments(0, 0),
	}
	command.Flags().StringVar(&only, "only", "", "run just the deployment with this `ID`, and end with it")
	return a.onOwnState(command, func(ctx context.Context, c *deployCall, _ []string) error {
		if only != "" {
			if c.own.Settings.IsShared() {
				return errors.New("--only is for a state in SQLite: with PostgreSQL, each worker takes passes of any deploy")
			} else if _, err := c.Get(ctx, only); err != nil {
				return err
			}
			_, err := c.follow(ctx, only, true, slog.LevelInfo)
			return err
		}
		worker, err := c.startWorker(ctx, "", slog.LevelInfo)
		if err != nil {
			return err
		}
		defer worker.Stop()
		c.say(report.Plain, "The worker "+worker.ID+" is ready.")
		if c.json {
			err = c.printDeployJSON(map[string]string{"worker": worker.ID})
		}
		<-ctx.Done()
		return err
	})
}
