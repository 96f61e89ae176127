package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// An ItemResult is what is kept of an item once it has run.
type ItemResult struct {
	Result   *value.Dict
	Status   event.Status
	Args     *value.Dict // rendered
	LoopVars *value.Dict
	Label    value.Value
	Notify   []string
	// FactsFor is the host whose facts the result holds, if that is not the task's own.
	FactsFor *vars.Host
	// AddedHost is the host that add_host made or changed.
	AddedHost string
	NoLog     bool

	unknown string // in a plan, the task whose outcome this one needs
	ignored bool
}

// An Item is one run of a task: the only one, or one turn of its loop.
type Item struct {
	ItemResult

	x         *Executor
	ctx       context.Context
	job       *Job
	scope     vars.Scope
	site      template.Site
	templates *template.Renderer
	err       error // the first mistake in a keyword
	inTurn    bool  // no other item of its loop is under way, so it may change scope.Earlier in place

	module   *resolve.Module
	delegate *delegate
	route    *route
	mode     wire.Mode
	diff     bool
	env      map[string]string

	outstanding *outstanding
	changes     []change.Change
	badDelegate string // delegate_to as written, if it names no host
	cause       error  // what failed the item before its module could
	observation *event.Observation
	watch       *watch // of its machine, while the item is being watched
	heldBack    bool
	onDevice    bool
	ranAhead    bool
	verbose     bool
}

// bind makes a renderer, which must be done again whenever the scope has changed.
func (it *Item) bind() {
	it.scope.Fallback = it.impliedVar
	it.templates = it.x.project.Templates.Bind(it.ctx, &it.scope, it.site)
}

// perform runs the item from its condition to its result.
func (it *Item) perform() {
	if it.prepare() {
		it.attempts()
	}
	it.conclude()
}

// prepare does all that comes before the action, and reports whether the action is to run.
func (it *Item) prepare() bool {
	task := it.job.Task
	if task.Keyword(playbook.DelegateTo) != nil && (task.Module == nil || task.Module.Kind != resolve.Directive) {
		it.findDelegate()
		if it.err != nil {
			it.badDelegate = value.Str(plain(task.Keyword(playbook.DelegateTo).Value))
			return it.fail(it.err)
		}
	}
	holds, failed, err := it.When()
	if err != nil {
		return it.fail(err)
	}
	if !holds {
		it.Result = value.NewDict("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", failed)
		return false
	} else if it.job.Doubt != "" {
		return it.fail(&template.UnknownError{Task: it.job.Doubt})
	}
	if err := it.resolveModule(); err != nil {
		return it.fail(err)
	}
	if it.module.Obstacle != nil {
		return it.fail(it.module.Obstacle)
	}
	if err := it.renderArgs(); err != nil {
		return it.fail(err)
	}
	if it.module.Kind == resolve.Directive {
		it.Result = it.includeResult()
		return it.unknown != "" && it.fail(&template.UnknownError{Task: it.unknown})
	}
	it.mode, it.diff = wire.Live, it.Flag(playbook.Diff, it.x.project.Diff)
	if it.Flag(playbook.CheckMode, it.x.project.Check) {
		it.mode = wire.Check
		if it.x.Plan {
			it.mode = wire.Plan
		}
	}
	it.Flag(playbook.Become, false) // a mistake in these fails the task even where they go unused
	it.keyword(playbook.BecomeUser)
	it.NoLog, it.env = it.Flag(playbook.NoLog, it.x.project.Config.NoLog), it.environment()
	if it.err == nil && it.unknown != "" {
		it.err = &template.UnknownError{Task: it.unknown}
	}
	return it.err == nil || it.fail(it.err)
}

func (it *Item) includeResult() *value.Dict {
	args, result := it.Args.Copy(), value.NewDict()
	if it.module.Is("include_tasks") {
		file, _ := args.Delete("file")
		result.Set("include", file)
	}
	result.Set("include_args", args)
	if it.LoopVars == nil {
		result.Set("changed", false)
	}
	return result
}

// fail ends the item with an error, and returns false.
func (it *Item) fail(err error) bool {
	if it.holdBack(err) {
		return false
	}
	if cause := it.causeOfDoubt(err); cause != "" {
		it.becomeUnknown(cause)
		return false
	}
	if _, ok := errors.AsType[*remote.UnreachableError](err); ok {
		it.Result = value.NewDict("unreachable", true, "msg", "Task failed: "+err.Error(), "changed", false)
		return false
	}
	it.cause, it.Result = err, value.NewDict("failed", true, "msg", "Task failed: "+withoutPos(err))
	return false
}

