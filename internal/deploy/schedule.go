package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// maxLateness is how long after its time a run is still made. A nightly deploy must not start at
// noon because that is when a worker came back.
const maxLateness = 10 * time.Minute

// saveSchedule makes or replaces the schedule of a job that repeats.
func (s *Service) saveSchedule(ctx context.Context, job *spec.Job) (name string, err error) {
	schedule := &store.Schedule{Name: cmp.Or(job.Schedule.Name, job.Application+"-"+job.Environment), Job: job, CreatedBy: s.Actor}
	schedule.Next, err = job.Schedule.Next(time.Now())
	if err != nil {
		return "", err
	}
	return schedule.Name, s.Store.Write(ctx, func(t *store.Tx) error {
		old, err := t.Schedule(ctx, schedule.Name)
		if err == nil {
			if old.Job.Application != job.Application || old.Job.Environment != job.Environment || old.Job.Artifact.Name != job.Artifact.Name {
				return refuse("the schedule %s deploys something else: give this one another name", old.Name)
			}
			schedule.Paused = old.Paused
			schedule.Last = old.Last
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return errors.Join(t.SaveSchedule(ctx, schedule), s.auditSchedule(ctx, t, schedule, "schedule"))
	})
}

func (s *Service) auditSchedule(ctx context.Context, t *store.Tx, schedule *store.Schedule, action string) error {
	job := schedule.Job
	about := &store.Deployment{Application: job.Application, Environment: job.Environment, Artifact: job.Artifact}
	return t.Audit(ctx, about, store.Act{Actor: s.Actor, Action: action, Outcome: "success", Comment: schedule.Name + ": " + job.Schedule.Cron})
}

// A ScheduleChange is what can be done to a schedule.
type ScheduleChange string

// The changes.
const (
	PauseSchedule  ScheduleChange = "pause"
	ResumeSchedule ScheduleChange = "resume"
	DeleteSchedule ScheduleChange = "delete"
)

// ChangeSchedule returns the schedule as it then is, or last was. Runs that it has submitted go on.
func (s *Service) ChangeSchedule(ctx context.Context, name string, change ScheduleChange) (schedule *store.Schedule, err error) {
	err = s.Store.Write(ctx, func(t *store.Tx) error {
		schedule, err = t.Schedule(ctx, name)
		if err != nil {
			return err
		}
		if err := s.auditSchedule(ctx, t, schedule, string(change)+"-schedule"); err != nil {
			return err
		}
		if change == DeleteSchedule {
			return t.DeleteSchedule(ctx, name)
		}
		schedule.Paused = change == PauseSchedule
		schedule.Next, err = schedule.Job.Schedule.Next(time.Now())
		return errors.Join(err, t.SaveSchedule(ctx, schedule))
	})
	return schedule, err
}

// fireSchedules submits the runs that are due. Several workers may: a run's id holds its time, and an id never runs twice.
func (s *Service) fireSchedules(ctx context.Context) error {
	schedules, err := s.Store.Schedules(ctx)
	for _, schedule := range schedules {
		if !schedule.Paused && !time.Now().Before(schedule.Next) {
			id, problem := s.fire(ctx, schedule)
			err = errors.Join(err, s.noteFiring(ctx, schedule, id, problem))
		}
	}
	return err
}

func (s *Service) fire(ctx context.Context, schedule *store.Schedule) (id string, err error) {
	if time.Since(schedule.Next) > maxLateness {
		return "", errors.New("no worker was running")
	}
	if last, err := s.Store.Get(ctx, schedule.Last); err == nil && !last.Ended() {
		return "", fmt.Errorf("%s had not ended", last.ID)
	}
	var mistakes strict.Mistakes
	saved := schedule.Job
	job := s.loader(&mistakes).Today(saved)
	job.ID = schedule.Name + "@" + schedule.Next.UTC().Format("20060102T150405Z")
	job.DryRun = saved.DryRun
	job.After = saved.After
	job.AfterTimeout = saved.AfterTimeout
	job.FreezeOverride = saved.FreezeOverride
	creator := *s
	creator.Actor = schedule.CreatedBy
	submitted, err := creator.submit(ctx, &submission{jobs: []*spec.Job{job}, schedule: schedule.Name}, Options{}, &mistakes)
	return submitted.ID, err
}

func (s *Service) noteFiring(ctx context.Context, fired *store.Schedule, id string, problem error) error {
	err := s.Store.Write(ctx, func(t *store.Tx) error {
		schedule, err := t.Schedule(ctx, fired.Name)
		if err != nil || !schedule.Next.Equal(fired.Next) { // changed, or noted by another worker
			return err
		}
		schedule.Problem = ""
		if problem == nil {
			schedule.Last = id
		} else {
			schedule.Problem = fmt.Sprintf("no run at %s: %v", fired.Next.Format(time.RFC3339), problem)
		}
		schedule.Next, err = schedule.Job.Schedule.Next(time.Now())
		return errors.Join(err, t.SaveSchedule(ctx, schedule))
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err == nil && problem != nil {
		return fmt.Errorf("the schedule %s made no run: %w", fired.Name, problem)
	}
	return err
}
