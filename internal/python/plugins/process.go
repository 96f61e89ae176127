package plugins

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/python"
)

// A role is what a Python process is started for.
type role string

const (
	shared    role = "shared"
	forker    role = "forker"
	callbacks role = "callbacks"
)

// A process is one end of the protocol of fixpoint_plugins/channel.py.
type process struct {
	helper *Helper
	socket *net.UnixConn
	ended  chan struct{}
	err    error // why it ended
	status int

	writing    sync.Mutex
	generation int // of the finder, when the process was last told the project's folders

	mu     sync.Mutex
	group  int // the id of its process group, once that is known
	lastID int
	calls  map[int]chan *value.Dict
}

// Streams are the standard ones of a process.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-8<<10):]
	return len(p), nil
}

// unpack writes our Python into a scratch folder, with our stand-ins if Ansible is missing.
func unpack(folder string, installed bool) error {
	trees := []string{"plugins"}
	if !installed {
		trees = append(trees, "compat")
	}
	for _, name := range trees {
		tree, err := fs.Sub(python.Code, name)
		if err != nil {
			return err
		}
		if err := os.CopyFS(folder, tree); err != nil {
			return err
		}
	}
	return nil
}

// newProcess returns a process that is yet to be started, and the socket to give it.
func (h *Helper) newProcess() (*process, *os.File, error) {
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
	ours, theirs := os.NewFile(uintptr(ends[0]), "plugins"), os.NewFile(uintptr(ends[1]), "controller")
	defer ours.Close()
	socket, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return &process{helper: h, socket: socket.(*net.UnixConn), ended: make(chan struct{}), calls: map[int]chan *value.Dict{}}, theirs, nil
}

// start starts Python. Without streams, what it prints is shown only if it crashes.
func (h *Helper) start(r role, streams Streams) (_ *process, err error) {
	cfg := h.Config
	scratch, err := os.MkdirTemp(cfg.Getenv("TMPDIR"), "fixpoint-plugins-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(scratch)
		}
	}()
	if err := unpack(scratch, h.Finder.Installation() != nil); err != nil {
		return nil, err
	}
	p, theirs, err := h.newProcess()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	var said tail
	if streams.Out == nil {
		streams.Out, streams.Err = &said, &said
	}
	command := exec.Command(h.Finder.Python(), filepath.Join(scratch, "start.py"), string(r))
	command.Dir = cfg.WorkDir
	command.Env = slices.Clone(cfg.Environ)
	if file, ok := streams.In.(*os.File); ok { // any other would be drained, although the plugin may never read
		command.Stdin = file
	}
	command.Stdout = streams.Out
	command.Stderr = streams.Err
	command.ExtraFiles = []*os.File{theirs}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = time.Second
	if cfg.File != "" {
		command.Env = append(command.Env, "ANSIBLE_CONFIG="+cfg.File)
	}
	if err := command.Start(); err != nil {
		p.socket.Close()
		return nil, fmt.Errorf("plugins need Python on the controller: %w", err)
	}
	p.group = command.Process.Pid
	listened := make(chan struct{})
	go func() {
		p.listen()
		close(listened)
	}()
	go func() {
		_ = command.Wait()                                        // its state says how it ended
		_ = p.socket.SetReadDeadline(time.Now().Add(time.Second)) // a plugin's child may hold the socket
		<-listened
		p.status = command.ProcessState.ExitCode()
		os.RemoveAll(scratch)
		p.end(fmt.Errorf("the Python process that runs plugins ended (%s)\n%s", command.ProcessState, strings.TrimSpace(string(said))))
	}()
	return p, p.introduce()
}

// introduce sends what a new process must know before any call.
func (p *process) introduce() error {
	h := p.helper
	secrets := value.NewList()
	for _, secret := range h.Keyring.Secrets {
		secrets.Append(value.NewList(secret.ID, value.Bytes(secret.Password)))
	}
	world := value.NewDict("installed", h.Finder.Installation() != nil, "roots", value.ListOf(h.Finder.CollectionRoots()),
		"vault_secrets", secrets, "verbosity", h.Config.Verbosity, "command_line", h.CommandLine, "extra_vars", value.NewDict())
	if h.ExtraVars != nil {
		world.Set("extra_vars", h.ExtraVars())
	}
	encoded, err := (&conversation{}).encode(world)
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	return p.write(0, encoded, nil)
}

