//go:build lab

package deploy_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fixpoint/test/lab"
)

// A shop is the project in testdata/shop on three hosts, the second of which also runs HAProxy.
// The project knows nothing of deploys.
type shop struct {
	*site
	hosts   *lab.Lab
	version *int // shared by the sites that use the hosts
}

func (s *site) shop(hosts *lab.Lab, version *int) *shop {
	if err := os.CopyFS(filepath.Join(s.dir, "shop"), os.DirFS(filepath.Join("testdata", "shop"))); err != nil {
		s.Fatal(err)
	}
	s.write("fixpoint.yml", strings.Replace(s.read("fixpoint.yml"), "{deploy: 1, delay: 10ms}", "{deploy: 5, delay: 100ms}", 1)+"known_hosts: "+hosts.File("known_hosts"))
	inventory := "[balancers]\nweb2\n[canaries]\nweb1\n[webservers]\n"
	for n := 1; n <= 3; n++ {
		inventory += fmt.Sprintf("web%d ansible_host=%s\n", n, hosts.Address(s, n))
	}
	s.write("shop/inventory/hosts", inventory)
	s.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
inventory: inventory
secrets: [{name: key, ref: 'file:%s'}]
params: {ssh_key_secret: key, release_marker: true}
rollout:
  waves: [{name: canary, select: group=canaries}, {name: rest, select: group!=canaries}]
  health: {probes: [url: "http://{host}:8000/"]}
`, hosts.Key()))
	return &shop{s, hosts, version}
}

func (s *shop) usePool(minHealthy string) {
	const environment = "envconfig/shop/site/prod.yml"
	rest, _, _ := strings.Cut(s.read(environment), "traffic:")
	s.write(environment, rest+fmt.Sprintf(`traffic:
  pool: {provider: haproxy, member: "{name}", poll_interval: 50ms, %s, settings: {backend: shop, runtime_addresses: "%s:9999"}}`, minHealthy, s.hosts.Address(s, 2)))
}

// next writes a new version, and returns its descriptor.
func (s *shop) next() string {
	*s.version++
	s.write("shop/inventory/group_vars/all.yml", fmt.Sprint("shop_version: ", *s.version))
	return s.descriptor("shop", "prod", fmt.Sprint(*s.version), `postTest: {http: [url: "http://{host}:8000/"]}`)
}

// served returns the different answers that the balancer gives, each with the release of its own configuration.
func (s *shop) served() string {
	var answers []string
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for range 12 {
		response, err := client.Get("http://" + s.hosts.Address(s, 2) + "/")
		if err != nil {
			s.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		answers = append(answers, string(body)+"/"+response.Header.Get("X-Release"))
	}
	slices.Sort(answers)
	return strings.Join(slices.Compact(answers), " ")
}

func (s *shop) onHost(n int, path string) string {
	text, _ := os.ReadFile(s.hosts.Path(s, n, path))
	return string(text)
}

// check holds the hosts against a deploy that has ended, and returns how many of its batches were interrupted.
func (s *shop) check(id string) (interrupted int) {
	s.Helper()
	answer := s.status(id)
	s.same(id, answer.Status+answer.Detail, "succeeded")
	s.same("what "+id+" serves", s.served(), fmt.Sprintf("web1=%d/%[1]d web2=%[1]d/%[1]d web3=%[1]d/%[1]d", *s.version))
	for n, batch := range answer.Batches {
		var finished []time.Time
		for _, e := range answer.Events {
			if e.Batch == batch.Name && e.Kind == "batch-started" {
				interrupted++
			} else if e.Batch == batch.Name && e.Kind == "batch-succeeded" {
				finished = append(finished, e.Time)
			}
		}
		runs := strings.Fields(s.onHost(n+1, "/srv/runs"))
		last, _ := strconv.ParseInt(runs[len(runs)-1], 10, 64)
		if len(finished) != 1 || time.Unix(0, last).After(finished[0]) {
			s.Errorf("%s %s finished at %v, and last ran at %v", id, batch.Name, finished, time.Unix(0, last))
		}
	}
	return interrupted - len(answer.Batches)
}

// killRepeatedly releases one version after another, and calls kill at random moments until it has hit
// often enough. Each is measured from the start of the deploy or of a host's run, so that it comes in
// the middle of the work however busy the machine is.
func (s *shop) killRepeatedly(start func(id string), ended func() bool, kill func(id string) bool) {
	interrupted, deploys := 0, 0
	for killed := 0; killed < kills && !s.Failed(); deploys++ {
		id := s.next()
		start(id)
		for n := 0; n <= 3 && killed < kills; n++ {
			if rand.IntN(4) == 0 {
				continue
			}
			s.eventually("a run begins", func() bool {
				return n == 0 || ended() || strings.Contains(s.onHost(n, "/srv/runs"), fmt.Sprintf("\n%d ", *s.version))
			})
			time.Sleep(rand.N(600 * time.Millisecond))
			if kill(id) {
				killed++
			}
		}
		s.eventually(id+" ends", ended)
		interrupted += s.check(id)
	}
	s.Logf("%d kills interrupted %d batches of %d deploys", kills, interrupted, deploys)
	if interrupted == 0 {
		s.Error("no kill hit a batch")
	}
	s.run("reconcile shop prod", 0)
}

func TestServiceBehindHAProxy(t *testing.T) {
	lab.Stock(t, "haproxy")
	hosts, version := lab.Up(t, 3), new(0)
	first := newSite(t).shop(hosts, version)
	first.run("deploy "+first.next(), 0)

	t.Run("draining", func(t *testing.T) {
		s := newSite(t).shop(hosts, version)
		s.usePool("min_healthy: 2")
		id := s.next()
		s.run("deploy "+id, 0, "drained web3", "restored web3")
		s.check(id)
		s.same("each host during its run", s.onHost(1, "/srv/states")+s.onHost(2, "/srv/states")+s.onHost(3, "/srv/states"), "2 DRAIN 2 DRAIN 2 DRAIN")
		s.usePool("min_healthy: 100%, drain_timeout: 100ms")
		s.run("deploy "+s.next(), 2, "2 of the pool's 3 members would serve")
		s.same("after a refusal", s.served(), "web1=2/2 web2=2/2 web3=2/2")
	})
	t.Run("become password and jump host", func(t *testing.T) { checkLogins(t, hosts) })
	t.Run("killed on SQLite", func(t *testing.T) {
		s := newSite(t).shop(hosts, version)
		s.usePool("min_healthy: 2")
		var p *process
		start := func(id string) { p = s.start("deploy", id) }
		s.killRepeatedly(start, func() bool { return p.ended() }, func(id string) bool {
			defer start(id)
			return p.kill()
		})
	})
	t.Run("killed on PostgreSQL", func(t *testing.T) {
		s := startPostgres(t).site("").shop(hosts, version)
		s.usePool("min_healthy: 2")
		workers := []*process{s.worker(), s.worker()}
		var p *process
		ended := func() bool { return p.ended() }
		s.killRepeatedly(func(id string) { p = s.start("deploy", id) }, ended, func(id string) bool {
			victim := -1
			s.eventually("a live worker has the deploy", func() bool {
				victim = slices.IndexFunc(workers, func(w *process) bool { return s.isAtWork(w, id) })
				return victim >= 0 || ended()
			})
			if ended() {
				return false
			}
			defer func() { workers[victim] = s.worker() }()
			return workers[victim].kill()
		})
	})
}

// isAtWork reports whether a worker has started the latest batch of a deploy.
func (s *site) isAtWork(worker *process, id string) bool {
	if !strings.Contains(s.run("status", 0), id+" ") {
		return false
	}
	for _, e := range slices.Backward(s.status(id).Events) {
		if e.Worker != "" {
			return strings.Contains(worker.stdout.String(), e.Worker)
		}
	}
	return false
}

func checkLogins(t *testing.T, hosts *lab.Lab) {
	s := newSite(t).with("SUDO=wonderland")
	s.settings("known_hosts: " + hosts.File("known_hosts"))
	hosts.Sh(t, 3, "mkdir -p ~alice/.ssh; cp ~deploy/.ssh/authorized_keys ~alice/.ssh; chown -R alice ~alice/.ssh")
	s.write("shop/site.yml", `[{hosts: far, gather_facts: false, tasks: [{shell: echo $SSH_CLIENT, register: from}, {copy: {dest: /srv/from, content: "{{ from.stdout }}"}, become: true}]}]`)
	s.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
secrets: [{name: key, ref: 'file:%s'}, {name: sudo, ref: 'env:SUDO'}]
params: {ssh_key_secret: key}
targets: [{name: far, host: %s, user: alice, become_password_secret: sudo, jump: deploy@%s}]`, hosts.Key(), hosts.Address(t, 3), hosts.Address(t, 1)))
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.same("where the login came from", hosts.Sh(t, 3, "cut -d' ' -f1 /srv/from"), hosts.Address(t, 1))
	s.hasNowhere("wonderland")
}
