//go:build lab

// Package install tests the ways to get fixpoint: the packages, the archive and `go install`.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// playbook leaves the variable `by` in a file that only root may write.
const playbook = `- hosts: all
  become: true
  tasks:
    - copy: {content: "{{ by }}", dest: /etc/installed-by}
`

// sh runs a script on this machine, and returns what it printed.
func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	command := exec.Command("bash", append([]string{"-eo", "pipefail", "-c", script, "bash"}, args...)...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// converges runs playbook twice, and looks at what it left on host n.
func converges(t *testing.T, hosts *lab.Lab, n int, by string, play func(extraVars string) string) {
	t.Helper()
	contains(t, play("-e by="+by), "ok=2    changed=1    unreachable=0    failed=0")
	if got := hosts.Sh(t, n, "cat /etc/installed-by"); got != by {
		t.Errorf("the host has %q, want %q", got, by)
	}
	contains(t, play("-e by="+by), "ok=2    changed=0    unreachable=0    failed=0")
}

func TestGoInstallOutlivesItsClone(t *testing.T) {
	hosts, dir := lab.Up(t, 1, "--light"), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "site.yml"), []byte(playbook), 0o644); err != nil {
		t.Fatal(err)
	}
	// With cgo the program is linked to this machine's libc, so it cannot be its own agent.
	contains(t, sh(t, dir, `git clone -q "file://$1" clone
		CGO_ENABLED=1 GOBIN=$PWD/bin go -C clone install ./cmd/fixpoint
		rm -rf clone; ldd bin/fixpoint`, lab.Root()), "libc.so")

	const play = `GOCACHE=$(go env GOCACHE) XDG_CACHE_HOME=$PWD/cache PATH=$2 bin/fixpoint play -i "$1" site.yml `
	contains(t, sh(t, dir, "! "+play, hosts.Inventory, "/nowhere"), "put Go on PATH")
	converges(t, hosts, 1, "go", func(vars string) string { return sh(t, dir, play+vars, hosts.Inventory, os.Getenv("PATH")) })
	// Once the agent is built, Go is not needed.
	converges(t, hosts, 1, "cache", func(vars string) string { return sh(t, dir, play+vars, hosts.Inventory, "/nowhere") })
}

func TestDist(t *testing.T) {
	lab.NeedRoot(t)
	dist := t.TempDir()
	sh(t, lab.Root(), `make dist DIST="$1" PLATFORMS=linux/amd64 VERSION=v1.2.3-4-gabc`, dist)

	t.Run("checksums", func(t *testing.T) {
		want := []string{
			"fixpoint-1.2.3+4.gabc-1.x86_64.rpm: OK",
			"fixpoint-ansible-links-1.2.3+4.gabc-1.noarch.rpm: OK",
			"fixpoint-ansible-links_1.2.3+4.gabc-1_all.deb: OK",
			"fixpoint_1.2.3+4.gabc-1_amd64.deb: OK",
			"fixpoint_1.2.3+4.gabc_linux_amd64.tar.gz: OK",
		}
		if got := sh(t, dist, "sha256sum --strict -c SHA256SUMS"); !slices.Equal(strings.Split(strings.TrimSpace(got), "\n"), want) {
			t.Errorf("got:\n%swant %q", got, want)
		}
	})
	t.Run("archive", func(t *testing.T) {
		out := sh(t, t.TempDir(), `tar -xf "$1"/*.tar.gz --strip-components=1; bin/fixpoint --version
			bin/fixpoint play share/doc/fixpoint/examples/hello/site.yml; cat share/doc/fixpoint/THIRD-PARTY`, dist)
		contains(t, out, "fixpoint v1.2.3-4-gabc", "changed=3", "======== golang.org/x/crypto@", "Mozilla Public License")
	})
	t.Run("packages", func(t *testing.T) { testPackages(t, dist) })
}
