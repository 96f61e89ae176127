// Package lab starts disposable Debian hosts for tests, through tools/lab.
package lab

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Lab is a set of running hosts, named Name1, Name2 and so on.
type Lab struct {
	Name      string
	Inventory string // an INI inventory: group lab, user deploy, with passwordless sudo
}

// start is the tested package's folder, noted before a test can leave it.
var start, _ = os.Getwd()

// Root is the top of the repository.
func Root() string {
	dir := start
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// NeedRoot skips a test that cannot run as an ordinary user. In CI it fails instead.
func NeedRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() == 0 {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal("lab hosts need root")
	}
	t.Skip("lab hosts need root")
}

// Up starts hosts that end with the test. The only option is "--light": sshd without systemd.
func Up(t testing.TB, hosts int, options ...string) *Lab {
	t.Helper()
	NeedRoot(t)
	name := randomName()
	t.Cleanup(func() { tool(t, "down", name) })
	lines := strings.Fields(tool(t, append([]string{"up", name, fmt.Sprint(hosts)}, options...)...))
	return &Lab{Name: name, Inventory: lines[len(lines)-1]}
}

func randomName() string {
	name := "t"
	for range 6 {
		name += string('a' + rand.Int32N(26))
	}
	return name
}

// Stock makes Debian packages installable on all hosts, after an apt-get update there.
func Stock(t testing.TB, packages ...string) {
	t.Helper()
	NeedRoot(t)
	tool(t, append([]string{"stock"}, packages...)...)
}

// Host is the inventory name of host n, counting from 1.
func (l *Lab) Host(n int) string { return fmt.Sprint(l.Name, n) }

// Address is the IP address of host n.
func (l *Lab) Address(t testing.TB, n int) string {
	t.Helper()
	subnet, err := os.ReadFile(l.File("subnet"))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("10.213.%s.%d", strings.TrimSpace(string(subnet)), n)
}

// File is the path of one of the lab's files: ssh_config or known_hosts.
func (l *Lab) File(name string) string { return filepath.Join(filepath.Dir(l.Inventory), name) }

// Key is the private key that every account accepts.
func (l *Lab) Key() string { return l.File("../../key") }

// Sh runs a script as root on host n and returns its output, trimmed.
func (l *Lab) Sh(t testing.TB, n int, script string) string {
	t.Helper()
	return strings.TrimSpace(output(t, exec.Command("ssh", "-n", "-F", l.File("ssh_config"), l.Host(n), script)))
}

func tool(t testing.TB, args ...string) string {
	t.Helper()
	return output(t, exec.Command(filepath.Join(Root(), "tools", "lab"), args...))
}

func output(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}
