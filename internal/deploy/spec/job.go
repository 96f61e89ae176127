// Package spec reads and checks deploy descriptors, environment files and composed releases, in
// the formats of the manent deployer.
package spec

import (
	"cmp"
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
}

// Label is the version or, without one, the start of the hash.
func (a Artifact) Label() string { return cmp.Or(a.Version, a.SHA256[:min(len(a.SHA256), 12)]) }

// A Target is a host.
type Target struct {
	Host   string            `json:"host"`
	Port   int               `json:"port,omitempty"`
	User   string            `json:"user,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Hosts returns the targets' names.
func Hosts(targets []Target) []string {
	hosts := make([]string, len(targets))
	for i, target := range targets {
		hosts[i] = target.Host
	}
	return hosts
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
