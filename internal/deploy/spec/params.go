package spec

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/strict"
)

// Params say how the playbook is run. Secrets are given by name.
type Params struct {
	Playbook, RollbackPlaybook        string
	SSHKeySecret, VaultPasswordSecret string
	BecomePasswordSecret              string
	IgnoredSettings                   []string // keys of the artifact's ansible.cfg
	Become, Galaxy, Marker            bool
	Forks                             int
	Tags, SkipTags                    []string
	Timeout                           time.Duration
	MarkerDir                         string
	Vars, ImportedVars, SecretVars    map[string]string
}

func checkParamName(name string) error {
	known := []string{"playbook", "rollback_playbook", "ssh_key_secret", "vault_password_secret", "become", "forks",
		"tags", "skip_tags", "timeout", "galaxy", "release_marker", "release_marker_dir", "become_password_secret", "ignore_settings"}
	kind, variable, dotted := strings.Cut(name, ".")
	switch {
	case slices.Contains(known, name):
		return nil
	case !dotted || !slices.Contains([]string{"var", "secret_var"}, kind):
		if hint := fault.DidYouMean(name, known); hint != "" {
			return fmt.Errorf("unknown param %s (%s)", name, hint)
		}
		return fmt.Errorf("unknown param %s (a variable is written var.NAME)", name)
	case strings.HasPrefix(variable, "manent_") || strings.HasPrefix(variable, "ansible_"):
		return fmt.Errorf("the param %s: a variable may not start with manent_ or ansible_", name)
	case value.CheckName(variable) != nil:
		return fmt.Errorf("the param %s: %q is no variable name", name, variable)
	}
	return nil
}

// ParseParams reads the job's params.
func (j *Job) ParseParams(m *strict.Mistakes) Params {
	p := Params{Playbook: "site.yml", Timeout: time.Hour, MarkerDir: "/var/lib/manent/releases",
		Vars: map[string]string{}, ImportedVars: map[string]string{}, SecretVars: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(j.Params)) {
		if err := checkParamName(name); err != nil {
			m.At(j.Pos("params."+name), "%v", err)
		} else if err := p.set(j, name, j.Params[name]); err != nil {
			m.At(j.Pos("params."+name), "the param %s %v", name, err)
		}
	}
	return p
}

// SecretNames returns the secrets that a run of the job needs.
func (j *Job) SecretNames() []string {
	var names []string
	for param, name := range j.Params {
		if namesSecret(param) {
			names = append(names, name)
		}
	}
	for _, target := range j.Targets {
		names = append(names, target.BecomePasswordSecret)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return j.Secrets[name] == "" })
}

func namesSecret(param string) bool {
	kind, _, _ := strings.Cut(param, ".")
	return kind == "secret_var" || strings.HasSuffix(kind, "_secret")
}

func (p *Params) set(j *Job, name, text string) (err error) {
	flag := func() bool {
		b, ok := value.Bool(text)
		if !ok {
			err = errors.New("must be true or false")
		}
		return b
	}
	secret := func() string {
		if _, ok := j.Secrets[text]; !ok {
			err = errors.New("must be the name of an entry in secrets") // the text could be the secret itself
		}
		return text
	}
	playbook := func() string {
		if !filepath.IsLocal(text) {
			err = errors.New("must be a path inside the artifact")
		}
		return text
	}
	tags := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for i := range tags {
		tags[i] = strings.TrimSpace(tags[i])
	}
	switch kind, variable, _ := strings.Cut(name, "."); kind {
	case "playbook":
		p.Playbook = playbook()
	case "rollback_playbook":
		p.RollbackPlaybook = playbook()
	case "ssh_key_secret":
		p.SSHKeySecret = secret()
	case "vault_password_secret":
		p.VaultPasswordSecret = secret()
	case "become_password_secret":
		p.BecomePasswordSecret = secret()
	case "ignore_settings":
		p.IgnoredSettings = tags
	case "become":
		p.Become = flag()
	case "release_marker":
		p.Marker = flag()
	case "tags":
		p.Tags = tags
	case "skip_tags":
		p.SkipTags = tags
	case "forks":
		p.Forks, _ = strconv.Atoi(text)
		if p.Forks < 1 || p.Forks > 500 {
			err = errors.New("must be between 1 and 500")
		}
	case "timeout":
		p.Timeout, _ = time.ParseDuration(text)
		if p.Timeout <= 0 {
			err = errors.New("must be a length of time such as 30m")
		}
	case "galaxy":
		p.Galaxy = text == "install"
		if !p.Galaxy {
			err = errors.New("must be install, or left out")
		}
	case "release_marker_dir":
		p.MarkerDir = text
		if !path.IsAbs(text) {
			err = errors.New("must be an absolute path")
		}
	case "secret_var":
		p.SecretVars[variable] = secret()
		if _, both := j.Params["var."+variable]; both {
			err = fmt.Errorf("sets the same variable as var.%s", variable)
		}
	case "var":
		if slices.Contains(j.Imported, name) {
			p.ImportedVars[variable] = text
		} else {
			p.Vars[variable] = text
		}
	}
	return err
}
