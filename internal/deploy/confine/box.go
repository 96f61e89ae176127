package confine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
)

// Where the confined process finds itself.
const (
	insideWork       = "/deploy"
	insideProgram    = "/fixpoint"
	insideKnownHosts = insideWork + "/known_hosts"
	insideID         = 65532 // its user and group
)

// A box is the folder that a confined process has as its own. Nothing in it is read back.
type box struct {
	*Runner
	dir string
}

func (b box) path(parts ...string) string { return filepath.Join(append([]string{b.dir}, parts...)...) }

// pack fills the box for a request, and completes the order.
func (b box) pack(ctx context.Context, o *order, request runner.Request, hosts string) error {
	for _, dir := range []string{"root", "tmp", "etc", "work/.fixpoint/artifacts", "work/inventory"} {
		if err := os.MkdirAll(b.path(dir), 0o755); err != nil {
			return err
		}
	}
	known, err := os.ReadFile(b.settings.KnownHosts)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files := map[string]string{
		"etc/hosts": hosts, "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n", "work/known_hosts": string(known),
		"etc/passwd": fmt.Sprintf("root:x:0:0::/root:/bin/sh\ndeploy:x:%d:%[1]d::/tmp:/bin/sh\n", insideID),
		"etc/group":  fmt.Sprintf("root:x:0:\ndeploy:x:%d:\n", insideID),
	}
	for name, text := range files {
		if err := os.WriteFile(b.path(name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	job := *request.Job
	if err := errors.Join(b.packArtifacts(ctx, &job), b.packInventory(&job), b.packSecrets(ctx, o, request, &job)); err != nil {
		return err
	}
	o.Remembers, o.HasEarlier, o.Logs = request.Memory != nil, request.Earlier != nil, request.Log != nil
	o.InsecureIgnoreHostKey, o.CollectionsPath = b.settings.InsecureIgnoreHostKey, b.settings.CollectionsPath
	job.Callbacks, job.Own = nil, nil // the address of a chat's hook is its password
	if request.Previous != nil {
		request.Previous = &spec.Job{ID: request.Previous.ID, Artifact: request.Previous.Artifact}
	}
	request.Job = &job
	o.Request = request
	return nil
}

func (b box) packArtifacts(ctx context.Context, job *spec.Job) error {
	if job.Artifact.SHA256 == "" {
		return nil
	}
	artifacts, cache := []spec.Artifact{job.Artifact}, b.CacheFor(job)
	if job.Inventory != nil && job.Inventory.HostsFrom != nil {
		artifacts = append(artifacts, *job.Inventory.HostsFrom)
	}
	for _, a := range artifacts {
		if err := cache.Ensure(ctx, a); err != nil {
			return err
		}
		if err := copyPath(cache.Path(a.SHA256), b.path("work/.fixpoint/artifacts", filepath.Base(cache.Path(a.SHA256)))); err != nil {
			return err
		}
	}
	return nil
}

// packInventory copies one that stands beside the environment, with its variables and without its other neighbours.
func (b box) packInventory(job *spec.Job) (err error) {
	if job.Inventory == nil {
		return nil
	}
	inventory := *job.Inventory
	dir, name := filepath.Split(inventory.Outside)
	names := []string{name}
	if info, missing := os.Stat(inventory.Outside); missing != nil {
		names = nil
	} else if !info.IsDir() {
		names = append(names, "group_vars", "host_vars")
	} else if within, _ := filepath.Rel(inventory.Outside, b.settings.WorkDir); filepath.IsLocal(within) {
		return fmt.Errorf("the inventory %s holds the whole project, which a confined run may not see", inventory.Path)
	}
	for _, name := range names {
		if failure := copyPath(filepath.Join(dir, name), b.path("work/inventory", name)); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	inventory.Outside = filepath.Join(insideWork, "inventory", name)
	job.Inventory = &inventory
	return err
}

// packSecrets passes those that the run needs in the order, which is only ever in memory.
func (b box) packSecrets(ctx context.Context, o *order, request runner.Request, job *spec.Job) error {
	for _, name := range []string{"PATH", "TZ", "LANG"} {
		if text, ok := b.settings.LookupEnv(name); ok {
			o.Environ = append(o.Environ, name+"="+text)
		}
	}
	names, references := job.SecretNames(), job.Secrets
	job.Secrets = maps.Clone(references)
	for name := range job.Secrets {
		job.Secrets[name] = "env:NONE"
	}
	resolver := b.settings.Secrets(strings.TrimSuffix(request.Owner+"/"+request.Scope, "/"))
	for i := 0; i < len(names) && o.Work != inspect; i++ {
		text, err := resolver.Resolve(ctx, references[names[i]])
		if err != nil {
			return fmt.Errorf("the secret %s: %w", names[i], err)
		}
		variable := "SECRET_" + strconv.Itoa(i)
		job.Secrets[names[i]] = "env:" + variable
		o.Environ = append(o.Environ, variable+"="+text)
	}
	return nil
}

func copyPath(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	} else if info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}