// forkParent is the process of the callbacks, if they run: as under Ansible, an action may use what they have set up.
func (h *Helper) forkParent() (*process, error) {
	h.mu.Lock()
	p := h.processes[callbacks]
	h.mu.Unlock()
	if p != nil && !p.hasEnded() {
		return p, nil
	}
	return h.running(forker)
}

// fork returns a new process that has loaded a plugin. The caller stops it.
func (h *Helper) fork(kind, name string) (*process, error) {
	parent, err := h.forkParent()
	if err != nil {
		return nil, err
	}
	child, theirs, err := h.newProcess()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	child.generation = h.Finder.Generation()
	go func() {
		child.listen()
		cause := fmt.Errorf("the Python process of the %s plugin %s ended without an answer", kind, name)
		child.mu.Lock()
		neverBegan := child.group == 0
		child.mu.Unlock()
		if neverBegan {
			select {
			case <-parent.ended:
				cause = parent.err
			case <-time.After(100 * time.Millisecond):
			}
		}
		child.end(cause)
	}()
	return child, parent.send(parent.converse().id, value.NewDict("do", "serve.fork", "on_main_thread", true, "kind", kind, "name", name), theirs)
}

func (p *process) end(cause error) {
	p.socket.Close()
	p.err = cause
	close(p.ended)
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) listen() {
	lines := bufio.NewScanner(p.socket)
	lines.Buffer(nil, wire.MaxMessage)
	for lines.Scan() {
		number, text, _ := strings.Cut(lines.Text(), " ")
		id, _ := strconv.Atoi(number)
		parsed, err := value.ParseJSON(text)
		message, ok := parsed.(*value.Dict)
		if !ok {
			message = value.NewDict("error", fmt.Sprintf("the plugin's answer cannot be read: %v", err))
		}
		if id == 0 {
			p.notice(message)
			continue
		}
		p.mu.Lock()
		waiting := p.calls[id]
		p.mu.Unlock()
		if waiting != nil {
			waiting <- message
		} else if message.Has("question") {
			go p.send(id, value.NewDict("abort", true), nil) //nolint:errcheck // it always encodes
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.kill()
	}
}

// notice takes a message that belongs to no call.
func (p *process) notice(message *value.Dict) {
	h := p.helper
	for key, show := range map[string]func(string){"say": h.Say, "warning": h.Warn, "deprecation": h.Deprecated} {
		if message.Has(key) && show != nil {
			show(message.Text(key))
		}
	}
	if pid, ok := message.Get("pid").(int); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.group = pid
	}
}

// kill ends the process, and those that it has started.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group > 1 && !p.hasEnded() {
		_ = syscall.Kill(-p.group, syscall.SIGKILL) // it may have just ended
	}
}

// stop kills the process and waits for that. One that is yet to be forked ends when it finds its socket closed.
func (p *process) stop() {
	p.kill()
	p.socket.Close()
	<-p.ended
}

// send writes a message, and passes a file with it if there is one. Folders that the project has gained go first.
func (p *process) send(id int, message value.Value, file *os.File) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	finder := p.helper.Finder
	if generation := finder.Generation(); generation != p.generation {
		p.generation = generation
		playbooks, all := finder.ProjectDirs()
		if err := p.write(0, value.NewDict("playbook_dirs", value.ListOf(playbooks), "dirs", value.ListOf(all)), nil); err != nil {
			return err
		}
	}
	return p.write(id, message, file)
}

// write ignores a process that has ended, since its end says more.
func (p *process) write(id int, message value.Value, file *os.File) error {
	text, err := value.JSONStyle{}.Encode(message)
	if err != nil {
		return err
	}
	line := fmt.Appendf(nil, "%d %s\n", id, text)
	if file != nil {
		_, _, _ = p.socket.WriteMsgUnix(line[:1], syscall.UnixRights(int(file.Fd())), nil)
		line = line[1:]
	}
	_, _ = p.socket.Write(line)
	return nil
}
