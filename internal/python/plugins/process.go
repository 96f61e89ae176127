package plugins

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/config"
	"fixpoint/internal/python"
	"fixpoint/internal/template"
)

// A process is a running helper.py.
type process struct {
	command *exec.Cmd
	ended   chan struct{}
	err     error // why it ended

	writing sync.Mutex
	input   io.WriteCloser

	mu     sync.Mutex
	lastID int
	calls  map[int]chan *value.Dict
}

// A tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-8<<10):]
	return len(p), nil
}

// unpack writes helper.py into a scratch folder, with our stand-ins if Ansible is missing.
func unpack(folder string, installed bool) error {
	if !installed {
		standIns, err := fs.Sub(python.Code, "compat")
		if err == nil {
			err = os.CopyFS(folder, standIns)
		}
		if err != nil {
			return err
		}
	}
	code, err := python.Code.ReadFile("plugins/helper.py")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "helper.py"), code, 0o600)
}

func start(cfg *config.Config, finder *python.Finder, warn func(string)) (_ *process, err error) {
	scratch, err := os.MkdirTemp(cfg.Getenv("TMPDIR"), "fixpoint-plugins-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(scratch)
		}
	}()
	installed := finder.Installation() != nil
	if err := unpack(scratch, installed); err != nil {
		return nil, err
	}
	var said tail
	args := []string{filepath.Join(scratch, "helper.py"), fmt.Sprint(installed), fmt.Sprint(cfg.Display.Deprecations)}
	command := exec.Command(finder.Python(), append(args, finder.CollectionRoots()...)...)
	command.Dir = cfg.WorkDir
	command.Env = slices.Clone(cfg.Environ)
	command.Stderr = &said
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.WaitDelay = time.Second
	if cfg.File != "" {
		command.Env = append(command.Env, "ANSIBLE_CONFIG="+cfg.File)
	}
	p := &process{command: command, ended: make(chan struct{}), calls: map[int]chan *value.Dict{}}
	p.input, err = command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("plugins need Python on the controller: %w", err)
	}
	go func() {
		p.listen(output, warn)
		_ = command.Process.Kill() // it has ended already, unless it wrote rubbish
		p.err = fmt.Errorf("the Python process that runs plugins ended (%w)", command.Wait())
		p.err = fmt.Errorf("%w\n%s", p.err, strings.TrimSpace(string(said)))
		os.RemoveAll(scratch)
		close(p.ended)
	}()
	return p, nil
}

func (p *process) listen(output io.Reader, warn func(string)) {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, wire.MaxMessage)
	for lines.Scan() {
		parsed, _ := value.ParseJSON(lines.Text())
		message, ok := parsed.(*value.Dict)
		if !ok {
			continue // printed by Python's start-up, before the helper took over the stream
		}
		if message.Has("warning") {
			warn(message.Text("warning"))
			continue
		}
		id, _ := message.Get("id").(int)
		p.mu.Lock()
		waiting := p.calls[id]
		p.mu.Unlock()
		select {
		case waiting <- message:
		default: // the call was given up
		}
	}
}

func (p *process) stop() {
	p.input.Close()
	_ = p.command.Process.Kill() // it may have ended
	<-p.ended
}

func (p *process) send(message *value.Dict) error {
	line, err := value.JSONStyle{}.Encode(encode(message))
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = io.WriteString(p.input, line+"\n") // if it has ended, that says more
	return nil
}

// call makes one call, answering its questions from renderer, which may be nil.
func (p *process) call(ctx context.Context, message *value.Dict, renderer *template.Renderer) (value.Value, error) {
	heard := make(chan *value.Dict, 1)
	p.mu.Lock()
	p.lastID++
	id := p.lastID
	p.calls[id] = heard
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, id)
	}()
	message.Set("id", id)
	if err := p.send(message); err != nil {
		return nil, err
	}
	var unrendered error // a variable's own error, which may be that it is undefined
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-p.ended:
			return nil, p.err
		case message = <-heard:
		}
		switch {
		case message.Has("error") && unrendered != nil && strings.Contains(message.Text("error"), unrendered.Error()):
			return nil, unrendered
		case message.Has("error"):
			return nil, errors.New(message.Text("error"))
		case message.Has("result"):
			return decode(message.Get("result")), nil
		}
		found, err := answer(message, renderer)
		if err == nil {
			err = p.send(value.NewDict("id", id, "answer", found))
		}
		if err != nil {
			unrendered = err
			_ = p.send(value.NewDict("id", id, "error", err.Error())) // text always encodes
		}
	}
}

// answer returns the names of the variables, or a list that holds one's value if it is defined.
func answer(question *value.Dict, renderer *template.Renderer) (*value.List, error) {
	if renderer == nil {
		return value.NewList(), nil
	}
	if question.Text("question") == "names" {
		return value.ListOf(renderer.Names()), nil
	}
	v, found, err := renderer.Var(question.Text("about"))
	if !found {
		return value.NewList(), err
	}
	return value.NewList(v), err
}
