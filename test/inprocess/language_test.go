// Package inprocess runs the language cases inside the test's own process, where coverage, the race
// detector and a debugger see the controller. Modules still run in an agent, which is this program again.
package inprocess

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"fixpoint/internal/cli"
	"fixpoint/internal/host/agent"
	"fixpoint/internal/load/config"
	"fixpoint/test/lab"
)

func TestMain(m *testing.M) {
	if agent.Called(os.Args) {
		os.Exit(agent.Main(os.Args))
	}
	syscall.Umask(0o022) // as when the cases were recorded
	lab.Main(m)
}

// settings is a case.json. tools/compare describes it.
type settings struct {
	Passes [][]string
	Env    map[string]string
}

// A pass is one run of a case, as `compare transcript` takes it.
type pass struct {
	Args   []string `json:"args"`
	Stdout string   `json:"stdout"`
	Status int      `json:"status"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLanguage(t *testing.T) {
	lab.Need(t, "python3")
	lab.EachCase(t, "language", func(t *testing.T, dir string) {
		if filepath.Base(dir) == "plugin-inventory-and-vars" {
			lab.Need(t, "ansible-playbook")
		}
		s := readSettings(t, dir)
		world := newWorld(t, dir, s.Env)
		var passes []pass
		for _, args := range s.Passes {
			passes = append(passes, play(t, world, args))
		}
		expected, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
		must(t, err)
		if difference := diff.Diff("expected", expected, "got", transcript(t, passes)); difference != nil {
			t.Errorf("%s", difference)
		}
	})
}

func readSettings(t *testing.T, dir string) settings {
	s := settings{Passes: [][]string{{}}}
	text, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, errors.Join(err, json.Unmarshal(text, &s)))
	}
	return s
}

// newWorld makes a scratch copy of a case, and the environment that tools/compare gives it.
func newWorld(t *testing.T, dir string, env map[string]string) config.World {
	work := filepath.Join(t.TempDir(), "case")
	// Another process copies: a script that this one had open while another case forked could not be run.
	must(t, exec.Command("sh", "-c", `cp -pR "$0" "$1" && chmod -R u+w "$1" && rm "$1/expected.txt"`, dir, work).Run())
	inventory := filepath.Join(work, "inventory")
	if _, err := os.Stat(inventory); err != nil {
		must(t, os.WriteFile(inventory, []byte("localhost ansible_connection=local ansible_python_interpreter=/usr/bin/python3\n"), 0o644))
	}
	environ := append(os.Environ(), "ANSIBLE_NOCOLOR=1", "ANSIBLE_PIPELINING=1", "LC_ALL=C.UTF-8")
	for name, text := range env {
		environ = append(environ, name+"="+text)
	}
	return config.World{Environ: environ, WorkDir: work}
}

func play(t *testing.T, world config.World, args []string) pass {
	var stdout strings.Builder
	status := cli.Run(t.Context(), cli.Call{
		World: world,
		Args:  append([]string{"fixpoint", "play", "-i", filepath.Join(world.WorkDir, "inventory"), "site.yml"}, args...),
		In:    strings.NewReader(""),
		Out:   &stdout,
		Err:   t.Output(),
	})
	fmt.Fprint(t.Output(), stdout.String())
	return pass{args, strings.ReplaceAll(stdout.String(), world.WorkDir, "<case>"), status}
}

func transcript(t *testing.T, passes []pass) []byte {
	text, err := json.Marshal(passes)
	must(t, err)
	path := filepath.Join(t.TempDir(), "passes.json")
	must(t, os.WriteFile(path, text, 0o600))
	reduced, err := exec.Command(filepath.Join(lab.Root(), "tools", "compare"), "transcript", path).Output()
	must(t, err)
	return reduced
}
