//go:build lab

package rehearse

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/plan"
	"fixpoint/internal/report"
	"fixpoint/test/lab"
)

// state lists what a rehearsal must leave as it was.
const state = `find / /tmp /dev/shm -xdev \( -path /var/log -o -name .ansible \) -prune -o -type f -printf '%p %M %U %s %T@\n' -o -printf '%p %M %U\n' | sort
hostname; sysctl net.ipv4.ip_forward; ls /run; readlink /run/systemd/units/invocation:cron.service; cut -d' ' -f5 /proc/self/mountinfo`

// traces lists the processes, namespaces and control groups of a view.
const traces = `pgrep -af 'fixpoint-[va]|slee[p] 1000'; lsns -n -t pid -t net -t user -o NS | tail -n +4; find /sys/fs/cgroup -name 'run-*.scope'`

func rehearse(t *testing.T, hosts *lab.Lab, args ...string) *exec.Cmd {
	return exec.Command(lab.Binary(t), append([]string{"plan", "--rehearse", "-i", hosts.Inventory}, args...)...)
}

func playbook(t *testing.T, tasks string) string {
	path := filepath.Join(t.TempDir(), "site.yml")
	if err := os.WriteFile(path, []byte("- {hosts: all, gather_facts: false, become: true, tasks: ["+tasks+"]}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// await waits until a script's output is empty, or is not.
func await(t *testing.T, hosts *lab.Lab, script string, empty bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		out := hosts.Sh(t, 1, script+"; true")
		if (out == "") == empty {
			return
		} else if time.Now().After(end) {
			t.Fatalf("%s still gives %q", script, out)
		}
	}
}

func TestContainment(t *testing.T) {
	t.Parallel()
	hosts, scratch := lab.Up(t, 2), t.TempDir()
	server, err := os.ReadFile("testdata/server.py")
	if err != nil {
		t.Fatal(err)
	}
	certificate := hosts.Sh(t, 2, fmt.Sprintf(`cd /srv; cat >server.py <<'END'
%sEND
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=lab -addext subjectAltName=IP:%s 2>/dev/null
systemd-run -q python3 /srv/server.py; until ss -ltn | grep -q :8080; do sleep 0.1; done; cat cert.pem`, server, hosts.Address(t, 2)))
	hosts.Sh(t, 1, "echo '"+certificate+"' >>/etc/ssl/certs/ca-certificates.crt; sudo -u deploy sudo true")
	before := hosts.Sh(t, 1, state)

	saved := filepath.Join(t.TempDir(), "plan.json")
	out, err := rehearse(t, hosts, "testdata/contained.yml", "--report", saved,
		"-e", fmt.Sprintf("own=%s other=%s scratch=%s", hosts.Address(t, 1), hosts.Address(t, 2), scratch)).CombinedOutput()
	var answer plan.Plan
	if text, _ := os.ReadFile(saved); err != nil || json.Unmarshal(text, &answer) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, task := range answer.Hosts[0].Tasks {
		want := []event.Status{event.Changed, event.OK}
		switch kind, _, _ := strings.Cut(task.Name, " - "); kind {
		case "Held":
			want = []event.Status{event.HeldBack}
		case "Unknown":
			want = []event.Status{event.Unknown}
		case "Find running what runs on the host":
			want = []event.Status{event.OK}
		case "Stop it":
			want = []event.Status{event.Changed}
		}
		if !slices.Contains(want, task.Status) {
			t.Errorf("%s: %s (%s), want %v", task.Name, task.Status, task.Message, want)
		}
	}
	for _, want := range []string{"add /home/bob/who", "remove /etc/cron.daily", "remove /etc/apt", "add /etc/apt.old/sources.list", "add /etc/raw", "add /etc/script"} {
		if !slices.ContainsFunc(answer.Hosts[0].Resources, func(r plan.Resource) bool { return string(r.Action)+" "+r.Name == want }) {
			t.Errorf("the summary lacks %q", want)
		}
	}

	await(t, hosts, traces, true)
	if after := hosts.Sh(t, 1, state); after != before {
		t.Errorf("the host has changed:\n%s", strings.Join(report.DiffLinesOf([]*value.Dict{value.NewDict("before", before, "after", after)}, 0), "\n"))
	}
	if got := hosts.Sh(t, 2, "cat /srv/requests; ls /etc/delegated 2>/dev/null; true"); got != "GET /plain\nGET /secure" {
		t.Errorf("the other host saw:\n%s", got)
	}
	if written, _ := os.ReadDir(scratch); len(written) > 0 {
		t.Errorf("written on the controller: %v", written)
	}
}

func TestUnitWithBindMounts(t *testing.T) {
	hosts := lab.Up(t, 1)
	site := playbook(t, `{command: "systemd-run --wait -p BindReadOnlyPaths=/dev/log:/srv/log touch /srv/started"}`)
	out, err := rehearse(t, hosts, site).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "+ file      /srv/started") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestEnding(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 1)
	endless := playbook(t, `{shell: "touch /etc/mark; systemd-run sleep 1000; setsid nohup sleep 1000 & sleep 1000"}`)
	for name, kill := range map[string]func(*exec.Cmd){
		"fixpoint is killed":       func(command *exec.Cmd) { _ = command.Process.Kill() },
		"the connection is killed": func(*exec.Cmd) { hosts.Sh(t, 1, "kill -KILL $(pgrep -u deploy -x sshd)") },
		"the agent is killed":      func(*exec.Cmd) { hosts.Sh(t, 1, "kill -KILL $(ps -o ppid= -p $(pgrep -f 'view launche[r]'))") },
	} {
		t.Run(name, func(t *testing.T) {
			command := rehearse(t, hosts, endless)
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			await(t, hosts, "pgrep -x sleep | tail -n +3", false)
			kill(command)
			if command.Wait() == nil {
				t.Error("the plan succeeded")
			}
			await(t, hosts, traces+"; ls /etc/mark /dev/shm/* 2>/dev/null; grep /dev/shm/ /proc/1/mountinfo", true)
		})
	}
	for limit, command := range map[string]string{
		"space_mb=64":  "head -c 200M /dev/zero >/srv/big; sleep 20",
		"memory_mb=64": "python3 -c 'import time; x = b\\\"x\\\" * (200 << 20); time.sleep(20)'",
		"processes=40": "for i in $(seq 60); do sleep 20 & done; wait",
	} {
		t.Run(limit, func(t *testing.T) {
			out, err := rehearse(t, hosts, playbook(t, `{shell: "`+command+`"}`), "-e", "fixpoint_rehearse_"+limit).CombinedOutput()
			if variable, _, _ := strings.Cut(limit, "="); err == nil || !strings.Contains(string(out), "fixpoint_rehearse_"+variable+" raises") {
				t.Errorf("%v\n%s", err, out)
			}
			await(t, hosts, traces, true)
		})
	}
}

func TestWithoutSystemdOrRoot(t *testing.T) {
	t.Parallel()
	hosts := lab.Up(t, 1, "--light")
	site := playbook(t, `{shell: "echo x >/tmp/mark", become: false}`)
	if out, err := rehearse(t, hosts, site, "-e", "ansible_user=alice ansible_become_password=wonderland").CombinedOutput(); err != nil || !strings.Contains(string(out), "+ file      /tmp/mark") {
		t.Errorf("with a password: %v\n%s", err, out)
	}
	hosts.Sh(t, 1, "rm /etc/sudoers.d/deploy")
	if out, err := rehearse(t, hosts, site).CombinedOutput(); err == nil || !strings.Contains(string(out), "nothing was run there") {
		t.Errorf("without root: %v\n%s", err, out)
	}
	await(t, hosts, "ls /tmp/mark 2>/dev/null", true)
}
