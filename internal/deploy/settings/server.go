package settings

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/lib/fnmatch"
)

// Server is the section for fixpoint server, and for the workers of what it submits.
type Server struct {
	Listen      string `json:"listen"`
	URL         string `json:"url"` // at which people reach it
	BehindProxy bool   `json:"behind_proxy"`
	TLS         struct {
		CertFile string `json:"cert_file"`
		KeyFile  string `json:"key_file"`
	} `json:"tls"`
	ProbePrefixes []string `json:"probe_prefixes"` // for the probes that a descriptor adds
	Confine       Confine  `json:"confine"`
	Drift         struct {
		Interval time.Duration `json:"interval"` // zero is never
		Webhook  struct {
			URL       string `json:"url"`
			SecretRef string `json:"secret_ref"`
		} `json:"webhook"`
	} `json:"drift"`
}

// Confine is what a confined run has beyond the system's programs and the environment's targets.
type Confine struct {
	Reach    Reach    `json:"reach"`
	ReadOnly []string `json:"read_only"`
}

// Reach is entries HOST:PORT, where HOST is a name, an address, a glob or a network.
type Reach []string

// Allows reports whether an entry has a host and, unless it is 0, a port.
func (r Reach) Allows(host string, port int) bool {
	for _, entry := range r {
		pattern, number, _ := net.SplitHostPort(entry) // check has reported its mistakes
		address, notAddress := netip.ParseAddr(host)
		network, _ := netip.ParsePrefix(pattern)
		fits := network.Contains(address) || pattern == host
		if notAddress != nil { // a glob is for names: 10.* would let in 10.evil.example
			fits = strings.Trim(pattern, "0123456789.*/") != "" && fnmatch.Match(strings.ToLower(pattern), strings.ToLower(host))
		}
		if fits && (port == 0 || number == strconv.Itoa(port)) {
			return true
		}
	}
	return false
}

func (s Server) check(doc *strict.Doc) {
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		doc.Refuse("server.listen", "listen must be HOST:PORT")
	}
	if address, _ := url.Parse(s.URL); s.URL != "" && (spec.CheckURL(s.URL) != nil || strings.Trim(address.Path, "/") != "") {
		doc.Refuse("server.url", "url must be an http:// or https:// address without a path")
	}
	if (s.TLS.CertFile == "") != (s.TLS.KeyFile == "") {
		doc.Refuse("server.tls", "tls needs cert_file and key_file")
	}
	for i, prefix := range s.ProbePrefixes {
		if err := spec.CheckURL(prefix); err != nil {
			doc.Refuse(fmt.Sprintf("server.probe_prefixes[%d]", i), "a prefix %v", err)
		}
	}
	for i, entry := range s.Confine.Reach {
		host, port, err := net.SplitHostPort(entry)
		if number, _ := strconv.Atoi(port); err != nil || host == "" || number < 1 || number > 65535 {
			doc.Refuse(fmt.Sprintf("server.confine.reach[%d]", i), "an entry of reach is HOST:PORT, such as 10.0.0.0/8:22 or *.example.com:443")
		}
	}
	for i, path := range s.Confine.ReadOnly {
		if !filepath.IsAbs(path) || filepath.Clean(path) == "/" {
			doc.Refuse(fmt.Sprintf("server.confine.read_only[%d]", i), "an entry of read_only is an absolute path below /")
		}
	}
	if s.Drift.Interval != 0 && s.Drift.Interval < time.Second {
		doc.Refuse("server.drift.interval", "interval must be at least 1s, or 0s for never")
	}
	if hook := s.Drift.Webhook; doc.Has("server.drift.webhook") {
		if err := spec.CheckURL(hook.URL); err != nil {
			doc.Refuse("server.drift.webhook.url", "url %v", err)
		}
		if err := secrets.CheckRef(hook.SecretRef); hook.SecretRef != "" && err != nil {
			doc.Refuse("server.drift.webhook.secret_ref", "secret_ref: %v", err)
		}
	}
}
