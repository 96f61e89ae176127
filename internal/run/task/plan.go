package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/remote/transport"
	"fixpoint/internal/template"
)

// A journal is what a plan would have done to one machine so far. Each of the machine's agents
// is sent the entries that it lacks, so they hold across become users and delegation.
type journal struct {
	mu      sync.Mutex
	changes []change.Change
	authors []uint64       // the agent that each change came from, if any
	sent    map[uint64]int // how many each agent knows of
}

func (it *Item) journal() *journal {
	target := it.route.target
	machine := remote.Target{Connection: target.Connection, Host: target.Host, Port: cmp.Or(target.Port, 22)}
	it.x.mu.Lock()
	defer it.x.mu.Unlock()
	if it.x.journals[machine] == nil {
		it.x.journals[machine] = &journal{sent: map[uint64]int{}}
	}
	return it.x.journals[machine]
}

func (j *journal) add(author uint64, task string, changes ...change.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range changes {
		c.Task = task
		j.changes, j.authors = append(j.changes, c), append(j.authors, author)
	}
}

func (j *journal) lacking(agent uint64, all bool) (changes []change.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if all {
		return slices.Clip(j.changes)
	}
	for i := j.sent[agent]; i < len(j.changes); i++ {
		if j.authors[i] != agent {
			changes = append(changes, j.changes[i])
		}
	}
	j.sent[agent] = len(j.changes)
	return changes
}

// taskOf returns the last task that made a change of this name, or else any change.
func (j *journal) taskOf(name string) (task string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range slices.Backward(j.changes) {
		if c.Name == name {
			return c.Task
		}
		task = cmp.Or(task, c.Task)
	}
	return task
}

// bringerOf returns the task that would make an account, or else the last that may: a package or a command.
func (j *journal) bringerOf(user string) (task string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range slices.Backward(j.changes) {
		if c.Kind == change.User && c.Name == user && c.User.After.Exists() {
			return c.Task
		}
		if c.Kind == change.Package || c.Kind == change.Effect && !c.Incidental {
			task = cmp.Or(task, c.Task)
		}
	}
	return task
}

// lastPending names the last task whose changes to the item's machine are only planned.
func (it *Item) lastPending() string {
	if !it.x.Plan || it.route == nil {
		return ""
	}
	return it.journal().taskOf("")
}

// addPending gives a request of a plan the changes that its agent has not seen.
func (it *Item) addPending(ctx context.Context, request *wire.Request) (agent uint64, err error) {
	if request.Mode != wire.Plan {
		return 0, nil
	}
	agent, err = it.route.session.Connect(ctx)
	if err == nil {
		request.Forget = it.leavesNoTrace()
		request.Journal = it.journal().lacking(agent, request.Forget)
	}
	return agent, err
}

// leavesNoTrace reports whether the task would change nothing in a real run either: it is always
// in check mode, or it is a command that says so.
func (it *Item) leavesNoTrace() bool {
	says := func(k playbook.Keyword, want bool) bool {
		setting := it.job.Task.Keyword(k)
		if setting == nil {
			return false
		}
		flag, ok := value.Bool(setting.Value)
		return ok && flag == want
	}
	return says(playbook.CheckMode, true) || says(playbook.ChangedWhen, false) && resolve.TakesCommand(it.module.FQCN)
}

// foresee takes a reply into the plan. Its error says that the outcome is not known.
func (it *Item) foresee(sent *outstanding, reply *wire.Reply, result *value.Dict) error {
	journal, task := it.journal(), it.job.Info.Name
	if sent.Request.Mode != wire.Plan {
		it.ranAhead = it.lastPending() != ""
		return nil
	}
	switch {
	case sent.Request.Forget:
		it.changes = nil
	case len(reply.Changes) == 0 && result.Is("changed"): // a Python module does not say what it would do
		journal.add(0, task, change.Change{Kind: change.Effect, Name: task})
	default:
		journal.add(sent.agent, task, reply.Changes...)
	}
	if reply.Unknown != nil {
		cause := reply.Unknown.After
		if cause == "" && it.module.Kind == resolve.Python {
			return &template.UnknownError{Task: task}
		}
		return &template.UnknownError{Task: cmp.Or(journal.taskOf(cause), task)}
	}
	if it.Number(playbook.Async, 0) > 0 {
		result.Update(value.NewDict("ansible_job_id", value.Unknown{}, "started", true, "finished", value.Unknown{}))
	}
	for name, v := range result.Named() {
		if v == (value.Unknown{}) {
			result.Set(name, value.Unknown{Task: task})
		}
	}
	return nil
}

// doubtFailure turns a failure into an unknown where the task could not see what is pending: it
// really ran, or it is a Python module.
func (it *Item) doubtFailure() {
	blind := it.ranAhead || it.module != nil && it.module.Kind == resolve.Python
	if pending := it.lastPending(); pending != "" && blind && it.cause == nil && it.Result.Is("failed") {
		it.becomeUnknown(pending)
	}
}

// causeOfDoubt returns the task that makes err an unknown instead of a failure, or "".
func (it *Item) causeOfDoubt(err error) string {
	if unknown, ok := errors.AsType[*template.UnknownError](err); ok {
		return cmp.Or(unknown.Task, it.job.Info.Name)
	}
	if task, ok := it.x.doubts.Load(it.job.Host.Name); ok && template.IsUndefined(err) {
		return task.(string)
	}
	if it.x.Plan && it.route != nil && transport.IsUnknownUser(err) {
		return it.journal().bringerOf(it.route.become.User)
	}
	return ""
}

// becomeUnknown ends an item that may or may not run, and makes all that it might do unknown too.
func (it *Item) becomeUnknown(cause string) {
	task, name := it.job.Task, it.job.Info.Name
	it.unknown, it.Result = cause, value.NewDict("changed", false, "unknown", cause)
	it.module = cmp.Or(it.module, task.Module)
	if it.module == nil {
		return
	}
	if task.Is("set_fact") {
		facts := value.NewDict()
		for fact := range task.Args.Named() {
			facts.Set(fact, value.Unknown{Task: cause})
		}
		it.Result.Set("ansible_facts", facts)
	} else if it.module.Kind == resolve.Directive || it.module.Facts || task.Is("include_vars") || task.Is("gather_facts") {
		it.x.doubts.Store(it.job.Host.Name, name)
	}
	if !it.x.Plan || it.module.Action != nil && it.module.Action.Local || it.leavesNoTrace() {
		return
	}
	mistake := it.err
	it.err, it.unknown = nil, ""
	if _, err := it.session(); err == nil {
		it.journal().add(0, name, change.Change{Kind: change.Effect, Name: name})
	}
	it.err, it.unknown = mistake, cause
}
