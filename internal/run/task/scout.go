package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/template/jinja"
)

// A scout renders the tasks that are to come for one host, and sends their requests early. It has no
// other effect: it reads no more of the world than an action's own files, and says nothing.
type scout struct {
	*outlook
	runner *Runner
	ctx    context.Context
	number uint64 // of the series
	reach  int
	// guessed are the variables that those tasks will set. One that cannot be guessed is unknown.
	guessed *value.Dict
	// broken says that a task will have to be sent in its turn, which ends the series. Beyond it only guesses are of use.
	broken bool
	// awaitsFacts says that a task before the current one may return facts.
	awaitsFacts bool
	// metLookup says that the current task needs one. A template may have caught the error, and gone on without it.
	metLookup bool
}

// notYet is the value of what a task will set, until there is a guess.
func notYet() value.Value { return value.Unknown{Task: "a task that is still to run"} }

var errReadsWorld = errors.New("a lookup must wait for its turn")

// lookAhead sends the next tasks behind the item's request, if that is on its way.
func (it *item) lookAhead() {
	r, sent := it.runner, it.outstanding
	if r.LookAhead == Never || it.job.Upcoming == nil || sent == nil || !sent.travels || it.delegate != nil || !mayBeQuiet(it.step.Module) {
		return
	}
	if r.LookAhead == WhenFar && it.way.RoundTrip() < farRoundTrip || it.step.Target.Plugin != nil || it.step.Module.Opaque || isGuard(it.job.Task) {
		return
	}
	s := &scout{outlook: it.outlook(), runner: r, ctx: it.ctx, number: r.ahead.lastSeries.Add(1), guessed: value.NewDict()}
	s.reach = s.begin(it.way, sent.disturbances)
	s.guess(it.job.Task, notYet())
	s.awaitsFacts = it.step.Module.Facts
	for job := range it.job.Upcoming {
		if s.reach <= 0 || !s.task(job) || isGuard(job.Task) {
			break
		}
	}
	go collect(it.ctx, s.series)
}

func mayBeQuiet(m *resolve.Module) bool {
	return m.Kind == resolve.Native && (!m.Opaque || m.Command)
}

func (s *scout) guess(task *playbook.Task, result value.Value) {
	if name := task.Register(); name != "" {
		s.guessed.Set(name, result)
	}
}

// task looks at one task, and reports whether it is worth looking beyond.
func (s *scout) task(job *Job) (goOn bool) {
	job.Site.Silent = true
	base, err := s.runner.newItem(s.ctx, job)
	if err != nil || job.Task.Module == nil {
		return false
	}
	s.metLookup = false
	base.site.BeforeEffect = func() {
		s.metLookup = true
		jinja.Throw(errReadsWorld)
	}
	base.scope.ReadsCheckMode = func() {}
	base.scope.Foreseen = s.guessed
	base.bind()
	if job.Task.Loop == nil {
		result, goOn := s.item(base)
		s.guess(job.Task, orNotYet(result))
		return goOn
	}
	l := &loop{base: base}
	err = cmp.Or(s.doubting(base, l.readItems), l.readControl())
	s.guess(job.Task, notYet()) // which its own items may read
	if err != nil {
		s.reach--
		return s.mayPass(base, err) && s.undecided(job.Task)
	}
	goOn = l.pause == 0 && !job.Task.Loop.Control.Has("break_when")
	for i := 0; i < len(l.items) && goOn && s.reach > 0; i++ {
		it := l.item(i)
		it.site = base.site
		it.scope.ReadsCheckMode = base.scope.ReadsCheckMode
		it.bind()
		_, goOn = s.item(it)
	}
	return goOn
}

func orNotYet(result *value.Dict) value.Value {
	if result == nil {
		return notYet()
	}
	return result
}

