package runner

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/spec"
)

const markerPlay = `
- hosts: "{{ manent_marker.hosts }}"
  gather_facts: false
  tasks:
`

const writeMarker = markerPlay + `
    - name: Make the folder of the release marker
      ansible.builtin.file: {path: "{{ manent_marker.path | dirname }}", state: directory, mode: "0755"}
    - name: Write the release marker
      ansible.builtin.copy: {dest: "{{ manent_marker.path }}", content: "{{ manent_marker.content }}", mode: "0644"}
`

const removeMarker = markerPlay + `
    - name: Remove the release marker
      ansible.builtin.file: {path: "{{ manent_marker.path }}", state: absent}
`

const readMarker = markerPlay + `
    - name: Look for the release marker
      ansible.builtin.stat: {path: "{{ manent_marker.path }}", get_checksum: false}
      register: manent_marker_file
    - name: Read the release marker
      ansible.builtin.slurp: {src: "{{ manent_marker.path }}"}
      when: manent_marker_file.stat.exists
      register: manent_marker_read
`

// A Marker is what a host says that it has.
type Marker struct {
	Version    string `json:"version"`
	Deployment string `json:"deployment"`
	SHA256     string `json:"sha256"`
}

func (s *session) markerVars() *value.Dict {
	installed := s.Job
	if s.Undo && s.Previous != nil {
		installed = s.Previous
	}
	content, _ := json.Marshal(Marker{Version: installed.Artifact.Version, Deployment: installed.ID, SHA256: installed.Artifact.SHA256}) // only strings
	return value.NewDict("hosts", value.ListOf(spec.Hosts(s.Targets)), "content", string(content)+"\n",
		"path", path.Join(s.params.MarkerDir, s.Job.Application, s.Job.Artifact.Name, s.Job.Environment+".json"))
}

// playOwn runs a playbook of ours on the same connections. It stands beside the project's, so that
// the connection settings in group_vars hold for it too.
func (s *session) playOwn(ctx context.Context, text string) error {
	name := filepath.Join(s.spec.Dir, ".release-marker.yml")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		return err
	}
	s.spec.Config.RunTags, s.spec.Config.SkipTags = nil, nil
	return s.play(ctx, name)
}

func (s *session) writeMarkers(ctx context.Context) error {
	if !s.params.Marker || len(s.result.Idle) == len(s.Targets) {
		return nil
	}
	s.run.Project.Inventory.Exclude(s.result.Idle)
	text, totals := writeMarker, s.result.Hosts
	if s.Undo && s.Previous == nil {
		text = removeMarker
	}
	err := s.playOwn(ctx, text)
	if err == nil {
		s.result.Hosts = totals
	}
	return err
}

// A Reading is one host's marker, or why it has none to show.
type Reading struct {
	Marker  *Marker
	Problem string // empty if the marker is simply missing
}

// markerRead takes a marker from the host's variables. In an event, a secret that happens to be
// part of a deployment's name would have been hidden.
func (s *session) markerRead(host string) (encoded string, found bool) {
	variables := s.run.Project.Vars
	scope, err := variables.Scope(variables.Host(host), nil, nil)
	if err != nil {
		return "", false
	}
	registered, _ := scope.Lookup("manent_marker_read")
	result, _ := registered.(*value.Dict)
	return result.Text("content"), result.Has("content")
}

// ReadMarkers asks each of the request's targets for its marker.
func (r *Runner) ReadMarkers(ctx context.Context, request Request) (map[string]Reading, error) {
	readings := map[string]Reading{}
	result := r.within(ctx, request, func(ctx context.Context, s *session) error {
		err := s.playOwn(ctx, readMarker)
		for _, host := range s.result.Hosts {
			reading := Reading{Problem: host.Failure}
			if encoded, found := s.markerRead(host.Name); found {
				content, _ := base64.StdEncoding.DecodeString(encoded) // what is cut short is no JSON either
				if json.Unmarshal(content, &reading.Marker) != nil || reading.Marker == nil {
					reading = Reading{Problem: "the marker is not a JSON object with version, deployment and sha256"}
				}
			}
			readings[host.Name] = reading
		}
		return err
	})
	if len(readings) == 0 {
		return nil, fmt.Errorf("reading the markers: %s", result.Error)
	}
	return readings, nil
}
