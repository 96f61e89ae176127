package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"fixpoint/internal/deploy/strict"
)

// A Target is a host.
type Target struct {
	Host                 string            `json:"host"`           // its address
	Name                 string            `json:"name,omitempty"` // in the inventory, if that differs
	Port                 int               `json:"port,omitempty"`
	User                 string            `json:"user,omitempty"`
	Labels               map[string]string `json:"labels,omitempty"`
	Groups               []string          `json:"groups,omitempty"`
	Vars                 strict.YAML       `json:"vars,omitempty"`
	BecomePasswordSecret string            `json:"become_password_secret,omitempty"`
	Jump                 string            `json:"jump,omitempty"` // as ssh's -J
}

// ID is the target's name in the inventory.
func (t Target) ID() string { return cmp.Or(t.Name, t.Host) }

// Hosts returns the targets' names.
func Hosts(targets []Target) []string {
	hosts := make([]string, len(targets))
	for i, target := range targets {
		hosts[i] = target.ID()
	}
	return hosts
}

const (
	hostSyntax = `[A-Za-z0-9_][A-Za-z0-9._-]{0,252}`
	hopSyntax  = `([A-Za-z0-9_][A-Za-z0-9._-]*@)?` + hostSyntax + `(:[0-9]{1,5})?`
)

var (
	hostPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + hostSyntax + `$`) })
	userPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z0-9_][A-Za-z0-9._@\\$-]*)?$`) })
	jumpPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + hopSyntax + `(,` + hopSyntax + `)*$`) })
	placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(host|name|port|label\.[^{}]+)\}`) })
)

// Check returns what is wrong with a target. Its names reach command lines and addresses.
func (t Target) Check() error {
	switch {
	case t.Host == "":
		return errors.New("a target needs a host")
	case strings.Contains(t.Host, ":"):
		return fmt.Errorf("the host %q has a colon: give the port as port", t.Host)
	case !hostPattern().MatchString(t.Host):
		return fmt.Errorf("%q is no host name or IPv4 address", t.Host)
	case !hostPattern().MatchString(t.ID()):
		return fmt.Errorf("the name %q may have only letters, digits and ._-", t.Name)
	case t.Port < 0 || t.Port > 65535:
		return fmt.Errorf("the port of %s must be between 1 and 65535", t.ID())
	case !userPattern().MatchString(t.User):
		return fmt.Errorf("%q is no user name", t.User)
	case t.Jump != "" && !jumpPattern().MatchString(t.Jump):
		return fmt.Errorf("the jump host of %s must be written [USER@]HOST[:PORT], several with commas", t.ID())
	}
	for _, group := range t.Groups {
		if !hostPattern().MatchString(group) {
			return fmt.Errorf("%q is no name for a group", group)
		}
	}
	return nil
}

// Fill puts the target in place of {host}, {name}, {port} and {label.NAME}, passed through escape.
func (t Target) Fill(template string, escape func(string) string) string {
	return placeholders().ReplaceAllStringFunc(template, func(placeholder string) string {
		switch name := strings.Trim(placeholder, "{}"); name {
		case "host":
			return escape(t.Host)
		case "name":
			return escape(t.ID())
		case "port":
			return strconv.Itoa(cmp.Or(t.Port, 22))
		default:
			return escape(t.Labels[strings.TrimPrefix(name, "label.")])
		}
	})
}

// labelsIn returns the labels that a template for Fill reads.
func labelsIn(template string) (labels []string) {
	for _, match := range placeholders().FindAllStringSubmatch(template, -1) {
		if label, ok := strings.CutPrefix(match[1], "label."); ok {
			labels = append(labels, label)
		}
	}
	return labels
}

// CheckTemplate is CheckURL for an address that Fill completes.
func CheckTemplate(template string) error {
	return CheckURL(placeholders().ReplaceAllString(template, "1"))
}

// IsPerTarget reports whether a probe's address depends on the target.
func (p Probe) IsPerTarget() bool { return placeholders().MatchString(p.URL) }

// Labels returns those that the job reads of a target.
func (j *Job) Labels() (labels []string) {
	probes := j.PostTest
	if j.Rollout != nil {
		labels = j.Rollout.Labels()
		probes = append(probes[:len(probes):len(probes)], j.Rollout.Health.Probes...)
	}
	for _, probe := range probes {
		labels = append(labels, labelsIn(probe.URL)...)
	}
	if j.Pool != nil {
		labels = append(labels, labelsIn(j.Pool.Member+j.Pool.Settings.DrainURL+j.Pool.Settings.HealthURL)...)
	}
	return labels
}
