//go:build lab

// Package faults runs `fixpoint play` on a faulty host beside a healthy one, and holds every fault
// to the same promises: see trial.run.
package faults

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"fixpoint/test/lab"
)

// A fault is one row of the table. In its scripts, $dir is the trial's folder on the host.
type fault struct {
	name   string
	work   work
	become bool

	setUp string // on the faulty host
	undo  string // before the rerun if the first run is to fail, and otherwise at the end
	sshd  string // settings of its sshd
	vars  string // its inventory variables
	ssh   string // more options for reaching it, where DIRECT is the same host without the relay
	alias int    // that many more hosts in the inventory lead to it
	shell string // starts the controller, which is "$@"

	strike func(*trial) // in the middle of the work
	hitsUs bool         // it strikes the controller, so the healthy host cannot finish either
	orphan bool         // it leaves nobody to end the command that is held

	status int
	says   string // a regular expression
	ran    string // if set, a regular expression for the commands of the first run
}

// Work is the tasks that a fault meets. They write in {{ work }}, which starts with an old file.
// Each command adds its name to {{ log }}, and one that finds {{ dir }}/hold waits there to be struck.
type work struct {
	name   string
	tasks  string
	stopAt int64 // instead, the strike comes when this many bytes have travelled
}

const (
	pairs     = 2 // of hosts, for trials side by side
	largeSize = 10 << 20
	hang      = 2 * time.Minute
)

const (
	forgetAgents  = "rm -rf {/root/.ansible,/home/*/.ansible,/var/tmp,/tmp,/dev/shm}/.fixpoint-*\n"
	keepAgents    = "mkdir /srv/agents; cp -a --parents {/root,/home/deploy}/.ansible /srv/agents"
	restoreAgents = forgetAgents + "cp -a /srv/agents/{root,home} /"
)

const playbook = `
- hosts: all
  gather_facts: false
  vars: {work: "{{ dir }}/work", log: "{{ dir }}/log.{{ run }}"}
  tasks:
  - shell: {cmd: "echo first >>{{ log }}; touch first", chdir: "{{ dir }}", creates: first}
    when: inventory_hostname in ['bad', 'good']
  - become: %t
    block:%s
  - copy: {content: done, dest: "{{ work }}/last"}
    become: true
`

// A site is what the trials share.
type site struct {
	hosts  *lab.Lab
	free   chan int // the first host of each pair
	files  string
	url    string
	trials atomic.Int32
}

