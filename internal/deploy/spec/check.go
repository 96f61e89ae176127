package spec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/strict"
)

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`) })

// IsName reports whether text may be an id, an application or an environment.
func IsName(text string) bool { return namePattern().MatchString(text) }

func checkName(doc *strict.Doc, path, name string) {
	if name == "" {
		doc.Refuse(path, "%s is required", path)
	} else if !IsName(name) {
		doc.Refuse(path, "%s must be up to 128 letters, digits and ._:- and start with a letter or digit, unlike %q", path, name)
	}
}

func checkAPIVersion(doc *strict.Doc, given string) {
	if given != apiVersion {
		doc.Refuse("apiVersion", "apiVersion must be %s", apiVersion)
	}
}

// CheckURL returns an error unless text is an HTTP address that holds no password.
func CheckURL(text string) error {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Host == "" || !slices.Contains([]string{"http", "https"}, address.Scheme):
		return errors.New("must be an http:// or https:// address")
	case address.User != nil:
		return errors.New("must hold no user or password, since it is stored and shown")
	}
	return nil
}

func (d *descriptor) check(doc *strict.Doc) {
	checkAPIVersion(doc, d.APIVersion)
	if d.ID != "" {
		checkName(doc, "id", d.ID)
	}
	checkName(doc, "application", d.Application)
	checkName(doc, "environment", d.Environment)
	d.Artifact.check(doc)
	for i, id := range d.After {
		path := fmt.Sprintf("after[%d]", i)
		checkName(doc, path, id)
		if id == d.ID && id != "" {
			doc.Refuse(path, "a deploy cannot come after itself")
		}
	}
	for i, probe := range d.PostTest.HTTP {
		probe.check(doc, fmt.Sprintf("postTest.http[%d]", i))
	}
	d.Schedule.check(doc, d.ID)
	for name := range d.Steps {
		if name != "post-test" {
			doc.Refuse("steps."+name, "the step %q is not supported by fixpoint: only post-test can be switched", name)
		}
	}
}

func (a Artifact) check(doc *strict.Doc) {
	if a.Type == "" {
		doc.Refuse("artifact.type", "artifact.type is required, and must be ansible")
	} else if a.Type != "ansible" {
		doc.Refuse("artifact.type", "the artifact type %q is not supported by fixpoint: only ansible is", a.Type)
	}
	checkName(doc, "artifact.name", a.Name)
	if a.Source == "" {
		doc.Refuse("artifact.source", "artifact.source is required")
	} else if a.IsGit() {
		if err := checkRepository(a.Source, a.Revision); err != nil {
			doc.Refuse("artifact.source", "%v", err)
		}
	} else if scheme, _, isURL := strings.Cut(a.Source, "://"); isURL && scheme != "file" {
		if err := CheckURL(a.Source); err != nil {
			doc.Refuse("artifact.source", "artifact.source, which starts with %s://, %v", scheme, err)
		}
	}
	sum, err := hex.DecodeString(a.SHA256)
	isHash := err == nil && len(sum) == 32
	if a.SHA256 != "" && !isHash {
		doc.Refuse("artifact.sha256", "artifact.sha256 must be 64 hexadecimal digits")
	}
}

// checkRepository keeps out what git would take for an option or a helper program, and passwords.
func checkRepository(source, revision string) error {
	source = strings.TrimPrefix(source, "git+")
	if strings.HasPrefix(source, "-") || strings.Contains(source, "::") && !strings.Contains(source, "://") {
		return errors.New("artifact.source is no address of a git repository")
	}
	if strings.HasPrefix(revision, "-") || strings.ContainsAny(revision, ": \t\n*") {
		return errors.New("artifact.revision must be a branch, a tag or a commit")
	}
	if !strings.Contains(source, "://") {
		return nil
	}
	address, err := url.Parse(source)
	if err != nil || !slices.Contains([]string{"http", "https", "ssh", "git", "file"}, address.Scheme) {
		return errors.New("a git repository is reached by https, http, ssh, git or file")
	}
	if _, hasPassword := address.User.Password(); hasPassword || address.User != nil && address.Scheme != "ssh" {
		return errors.New("artifact.source must hold no user or password, since it is stored and shown: see artifacts.sources in fixpoint.yml")
	}
	return nil
}

func (p Probe) check(doc *strict.Doc, path string) {
	if err := CheckTemplate(p.URL); err != nil {
		doc.Refuse(path+".url", "%s.url %v", path, err)
	}
	isStatus := p.ExpectStatus >= 100 && p.ExpectStatus <= 599
	if p.ExpectStatus != 0 && !isStatus {
		doc.Refuse(path+".expectStatus", "expectStatus must be between 100 and 599")
	}
}

// Matcher returns the export's pattern, for whole values.
func (e Export) Matcher() (*regexp.Regexp, error) {
	if _, err := regexp.Compile(e.Pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(`\A(?:` + e.Pattern + `)\z`)
}

// HasPlacement reports whether the job says where it goes.
func (j *Job) HasPlacement() bool { return len(j.Targets)+len(j.TargetsFrom) > 0 || j.Inventory != nil }

// check looks at the joined files. missing is the environment's path, if there was no such file.
func (j *Job) check(m *strict.Mistakes, missing string) {
	switch {
	case !j.HasPlacement() && missing != "":
		m.At(j.Pos("deploy"), "there are no targets: the descriptor names none, and %s does not exist", missing)
	case !j.HasPlacement():
		m.At(j.Pos("deploy"), "there are no targets or inventory in the descriptor or the environment")
	case j.Inventory != nil && len(j.Targets)+len(j.TargetsFrom) > 0:
		m.At(j.Pos("inventory"), "an inventory stands in place of targets: give one or the other")
	}
	for _, target := range j.Targets {
		if err := target.Check(); err != nil {
			m.At(j.Pos("targets."+target.ID()), "%v", err)
		}
		if name := target.BecomePasswordSecret; name != "" && j.Secrets[name] == "" {
			m.At(j.Pos("targets."+target.ID()), "the become_password_secret of %s must be the name of an entry in secrets", target.ID())
		}
	}
	for name, ref := range j.Secrets {
		if name == "" {
			m.At(j.Pos("secrets."), "a secret needs a name")
		} else if err := secrets.CheckRef(ref); err != nil {
			m.At(j.Pos("secrets."+name), "the secret %s: %v", name, err)
		}
	}
	j.ParseParams(m)
	j.checkImports(m)
	j.checkPool(m)
	for name, export := range j.Exports {
		pos := j.Pos("exports." + name)
		if key, ok := strings.CutPrefix(export.From, "deploy."); !ok || key == "" {
			m.At(pos, "the export %s needs from: deploy.KEY, where KEY is set with set_stats", name)
		}
		if _, err := export.Matcher(); err != nil {
			m.At(pos, "the pattern of the export %s: %v", name, err)
		}
		if !slices.Contains([]string{"", "string", "targets"}, export.Format) {
			m.At(pos, "the format of the export %s must be string or targets", name)
		} else if export.Format != "targets" && export.Pattern == "" {
			m.At(pos, "the export %s is a string, so it needs a pattern", name)
		}
	}
}

func (j *Job) checkImports(m *strict.Mistakes) {
	for name, source := range j.Imports {
		pos := j.Pos("imports." + name)
		kinds := []bool{source.Deployment != "", source.Current != nil, source.Terraform != ""}
		if len(slices.DeleteFunc(kinds, func(set bool) bool { return !set })) != 1 {
			m.At(pos, "the import %s needs exactly one of deployment, current and terraform", name)
		} else if source.Current != nil && !IsName(source.Current.Application) {
			m.At(pos, "the import %s needs current.application", name)
		}
	}
	checkFrom := func(path string, from From) {
		if _, ok := j.Imports[from.Import]; !ok {
			m.At(j.Pos(path), "%s names the import %q, which imports does not have", path, from.Import)
		} else if from.Export == "" {
			m.At(j.Pos(path), "%s needs an export", path)
		}
	}
	for i, from := range j.TargetsFrom {
		checkFrom(fmt.Sprintf("targetsFrom[%d]", i), from)
	}
	for _, name := range slices.Sorted(maps.Keys(j.ParamsFrom)) {
		path := "paramsFrom." + name
		checkFrom(path, j.ParamsFrom[name])
		if _, set := j.Params[name]; set {
			m.At(j.Pos(path), "the param %s is both set (%s) and imported", name, j.Pos("params."+name))
		} else if err := checkParamName(name); err != nil {
			m.At(j.Pos(path), "%v", err)
		}
	}
}

func (j *Job) checkImportsAreAwaited(m *strict.Mistakes) {
	for name, source := range j.Imports {
		if source.Deployment != "" && !slices.Contains(j.After, source.Deployment) {
			m.At(j.Pos("imports."+name), "the import %s reads %s, so after must list that", name, source.Deployment)
		}
	}
}

// CanBeFetched reports whether an artifact is written well enough to look at its content.
func (a Artifact) CanBeFetched() bool {
	validSource := filepath.IsAbs(a.Source) || a.Source == Uploaded || CheckURL(a.Source) == nil
	if a.IsGit() {
		validSource = checkRepository(a.Source, a.Revision) == nil
	}
	validHash := a.SHA256 == "" || len(a.SHA256) == 64
	return a.Type == "ansible" && validSource && validHash
}
