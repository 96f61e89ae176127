package deploy_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/load/config"
)

// fill stores deploys that have succeeded, for 20 applications in 3 environments, and gives the last a log.
func (s *site) fill(deploys, lines int) {
	loaded, err := settings.Load(config.World{WorkDir: s.dir})
	if err != nil {
		s.Fatal(err)
	}
	ctx := s.Context()
	service, err := deploy.Open(ctx, loaded)
	if err != nil {
		s.Fatal(err)
	}
	defer service.Close()
	check := func(err error) {
		if err != nil {
			s.Fatal(err)
		}
	}
	check(service.Store.Write(ctx, func(t *store.Tx) error {
		for n := 1; n <= deploys; n++ {
			job := &spec.Job{ID: fmt.Sprint("d", n), Application: fmt.Sprint("app", n%20), Environment: fmt.Sprint("env", n%3), Targets: []spec.Target{{Host: "web"}}}
			job.Artifact = spec.Artifact{Type: "ansible", Name: "site", Version: fmt.Sprint(n), Source: spec.Uploaded, SHA256: fmt.Sprintf("%064x", n)}
			d := &store.Deployment{ID: job.ID, Application: job.Application, Environment: job.Environment, Artifact: job.Artifact, SubmittedAt: time.Now()}
			work := &store.Work{Job: job, Stages: rollout.Lay(job, nil)}
			check(t.Insert(ctx, d, work))
			check(t.Start(ctx, d, work))
			check(t.SaveBatch(ctx, &store.Batch{Deployment: d.ID, Name: rollout.Batches(work.Stages...)[0].Name, Result: &runner.Result{Touched: true}}))
			check(t.Finish(ctx, d, store.Succeeded, ""))
		}
		line := store.LogLine{Deployment: fmt.Sprint("d", deploys), Line: runner.Line{Time: time.Now(), Status: "changed", Host: "web", Task: "Write the settings of the service"}}
		return t.AppendLog(ctx, slices.Repeat([]store.LogLine{line}, lines))
	}))
}

// BenchmarkServerLists times each list over 10,000 deploys: for an admin, and for someone whose deploys are none of them.
func BenchmarkServerLists(b *testing.B) {
	site := teamSite(b, "server: {drift: {interval: 0s}}\nretention: {age: 0s}")
	site.fill(10_000, 0)
	s := site.serve("127.0.0.1:0")
	lists := "api/v1/deployments api/v1/deployments?application=app1&environment=env2 api/v1/deployments?state=ERROR api/v1/releases api/v1/approvals " +
		"api/v1/activity api/v1/inventory api/v1/freezes api/v1/schedules api/v1/audit api/v1/audit?q=none ?overview deploys drift audit"
	for _, name := range []string{"root", "viewer"} {
		for path := range strings.FieldsSeq(lists) {
			var times []time.Duration
			for range 11 {
				start := time.Now()
				s.as(name).countLines(path, "")
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			fmt.Printf("%-7s %-55s %6.1f ms\n", name, path, times[5].Seconds()*1000)
			if times[5] > 50*time.Millisecond {
				b.Errorf("%s takes over 50 ms", path)
			}
		}
	}
}

func (s *server) countLines(path, line string) (count int) {
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodGet, s.url+"/"+path, nil)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.client.Do(request)
	if err != nil || response.StatusCode != http.StatusOK {
		s.Error(path, response, err)
		return 0
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		if string(lines.Bytes()) == line {
			count++
		}
	}
	return count
}

// BenchmarkServerViewers has 200 viewers each read all of a log of 100,000 lines at once.
func BenchmarkServerViewers(b *testing.B) {
	const lines = 100_000
	site := teamSite(b, "server: {drift: {interval: 0s}}")
	site.fill(1, lines)
	s := site.serve("127.0.0.1:0").as("root")
	b.ResetTimer()
	var viewers sync.WaitGroup
	for range 200 {
		viewers.Go(func() {
			if got := s.countLines("api/v1/deployments/d1/events", "event: log"); got != lines {
				b.Errorf("a viewer got %d lines", got)
			}
		})
	}
	viewers.Wait()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.command.Process.Pid))
	if err != nil {
		b.Fatal(err)
	}
	peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	b.ReportMetric(peak/1024, "peak-MB")
	if peak/1024 > 200 {
		b.Error("the server took over 200 MB")
	}
}
