package settings

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/deploy/access"
	"fixpoint/internal/lib/fnmatch"
)

// Callbacks say where callbacks may go, and how they are sent.
type Callbacks struct {
	Timeout      time.Duration `json:"timeout"`
	MaxRetries   int           `json:"max_retries"`
	AllowHTTP    bool          `json:"allow_http"`
	AllowedHosts []string      `json:"allowed_hosts"` // globs; all if empty
}

// Admit returns an error if a callback may not go to address.
func (c Callbacks) Admit(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	host := strings.ToLower(parsed.Hostname())
	if parsed.Scheme != "https" && !access.IsLoopback(host) && !c.AllowHTTP {
		return fmt.Errorf("a callback to %s over http needs callbacks.allow_http in %s", host, File)
	}
	allows := func(glob string) bool { return fnmatch.Match(strings.ToLower(glob), host) }
	if len(c.AllowedHosts) > 0 && !slices.ContainsFunc(c.AllowedHosts, allows) {
		return fmt.Errorf("%s is not among callbacks.allowed_hosts in %s", host, File)
	}
	return nil
}
