// Package settings reads fixpoint.yml, which says where deploys keep their state and what governs them.
package settings

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/web"
	"fixpoint/internal/load/config"
)

// File is the settings' name, at the top of a project.
const File = "fixpoint.yml"

// Settings are all optional. Paths are absolute once loaded.
type Settings struct {
	config.World                            // its WorkDir is the top of the project
	CalledFrom            string            // the folder in which the command was typed
	State                 string            `json:"state"`
	Environments          string            `json:"environments"`
	KnownHosts            string            `json:"known_hosts"`
	InsecureIgnoreHostKey bool              `json:"insecure_ignore_host_key"`
	CollectionsPath       string            `json:"collections_path"`
	WorkerTimeout         time.Duration     `json:"worker_timeout"`
	Governance            governance.Policy `json:"governance"`
	Vault                 secrets.Vault     `json:"vault"`
	Retries               struct {
		Download int           `json:"download"`
		Deploy   int           `json:"deploy"`
		Delay    time.Duration `json:"delay"` // doubles each time
	} `json:"retries"`
	Rollout struct {
		PrometheusURL    string        `json:"prometheus_url"`
		AlertmanagerURL  string        `json:"alertmanager_url"`
		CheckTimeout     time.Duration `json:"check_timeout"`
		PrometheusAuth   web.Login     `json:"prometheus_auth"`
		AlertmanagerAuth web.Login     `json:"alertmanager_auth"`
		CAFile           string        `json:"ca_file"`
	} `json:"rollout"`
	Audit struct {
		HMACKeyRef string `json:"hmac_key_ref"`
	} `json:"audit"`
	Artifacts artifact.Sources `json:"artifacts"`
	Callbacks Callbacks        `json:"callbacks"`
	Retention struct {
		Age      time.Duration `json:"age"` // zero keeps everything
		Versions int           `json:"versions"`
	} `json:"retention"`
	Passwords struct {
		KeyRef string `json:"key_ref"`
	} `json:"passwords"`
	Auth   access.Auth `json:"auth"`
	RBAC   access.RBAC `json:"rbac"`
	Server Server      `json:"server"`

	Uploads artifact.Uploads // set once the state is open

	vault *secrets.Session
}

