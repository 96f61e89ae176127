package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// A job is what the agent hands to the process that runs it.
type job struct {
	Request wire.Request
	Seconds int
	Results string // the job's file, in Ansible's format
	Cache   string
	// OwnFolder says that the agent works in a temporary folder, which may go before the job ends.
	OwnFolder bool
}

// jobFolder expands ~ and variables in ansible_async_dir.
func jobFolder(setting string, request *wire.Request) string {
	getenv := func(name string) string { return cmp.Or(request.Env[name], os.Getenv(name)) }
	folder := os.Expand(cmp.Or(setting, "~/.ansible_async"), getenv)
	if !strings.HasPrefix(folder, "~") {
		return folder
	}
	name, rest, _ := strings.Cut(folder[1:], "/")
	if name == "" {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if account, err := user.Lookup(name); err == nil {
		return filepath.Join(account.HomeDir, rest)
	}
	return folder
}

// writeResults replaces a job's file whole, since async_status may be reading it.
func writeResults(path string, result *value.Dict) error {
	text, err := value.JSONStyle{ASCII: true}.Encode(result)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".tmp", []byte(text), 0o600); err != nil {
		os.Remove(path + ".tmp")
		return err
	}
	return os.Rename(path+".tmp", path)
}

func (a *Agent) startJob(request *wire.Request) *wire.Reply {
	folder, err := filepath.Abs(jobFolder(request.Async.Dir, request))
	if err == nil {
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return wire.Failure(fmt.Errorf("could not create directory: %s: %w", folder, err))
	}
	id := fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid())
	j := job{Request: *request, Seconds: request.Async.Seconds, Results: filepath.Join(folder, id), Cache: a.Scripts.Cache}
	j.Request.Async = nil
	j.OwnFolder = a.inTemporary
	if err := writeResults(j.Results, value.NewDict("started", true, "finished", false, "ansible_job_id", id)); err != nil {
		return wire.Failure(err)
	}
	if err := a.spawn(&j); err != nil {
		os.Remove(j.Results)
		return wire.Failure(fmt.Errorf("could not start the job: %w", err))
	}
	return &wire.Reply{Result: value.NewDict(
		"changed", true, "failed", false, "started", true, "finished", false, "ansible_job_id", id, "results_file", j.Results)}
}

// spawn starts a job in a session of its own, with all that it needs from the controller.
func (a *Agent) spawn(j *job) (err error) {
	if j.Request.Script != nil {
		if _, err := a.Scripts.Unpack(&j.Request); err != nil {
			return err
		}
		j.Request.Files = nil
	}
	for i := range j.Request.Files {
		file := &j.Request.Files[i]
		file.Content, err = file.Bytes()
		if err != nil {
			return err
		}
	}
	message, err := wire.Marshal(j)
	if err != nil {
		return err
	}
	command := exec.Command(a.Executable, wire.AgentFlag, "job")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	_, err = input.Write(message)
	input.Close()
	go func() { _ = command.Wait() }() // its outcome is in its file
	return err
}

// jobLimit is when a job is stopped. Ansible looks every five seconds and does not count the first
// five, which playbooks rely on, as in `sleep 5 && reboot` with `async: 1`.
func jobLimit(seconds int) time.Duration {
	const step = 5
	return time.Duration((seconds+step-1)/step*step+step) * time.Second
}

// RunJob runs the job that it reads from in, and writes the job's file.
func (a *Agent) RunJob(ctx context.Context, in io.Reader) error {
	message, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	var j job
	if err := wire.Unmarshal(message, &j); err != nil {
		return err
	}
	for i := range j.Request.Files {
		file := &j.Request.Files[i]
		file.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Content)), nil }
	}
	syscall.Umask(0o022) // Ansible's jobs have this one, whatever the login's
	a.Scripts.Cache = j.Cache
	a.Scripts.KeepErrors = true
	if j.OwnFolder {
		defer os.RemoveAll(enterTemporaryFolder())
	}
	ctx, cancel := context.WithTimeout(ctx, jobLimit(j.Seconds))
	defer cancel()
	result := a.handle(ctx, &j.Request).Result
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		result = value.NewDict("failed", true, "msg", "Timeout exceeded", "child_pid", os.Getpid())
	}
	if _, err := os.Stat(j.Results); err != nil {
		return err // cleaned up while it ran
	}
	if err := writeResults(j.Results, result); err != nil {
		return writeResults(j.Results, wire.Failure(err).Result)
	}
	return nil
}
