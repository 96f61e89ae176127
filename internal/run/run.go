// Package run is the one way to start a run. A caller says what kind it wants, and reads its events.
// Open alone works out what follows from that, and puts the layers around the tasks.
package run

import (
	"cmp"
	"context"
	"errors"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/device"
	"fixpoint/internal/run/engine"
	"fixpoint/internal/run/hold"
	"fixpoint/internal/run/journal"
	"fixpoint/internal/run/redact"
	"fixpoint/internal/run/rehearse"
	"fixpoint/internal/run/task"
	"fixpoint/internal/run/watch"
	"fixpoint/internal/template"
)

// A Kind says what becomes of changes. The zero value is refused.
type Kind int

// The kinds of run. In the last two, a task with check_mode: false still runs.
const (
	Live  Kind = iota + 1 // they are made
	Check                 // they are reported and forgotten, as under Ansible's --check
	Plan                  // they are reported and remembered, so that later tasks see them
)

// The exit statuses of a run that came to its recap.
const (
	StatusOK          = engine.StatusOK
	StatusFailed      = engine.StatusFailed
	StatusUnreachable = engine.StatusUnreachable
)

// A Spec says what run is wanted.
type Spec struct {
	Kind     Kind
	Rehearse bool           // in a throwaway view of each host
	Watch    *watch.Options // observe the hosts

	// Record, in a plan or a rehearsal, notes what a later run can be held to. Hold holds a live run to that.
	Record *hold.Recorder
	Hold   *hold.Guard

	project.Inputs
	// Secrets, if set, are hidden in the events of any kind of run, and so is all that it learns to be secret.
	Secrets *secret.Registry
	// Series, if set, is what this run shares with those before and after it.
	Series *Series
	// Memory, if set, carries what an unfinished run has set off over to the one that repeats it.
	Memory *engine.Memory

	Terminal   task.Terminal // nil when there is no user to ask
	Input      task.Asker    // standard input, terminal or not
	LiveOutput bool          // report what commands print while they run
	StartAt    string        // skip to the first task of this name
	Step       bool          // ask before each task
	NoBatching bool          // send loop items one at a time

	spy task.Layer // in tests, the layer nearest to the machine
}

func (s Spec) validate() error {
	switch {
	case s.Kind < Live || s.Kind > Plan:
		return errors.New("a run must be live, a check or a plan")
	case s.Kind == Plan && s.Rehearse:
		return errors.New("a plan runs nothing, so it cannot be rehearsed: a rehearsal is a live run in a view")
	case s.Hold != nil && (s.Kind != Live || s.Rehearse):
		return errors.New("only a real run can be held to a plan")
	}
	return nil
}

// records reports whether the events tell of each task's arguments and changes. That is more than
// Ansible shows, so such a run also hides more.
func (s Spec) records() bool { return s.Kind == Plan || s.Rehearse || s.Watch != nil || s.Hold != nil }

// keepsController reports whether the run writes nothing on the controller.
func (s Spec) keepsController() bool { return s.Kind == Plan || s.Rehearse }

// lookAhead is off where a layer must see each request at its own time.
func (s Spec) lookAhead() task.LookAhead {
	always, isSet := s.Config.Bool("FIXPOINT_LOOK_AHEAD"), s.Config.IsSet("FIXPOINT_LOOK_AHEAD")
	switch {
	case s.Rehearse || s.Watch != nil || s.Hold != nil || s.Record != nil || isSet && !always:
		return task.Never
	case always:
		return task.Always
	}
	return task.WhenFar
}

// layers returns what stands between each task and its machine, in order.
func (s Spec) layers(series *Series) []task.Layer {
	var layers []task.Layer
	if s.Hold != nil {
		layers = append(layers, s.Hold)
	}
	if s.Rehearse {
		layers = append(layers, rehearse.New(&series.views))
	}
	if s.Watch != nil {
		layers = append(layers, watch.New(&series.watched, *s.Watch))
	} else if s.Rehearse { // to tell what its commands did
		layers = append(layers, watch.New(&series.watched, watch.Options{Whole: true}))
	}
	if s.Kind == Plan {
		layers = append(layers, &journal.Layer{})
	}
	if s.Record != nil {
		layers = append(layers, s.Record)
	}
	if s.spy != nil {
		layers = append(layers, s.spy)
	}
	return layers
}

