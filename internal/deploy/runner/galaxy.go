package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/galaxy"
	"fixpoint/internal/load/config"
)

// An installation is an artifact's requirements, which a worker installs once for all the batches
// of a deployment.
type installation struct {
	sync.Mutex
	owner, dir string
	done       bool
}

func requirementFiles(root string) (files []string, err error) {
	for _, dir := range []string{"", "roles", "collections"} {
		for _, name := range []string{"requirements.yml", "requirements.yaml"} {
			if _, err := os.Stat(filepath.Join(root, dir, name)); err == nil {
				files = append(files, filepath.Join(root, dir, name))
			}
		}
	}
	if len(files) == 0 {
		return nil, errors.New("the params ask for galaxy: install, but the artifact has no requirements.yml, at its root or in roles or collections")
	}
	return files, nil
}

func (r *Runner) installationFor(owner, sum string) (*installation, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := owner + "/" + sum
	if r.installed[key] == nil {
		dir, err := os.MkdirTemp(r.scratch.Dir, "galaxy-")
		if err != nil {
			return nil, err
		}
		r.installed[key] = &installation{owner: owner, dir: dir}
	}
	return r.installed[key], nil
}

// Prune removes what was installed and gathered for owners that no longer need it.
func (r *Runner) Prune(needed func(owner string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.facts, func(scope string, _ *factBook) bool {
		owner, _, _ := strings.Cut(scope, "/")
		return !needed(owner)
	})
	for key, installed := range r.installed {
		if !needed(installed.owner) {
			filelock.RemoveAll(installed.dir)
			delete(r.installed, key)
		}
	}
}

func (s *session) installRequirements(ctx context.Context, cfg *config.Config) error {
	files, err := requirementFiles(s.root)
	if err != nil {
		return err
	}
	installed, err := s.installationFor(s.Owner, s.Job.Artifact.SHA256)
	if err != nil {
		return err
	}
	installed.Lock()
	defer installed.Unlock()
	installer := &galaxy.Installer{Config: cfg, RolesDir: filepath.Join(installed.dir, "roles"), CollectionsDir: filepath.Join(installed.dir, "collections"), Say: func(string) {}}
	cfg.RolesPaths = append([]string{installer.RolesDir}, cfg.RolesPaths...)
	cfg.CollectionsPaths = append([]string{installer.CollectionsDir}, cfg.CollectionsPaths...)
	for i := 0; i < len(files) && !installed.done; i++ {
		if err := galaxy.InstallRequirements(ctx, installer, files[i]); err != nil {
			return fmt.Errorf("%winstalling the requirements: %w", errPassing, err)
		}
	}
	installed.done = true
	return nil
}
