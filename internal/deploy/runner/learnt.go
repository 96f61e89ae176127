package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/spec"
)

// maxLearnt is the most JSON that is kept of one variable.
const maxLearnt = 1 << 20

// Learnt is what set_fact, register and include_vars have given a host in its batch. Later batches
// read it through hostvars, as later plays would.
type Learnt struct {
	Host  string
	Names []string
	Kept  *Kept // nil where there is no key to encrypt it with
}

// Kept is the part of Learnt that may hold secrets.
type Kept struct {
	Values  map[string]string `json:"values"` // as JSON; one that is too large, or no plain data, is missing
	Secrets []string          `json:"secrets,omitempty"`
}

// Earlier is what the batches of one deployment have learnt.
type Earlier interface {
	// Learnt returns nil for a host whose batch has not succeeded.
	Learnt(ctx context.Context, host string) (*Learnt, error)
	SaveLearnt(ctx context.Context, all []Learnt) error
}

// keepLearnt passes on what a batch that is not the only one has learnt.
func (s *session) keepLearnt(ctx context.Context) error {
	if s.Earlier == nil || len(s.Targets) == len(s.Job.Targets) {
		return nil
	}
	var all []Learnt
	for _, host := range spec.Hosts(s.Targets) {
		learnt := Learnt{Host: host, Kept: &Kept{Values: map[string]string{}}}
		for name, v := range s.run.Project.Vars.Host(host).Given().Named() {
			learnt.Names = append(learnt.Names, name)
			s.keep(learnt.Kept, name, v)
		}
		if len(learnt.Names) > 0 {
			all = append(all, learnt)
		}
	}
	if len(all) == 0 {
		return nil
	}
	return insist(ctx, func() error { return s.Earlier.SaveLearnt(ctx, all) })
}

func (s *session) keep(kept *Kept, name string, v value.Value) {
	if sealed, ok := v.(*value.Encrypted); ok {
		text, err := sealed.Open()
		if err != nil {
			return
		}
		v = text
	}
	if !isPlain(v) {
		return
	}
	text, err := value.JSONStyle{ASCII: true}.Encode(v)
	if err != nil || len(text) > maxLearnt {
		return
	}
	kept.Values[name] = text
	for _, part := range secret.Texts(v) {
		if s.hidden.Values().In(part) {
			kept.Secrets = append(kept.Secrets, part)
		}
	}
}

// isPlain reports whether JSON gives v back.
func isPlain(v value.Value) bool {
	isOther := func(item value.Value) bool { return !isPlain(item) }
	switch v := v.(type) {
	case nil, bool, int, float64, string:
		return true
	case value.Tuple:
		return !slices.ContainsFunc(v, isOther)
	case *value.List:
		return !slices.ContainsFunc(v.Items(), isOther)
	case *value.Dict:
		for key, item := range v.All() {
			if _, isText := key.(string); !isText || isOther(item) {
				return false
			}
		}
		return true
	}
	return false
}

// learntByOthers returns what gives hostvars the variables of a host whose batch has ended.
func (s *session) learntByOthers(ctx context.Context, others []string) func(string) (*value.Dict, error) {
	isOther := setOf(others)
	return func(host string) (*value.Dict, error) {
		if s.Earlier == nil || !isOther[host] {
			return nil, nil
		}
		var learnt *Learnt
		err := insist(ctx, func() (err error) {
			learnt, err = s.Earlier.Learnt(ctx, host)
			return err
		})
		if err != nil {
			return nil, s.fail(err)
		} else if learnt == nil {
			return nil, nil
		}
		if learnt.Kept != nil {
			s.hidden.Values().Add(learnt.Kept.Secrets...)
		}
		vars := value.NewDict()
		for _, name := range learnt.Names {
			vars.Set(name, s.revive(learnt, name))
		}
		return vars, nil
	}
}

// revive returns a variable's value, or one that fails the batch when it is read. Left undefined, it could be given a default in silence.
func (s *session) revive(learnt *Learnt, name string) value.Value {
	why := errors.New("it may hold a secret, and is not stored in the clear. Set passwords.key_ref in fixpoint.yml on every worker")
	if learnt.Kept != nil {
		v, err := value.ParseJSON(learnt.Kept.Values[name])
		if err == nil {
			return v
		}
		why = fmt.Errorf("it is no plain data, or has more than %d MiB. Put both hosts in one batch", maxLearnt>>20)
	}
	if s.Job.Plan {
		return value.Unknown{Task: "the batch of " + learnt.Host}
	}
	return &value.Encrypted{Open: func() (string, error) {
		return "", s.fail(fmt.Errorf("%s of %s was set in another batch, and cannot be read here: %w", name, learnt.Host, why))
	}}
}
