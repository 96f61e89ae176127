package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run"
)

const gatheringForks = 50

// A factBook has the facts that a worker has gathered for one deployment, of hosts outside the batch that read them.
type factBook struct {
	sync.Mutex
	byHost map[string]*value.Dict
}

func (r *Runner) factsFor(scope string) *factBook {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.facts[scope] == nil {
		r.facts[scope] = &factBook{byHost: map[string]*value.Dict{}}
	}
	return r.facts[scope]
}

// factsOfOthers returns what gathers a host's facts when a template reads them. It asks the first
// host alone. A template that reads a second is likely to loop over a group, so then it asks all
// that share a group with that one.
func (s *session) factsOfOthers(ctx context.Context, current *run.Run, others []string) func(string) (*value.Dict, error) {
	book, isOther, failures, asked := s.factsFor(s.scope()), setOf(others), map[string]string{}, false
	return func(host string) (*value.Dict, error) {
		if !isOther[host] {
			return nil, nil
		}
		book.Lock()
		defer book.Unlock()
		isOpen := func(name string) bool { return isOther[name] && book.byHost[name] == nil && failures[name] == "" }
		if isOpen(host) {
			hosts := []string{host}
			if asked {
				hosts = slices.DeleteFunc(peersOf(current, host), func(name string) bool { return !isOpen(name) })
			}
			asked = true
			s.gather(ctx, hosts, book.byHost, failures)
		}
		if book.byHost[host] != nil {
			return book.byHost[host], nil
		}
		return nil, s.fail(fmt.Errorf("%wthe facts of %s, which is outside this batch, cannot be gathered: %s", errPassing, host, failures[host]))
	}
}

// peersOf returns the hosts of a host's narrowest group that has others.
func peersOf(current *run.Run, host string) []string {
	inv := current.Project.Inventory
	_, groups := inv.Ancestry(inv.Host(host))
	var narrowest *value.List
	for _, group := range groups {
		if members := inv.Members().List(group.Name); narrowest == nil || members.Len() > 1 && members.Len() < narrowest.Len() {
			narrowest = members
		}
	}
	var names []string
	for _, name := range narrowest.All() {
		names = append(names, value.Str(name))
	}
	return names
}

// gather asks as the project's plays would, with their users and subsets, and then the hosts that none of them asks.
func (s *session) gather(ctx context.Context, hosts []string, facts map[string]*value.Dict, failures map[string]string) {
	plain := filepath.Join(s.spec.Dir, ".gather-facts.yml")
	problem := os.WriteFile(plain, []byte("[{hosts: all, gather_facts: true}]"), 0o600)
	for _, book := range []string{s.playbook(s.params.Playbook), plain} {
		if len(hosts) > 0 && problem == nil {
			problem = s.gatherWith(ctx, book, hosts, facts, failures)
			hosts = slices.DeleteFunc(hosts, func(host string) bool { return facts[host] != nil || failures[host] != "" })
		}
	}
	for _, host := range hosts {
		failures[host] = fmt.Sprint(cmp.Or(problem, context.Cause(ctx), os.ErrNotExist))
	}
}

func (s *session) gatherWith(ctx context.Context, name string, hosts []string, facts map[string]*value.Dict, failures map[string]string) error {
	cfg := *s.spec.Config
	cfg.Gathering = "smart"
	cfg.Forks = max(cfg.Forks, gatheringForks)
	cfg.AnyErrorsFatal = false
	cfg.SkipTags = nil
	spec := run.Spec{Kind: run.Check, Inputs: s.spec.Inputs, Secrets: s.hidden}
	spec.Config = &cfg
	var seen watcher
	gathering, err := run.Open(ctx, spec, &seen)
	if err != nil {
		return err
	}
	defer gathering.Close()
	if _, err := s.shapeInventory(ctx, gathering.Project, hosts); err != nil {
		return err
	}
	book, err := gathering.Load(name)
	if err != nil {
		return err
	}
	if _, err := gathering.Playbook(ctx, onlyGathering(book)); err != nil {
		return err
	}
	for _, host := range hosts {
		if found := gathering.Project.Vars.Host(host).Facts(); found.Is("_ansible_facts_gathered") {
			facts[host] = found
		} else {
			failures[host] = seen.failures[host]
		}
	}
	return nil
}

// onlyGathering returns a playbook whose plays end once they have their facts.
func onlyGathering(book *playbook.Playbook) *playbook.Playbook {
	short := &playbook.Playbook{Path: book.Path}
	for _, whole := range book.Plays {
		play := *whole
		play.Sections = [3][]playbook.Step{}
		play.Own = play.Own.Copy()
		play.Own.Delete("serial")
		short.Plays = append(short.Plays, &play)
	}
	return short
}
