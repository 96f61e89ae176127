package pyworker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// Program is the name, in a tree, of the Python that serves its module.
const Program = "fixpoint_worker.py"

// A parent is a warm interpreter that forks for each task. It exits when control is closed.
type parent struct {
	control *net.UnixConn
	ended   chan struct{}
	watched []string
	stamp   string

	imports map[string][]string // by tree, of the modules that have run
	modules []*parent           // the modules' own parents, the last used last
	tree    string              // in one of those
}

// Task is the message that makes Program run a request's module. An empty tree is Program's own.
func Task(request *wire.Request, tree string) ([]byte, error) {
	env := value.NewDict()
	for name, text := range request.Env {
		env.Set(name, text)
	}
	style := value.JSONStyle{ASCII: true}
	header, headerErr := style.Encode(value.NewDict("name", dottedName(request.Script), "tree", tree, "env", env, "open_files", request.OpenFiles))
	args, err := style.Encode(value.NewDict("ANSIBLE_MODULE_ARGS", arguments(request)))
	return []byte(header + "\n" + args), errors.Join(headerErr, err)
}

// socketPair returns our end, and the end for another process.
func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

func stamp(paths []string) string {
	var text []byte
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			text = fmt.Append(text, path, info.ModTime().UnixNano(), info.Size())
		}
	}
	return string(text)
}

// startupEnv keeps the variables that Python, or a library under it, reads once when it starts.
func startupEnv(env map[string]string) map[string]string {
	kept := maps.Clone(env)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		inFamily := slices.ContainsFunc([]string{"PYTHON", "LC_", "LD_", "OPENSSL_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		return !inFamily && !slices.Contains([]string{"LANG", "LANGUAGE", "HOME", "PATH", "TZ", "TMPDIR"}, name)
	})
	return kept
}

func startParent(ctx context.Context, interpreter []string, env map[string]string, tree string) (*parent, error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	var said strings.Builder
	command := exec.Command(interpreter[0], slices.Concat(interpreter[1:], []string{filepath.Join(tree, Program), "serve"})...)
	command.Env = environ(env)
	command.Stderr = &said
	command.ExtraFiles = []*os.File{theirs}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = daemonGrace
	err = command.Start()
	theirs.Close()
	if err != nil {
		control.Close()
		return nil, err
	}
	p := &parent{control: control, ended: make(chan struct{}), imports: map[string][]string{}}
	go func() {
		_ = command.Wait() // what it said tells more
		close(p.ended)
	}()
	defer context.AfterFunc(ctx, func() {
		_ = command.Process.Kill()
		control.Close()
	})()
	line, err := bufio.NewReader(control).ReadString('\n')
	if err != nil {
		control.Close()
		<-p.ended
		cause := strings.TrimSpace(said.String())
		return nil, fmt.Errorf("%s cannot run modules, which needs Python 3.6 or later: %s", shown(interpreter), cause)
	}
	p.watched = strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
	p.stamp = stamp(p.watched)
	return p, nil
}

func shown(interpreter []string) string { return strings.Join(interpreter, " ") }

func (p *parent) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *parent) usable() bool { return !p.hasEnded() && stamp(p.watched) == p.stamp }

// close lets the parent go, once it has seen its tasks out.
func (p *parent) close() {
	for _, own := range p.modules {
		own.close()
	}
	p.control.Close()
}

func (p *parent) send(files ...*os.File) error {
	var descriptors []int
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	_, _, err := p.control.WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil)
	return err
}

const maxParents = 4

// pass hands a task's descriptors to a warm interpreter, which it starts if need be. It returns the shared parent.
func (r *Runner) pass(ctx context.Context, request *wire.Request, interpreter []string, tree string, files ...*os.File) (*parent, error) {
	env := startupEnv(request.Env)
	// A wrapper or shim may depend on anything, and a secret must not outlive its task.
	if isScript(interpreter[0]) || request.NoLog && len(env) > 0 {
		single, err := startParent(ctx, interpreter, request.Env, tree)
		if err != nil {
			return nil, err
		}
		defer single.close()
		return single, single.send(files...)
	}
	key := fmt.Sprintf("%q %q %s", interpreter, env, request.Script.Shared)
	r.mu.Lock()
	defer r.mu.Unlock()
	shared := r.parents[key]
	if shared == nil || !shared.usable() {
		for other, old := range r.parents {
			if other == key || len(r.parents) >= maxParents {
				old.close()
				delete(r.parents, other)
			}
		}
		var err error
		shared, err = startParent(ctx, interpreter, env, tree)
		if err != nil {
			return nil, err
		}
		if r.parents == nil {
			r.parents = map[string]*parent{}
		}
		r.parents[key] = shared
	}
	return shared, shared.forModule(ctx, request.Script, tree).send(files...)
}

// fork runs a module in a fork of a warm interpreter. On the task's channel the child writes its
// pid and reads the task; then it or the parent writes its exit status. A child of the shared parent adds its imports.
func (r *Runner) fork(ctx context.Context, request *wire.Request, interpreter []string, tree string) (Outcome, error) {
	task, err := Task(request, tree)
	if err != nil {
		return Outcome{}, err
	}
	channel, theirs, err := socketPair()
	if err != nil {
		return Outcome{}, err
	}
	defer channel.Close()
	defer theirs.Close()
	answers := bufio.NewReader(channel)
	var shared *parent
	number := func() (int, error) {
		line, err := answers.ReadString('\n')
		if err != nil {
			return 0, fmt.Errorf("%s ended while it ran the module: %w", shown(interpreter), err)
		}
		digits, imports, reported := strings.Cut(line, " ")
		if reported {
			r.mu.Lock()
			shared.imports[tree] = strings.Fields(imports)
			r.mu.Unlock()
		}
		return strconv.Atoi(strings.TrimSpace(digits))
	}
	return capture(ctx, func(stdout, stderr *os.File) (_ *child, err error) {
		shared, err = r.pass(ctx, request, interpreter, tree, theirs, stdout, stderr)
		if err != nil {
			return nil, err
		}
		theirs.Close()
		go func() {
			_, _ = channel.Write(task) // a child that is gone shows in its status
			_ = channel.CloseWrite()
		}()
		pid, err := number()
		return &child{pid: pid, wait: number}, err
	})
}

// Close ends the warm interpreters, and waits a moment for them to go.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.parents {
		p.close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), daemonGrace)
	defer cancel()
	for _, p := range r.parents {
		select {
		case <-p.ended:
		case <-ctx.Done():
		}
	}
	r.parents = nil
}
