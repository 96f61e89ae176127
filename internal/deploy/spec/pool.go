package spec

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/strict"
)

// A Pool is the load balancer that each batch is taken out of.
type Pool struct {
	Provider       string        `json:"provider"`
	Member         string        `json:"member,omitempty"`
	DrainTimeout   time.Duration `json:"drain_timeout,omitempty"`
	RestoreTimeout time.Duration `json:"restore_timeout,omitempty"`
	PollInterval   time.Duration `json:"poll_interval,omitempty"`
	MinHealthy     string        `json:"min_healthy,omitempty"`
	OnTimeout      string        `json:"on_timeout,omitempty"`
	Settings       PoolSettings  `json:"settings"`
}

// The providers of a pool.
const (
	HAProxy    = "haproxy"
	HealthFlag = "health-flag"
)

// PoolSettings say how the balancer is reached. Lists are joined with commas.
type PoolSettings struct {
	Backend           string `json:"backend,omitempty"`
	DataplaneURLs     string `json:"dataplane_urls,omitempty"`
	RuntimeAddresses  string `json:"runtime_addresses,omitempty"` // of HAProxy's own sockets
	CredentialsSecret string `json:"credentials_secret,omitempty"`
	APIVersion        string `json:"api_version,omitempty"`
	CAFile            string `json:"ca_file,omitempty"`
	AllowHTTP         bool   `json:"allow_http,omitempty"`

	Mode          string         `json:"mode,omitempty"`
	DrainURL      string         `json:"drain_url,omitempty"`
	DrainMethod   string         `json:"drain_method,omitempty"`
	RestoreMethod string         `json:"restore_method,omitempty"`
	TokenSecret   string         `json:"token_secret,omitempty"`
	HealthURL     string         `json:"health_url,omitempty"`
	DrainDelay    *time.Duration `json:"drain_delay,omitempty"`
}

// List splits a setting at its commas.
func List(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// Minimum returns how many of a pool's members must stay in service, or -1 if min_healthy is not
// valid. A percentage is rounded up.
func (p *Pool) Minimum(members int) int {
	text, percent := strings.CutSuffix(cmp.Or(p.MinHealthy, "1"), "%")
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case err != nil, n < 0, percent && n > 100:
		return -1
	case percent:
		return (members*n + 99) / 100
	}
	return n
}

func (j *Job) checkPool(m *strict.Mistakes) {
	p := j.Pool
	if p == nil {
		return
	}
	if j.Rollout == nil {
		m.At(j.Pos("pool"), "a pool needs a rollout: without batches, every target would be drained at once")
	}
	if p.Minimum(1) < 0 {
		m.At(j.Pos("pool.min_healthy"), "min_healthy must be a count, or 0%% to 100%%")
	}
	if !slices.Contains([]string{"", "proceed", "fail"}, p.OnTimeout) {
		m.At(j.Pos("pool.on_timeout"), "on_timeout must be proceed or fail")
	}
	if name := cmp.Or(p.Settings.CredentialsSecret, p.Settings.TokenSecret); name != "" && j.Secrets[name] == "" {
		m.At(j.Pos("pool.settings"), "the pool's secret must be the name of an entry in secrets")
	}
	var err error
	switch p.Provider {
	case HAProxy:
		err = p.Settings.checkHAProxy()
	case HealthFlag:
		err = p.Settings.checkHealthFlag()
		if p.MinHealthy != "" {
			m.At(j.Pos("pool.min_healthy"), "health-flag does not know the other members, so it cannot keep min_healthy")
		}
	default:
		m.At(j.Pos("pool.provider"), "the provider %q is not supported by fixpoint: only haproxy and health-flag are", p.Provider)
	}
	if err != nil {
		m.At(j.Pos("pool.settings"), "%v", err)
	}
}

func (s PoolSettings) checkHAProxy() error {
	switch {
	case !IsName(s.Backend):
		return errors.New("haproxy needs the name of a backend")
	case (len(List(s.DataplaneURLs)) == 0) == (len(List(s.RuntimeAddresses)) == 0):
		return errors.New("haproxy needs either dataplane_urls or runtime_addresses")
	case !slices.Contains([]string{"", "v2", "v3"}, s.APIVersion):
		return errors.New("api_version must be v2 or v3")
	}
	for _, address := range List(s.DataplaneURLs) {
		if err := CheckURL(address); err != nil {
			return fmt.Errorf("each of dataplane_urls %w", err)
		} else if strings.HasPrefix(address, "http:") && !s.AllowHTTP {
			return errors.New("an http:// address in dataplane_urls needs allow_http")
		}
	}
	for _, address := range List(s.RuntimeAddresses) {
		if _, _, err := net.SplitHostPort(address); err != nil && !filepath.IsAbs(address) {
			return fmt.Errorf("%q in runtime_addresses is neither HOST:PORT nor the absolute path of a socket", address)
		}
	}
	return nil
}

func (s PoolSettings) checkHealthFlag() error {
	if s.Mode != "" && s.Mode != "http" {
		return fmt.Errorf("the mode %q is not supported by fixpoint: only http is", s.Mode)
	}
	if err := CheckTemplate(s.DrainURL); err != nil {
		return fmt.Errorf("drain_url %w", err)
	}
	if err := CheckTemplate(s.HealthURL); err != nil {
		return fmt.Errorf("health_url %w", err)
	}
	return nil
}
