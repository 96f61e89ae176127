package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project"
	"fixpoint/internal/template"
)

// groupName is a label's group: label_value, in the characters that a group may have.
func groupName(label, text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, label+"_"+text)
}

func connectionVars(target spec.Target, cfg *config.Config) *value.Dict {
	vars := value.NewDict()
	if target.Port != 0 {
		vars.Set("ansible_port", target.Port)
	}
	if target.User != "" {
		vars.Set("ansible_user", target.User)
	}
	if target.Jump != "" {
		vars.Set("ansible_ssh_extra_args", cfg.Connection.SSHExtraArgs+" -o ProxyJump="+target.Jump)
	}
	if target.IsLocal() {
		vars.Set("ansible_connection", "local")
	}
	if target.Name != "" {
		vars.Set("ansible_host", target.Host)
	}
	return vars
}

// writeInventory makes an inventory of all the job's targets, in order, and returns its path.
func (s *session) writeInventory(cfg *config.Config) (string, error) {
	dir := filepath.Join(s.dir, "inventory")
	if err := os.MkdirAll(filepath.Join(dir, "host_vars"), 0o700); err != nil {
		return "", err
	}
	hosts, groups := value.NewDict(), value.NewDict()
	for _, target := range s.Job.Targets {
		hosts.Set(target.ID(), connectionVars(target, cfg))
		names := slices.Clone(target.Groups)
		for _, label := range slices.Sorted(maps.Keys(target.Labels)) {
			names = append(names, groupName(label, target.Labels[label]))
		}
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "all" }) {
			if !groups.Has(name) {
				groups.Set(name, value.NewDict("hosts", value.NewDict()))
			}
			groups.Dict(name).Dict("hosts").Set(target.ID(), nil)
		}
		if target.Vars == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, "host_vars", target.ID()+".yml"), []byte(target.Vars), 0o600); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, "inventory.json")
	return path, os.WriteFile(path, []byte(compactJSON(value.NewDict("all", value.NewDict("hosts", hosts, "children", groups)))), 0o600)
}

// inventoryIn returns where an unpacked artifact has an inventory, or "".
func inventoryIn(dir, name string) string {
	roots := []string{dir}
	if entries, _ := os.ReadDir(dir); len(entries) == 1 {
		roots = append(roots, filepath.Join(dir, entries[0].Name()))
	}
	for _, root := range roots {
		if path := filepath.Join(root, name); filepath.IsLocal(name) && exists(path) {
			return path
		}
	}
	return ""
}

// findInventory returns the run's inventory. An older artifact keeps the variables of its own, and
// then hostsFrom is the newer one that says which hosts there are.
func (s *session) findInventory(ctx context.Context, cfg *config.Config) (source, hostsFrom string, err error) {
	named := s.Job.Inventory
	if named == nil {
		source, err = s.writeInventory(cfg)
		return source, "", err
	}
	own := inventoryIn(s.unpacked(), named.Path)
	newest := own
	if newer := named.HostsFrom; newer != nil && newer.SHA256 != s.Job.Artifact.SHA256 {
		dir := filepath.Join(s.dir, "newer")
		if err := s.cache.Unpack(ctx, *newer, dir); err != nil {
			return "", "", fmt.Errorf("the artifact with today's inventory: %w", err)
		}
		newest = inventoryIn(dir, named.Path)
	}
	switch {
	case newest == "" && !exists(named.Outside):
		return "", "", fmt.Errorf("the inventory %s is neither in the artifact nor beside the environment", named.Path)
	case newest == "":
		return named.Outside, "", nil
	case own == "" || own == newest:
		return newest, "", nil
	}
	return own, newest, nil
}

// takeHosts gives p the hosts of another inventory, with their groups and own variables.
func (s *session) takeHosts(ctx context.Context, p *project.Project, source string) error {
	cfg := *p.Config
	cfg.Inventory.Sources = []string{source}
	options := project.Options{Inputs: s.spec.Inputs, Events: event.Sinks{}, Secrets: s.hidden, ReadOnly: true}
	options.Config = &cfg
	newer, err := project.Open(ctx, options)
	if err != nil {
		return err
	}
	defer newer.Close()
	known := map[string]*inventory.Host{}
	for _, host := range p.Inventory.Hosts() {
		known[host.Name] = host
	}
	var hosts []inventory.Addition
	for _, host := range newer.Inventory.Hosts() {
		vars, groups := newer.Inventory.Ancestry(host)
		addition := inventory.Addition{Host: host.Name, Vars: vars.Copy()}
		for _, group := range groups[1:] {
			addition.Groups = append(addition.Groups, group.Name)
		}
		if old := known[host.Name]; old != nil {
			then, _ := p.Inventory.Ancestry(old)
			addition.Vars.Delete("inventory_dir")
			addition.Vars.Delete("inventory_file")
			addition.Vars = p.Vars.Combine(then, addition.Vars)
		} else if err := addHostVars(newer, &addition, filepath.Join(s.dir, "newer")); err != nil {
			return err
		}
		hosts = append(hosts, addition)
	}
	return p.Inventory.ReplaceHosts(hosts)
}

