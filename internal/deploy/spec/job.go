// Package spec reads and checks deploy descriptors, environment files and composed releases, in
// the formats of the manent deployer.
package spec

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/deploy/strict"
)

// A Job is a descriptor joined with its environment. It is stored as JSON: keep the names.
type Job struct {
	ID             string            `json:"id"`
	Application    string            `json:"application"`
	Environment    string            `json:"environment"`
	Artifact       Artifact          `json:"artifact"`
	Secrets        map[string]string `json:"secrets,omitempty"` // references, by name
	Targets        []Target          `json:"targets,omitempty"`
	Inventory      *Inventory        `json:"inventory,omitempty"` // it gives the targets, once it is read
	Params         map[string]string `json:"params,omitempty"`
	Imported       []string          `json:"imported,omitempty"` // the params that came from imports
	TargetsFrom    []From            `json:"targetsFrom,omitempty"`
	ParamsFrom     map[string]From   `json:"paramsFrom,omitempty"`
	Imports        map[string]Import `json:"imports,omitempty"`
	Exports        map[string]Export `json:"exports,omitempty"`
	Rollout        *Rollout          `json:"rollout,omitempty"`
	OnFailure      string            `json:"onFailure"`
	PostTest       []Probe           `json:"postTest,omitempty"`
	After          []string          `json:"after,omitempty"`
	AfterTimeout   time.Duration     `json:"afterTimeout"`
	DryRun         bool              `json:"dryRun,omitempty"`
	Plan           bool              `json:"plan,omitempty"`
	FreezeOverride string            `json:"freezeOverride,omitempty"`
	ReplaceNewer   bool              `json:"replaceNewer,omitempty"` // it goes ahead even if it was overtaken
	Repeats        string            `json:"repeats,omitempty"`      // the deployment that a rollback goes back to
	Schedule       Schedule          `json:"schedule,omitzero"`
	Callbacks      []Callback        `json:"callbacks,omitempty"`
	Pool           *Pool             `json:"pool,omitempty"`
	Waits          bool              `json:"waits,omitempty"` // it is a dry run, and has left out an after or a schedule
	Confined       *Confined         `json:"confined,omitempty"`
	// Own is the parts that the descriptor added to its environment. Format 1 of the state lacks it.
	Own *Job `json:"own,omitempty"`

	origins map[string]origin // lost once stored
}

// An origin is where a part of a job was written.
type origin struct {
	doc  *strict.Doc
	path string
}

// Pos returns where a part of the job was written, such as params.playbook or rollout.waves[0].
func (j *Job) Pos(path string) fault.Pos {
	for outer := path; ; outer = strict.Parent(outer) {
		if from, ok := j.origins[outer]; ok {
			return from.doc.Pos(from.path + path[len(outer):])
		} else if outer == "" {
			return fault.Pos{}
		}
	}
}

// An Artifact is a packed project.
type Artifact struct {
	Type    string `json:"type"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Source  string `json:"source"`
	SHA256  string `json:"sha256,omitempty"`
	// Revision is a branch, tag or commit of a git repository, and Commit what that was at the submission.
	Revision string `json:"revision,omitempty"`
	Commit   string `json:"commit,omitempty"`
}

// Label is the version or, without one, the start of the commit or hash.
func (a Artifact) Label() string {
	sum := cmp.Or(a.Commit, a.SHA256)
	return cmp.Or(a.Version, sum[:min(len(sum), 12)])
}

// Same reports whether two artifacts are one release.
func (a Artifact) Same(other Artifact) bool {
	return a.Name == other.Name && a.Version == other.Version && a.SHA256 == other.SHA256
}

// IsGit reports whether the source is a repository.
func (a Artifact) IsGit() bool {
	starts := func(prefix string) bool { return strings.HasPrefix(a.Source, prefix) }
	return a.Revision != "" || strings.HasSuffix(a.Source, ".git") || slices.ContainsFunc([]string{"git+", "git@", "git://", "ssh://"}, starts)
}

// An Inventory is one of Ansible's, in the artifact or else beside the environment.
type Inventory struct {
	Path    string `json:"path"`              // as written
	Outside string `json:"outside,omitempty"` // where it is if the artifact lacks it
	Limit   string `json:"limit,omitempty"`
	// HostsFrom is the newer artifact whose inventory says which hosts there are, when an older one is deployed again.
	HostsFrom *Artifact `json:"hostsFrom,omitempty"`
}

// From names one export of an import.
type From struct {
	Import string `json:"import"`
	Export string `json:"export"`
}

// An Import names exactly one source of exports.
type Import struct {
	Deployment string   `json:"deployment,omitempty"`
	Current    *Current `json:"current,omitempty"`
	Terraform  string   `json:"terraform,omitempty"` // a file of terraform output -json
}

// Current names whichever deployment last succeeded.
type Current struct {
	Application string `json:"application"`
	Environment string `json:"environment,omitempty"`
	Artifact    string `json:"artifact,omitempty"`
}

// An Export offers one output to later deployments.
type Export struct {
	From    string `json:"from"`
	Format  string `json:"format,omitempty"`
	Pattern string `json:"pattern,omitempty"`
}

// A Probe is a request that must be answered with a status.
type Probe struct {
	URL          string `json:"url"`
	ExpectStatus int    `json:"expectStatus,omitempty"`
}

// What a failure does.
const (
	Stop         = "stop"
	RollBackWave = "rollback-wave"
	RollBackAll  = "rollback-all"
	Continue     = "continue" // of a release
	RollBack     = "rollback" // of a release
)
