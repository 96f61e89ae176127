package spec

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/deploy/strict"
)

// Uploaded is the source of an artifact that was sent to the server, and is known by its hash.
const Uploaded = "upload:"

// Sent is files that came over the network. With them, a loader reads only environments from the disk.
type Sent struct {
	Main  string            `json:"main"`  // the descriptor or release
	Files map[string]string `json:"files"` // by name; a release's members under the names that it gives them
	// Uploads has the hash of what was sent in place of a file's artifact.source.
	Uploads map[string]string `json:"uploads,omitempty"`
}

func (l *Loader) read(path string) ([]byte, error) {
	if l.Sent == nil {
		return strict.ReadFile(l.abs(path))
	}
	text, ok := l.Sent.Files[path]
	if !ok {
		return nil, fmt.Errorf("%s was not sent: give a member's content as descriptor", path)
	}
	return []byte(text), nil
}

// takeUpload makes an upload the artifact's source, if there was one or the descriptor has only a hash.
func (s *Sent) takeUpload(doc *strict.Doc, a *Artifact) {
	if s == nil {
		return
	}
	switch sum := s.Uploads[doc.File]; {
	case sum != "" && a.SHA256 != "" && !strings.EqualFold(sum, a.SHA256):
		doc.Refuse("artifact.sha256", "wrong checksum: %s has the sha256 %s, not %s", a.Source, sum, a.SHA256)
	case sum != "":
		a.Source, a.SHA256, a.Revision = Uploaded, sum, ""
	case a.Source == "" && a.SHA256 != "":
		a.Source = Uploaded
	}
}

// checkSealed refuses what only the server's own files may name. It comes before any of that is looked at.
func (d *descriptor) checkSealed(doc *strict.Doc) (ok bool) {
	paths := []string{"secrets", "deploy.targets", "deploy.targetsFrom", "deploy.inventory", "deploy.limit", "rollout.health.metrics", "rollout.health.alerts"}
	paths = append(paths, "rollout.approvalsBetween") // under `when: rollout`, it would move the approval behind the first wave
	for name, source := range d.Imports {
		if source.Terraform != "" {
			paths = append(paths, "imports."+name+".terraform")
		}
	}
	for path, names := range map[string][]string{"deploy.params.": slices.Collect(maps.Keys(d.Deploy.Params)), "deploy.paramsFrom.": slices.Collect(maps.Keys(d.Deploy.ParamsFrom))} {
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !namesSecret(name) }) {
			paths = append(paths, path+name)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !doc.Has(path) })
	for _, path := range paths {
		doc.Refuse(path, "a descriptor that is sent to the server may not have %s: that belongs in the environment", path)
	}
	return len(paths) == 0
}

// Confined marks a job whose artifact came from someone who may not run code on the worker.
type Confined struct {
	// Reach is the addresses, as HOST:PORT, of the targets that the environment has written out.
	Reach   []string `json:"reach,omitempty"`
	Written []string `json:"written,omitempty"` // their hosts, also behind a jump host
}

// Confine must be called before imports or an inventory have added targets, since an artifact can choose those.
func (j *Job) Confine() {
	j.Confined = &Confined{}
	for _, target := range j.Targets {
		port := "22"
		if target.Port != 0 {
			port = strconv.Itoa(target.Port)
		}
		address := net.JoinHostPort(target.Host, port)
		if first, _, _ := strings.Cut(target.Jump, ","); first != "" {
			address = first[strings.LastIndex(first, "@")+1:]
			if !strings.Contains(address, ":") {
				address += ":22"
			}
		} else if target.IsLocal() {
			continue
		}
		j.Confined.Reach = append(j.Confined.Reach, address)
		j.Confined.Written = append(j.Confined.Written, target.Host)
	}
}

// IsLocal reports whether the target is the worker itself, without SSH.
func (t Target) IsLocal() bool { return t.Host == "localhost" && t.Port == 0 && t.User+t.Jump == "" }

// inherit confines the job if one that it takes code or params from was confined.
func (j *Job) inherit(from *Job) {
	if from.Confined != nil {
		j.Confine()
	}
}