func newSite(t *testing.T) *site {
	s := &site{hosts: lab.Up(t, 2*pairs), free: make(chan int, pairs), files: t.TempDir()}
	for n := range pairs {
		s.free <- 2*n + 1
	}
	large := make([]byte, largeSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	var archive bytes.Buffer
	packer := tar.NewWriter(&archive)
	_ = packer.WriteHeader(&tar.Header{Name: "file", Mode: 0o644, Size: largeSize, Uid: 1000, Gid: 1000, ModTime: time.Unix(1e9, 0)})
	_, _ = packer.Write(large)
	packer.Close()
	write(t, filepath.Join(s.files, "large"), large)
	write(t, filepath.Join(s.files, "large.tar"), archive.Bytes())
	write(t, filepath.Join(s.files, "page.j2"), []byte("{{ 'new' * 3000 }}\n"))
	write(t, filepath.Join(s.files, "tool"), []byte("#!/bin/sh\necho new >$1/file; touch $1/made\n"))
	write(t, filepath.Join(s.files, "program"), []byte("#!/bin/sh\n. $1; sh -c \"$code\"; echo '{\"changed\": false}'\n"))
	for _, become := range []string{"false", "true"} {
		ping := exec.Command(lab.Binary(t), "run", "all", "-i", s.hosts.Inventory, "-m", "ping", "-e", "ansible_become="+become)
		ping.Env = []string{"HOME=" + t.TempDir()}
		if output, err := ping.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	for n := 1; n <= 2*pairs; n++ {
		s.hosts.Console(t, n, keepAgents)
		write(t, s.hosts.Path(t, n, "/srv/large"), large)
	}
	listener, err := net.Listen("tcp", s.hosts.Gateway(t)+":0")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.FileServer(http.Dir(s.files))}}
	server.Start()
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

// A trial is one fault on one host.
type trial struct {
	*testing.T
	*site
	fault
	good, bad  int
	dir, home  string
	network    *relay
	controller *os.Process
}

func (s *site) try(t *testing.T, f fault) {
	good := <-s.free
	t.Cleanup(func() { s.free <- good })
	tr := &trial{T: t, site: s, fault: f, good: good, bad: good + 1, dir: fmt.Sprint("/srv/", s.trials.Add(1)), home: t.TempDir()}
	tr.network = newRelay(t, s.hosts.Gateway(t), s.hosts.Address(t, tr.bad), f.work.stopAt)
	for _, n := range []int{tr.good, tr.bad} {
		tr.on(n, "mkdir -p $dir/work; cd $dir; echo old >work/file; touch log.{1,2,3}; chown -R deploy: .")
		t.Cleanup(func() { tr.on(n, "! mountpoint -q $dir/work || umount -l $dir/work; rm -rf $dir") })
	}
	if f.sshd != "" {
		// They replace the lab's own, since of two MaxStartups, unlike other settings, the last may win.
		s.hosts.Reconfigure(t, tr.bad, "cd /etc/ssh/sshd_config.d; mv lab.conf kept; echo '"+f.sshd+"' >lab.conf")
		t.Cleanup(func() { s.hosts.Reconfigure(t, tr.bad, "mv /etc/ssh/sshd_config.d/{kept,lab.conf}") })
	}
	tr.writeProject()
	t.Cleanup(tr.repair)
	tr.on(tr.bad, restoreAgents+"\n"+f.setUp)
	tr.run()
}

func (t *trial) on(host int, script string) string {
	t.Helper()
	return t.hosts.Console(t, host, "dir="+t.dir+"\n"+script)
}

func (t *trial) repair() {
	undo := t.undo
	t.undo = ""
	t.on(t.bad, undo)
}

func (t *trial) writeProject() {
	config := fmt.Sprintf("Host relay\nHostName %s\nPort %d\nHostKeyAlias %s\nInclude %s\nMatch all\nInclude %[4]s\n",
		t.hosts.Gateway(t), t.network.Addr().(*net.TCPAddr).Port, t.hosts.Address(t, t.bad), t.hosts.File("ssh_config"))
	write(t.T, filepath.Join(t.home, "ssh_config"), []byte(config))
	// seen is how the controller reaches a host's work folder, so that a fetched file is checked like any other.
	host := func(name, address string, n int) string {
		return fmt.Sprintf("%s ansible_host=%s seen=%s", name, address, t.hosts.Path(t, n, t.dir+"/work"))
	}
	options := strings.ReplaceAll(t.ssh, "DIRECT", t.hosts.Host(t.bad))
	lines := []string{host("good", t.hosts.Host(t.good), t.good), host("bad", "relay", t.bad) + " ansible_ssh_extra_args='" + options + "' " + t.vars}
	for i := range t.alias { // a setting that differs gives each a connection of its own
		lines = append(lines, host(fmt.Sprint("alias", i), "relay", t.bad)+fmt.Sprintf(" ansible_ssh_extra_args='%s -o SetEnv=N=%d'", options, i))
	}
	lines = append(lines, "[all:vars]", "ansible_user=deploy", "ansible_ssh_timeout=60", "ansible_ssh_args=-F "+filepath.Join(t.home, "ssh_config"),
		"dir="+t.dir, "files="+t.files, "url="+t.url)
	write(t.T, filepath.Join(t.home, "hosts"), []byte(strings.Join(lines, "\n")))
	tasks := strings.ReplaceAll(cmp.Or(t.work, everyday).tasks, "\n", "\n    ")
	write(t.T, filepath.Join(t.home, "site.yml"), fmt.Appendf(nil, playbook, t.become, tasks))
}

// run holds the fault to the promises.
func (t *trial) run() {
	hosts := map[string]int{"good": t.good, "bad": t.bad}
	before, after := map[string]map[string]uint32{}, map[string]map[string]uint32{}
	for name, n := range hosts {
		before[name] = t.checksums(n)
	}

	output, status := t.play(1, t.shell, t.strike)
	if status != t.status || !regexp.MustCompile(t.says).MatchString(output) {
		t.Fatalf("status %d; want %d and %q\n%.5000s", status, t.status, t.says, output)
	}
	t.network.cut()
	if t.status != 0 {
		t.repair()
	}
	if t.orphan {
		t.release()
	}
	t.awaitQuiet(t.good, t.bad)
	t.release()
	if ran := strings.Join(t.commands(t.bad, 1), " "); !regexp.MustCompile(t.ran).MatchString(ran) {
		t.Errorf("the commands %q ran; want %q", ran, t.ran)
	}
	for name, n := range hosts {
		after[name] = t.checksums(n)
		if _, finished := after[name]["last"]; !finished && (t.status == 0 || n == t.good && !t.hitsUs) {
			t.Errorf("the %s host did not finish\n%.5000s", name, output)
		}
	}

	if output, status := t.play(2, "", nil); status != 0 {
		t.Fatalf("the rerun ended with status %d\n%.5000s", status, output)
	}
	if output, status := t.play(3, "", nil); status != 0 || strings.Count(output, "changed=0 ") != 2+t.alias {
		t.Errorf("a further run ended with status %d, or changed something\n%.5000s", status, output)
	}
	final := t.checksums(t.good)
	if got := t.checksums(t.bad); fmt.Sprint(got) != fmt.Sprint(final) || final["file"] == before["good"]["file"] {
		t.Errorf("the faulty host ends with %v, the healthy one with %v", got, final)
	}
	for name, n := range hosts {
		for file, sum := range after[name] {
			if sum != before[name][file] && sum != final[file] {
				t.Errorf("on the %s host, %s was neither old nor new", name, file)
			}
		}
		if _, kept := after[name]["file"]; !kept {
			t.Errorf("the %s host lost its file", name)
		}
		for run := 1; run <= 2; run++ {
			if ran := t.commands(n, run); len(slices.Compact(slices.Sorted(slices.Values(ran)))) != len(ran) {
				t.Errorf("on the %s host, run %d ran a command twice: %q", name, run, ran)
			}
		}
	}
	t.awaitQuiet(t.bad)
	if left := t.on(t.bad, `find /tmp /var/tmp /dev/shm /root /home -name 'fixpoint-*' -o -name '.fixpoint.*' -o -path '*/.fixpoint-*/new.*'`); left != "" {
		t.Errorf("left on the host: %s", left)
		t.on(t.bad, "rm -rf "+strings.ReplaceAll(left, "\n", " "))
	}
	if left, _ := os.ReadDir(t.home); len(left) != 3 {
		t.Errorf("left on the controller: %v", left)
	}
}

// awaitQuiet waits until no agent is left on hosts, and no command that is held.
func (t *trial) awaitQuiet(hosts ...int) {
	t.Helper()
	for _, n := range hosts {
		t.hosts.Await(t, n, "! pgrep -af 'fixpoint-agent|"+t.dir+"/hold'")
	}
}

// release lets a command that is held go on.
func (t *trial) release() {
	if err := os.RemoveAll(t.hosts.Path(t, t.bad, t.dir+"/hold")); err != nil {
		t.Fatal(err)
	}
}

// play runs the playbook, and returns its output and the status that a shell would give.
func (t *trial) play(run int, shell string, strike func(*trial)) (string, int) {
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	defer cancel()
	// The tests themselves may run under nohup, or in a shell's background.
	command := exec.CommandContext(ctx, "env", "--default-signal", "bash", "-c", cmp.Or(shell, `exec "$@"`), "bash",
		lab.Binary(t), "play", "-i", "hosts", "site.yml", "-M", t.files, "-e", fmt.Sprint("run=", run))
	var output bytes.Buffer
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.home, "TMPDIR=" + t.home, "GORACE=" + os.Getenv("GORACE")}
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = t.home, &output, &output, time.Second
	if strike != nil {
		write(t.T, t.hosts.Path(t, t.bad, t.dir+"/hold"), nil)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	t.controller = command.Process
	if strike != nil {
		if !t.midway(ended) {
			t.Fatalf("the run ended before the fault\n%.5000s", &output)
		}
		if t.hitsUs && t.work.stopAt > 0 { // or it would meet the healthy host's transfer at no known point
			t.hosts.Await(t, t.good, "[ $(wc -c <"+t.dir+"/work/file) = "+fmt.Sprint(largeSize)+" ]")
		}
		strike(t)
	}
	<-ended
	if ctx.Err() != nil {
		t.Fatalf("run %d hangs\n%.5000s", run, &output)
	}
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return output.String(), 128 + int(status.Signal())
	}
	return output.String(), command.ProcessState.ExitCode()
}

func (t *trial) midway(ended <-chan struct{}) bool {
	for held := t.hosts.Path(t, t.bad, t.dir+"/held"); ; {
		select {
		case <-ended:
			return false
		case <-t.network.stopped:
			return true
		case <-time.After(10 * time.Millisecond):
			if _, err := os.Stat(held); err == nil {
				return true
			}
		}
	}
}

func (t *trial) commands(host, run int) []string {
	log, err := os.ReadFile(t.hosts.Path(t, host, fmt.Sprint(t.dir, "/log.", run)))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(log))
}

// checksums lists the work folder of a host. None is 0, which is what a missing file has.
func (t *trial) checksums(host int) map[string]uint32 {
	sums, folder := map[string]uint32{}, os.DirFS(t.hosts.Path(t, host, t.dir+"/work"))
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		sums[name] = crc32.ChecksumIEEE(content) | 1
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}
