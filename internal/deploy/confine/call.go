package confine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/strict"
)

const (
	maxSaid      = 1 << 30 // by one process, in all
	maxRemarks   = 10
	timeToWindUp = 15 * time.Second
)

var errLost = errors.New("the confined process ended without an answer")

func isPassing(err error) bool {
	return errors.Is(err, errLost) || errors.Is(err, artifact.ErrPassing) || secrets.IsPassing(err)
}

// A layout is what the first stage of the process builds. It is an argument, and holds no secret.
type layout struct {
	Box      string
	Program  string
	ReadOnly []string
	Hidden   []string // folders that may lie within those
	Ports    []int
}

// remarks collects what the worker has to say of a process, within bounds.
type remarks struct {
	mu    sync.Mutex
	texts []string
}

func (r *remarks) add(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.texts) < maxRemarks && !slices.Contains(r.texts, text) {
		r.texts = append(r.texts, text)
	}
}

func (r *remarks) Write(data []byte) (int, error) {
	r.add(fmt.Sprintf("%.300s", strings.TrimSpace(string(data))))
	return len(data), nil
}

func (r *remarks) all() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.texts)
}

// call carries an order out in a new process. An answer's Error is returned as the error.
func (r *Runner) call(ctx context.Context, o order, request runner.Request, firstDone func()) (Answer, error) {
	// The process keeps this limit itself, unless the playbook has stopped it.
	ctx, cancel := context.WithTimeout(ctx, request.Job.ParseParams(&strict.Mistakes{}).Timeout+timeToWindUp)
	defer cancel()
	dir, err := os.MkdirTemp(r.Scratch(), "confined-")
	if err != nil {
		return Answer{}, err
	}
	defer filelock.RemoveAll(dir)
	relay := newRelay(request.Job, r.settings.Server.Confine.Reach)
	if err := (box{r, dir}).pack(ctx, &o, request, relay.hostsFile()); err != nil {
		return Answer{}, err
	}
	worker := &Worker{ctx: ctx, request: request, firstDone: firstDone, answer: make(chan Answer, 1)}
	var refusals remarks
	err = r.converse(ctx, r.layoutOf(dir, relay), o, worker, func(listener net.Listener) { relay.serve(ctx, listener, refusals.add) })
	select {
	case answer := <-worker.answer:
		answer.Result.Warnings = append(answer.Result.Warnings, refusals.all()...)
		if answer.Error != "" {
			return answer, errors.New(strings.Join(append([]string{answer.Error}, refusals.all()...), "; "))
		}
		return answer, nil
	default:
		return Answer{}, cmp.Or(err, errLost)
	}
}

func (r *Runner) layoutOf(dir string, relay *relay) layout {
	l := layout{Box: dir, Ports: relay.ports(), Hidden: []string{r.settings.WorkDir, "/usr/local/etc"}}
	l.ReadOnly = slices.Concat(r.settings.Server.Confine.ReadOnly, filepath.SplitList(r.settings.CollectionsPath))
	if !r.settings.IsShared() {
		l.Hidden = append(l.Hidden, filepath.Dir(r.settings.State))
	}
	for i, path := range l.Hidden {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			l.Hidden[i] = real
		}
	}
	return l
}

// converse starts the process, and serves it until it has ended.
func (r *Runner) converse(ctx context.Context, l layout, o order, worker *Worker, serve func(net.Listener)) (err error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer ours.Close()
	defer theirs.Close()
	l.Program, err = os.Executable()
	if err != nil {
		return err
	}
	argument, _ := json.Marshal(l) // plain data
	var complaints remarks
	process := exec.CommandContext(ctx, l.Program, enterFlag, string(argument))
	process.Env = []string{}
	process.Stderr = &complaints
	process.ExtraFiles = []*os.File{theirs}
	process.Cancel = func() error { return process.Process.Signal(syscall.SIGTERM) }
	process.WaitDelay = timeToWindUp
	input, err := process.StdinPipe()
	if err != nil {
		return err
	}
	if err := start(process, l.Box); err != nil {
		return fmt.Errorf("a run cannot be confined here: %w", err)
	}
	theirs.Close()
	listeners, err := receiveListeners(ours, len(l.Ports)+1)
	for _, listener := range listeners {
		go serve(listener)
	}
	if err != nil {
		_ = process.Wait() // its complaint says more
		return fmt.Errorf("a run cannot be confined here: %s", cmp.Or(strings.Join(complaints.all(), " "), err.Error()))
	}
	server := rpc.NewServer()
	if err := server.Register(worker); err != nil {
		panic(err) // the type's methods are fixed
	}
	var serving sync.WaitGroup
	serving.Go(func() { server.ServeCodec(jsonrpc.NewServerCodec(limitedConn{ours, io.LimitReader(ours, maxSaid)})) })
	serving.Go(func() { _ = json.NewEncoder(input).Encode(o) }) // without it there is no answer
	err = process.Wait()
	serving.Wait()
	if err != nil {
		return fmt.Errorf("%w: %w", errLost, err) // what it wrote is not masked
	}
	return nil
}

type limitedConn struct {
	io.WriteCloser
	io.Reader
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "worker")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, syscall.Close(pair[1]))
	}
	return conn.(*net.UnixConn), os.NewFile(uintptr(pair[1]), "confined"), nil
}

// receiveListeners reads one byte for each listener, which comes with it, and a last one that says that the walls stand.
func receiveListeners(conn *net.UnixConn, count int) (listeners []net.Listener, err error) {
	for range count {
		control := make([]byte, syscall.CmsgSpace(4))
		n, length, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
		if err != nil || n == 0 {
			return listeners, cmp.Or(err, io.EOF)
		}
		messages, _ := syscall.ParseSocketControlMessage(control[:length]) // the kernel has written it
		for _, message := range messages {
			descriptors, _ := syscall.ParseUnixRights(&message)
			for _, descriptor := range descriptors {
				file := os.NewFile(uintptr(descriptor), "listener")
				listener, err := net.FileListener(file)
				file.Close()
				if err != nil {
					return listeners, err
				}
				listeners = append(listeners, listener)
			}
		}
	}
	return listeners, nil
}
