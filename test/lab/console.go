package lab

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// patience bounds a wait for a condition. It is only ever used up by a test that fails.
const patience = time.Minute

// firstProcess is the id, on this machine, of process 1 of host n.
func (l *Lab) firstProcess(t testing.TB, n int) string {
	t.Helper()
	launcher, err := os.ReadFile(l.File(fmt.Sprint(n, "/pid")))
	if err != nil {
		t.Fatal(err)
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%s/task/%[1]s/children", strings.TrimSpace(string(launcher))))
	if err != nil || len(children) == 0 {
		t.Fatalf("host %d is not running: %v", n, err)
	}
	return strings.Fields(string(children))[0]
}

// Path is where this machine sees a file of host n, under whatever the host has mounted.
func (l *Lab) Path(t testing.TB, n int, path string) string {
	t.Helper()
	return "/proc/" + l.firstProcess(t, n) + "/root" + path
}

// Console is Sh without a login: it is quicker, needs no sshd, and stops at the first command that fails.
func (l *Lab) Console(t testing.TB, n int, script string) string {
	t.Helper()
	command := exec.Command("nsenter", "--target", l.firstProcess(t, n), "--all", "/bin/bash", "-es")
	command.Env = []string{"PATH=/usr/sbin:/usr/bin", "HOME=/root"}
	// The braces make bash read it all first. In an argument, pgrep -f would find it.
	command.Stdin = strings.NewReader("{ :\n" + script + "\n} </dev/null")
	return strings.TrimSpace(output(t, command))
}

// Await waits until a command succeeds on host n.
func (l *Lab) Await(t testing.TB, n int, condition string) {
	t.Helper()
	l.Console(t, n, fmt.Sprintf(`holds() { %s; }
until said=$(holds 2>&1); do
  ((SECONDS < %.0f)) || { declare -f holds; echo "never held: $said"; exit 1; }
  sleep 0.05
done`, condition, patience.Seconds()))
}

// Reconfigure runs a script that changes sshd's settings on host n, and waits until they apply.
func (l *Lab) Reconfigure(t testing.TB, n int, script string) {
	t.Helper()
	l.Console(t, n, script+"\nsshd=$(cat /run/sshd.pid); rm /run/sshd.pid; kill -HUP $sshd")
	l.Await(t, n, "test -s /run/sshd.pid") // written once it listens again
}

// Gateway is this machine's address among the hosts.
func (l *Lab) Gateway(t testing.TB) string { return l.Address(t, 254) }
