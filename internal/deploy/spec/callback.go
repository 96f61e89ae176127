package spec

import (
	"slices"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/web"
)

const maxCallbacks = 5

// A Callback is an address that is told how a deploy goes.
type Callback struct {
	URL    string       `json:"url"`
	Events []string     `json:"events,omitempty"` // all if empty
	Auth   CallbackAuth `json:"auth,omitzero"`
}

// CallbackAuth names the secret with which a callback is sent or signed.
type CallbackAuth struct {
	web.Scheme
	Secret string `json:"secret"`
}

// The kinds of event that a callback may ask for.
const (
	StepEvents       = "step"
	DeploymentEvents = "deployment"
)

// Wants reports whether the callback takes a kind of event.
func (c Callback) Wants(kind string) bool {
	return len(c.Events) == 0 || slices.Contains(c.Events, kind)
}

func (j *Job) callback(address string) *Callback {
	if i := slices.IndexFunc(j.Callbacks, func(c Callback) bool { return c.URL == address }); i >= 0 {
		return &j.Callbacks[i]
	}
	return nil
}

func (c Callback) check(doc *strict.Doc, path string) {
	if err := CheckURL(c.URL); err != nil {
		doc.Refuse(path+".url", "%s.url %v", path, err)
	}
	for _, kind := range c.Events {
		if kind != StepEvents && kind != DeploymentEvents {
			doc.Refuse(path+".events", "events may list step and deployment, but not %q", kind)
		}
	}
	if !doc.Has(path + ".auth") {
		return
	}
	if err := c.Auth.Check("hmac"); err != nil {
		doc.Refuse(path+".auth", "%s.auth: %v", path, err)
	} else if c.Auth.Secret == "" {
		doc.Refuse(path+".auth", "%s.auth needs the name of a secret", path)
	}
}
