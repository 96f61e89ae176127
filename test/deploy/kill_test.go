//go:build lab

package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const kills = 20

// Each run holds a lock for its application and host, and notes when it began, or that the lock was taken.
const lockingTask = `
    - shell: |
        exec 9>$SITE/lock-{{ manent_application }}-{{ inventory_hostname }}
        flock -n 9 || echo {{ manent_deployment }} {{ inventory_hostname }} >> $SITE/overlaps
        echo {{ manent_deployment }} {{ inventory_hostname }} $(date +%s%N) >> $SITE/log
        sleep 0.25
        while test -e $SITE/hold; do sleep 0.05; done
`

const twoRegions = `
targets:
  - {host: c, labels: {canary: true}}
  - {host: e1, labels: {region: eu}}
  - {host: e2, labels: {region: eu}}
  - {host: u1, labels: {region: us}}
  - {host: u2, labels: {region: us}}
rollout:
  waves:
    - {name: canary, select: canary=true, bake: 100ms}
    - {name: rest, select: canary!=true, by: region, parallelRegions: 2}
`

func (s *site) lockingApplication(name string) {
	s.project(name, lockingTask)
	s.write("envconfig/"+name+"/site/prod.yml", twoRegions)
}

// randomMoment waits a while. Half of the time it first waits for a run to begin, so that a slow
// machine is not only ever killed while starting.
func (s *site) randomMoment(over func() bool) {
	if before := len(s.read("log")); rand.IntN(2) == 0 {
		s.eventually("a run begins", func() bool { return len(s.read("log")) > before || over() })
	}
	time.Sleep(rand.N(500 * time.Millisecond))
}

// checkRuns holds the hosts' own log against the state. It returns how many batches were
// interrupted, and whether any deploy had its batches on several workers.
func (s *site) checkRuns(ids []string) (interrupted int, spread bool) {
	s.Helper()
	began := map[string][]time.Time{}
	for line := range strings.Lines(s.read("log")) {
		fields := strings.Fields(line)
		nanos, _ := strconv.ParseInt(fields[2], 10, 64)
		began[fields[0]+" "+fields[1]] = append(began[fields[0]+" "+fields[1]], time.Unix(0, nanos))
	}
	for _, id := range ids {
		answer, workers := s.status(id), map[string]bool{}
		s.same(id, answer.Status+" "+answer.Detail, "succeeded")
		for _, batch := range answer.Batches {
			starts, runs := 0, began[id+" "+batch.Hosts[0]]
			var finished []time.Time
			for _, e := range answer.Events {
				if e.Batch == batch.Name && e.Kind == "batch-started" {
					starts++
				} else if e.Batch == batch.Name && e.Kind == "batch-succeeded" {
					finished, workers[e.Worker] = append(finished, e.Time), true
				}
			}
			interrupted += starts - 1
			if len(finished) != 1 || len(runs) == 0 || len(runs) > starts || runs[len(runs)-1].After(finished[0]) {
				s.Errorf("%s %s: claimed %d times, ran at %v, finished at %v", id, batch.Name, starts, runs, finished)
			}
		}
		spread = spread || len(workers) > 1
		if len(answer.Batches) != 5 {
			s.Errorf("%s has %d batches", id, len(answer.Batches))
		}
	}
	s.same("runs that met on one host", s.read("overlaps"), "")
	s.run("audit --verify", 0, fmt.Sprintf("The chain of %d records is whole", 3*len(ids)))
	return interrupted, spread
}

func (s *site) checkKilledRuns(ids []string) {
	s.Helper()
	interrupted, _ := s.checkRuns(ids)
	s.Logf("%d kills interrupted %d batches of %d deploys", kills, interrupted, len(ids))
	if interrupted == 0 {
		s.Error("no kill hit a batch")
	}
}

func TestKilledOnSQLite(t *testing.T) {
	s := newSite(t)
	s.lockingApplication("shop")
	var ids []string
	for killed := 0; killed < kills; {
		ids = append(ids, s.descriptor("shop", "prod", fmt.Sprint(len(ids)), ""))
		p := s.start("deploy", ids[len(ids)-1])
		for ; killed < kills; killed++ {
			s.randomMoment(p.ended)
			if !p.kill() {
				break
			}
			p = s.start("deploy", ids[len(ids)-1])
		}
		p.wait(0)
	}
	s.checkKilledRuns(ids)
}

func (s *site) unfinished() (count int) {
	var answer struct{ Deployments []status }
	s.json("status --limit 0", 0, &answer)
	return len(answer.Deployments)
}