// attempts runs the action until its until holds, or once.
func (it *Item) attempts() {
	until, limit := it.conditions(playbook.Until), 1
	if until != nil {
		limit += max(0, it.Number(playbook.Retries, 3))
	} else {
		limit += max(0, it.Number(playbook.Retries, 0))
	}
	delayValue, pos := it.keyword(playbook.Delay)
	delay := it.asFloat("delay", delayValue, pos, 5)
	if delay < 0 {
		delay = 1
	}
	for attempt := 1; it.attempt(); attempt++ {
		if limit > 1 {
			it.Result.Set("attempts", attempt)
		}
		it.judge()
		if limit == 1 {
			return
		}
		done, err := !it.Result.Is("failed"), error(nil)
		if until != nil {
			done, err = it.allHold(until)
		}
		switch {
		case it.causeOfDoubt(err) != "":
			return // a plan takes it that the wait will end
		case !done && err == nil && it.lastPending() != "":
			it.becomeUnknown(it.lastPending())
			return
		case err != nil:
			it.fail(err)
			return
		case done:
			return
		case attempt == limit:
			it.Result.Set("attempts", limit-1)
			it.Result.Set("failed", true)
			return
		}
		it.job.Emit(event.Retry{Task: it.job.Info, Host: it.job.Host.Name, Left: limit - attempt, Data: it.x.maskDict(it.shown(it.Result))})
		if err := clock.Sleep(it.ctx, time.Duration(delay*float64(time.Second))); err != nil {
			it.fail(err)
			return
		}
	}
}

// attempt runs the action once within the task's timeout, and reports whether it gave a result.
func (it *Item) attempt() bool {
	ctx, seconds := it.ctx, it.Number(playbook.Timeout, it.x.project.Config.TaskTimeout)
	if seconds > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	err := it.start(ctx, false)
	if err == nil {
		err = it.await(ctx)
	}
	if ctx.Err() != nil && it.ctx.Err() == nil {
		it.fail(fmt.Errorf("Timed out after %d second(s).", seconds)) //nolint:staticcheck // Ansible's words
		it.Result.Set("timedout", value.NewDict("frame", "unavailable", "period", seconds))
		return false
	}
	return err == nil || it.fail(err)
}

// start runs the controller's half of the action, and sends the request that it leaves, if any.
func (it *Item) start(ctx context.Context, behindOthers bool) error {
	if it.err != nil {
		return it.err
	}
	outcome, err := it.act(ctx)
	it.Result, it.verbose = outcome.Result, outcome.Verbose
	if err != nil || outcome.Request == nil {
		return err
	}
	outcome.Request.After = behindOthers
	it.outstanding, err = it.send(ctx, outcome, true)
	return err
}

func (it *Item) act(ctx context.Context) (action.Outcome, error) {
	if err := it.leavesTheView(); err != nil {
		return action.Outcome{}, err
	}
	if it.module.Action == nil {
		return action.Outcome{Request: &wire.Request{Module: it.module.Name, Args: it.Args}}, nil
	}
	if it.module.Action.Local && it.Number(playbook.Async, 0) > 0 {
		return action.Outcome{}, fmt.Errorf("async is not supported for %s", it.module.Name)
	}
	half := (*actionHalf)(it)
	run, use := it.module.Action.Run, &deviceUse{it: it}
	if it.module.Is("gather_facts") && isNetworkCLI(it.connectionName()) {
		run = deviceFacts
	}
	defer use.release(ctx)
	return run(ctx, &action.Call{
		Name: it.module.Name, Args: it.Args.Copy(), Mode: it.mode, Diff: it.diff,
		Host: half, Project: half, Connection: half, Controller: half, Device: use, HostVar: it.hostVar,
	})
}

// await takes the reply to the request that start sent.
func (it *Item) await(ctx context.Context) (err error) {
	if it.outstanding != nil {
		it.Result, err = it.receive(ctx, it.outstanding)
		it.outstanding = nil
	}
	if err != nil {
		return err
	}
	return it.addToInventory()
}