// A Series is what runs that follow one another share: connections, views, what has been seen of
// the hosts, and secrets. The zero value is ready. Close it after the last run.
type Series struct {
	connections task.Connections
	lines       device.Lines
	views       rehearse.Views
	watched     watch.Machines
	secrets     *secret.Registry
	templates   *template.Engine // the last run's, which has the passwords that it did not write
}

// Close hangs up on every host, which ends their views.
func (s *Series) Close() {
	s.connections.Close()
	s.lines.Close()
}

// A Run is an open project, and the playbooks that have been run on it.
type Run struct {
	Project *project.Project

	engine    *engine.Run
	ownSeries *Series
}

// Open opens the project, and contacts no host. Close the run when done.
func Open(ctx context.Context, spec Spec, events event.Sink) (*Run, error) {
	if err := spec.validate(); err != nil {
		return nil, err
	}
	r, series := &Run{}, spec.Series
	if series == nil {
		series = &Series{}
		r.ownSeries = series
	}
	series.secrets = cmp.Or(spec.Secrets, series.secrets)
	if series.secrets == nil && spec.records() {
		series.secrets = secret.NewRegistry()
	}
	if series.secrets != nil {
		shown := redact.Options{PrivateContent: spec.Diff, WholeCommands: spec.Diff || spec.Config.Verbosity > 0}
		events = redact.New(events, series.secrets, shown)
	}
	p, err := project.Open(ctx, project.Options{
		Inputs: spec.Inputs, Events: events, Secrets: series.secrets,
		Check: spec.Kind != Live, Foresees: spec.Kind == Plan, ReadOnly: spec.keepsController(), NoLookupCommands: spec.Rehearse,
	})
	if err != nil {
		return nil, redact.Error(err, series.secrets.Values().Mask)
	}
	if series.templates != nil {
		p.Templates.InheritPasswords(series.templates)
	}
	series.templates = p.Templates
	devices := &device.Devices{Lines: &series.lines, Config: spec.Config, Plugins: p.Plugins, Trace: p.Tracer(), Snapshots: spec.Watch != nil}
	tasks := task.NewRunner(p, task.Options{
		Connections: &series.connections,
		Devices:     devices,
		Layers:      spec.layers(series),
		Terminal:    spec.Terminal,
		Input:       spec.Input,
		LiveOutput:  spec.LiveOutput,
		Record:      spec.records(),
		Foresees:    spec.Kind == Plan,
		LookAhead:   spec.lookAhead(),
		NoBatching:  spec.NoBatching,
		ConnectLate: spec.Rehearse, // a view is built only for a task that needs it
	})
	r.Project = p
	if spec.Record != nil {
		spec.Record.Project = p
	}
	if spec.Hold != nil {
		spec.Hold.WorkDir = p.Config.WorkDir
	}
	r.engine = engine.New(p, tasks, engine.Options{StartAt: spec.StartAt, Step: spec.Step, Memory: spec.Memory})
	return r, nil
}

// Load reads a playbook.
func (r *Run) Load(name string) (*playbook.Playbook, error) {
	book, err := r.Project.Playbooks.Load(name)
	return book, r.redact(err)
}

// Playbook runs a playbook and returns the exit status so far. An error ended it before its recap.
func (r *Run) Playbook(ctx context.Context, book *playbook.Playbook) (status int, err error) {
	status, err = r.engine.Playbook(ctx, book)
	return status, r.redact(err)
}

// ForgetHosts lets hosts that have failed take part in the next playbook, whose totals start from zero.
func (r *Run) ForgetHosts() { r.engine.ForgetHosts() }

func (r *Run) redact(err error) error { return redact.Error(err, r.Project.Secrets.Values().Mask) }

// Close ends what the run has started, except what belongs to the caller's Series.
func (r *Run) Close() {
	if r.ownSeries != nil {
		r.ownSeries.Close()
	}
	r.Project.Close()
}
