package verify

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/catalog"
)

// A history is all the runs of a verification.
type history struct {
	Options
	runs               []*run
	asFound, converged *run // in check mode
	noise              map[machineName]bool
}

type machineName struct{ machine, name string }

// A taskID is the same for a task in every run, even where its name is a template, and differs
// between two uses of its role or file.
type taskID struct {
	use    string
	pos    fault.Pos
	action string
}

type hostTask struct {
	host string
	id   taskID
}

// A run is the event.Sink that records one pass.
type run struct {
	history  *history
	number   int // 0 in check mode
	outcomes []*outcome
	index    map[hostTask]*outcome
	touches  map[machineName][]touch // in order
	endings  map[taskID]int
	err      error
	bookDir  string
}

// An outcome is all that a task did on a host in one run, over its items and inclusions.
type outcome struct {
	resent   *change.DeviceChange // commands that left a device as it was
	run      *run
	order    int
	task     *event.Task
	module   string
	host     string
	status   event.Status // the worst
	items    []*item
	touches  []touch
	asides   []touch  // changes that are not held against it
	ignored  []string // files that it altered, and that do not count
	machine  string
	command  bool // its module is declared to run a command line
	local    bool // or to stay on the controller
	notifies []fault.Pos
}

// An item is one result.
type item struct {
	label         string
	status        event.Status
	handled       bool // a failure that is ignored or rescued
	real          bool
	args, data    *value.Dict
	observation   *event.Observation
	effects       bool // it did something that its record does not describe
	sends         bool // it did so even if that alone makes no task changed, as a POST does not
	beyond        bool // its module is declared to act beyond files, accounts and services
	untried       bool
	setsVariables bool
}

func (h *history) newRun(number int) *run {
	return &run{history: h, number: number, index: map[hostTask]*outcome{}, touches: map[machineName][]touch{}, endings: map[taskID]int{}}
}

func idOf(task *event.Task) taskID { return taskID{task.Use, task.Pos, task.Action} }

func (o *outcome) id() taskID { return idOf(o.task) }

func severity(status event.Status) int {
	return slices.Index([]event.Status{event.Skipped, event.OK, event.Unknown, event.HeldBack, event.Changed, event.Failed, event.Unreachable}, status)
}

// Handle implements event.Sink.
func (r *run) Handle(envelope event.Envelope) {
	r.countEndings(envelope.Event)
	if start, ok := envelope.Event.(event.PlaybookStart); ok {
		r.bookDir = start.Path[:strings.LastIndexByte(start.Path, '/')+1]
	}
	result, ok := envelope.Event.(*event.Result)
	if !ok {
		return
	}
	key := hostTask{result.Host, idOf(result.Task)}
	o := r.index[key]
	if o == nil {
		o = &outcome{run: r, order: len(r.outcomes), task: result.Task, host: result.Host, status: event.Skipped}
		r.index[key] = o
		r.outcomes = append(r.outcomes, o)
	}
	o.module = cmp.Or(result.Module, o.module, result.Task.Module)
	o.notifies = append(o.notifies, result.Notifies...)
	if severity(result.Status) > severity(o.status) {
		o.status = result.Status
	}
	if result.Looped { // only now is it known whether its items' failures are rescued
		for _, it := range o.items {
			it.handled = it.handled || result.Ignored || result.Rescued
		}
		return
	}
	it := &item{
		status: result.Status, handled: result.Ignored || result.Rescued, real: result.Real,
		args: result.Args, data: result.Data, observation: result.Observation, beyond: result.Beyond, untried: result.Untried,
	}
	o.machine, o.command, o.local = result.Machine, result.Command, result.Local
	o.items = append(o.items, it)
	if result.IsItem {
		it.label = value.Str(result.Label)
	}
	it.setsVariables = it.data.Has("ansible_facts")
	if it.setsVariables && o.task.Register == "" {
		it.data = it.data.Copy()
		it.data.Delete("ansible_facts") // large, and never looked at
	}
	if result.Observation != nil {
		for _, name := range result.Observation.Noise {
			r.history.noise[machineName{result.Machine, name}] = true
		}
	}
	for _, c := range result.Changes {
		it.sends = it.sends || c.Kind == change.Effect
		switch {
		case c.Aside != "" && (c.Aside == change.Log || !mentions(allText(it.args), c.Name)):
			o.asides = append(o.asides, touch{c, o, result.Machine})
		case c.Incidental && c.Aside == "":
		case !result.Real && !c.Observed: // it was only pretended
		case c.Kind == change.Device && !c.Observed:
			o.resent = c.Device
		case c.Kind == change.Effect:
			it.effects = true
		case c.Kind == change.File && change.Covered(c.Name, append([]string{"/var/log"}, r.history.Ignore...)):
			if alters(c) {
				o.ignored = append(o.ignored, c.Name)
			}
		case alters(c):
			t := touch{c, o, result.Machine}
			o.touches = append(o.touches, t)
			r.touches[t.key()] = append(r.touches[t.key()], t)
		}
	}
}

