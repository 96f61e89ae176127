package deploy_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"fixpoint/test/lab"
)

// A site is a working folder in which fixpoint is run.
type site struct {
	testing.TB
	dir, binary string
	env         []string
}

func newSite(t testing.TB) *site {
	s := &site{TB: t, dir: t.TempDir(), binary: lab.Binary(t)}
	s.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + s.dir}
	s.settings("")
	return s
}

func (s *site) settings(text string) {
	s.write("fixpoint.yml", "retries: {deploy: 1, delay: 10ms}\n"+text)
}

// write makes a file, in which $SITE stands for the folder.
func (s *site) write(name, text string) {
	s.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "$SITE", s.dir)), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s *site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

func (s *site) exists(name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, name))
	return err == nil
}

func (s *site) with(variables ...string) *site {
	other := *s
	other.env = slices.Concat(s.env, variables)
	return &other
}

// project makes one whose hosts are all this machine.
func (s *site) project(name, tasks string) {
	s.write(name+"/group_vars/all.yml", "ansible_connection: local\n")
	s.write(name+"/site.yml", "- hosts: all\n  gather_facts: false\n  tasks:\n"+tasks)
}

// descriptor writes one for the project in the folder application, and returns its id, which is also its file.
func (s *site) descriptor(application, environment, version, more string) string {
	id := application + "-" + environment + "-" + version
	s.write(id, fmt.Sprintf("apiVersion: manent/v1\nid: %s\napplication: %s\nenvironment: %s\nartifact: {type: ansible, name: site, version: %s, source: %[2]s}\n%[5]s",
		id, application, environment, version, more))
	return id
}

type output struct {
	sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.Lock()
	defer o.Unlock()
	return o.text.String()
}

type process struct {
	*site
	command        *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

func (s *site) start(args ...string) *process {
	s.Helper()
	p := &process{site: s, command: exec.Command(s.binary, args...), done: make(chan struct{})}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr, p.command.WaitDelay = s.dir, s.env, &p.stdout, &p.stderr, 10*time.Millisecond
	if err := p.command.Start(); err != nil {
		s.Fatal(err)
	}
	go func() { _ = p.command.Wait(); close(p.done) }()
	s.Cleanup(func() {
		if p.kill() && s.Failed() {
			s.Logf("%v was still running:\n%s", args, p.text())
		}
	})
	return p
}

func (p *process) text() string { return p.stdout.String() + p.stderr.String() }

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// kill reports whether it was SIGKILL that ended the process.
func (p *process) kill() bool {
	if p.ended() {
		return false
	}
	_ = p.command.Process.Kill()
	<-p.done
	return p.command.ProcessState.Sys().(syscall.WaitStatus).Signaled()
}

// wait returns the output, once the process has ended with status and said each phrase.
func (p *process) wait(status int, phrases ...string) string {
	p.Helper()
	p.eventually(fmt.Sprint(p.command.Args, " ends"), p.ended)
	if got := p.command.ProcessState.ExitCode(); got != status {
		p.Fatalf("%v: exit status %d, not %d:\n%s", p.command.Args, got, status, p.text())
	}
	for _, phrase := range phrases {
		if !strings.Contains(p.text(), phrase) {
			p.Errorf("%v does not say %q:\n%s", p.command.Args, phrase, p.text())
		}
	}
	return p.text()
}

func (p *process) says(phrase string) {
	p.Helper()
	p.eventually("it says "+phrase, func() bool { return p.ended() || strings.Contains(p.text(), phrase) })
	if !strings.Contains(p.text(), phrase) {
		p.Fatalf("%v ended without saying %q:\n%s", p.command.Args, phrase, p.text())
	}
}

// run runs a command line whose words have no spaces.
func (s *site) run(line string, status int, phrases ...string) string {
	s.Helper()
	return s.start(strings.Fields(line)...).wait(status, phrases...)
}

func (s *site) json(line string, status int, into any) {
	s.Helper()
	p := s.start(strings.Fields(line + " --json")...)
	p.wait(status)
	if err := json.Unmarshal([]byte(p.stdout.String()), into); err != nil {
		s.Fatalf("%s: %v\n%s", line, err, p.text())
	}
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

type status struct {
	Status, Detail string
	Exports        map[string]string
	Batches        []struct {
		Name, Status string
		Hosts        []string
	}
	Events []struct {
		Time                time.Time
		Kind, Batch, Worker string
	}
}

func (s *site) status(id string) (answer status) {
	s.Helper()
	s.json("status "+id, 0, &answer)
	return answer
}

func (s *site) same(what, got, want string) {
	s.Helper()
	got = strings.Join(strings.Fields(got), " ")
	if got != want {
		s.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// hasNowhere fails if any file of the site holds text.
func (s *site) hasNowhere(text string) {
	s.Helper()
	err := filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			s.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
}

// logTask notes each host and version in the file log, and then fails where fail_on names them.
const logTask = `
    - shell: echo {{ inventory_hostname }}={{ manent_version }} >> $SITE/log
    - fail: {msg: broken}
      when: inventory_hostname ~ '=' ~ manent_version == fail_on | default('')
`