// Load reads the settings of the project that the world's working folder is in.
func Load(world config.World) (*Settings, error) {
	calledFrom := world.WorkDir
	world.WorkDir, _ = FindTop(calledFrom)
	s := &Settings{World: world, CalledFrom: calledFrom, State: filepath.Join(".fixpoint", "state.db"), KnownHosts: "~/.ssh/known_hosts",
		Environments: "envconfig/{application}/{artifact}/{environment}.yml", WorkerTimeout: 30 * time.Second}
	s.Retries.Download = 3
	s.Retries.Deploy = 2
	s.Retries.Delay = time.Second
	s.Rollout.CheckTimeout = 30 * time.Second
	s.Artifacts = artifact.Sources{AllowUnlisted: true, Timeout: 30 * time.Minute}
	s.Callbacks = Callbacks{Timeout: 10 * time.Second, MaxRetries: 3}
	s.Retention.Age = 90 * 24 * time.Hour
	s.Retention.Versions = 10
	s.Server.Listen = "127.0.0.1:8470"
	s.Server.Drift.Interval = time.Hour
	text, err := strict.ReadFile(filepath.Join(world.WorkDir, File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var mistakes strict.Mistakes
	if doc := strict.Parse(text, File, s, &mistakes); doc != nil {
		s.check(doc)
	}
	if !s.IsShared() {
		s.State = world.Abs(s.State)
	}
	s.KnownHosts = world.Abs(s.KnownHosts)
	paths := filepath.SplitList(s.CollectionsPath)
	for i := range paths {
		paths[i] = world.Abs(paths[i])
	}
	s.CollectionsPath = strings.Join(paths, ":")
	s.vault = secrets.NewSession(world, s.Vault)
	return s, mistakes.Err()
}

// IsShared reports whether the state is in PostgreSQL.
func (s *Settings) IsShared() bool {
	return strings.HasPrefix(s.State, "postgres://") || strings.HasPrefix(s.State, "postgresql://")
}

// Dir holds what this machine keeps beside the state: artifacts, and the folders of runs.
func (s *Settings) Dir() string { return filepath.Join(s.WorkDir, ".fixpoint") }

// Secrets returns what resolves references for one use by a deployment, or by nobody.
func (s *Settings) Secrets(deployment string) *secrets.Resolver { return s.vault.Resolver(deployment) }

// Cache returns this machine's artifacts.
func (s *Settings) Cache() *artifact.Cache {
	return &artifact.Cache{Dir: filepath.Join(s.Dir(), "artifacts"), World: s.World, Sources: s.Artifacts, Vault: s.vault, Uploads: s.Uploads}
}

// RetryDelay is the wait after an attempt, counting from 0.
func (s *Settings) RetryDelay(attempt int) time.Duration {
	return min(s.Retries.Delay<<min(attempt, 10), max(s.Retries.Delay, time.Minute))
}

func (s *Settings) check(doc *strict.Doc) {
	otherDatabase := strings.Contains(s.State, "://") && !s.IsShared()
	if s.State == "" || otherDatabase {
		doc.Refuse("state", "state must be the path of a SQLite file, or a postgres:// address")
	}
	rest := strings.NewReplacer("{application}", "", "{artifact}", "", "{environment}", "").Replace(s.Environments)
	if s.Environments == "" || strings.ContainsAny(rest, "{}") || strings.Contains(rest, "://") {
		doc.Refuse("environments", "environments must be a path, in which {application}, {artifact} and {environment} may stand")
	}
	if s.WorkerTimeout < time.Second {
		doc.Refuse("worker_timeout", "worker_timeout must be at least 1s")
	}
	if s.Retries.Download < 0 || s.Retries.Deploy < 0 {
		doc.Refuse("retries", "retries must be 0 or more")
	}
	if s.Rollout.CheckTimeout == 0 {
		doc.Refuse("rollout.check_timeout", "check_timeout must be above 0s")
	}
	addresses := map[string]string{
		"rollout.prometheus_url":   s.Rollout.PrometheusURL,
		"rollout.alertmanager_url": s.Rollout.AlertmanagerURL,
		"vault.address":            s.Vault.Address,
	}
	for path, address := range addresses {
		if err := spec.CheckURL(address); address != "" && err != nil {
			doc.Refuse(path, "%s %v", path, err)
		}
	}
	refs := map[string]string{
		"audit.hmac_key_ref":          s.Audit.HMACKeyRef,
		"passwords.key_ref":           s.Passwords.KeyRef,
		"vault.token_ref":             s.Vault.TokenRef,
		"vault.approle.secret_id_ref": s.Vault.AppRole.SecretIDRef,
	}
	for path, ref := range refs {
		if err := secrets.CheckRef(ref); ref != "" && err != nil {
			doc.Refuse(path, "%s: %v", path, err)
		} else if strings.HasPrefix(path, "vault.") && strings.HasPrefix(ref, "vault:") {
			doc.Refuse(path, "%s opens Vault, so it cannot be kept there", path)
		}
	}
	if (s.Vault.AppRole.RoleID == "") != (s.Vault.AppRole.SecretIDRef == "") {
		doc.Refuse("vault.approle", "vault.approle needs role_id and secret_id_ref")
	}
	logins := map[string]web.Login{"rollout.prometheus_auth": s.Rollout.PrometheusAuth, "rollout.alertmanager_auth": s.Rollout.AlertmanagerAuth}
	for path, login := range logins {
		if err := login.Check(); err != nil {
			doc.Refuse(path, "%s: %v", path, err)
		}
	}
	if s.Retention.Versions < 2 {
		doc.Refuse("retention.versions", "retention.versions must be 2 or more, so that there is one to go back to")
	}
	if s.Callbacks.Timeout == 0 || s.Callbacks.MaxRetries < 0 {
		doc.Refuse("callbacks", "callbacks need a timeout above 0s, and max_retries of 0 or more")
	}
	s.Artifacts.Check(doc, "artifacts")
	s.Governance.Check(doc, "governance")
	s.Auth.Check(doc, "auth")
	s.RBAC.Check(doc, "rbac")
	s.Server.check(doc)
}