// altered returns what a task really did to its machines: not what changes there by itself, nor
// the scratch files that tasks reporting ok make and remove within the run.
func (o *outcome) altered() []touch {
	return slices.DeleteFunc(slices.Clone(o.touches), func(t touch) bool {
		isNoise := t.Observed && t.movesByItself()
		isScratch := o.status != event.Changed && t.isScratch()
		return isNoise || isScratch || t.isCoincidence()
	})
}

func (o *outcome) accepted() bool { return slices.Contains(o.task.Tags, AcceptTag) }

func (o *outcome) isFatal() bool {
	return slices.ContainsFunc(o.items, func(it *item) bool { return it.status == event.Failed && !it.handled })
}

// in returns the same task's outcome on the same host in another run, or nil.
func (o *outcome) in(r *run) *outcome {
	if r == nil {
		return nil
	}
	return r.index[hostTask{o.host, o.id()}]
}

func (o *outcome) previous() *outcome { return o.in(o.run.history.runs[o.run.number-2]) }

// newFailure returns an item that fails, unless that is handled and the first run had it too.
func (o *outcome) newFailure() *item {
	first := o.in(o.run.history.runs[0])
	for _, it := range o.items {
		expected := it.handled && first != nil && slices.ContainsFunc(first.items, func(old *item) bool { return old.status == event.Failed && old.label == it.label })
		if it.status == event.Failed && !expected {
			return it
		}
	}
	return nil
}

func (o *outcome) saysChanged() bool {
	return slices.ContainsFunc(o.items, func(it *item) bool { return it.status == event.Changed })
}

// args are those of the first item that failed or changed, else of the first, rendered.
func (o *outcome) args() *value.Dict {
	if len(o.items) == 0 {
		return nil
	}
	return slices.MaxFunc(o.items, func(a, b *item) int { return severity(a.status) - severity(b.status) }).args
}

// is reports whether the task's module is one of these of ansible.builtin, or a native one of this short name.
func (o *outcome) is(names ...string) bool {
	if declared, native := o.declaration(); native {
		return slices.Contains(names, declared.Name)
	}
	short, builtin := strings.CutPrefix(o.module, "ansible.builtin.")
	return builtin && slices.Contains(names, short)
}

// declaration goes by the full name, so that a project's own module is not taken for the one that it hides.
func (o *outcome) declaration() (module.Declaration, bool) {
	declared, _ := catalog.Find(o.module)
	return declared, declared.FQCN == o.module && o.module != ""
}

// handlersThatAlter returns the handlers that the task has set off, by itself or through others, and that altered something.
func (o *outcome) handlersThatAlter() (handlers []*outcome) {
	notified := slices.Clone(o.notifies)
	for _, later := range o.run.outcomes[o.order+1:] {
		if len(notified) == 0 {
			break
		}
		if later.host != o.host || !later.task.Handler || !slices.Contains(notified, later.task.Pos) {
			continue
		}
		notified = append(notified, later.notifies...)
		if len(later.altered()) > 0 || later.saysChanged() && later.whyUnseen() != "" {
			handlers = append(handlers, later)
		}
	}
	return handlers
}

// isOpaque reports whether the task's effects are known only by watching.
func (o *outcome) isOpaque() bool {
	return slices.ContainsFunc(o.items, func(it *item) bool { return it.observation != nil })
}