func TestKilledOnPostgres(t *testing.T) {
	s := startPostgres(t).site("")
	workers := []*process{s.worker(), s.worker()}
	var ids []string
	for range kills {
		// Four of three applications, so that some wait for their turn. They are counted once,
		// since the workers may end them as fast as they come.
		for range 4 - s.unfinished() {
			application := fmt.Sprint("shop", len(ids)%3)
			s.lockingApplication(application)
			ids = append(ids, s.descriptor(application, "prod", fmt.Sprint(len(ids)), ""))
			s.run("deploy --detach "+ids[len(ids)-1], 0)
		}
		s.randomMoment(func() bool { return s.unfinished() == 0 })
		victim := rand.IntN(2)
		if !workers[victim].kill() {
			t.Fatalf("a worker has ended by itself:\n%s", workers[victim].text())
		}
		workers[victim] = s.start("worker")
	}
	s.eventually("all have ended", func() bool { return s.unfinished() == 0 })
	s.checkKilledRuns(ids)
}

// A worker can die when it has dealt the passes out, and before that step is recorded.
func TestKilledWhileDealingPasses(t *testing.T) {
	pg := startPostgres(t)
	s := pg.site("")
	s.project("shop", logTask+"    - shell: while test -e $SITE/hold; do sleep 0.05; done\n      when: inventory_hostname == 'u1'\n")
	s.write("hold", "")
	first := s.worker()
	s.write("envconfig/shop/site/prod.yml", `
targets: [{host: e1, labels: {region: eu}}, {host: u1, labels: {region: us}}]
rollout: {waves: [{name: all, by: region, parallelRegions: 2}]}`)
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	s.eventually("one pass has ended and the other runs", func() bool {
		return strings.Contains(s.read("log"), "u1") && pg.tool("psql", "-Atc", "SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'") == "1"
	})
	first.kill()
	s.same("forgotten steps", pg.tool("psql", "-c", "DELETE FROM dbos.operation_outputs WHERE function_name LIKE 'deal %'"), "DELETE 1")
	s.letGo()
	s.worker()
	p.wait(0)
	s.same("runs of the pass that had ended", fmt.Sprint(strings.Count(s.read("log"), "e1")), "1")
}

func TestPassesSpreadAndOutliveTheDatabase(t *testing.T) {
	pg := startPostgres(t)
	s := pg.site("")
	s.lockingApplication("shop")
	s.worker()
	s.worker()
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	if _, spread := s.checkRuns([]string{"shop-prod-1"}); !spread {
		t.Error("one worker ran both passes")
	}
	p := s.start("deploy", s.descriptor("shop", "prod", "2", ""))
	s.eventually("the passes run", func() bool { return strings.Contains(s.read("log"), "shop-prod-2 e1") })
	pg.stop()
	p.says("out of reach")
	time.Sleep(4 * time.Second) // past the workers' leases
	pg.start()
	p.wait(0)
	if interrupted, _ := s.checkRuns([]string{"shop-prod-1", "shop-prod-2"}); interrupted > 0 {
		t.Errorf("%d batches ran again, though they ended while the database was away", interrupted)
	}

	// A batch that goes on for longer is stopped before another worker may take it.
	s.write("hold", "")
	p = s.start("deploy", s.descriptor("shop", "prod", "3", ""))
	s.eventually("the canary runs", func() bool { return strings.Contains(s.read("log"), "shop-prod-3 c") })
	pg.stop()
	s.eventually("the canary is stopped", s.canaryIsFree)
	s.letGo()
	pg.start()
	p.wait(0, "it was interrupted")
	s.checkRuns([]string{"shop-prod-1", "shop-prod-2", "shop-prod-3"})
}

func (s *site) canaryIsFree() bool {
	return exec.Command("flock", "-n", filepath.Join(s.dir, "lock-shop-c"), "true").Run() == nil
}

func (s *site) letGo() {
	if err := os.Remove(filepath.Join(s.dir, "hold")); err != nil {
		s.Fatal(err)
	}
}

func TestKilledRunLeavesNothing(t *testing.T) {
	s := newSite(t)
	s.lockingApplication("shop")
	s.write("hold", "")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	s.eventually("the canary runs", func() bool { return s.read("log") != "" })
	p.kill()
	s.eventually("its command has ended with it", s.canaryIsFree)
	s.letGo()
	// Several that resume it at once still run each batch once.
	for _, p := range []*process{s.start("deploy", "shop-prod-1"), s.start("deploy", "shop-prod-1"), s.start("deploy", "shop-prod-1")} {
		p.wait(0)
	}
	if interrupted, _ := s.checkRuns([]string{"shop-prod-1"}); interrupted != 1 {
		t.Errorf("%d batches ran again", interrupted)
	}
	if left, err := os.ReadDir(filepath.Join(s.dir, ".fixpoint", "runs")); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
