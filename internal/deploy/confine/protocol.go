package confine

import (
	"context"
	"errors"
	"fmt"
	"net/rpc"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/plan"
)

// A work is a method of runner.Runner. The zero value does nothing.
type work string

const (
	runPlaybook   work = "run"
	savePlan      work = "save-plan"
	recheck       work = "recheck"
	readMarkers   work = "read-markers"
	readInventory work = "read-inventory"
	inspect       work = "inspect"
)

// An order is all that the confined process is told. It comes on standard input, whose end stops it.
type order struct {
	Work                        work
	Request                     runner.Request
	Saved                       *plan.Saved
	Remembers, HasEarlier, Logs bool
	Environ                     []string // with the secrets, which the job's references now name
	InsecureIgnoreHostKey       bool
	CollectionsPath             string
}

// An Answer ends the work. Like all that the process says, it is as trustworthy as the artifact.
type Answer struct {
	Error     string
	Passing   bool
	Result    runner.Result
	HostNames []string // which a Result leaves out of its JSON
	Saved     *plan.Saved
	Markers   map[string]runner.Reading
	Targets   []spec.Target
	Mistakes  []string
}

// Worker is what the confined process may ask of the worker: its own request's memory and log, and nothing else.
type Worker struct {
	ctx       context.Context
	request   runner.Request
	firstDone func()
	answer    chan Answer
}

// None is the argument or the reply of a call that needs none.
type None struct{}

// Passwords is the reply to both calls about them.
type Passwords struct {
	Files map[string]string
	NoKey string // the text of a runner.ErrNoKey
}

var errNotOffered = errors.New("this run has no such memory")

// Finish takes the first answer.
func (w *Worker) Finish(answer Answer, _ *None) error {
	select {
	case w.answer <- answer:
	default:
	}
	return nil
}

// FirstDone is that of SavePlan.
func (w *Worker) FirstDone(None, *None) error {
	if w.firstDone != nil {
		w.firstDone()
	}
	return nil
}

// Log takes a line.
func (w *Worker) Log(line runner.Line, _ *None) error {
	if w.request.Log != nil {
		w.request.Log(line)
	}
	return nil
}

// Pending is that of runner.Memory.
func (w *Worker) Pending(_ None, reply *[]*runner.Leftover) (err error) {
	if w.request.Memory == nil {
		return errNotOffered
	}
	left, err := w.request.Memory.Pending(w.ctx)
	*reply = append([]*runner.Leftover{}, left...)
	return err
}

// mayWrite keeps someone who may only try things from leaving anything for a real deploy.
func (w *Worker) mayWrite() bool { return w.request.Memory != nil && !w.request.Job.DryRun }

// SavePending is that of runner.Memory.
func (w *Worker) SavePending(left runner.Leftover, _ *None) error {
	if !w.mayWrite() {
		return errNotOffered
	}
	return w.request.Memory.SavePending(w.ctx, left)
}

// Passwords is that of runner.Memory.
func (w *Worker) Passwords(_ None, reply *Passwords) (err error) {
	if w.request.Memory == nil {
		return errNotOffered
	}
	reply.Files, err = w.request.Memory.Passwords(w.ctx)
	return reply.carry(err)
}

// SavePassword is that of runner.Memory.
func (w *Worker) SavePassword(args [3]string, reply *Passwords) error {
	if !w.mayWrite() {
		return errNotOffered
	}
	kept, err := w.request.Memory.SavePassword(w.ctx, args[0], args[1], args[2])
	reply.Files = map[string]string{args[0]: kept}
	return reply.carry(err)
}

func (p *Passwords) carry(err error) error {
	if errors.Is(err, runner.ErrNoKey) {
		p.NoKey = err.Error()
		return nil
	}
	return err
}

// Learnt is that of runner.Earlier. The reply has one item, which may be nil.
func (w *Worker) Learnt(host string, reply *[1]*runner.Learnt) (err error) {
	if w.request.Earlier == nil {
		return errNotOffered
	}
	reply[0], err = w.request.Earlier.Learnt(w.ctx, host)
	return err
}

// SaveLearnt is that of runner.Earlier.
func (w *Worker) SaveLearnt(all []runner.Learnt, _ *None) error {
	if w.request.Earlier == nil {
		return errNotOffered
	}
	return w.request.Earlier.SaveLearnt(w.ctx, all)
}

// A remote is the Worker as the confined process sees it. It implements runner.Memory and runner.Earlier.
type remote struct{ client *rpc.Client }

func (r remote) call(method string, args, reply any) error {
	return r.client.Call("Worker."+method, args, reply)
}

func (r remote) Pending(context.Context) (left []*runner.Leftover, err error) {
	err = r.call("Pending", None{}, &left)
	return left, err
}

func (r remote) SavePending(_ context.Context, left runner.Leftover) error {
	return r.call("SavePending", left, &None{})
}

func (r remote) passwords(method string, args any) (map[string]string, error) {
	var reply Passwords
	err := r.call(method, args, &reply)
	if reply.NoKey != "" {
		err = fmt.Errorf("%.0w%s", runner.ErrNoKey, reply.NoKey)
	}
	return reply.Files, err
}

func (r remote) Passwords(context.Context) (map[string]string, error) {
	return r.passwords("Passwords", None{})
}

func (r remote) SavePassword(_ context.Context, path, before, after string) (string, error) {
	files, err := r.passwords("SavePassword", [3]string{path, before, after})
	return files[path], err
}

func (r remote) Learnt(_ context.Context, host string) (*runner.Learnt, error) {
	var reply [1]*runner.Learnt
	err := r.call("Learnt", host, &reply)
	return reply[0], err
}

func (r remote) SaveLearnt(_ context.Context, all []runner.Learnt) error {
	return r.call("SaveLearnt", all, &None{})
}