// addHostVars brings along the host_vars of a host that an older artifact does not know.
func addHostVars(newer *project.Project, host *inventory.Addition, unpacked string) error {
	dirs := newer.Inventory.Dirs()
	if beside := inventoryIn(unpacked, "host_vars"); beside != "" {
		dirs = append(dirs, filepath.Dir(beside))
	}
	for _, dir := range dirs {
		vars, err := newer.Vars.FilesOf(dir, host.Host, true)
		if err != nil {
			return err
		}
		host.Vars = newer.Vars.Combine(host.Vars, vars)
	}
	return nil
}

// shapeInventory completes the inventory of a run that has just been opened, and lets only the
// named hosts of it take part. It returns the others.
func (s *session) shapeInventory(ctx context.Context, p *project.Project, names []string) (others []string, err error) {
	if s.hostsFrom != "" {
		if err := s.takeHosts(ctx, p, s.hostsFrom); err != nil {
			return nil, err
		}
	}
	for _, target := range s.Job.Targets {
		if name := target.BecomePasswordSecret; name != "" { // in memory only, and no template
			_, err := p.Inventory.Add(inventory.Addition{Host: target.ID(), Vars: value.NewDict("ansible_become_password", s.secrets[name])})
			if err != nil {
				return nil, err
			}
		}
	}
	missing := setOf(names)
	for _, host := range p.Inventory.Hosts() {
		if !missing[host.Name] {
			others = append(others, host.Name)
		}
		delete(missing, host.Name)
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("the inventory no longer has %s", strings.Join(slices.Sorted(maps.Keys(missing)), ", "))
	}
	if len(names) > 0 && len(others) > 0 {
		p.Inventory.Exclude(others)
		p.Vars.Run.Set("ansible_limit", strings.Join(names, ","))
	}
	return others, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// ReadInventory gives a job that names an inventory its targets. The error is permanent unless passing is set.
func (r *Runner) ReadInventory(ctx context.Context, job *spec.Job) (passing bool, err error) {
	var targets []spec.Target
	result := r.within(ctx, Request{Owner: job.ID, Job: job}, func(ctx context.Context, s *session) error {
		hosts, err := s.run.Project.Inventory.Match(cmp.Or(job.Inventory.Limit, "all"))
		for i := 0; i < len(hosts) && err == nil; i++ {
			if !hosts[i].Implicit {
				var target spec.Target
				target, err = s.targetOf(ctx, hosts[i])
				targets = append(targets, target)
			}
		}
		return err
	})
	switch {
	case result.Error != "":
		return !result.Permanent, errors.New(result.Error)
	case len(targets) == 0:
		return false, fmt.Errorf("the inventory %s has no host that matches %s", job.Inventory.Path, cmp.Or(job.Inventory.Limit, "all"))
	}
	job.Targets = targets
	return false, nil
}

// targetOf describes a host of the inventory. Its labels are the variables that the job asks for.
func (s *session) targetOf(ctx context.Context, host *inventory.Host) (target spec.Target, err error) {
	p := s.run.Project
	scope, err := p.Vars.Scope(p.Vars.Host(host.Name), nil, nil)
	if err != nil {
		return target, err
	}
	templates := p.Templates.Bind(ctx, scope, template.Site{BaseDir: p.Vars.Dir(), SearchPath: []string{p.Vars.Dir()}})
	// What cannot be known before the run is left out, and so is a secret, since targets are stored.
	text := func(name string) string {
		v, _, err := templates.Var(name)
		if _, isFlag := v.(bool); isFlag {
			return strings.ToLower(value.Str(v))
		} else if err != nil || v == nil || s.hidden.Values().In(value.Str(v)) {
			return ""
		}
		return value.Str(v)
	}
	target = spec.Target{Name: host.Name, Host: cmp.Or(text("ansible_ssh_host"), text("ansible_host"), host.Name), Labels: map[string]string{}}
	target.Port, _ = strconv.Atoi(text("ansible_port"))
	for _, label := range s.Job.Labels() {
		if text := text(label); text != "" {
			target.Labels[label] = text
		}
	}
	_, groups := p.Inventory.Ancestry(host)
	for _, group := range groups {
		target.Groups = append(target.Groups, group.Name)
	}
	return target, nil
}
