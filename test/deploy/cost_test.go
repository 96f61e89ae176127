package deploy_test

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

	"fixpoint/test/lab"
)

// BenchmarkBatchOverhead deploys one task to local hosts, a batch each, and takes off the CPU time that
// play needs for the same with serial: 1. What is left includes the start of the deploy.
func BenchmarkBatchOverhead(b *testing.B) {
	const batches = 100
	s := newSite(b)
	var targets, hosts []string
	for i := range batches {
		targets, hosts = append(targets, fmt.Sprint("host: h", i)), append(hosts, fmt.Sprint("h", i))
	}
	s.project("shop", "    - ping:\n  serial: 1")
	s.write("envconfig/shop/site/prod.yml", "rollout: {maxUnavailable: 1}\ntargets: ["+strings.Join(targets, ", ")+"]")
	var deploying, playing time.Duration
	cpu := func(args ...string) time.Duration {
		p := s.start(args...)
		p.wait(0)
		return p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
	}
	for n := 0; b.Loop(); n++ {
		deploying += cpu("deploy", s.descriptor("shop", "prod", fmt.Sprint(n), ""))
		playing += cpu("play", "shop/site.yml", "-i", strings.Join(hosts, ","))
	}
	b.ReportMetric((deploying-playing).Seconds()*1000/batches/float64(b.N), "more-cpu-ms/batch")
}

// BenchmarkPlayStart runs a one-task playbook by turns with fixpoint and with a build that lacks the
// deploy commands, and reports the median of the differences.
func BenchmarkPlayStart(b *testing.B) {
	s := newSite(b)
	replace := map[string]string{}
	files, _ := filepath.Glob(filepath.Join(lab.Root(), "internal", "cli", "deploy*.go"))
	for _, file := range files {
		replace[file] = ""
	}
	replace[files[0]] = filepath.Join(s.dir, "none.go")
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	s.write("overlay.json", string(overlay))
	s.write("none.go", "package cli\nimport \"github.com/spf13/cobra\"\nfunc (*app) deployCommands() []*cobra.Command { return nil }")
	s.write("site.yml", "[{hosts: localhost, gather_facts: false, tasks: [debug: {}]}]")
	without := filepath.Join(s.dir, "fixpoint")
	goTool(b, "build", "-overlay", filepath.Join(s.dir, "overlay.json"), "-buildvcs=false", "-tags", "agents", "-ldflags=-s -w", "-o", without, "./cmd/fixpoint")
	play := func(binary string) (wall, cpu float64) {
		command, start := exec.Command(binary, "play", "site.yml"), time.Now()
		command.Dir, command.Env = s.dir, s.env
		if err := command.Run(); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds(), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}
	var later, busier []float64
	for b.Loop() {
		wall, cpu := play(s.binary)
		wallWithout, cpuWithout := play(without)
		later, busier = append(later, wall-wallWithout), append(busier, cpu-cpuWithout)
	}
	slices.Sort(later)
	slices.Sort(busier)
	b.ReportMetric(later[len(later)/2]*1000, "later-ms")
	b.ReportMetric(busier[len(busier)/2]*1000, "more-cpu-ms")
}

func goTool(t testing.TB, args ...string) string {
	command := exec.Command("go", args...)
	command.Dir, command.Env = lab.Root(), append(os.Environ(), "CGO_ENABLED=0")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestAgentHasNothingOfDeploys(t *testing.T) {
	t.Parallel()
	packages := goTool(t, "list", "-deps", "./cmd/fixpoint-agent")
	for _, name := range []string{"internal/deploy", "dbos", "sqlite", "pgx", "hashicorp"} {
		if strings.Contains(packages, name) {
			t.Errorf("the agent imports %s", name)
		}
	}
}
