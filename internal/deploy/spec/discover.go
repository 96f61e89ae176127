package spec

import (
	"path/filepath"
	"regexp"
	"strings"

	"fixpoint/internal/deploy/strict"
)

// Places returns the application, environment and artifact of each environment's file. A name that the path does not hold is "".
func (l *Loader) Places() (places [][3]string) {
	parts := []string{"application", "environment", "artifact"}
	glob := l.abs(l.Environments)
	pattern := regexp.QuoteMeta(glob)
	for _, part := range parts {
		glob = strings.ReplaceAll(glob, "{"+part+"}", "*")
		pattern = strings.ReplaceAll(pattern, `\{`+part+`\}`, "(?P<"+part+">[^/]+)")
	}
	names := regexp.MustCompile("^" + pattern + "$")
	paths, _ := filepath.Glob(glob) // a template that is no pattern matches nothing
	for _, path := range paths {
		var place [3]string
		match := names.FindStringSubmatch(path)
		for i, part := range parts {
			if at := names.SubexpIndex(part); at >= 0 && match != nil {
				place[i] = match[at]
			}
		}
		if IsName(place[0]) && IsName(place[1]) {
			places = append(places, place)
		}
	}
	return places
}

// outline is as much of a descriptor or a release as says what else it needs.
type outline struct {
	APIVersion  string   `json:"apiVersion"`
	Application string   `json:"application"`
	Artifact    Artifact `json:"artifact"`
	Deploys     []struct {
		File string `json:"file"`
	} `json:"deploys"`
}

func outlineOf(text []byte) (o outline) {
	strict.Parse(text, "", &o, &strict.Mistakes{}) // loading it reports those
	return o
}

// ArtifactsIn returns what the descriptors in a folder name for an application.
func ArtifactsIn(dir, application string) (artifacts []Artifact) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.y*ml"))
	for _, path := range paths {
		text, _ := strict.ReadFile(path) // what cannot be read names nothing
		if o := outlineOf(text); o.APIVersion == apiVersion && o.Application == application {
			artifacts = append(artifacts, o.Artifact)
		}
	}
	return artifacts
}

// Gather reads a descriptor, or a release and its members, to be sent. It also returns, by file, the artifacts that are on this machine.
func (l *Loader) Gather(path string) (*Sent, map[string]Artifact, error) {
	sent, local := &Sent{Main: path, Files: map[string]string{}, Uploads: map[string]string{}}, map[string]Artifact{}
	add := func(name, at string) (outline, error) {
		text, err := strict.ReadFile(at)
		sent.Files[name] = string(text)
		o := outlineOf(text)
		o.Artifact.Source, o.Artifact.SHA256 = l.source(at, o.Artifact), ""
		if filepath.IsAbs(strings.TrimPrefix(o.Artifact.Source, "git+")) {
			local[name] = o.Artifact
		}
		return o, err
	}
	main, err := add(path, l.abs(path))
	for i := 0; i < len(main.Deploys) && err == nil; i++ {
		if file := main.Deploys[i].File; file != "" {
			_, err = add(file, l.beside(path, file))
		}
	}
	return sent, local, err
}