// item sends an item's request, if it has one that can be known. It returns a guess at its result, or nil.
func (s *scout) item(it *item) (result *value.Dict, goOn bool) {
	s.reach--
	m := it.step.Module
	if it.job.Task.Keyword(playbook.DelegateTo) != nil {
		return nil, false
	}
	var holds bool
	err := s.doubting(it, func() (err error) {
		holds, _, err = it.When()
		return err
	})
	switch {
	case err == nil && !holds:
		return value.NewDict("changed", false, "skipped", true), true
	case err != nil:
		return nil, s.mayPass(it, err) && s.undecided(it.job.Task)
	case m.Sets() == action.HostVariables:
		return nil, s.setFacts(it)
	case m.IsLocal():
		return nil, m.Sets() == action.NoVariables || s.passes(it)
	case !mayBeQuiet(m) || m.Action != nil && !m.Action.Batch || it.mayWait():
		return nil, false
	}
	s.awaitsFacts = s.awaitsFacts || m.Facts
	return s.native(it)
}

func (s *scout) native(it *item) (result *value.Dict, goOn bool) {
	m := it.step.Module
	if s.broken && it.job.Task.Register() == "" {
		return nil, true
	}
	err := it.renderArgs()
	if err == nil {
		err = it.readKeywords()
	}
	if err != nil {
		s.broken = true
		return nil, s.mayPass(it, err)
	}
	session, err := it.session()
	if err != nil || session != s.session || m.Reach(it.Args) != module.Nothing {
		return nil, false
	}
	outcome, err := it.act(s.ctx, m, it.Args)
	if err != nil || outcome.Request == nil {
		return nil, true
	}
	return s.send(it, outcome)
}

// mayWait reports whether the item could be sent more than once, at another time, or for another host.
func (it *item) mayWait() bool {
	keywords := []playbook.Keyword{playbook.Until, playbook.Retries, playbook.Async, playbook.Timeout, playbook.RunOnce, playbook.Throttle}
	return slices.ContainsFunc(keywords, func(k playbook.Keyword) bool { return it.job.Task.Keyword(k) != nil })
}

func (s *scout) setFacts(it *item) (goOn bool) {
	result, err := s.tryLocal(it)
	if err != nil {
		return s.mayPass(it, err) && s.forget(it.job.Task)
	}
	s.guessed.Update(result.Dict("ansible_facts"))
	s.awaitsFacts = s.awaitsFacts || it.Args.Has("cacheable")
	return true
}

// forget makes unknown what a set_fact names, and reports whether that can be told.
func (s *scout) forget(task *playbook.Task) bool {
	names := task.Args.Names()
	for _, name := range names {
		s.guessed.Set(name, notYet())
	}
	s.awaitsFacts = s.awaitsFacts || task.Args.Has("cacheable")
	return len(names) > 0 && !task.Args.Has(playbook.RawParams) && !slices.ContainsFunc(names, value.HasMarkup)
}

func (s *scout) send(it *item, outcome action.Outcome) (result *value.Dict, goOn bool) {
	request := outcome.Request
	if s.runner.Foresees && it.step.Mode == wire.Check {
		it.step.Mode = wire.Plan
	}
	if outcome.OnController || request.Download != nil || it.complete(request, true) != nil || s.metLookup {
		return nil, false
	}
	if it.carriesSecret(request) {
		s.broken = true
		return nil, true
	}
	request.After, request.Early, request.Output = true, s.number, nil
	fingerprint, ok := request.Fingerprint()
	if !ok {
		return nil, false
	}
	// A command is quiet only if it need not run, which is rare enough to stop at.
	goOn = !it.step.Module.Command
	guess := s.guesses[fingerprint]
	if guess != nil && outcome.Finish == nil {
		result = guess.result()
	}
	if s.broken && guess != nil {
		return result, goOn
	}
	pending, err := s.session.Send(s.ctx, request)
	if err != nil {
		return nil, false
	}
	sent := &early{fingerprint: fingerprint, python: request.Python, discovers: request.ReportPython, pending: pending, done: make(chan struct{})}
	s.series = append(s.series, sent)
	if result == nil && it.job.Task.Register() != "" {
		s.guesses[fingerprint] = sent
	}
	return result, goOn
}
