package galaxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"fixpoint/internal/core/value"
)

// A server is a Galaxy API.
type server struct {
	name, url             string
	token, user, password string
	signOn                signOn
	client                *http.Client
	firstPause            time.Duration // the longest wait before the first retry
	api                   *url.URL
	versions              map[string]string
}

// newServer checks certificates as the flag says, or else a server's validate_certs, or else ignore_certs.
// Likewise a server's timeout stands between the flag and the setting.
func (in *Installer) newServer(address, validateCerts, timeout string) *server {
	cfg := in.Config
	validate, given := value.Bool(validateCerts)
	if !given {
		validate = !cfg.Bool("GALAXY_IGNORE_CERTS")
	}
	either := func(name string) string { return cmp.Or(cfg.Getenv(name), cfg.Getenv(strings.ToUpper(name))) }
	proxy := (&httpproxy.Config{HTTPProxy: either("http_proxy"), HTTPSProxy: either("https_proxy"), NoProxy: either("no_proxy")}).ProxyFunc()
	seconds, _ := strconv.Atoi(cmp.Or(timeout, cfg.Text("GALAXY_SERVER_TIMEOUT")))
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	transport.ResponseHeaderTimeout = time.Duration(cmp.Or(in.Timeout, seconds)) * time.Second
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: in.IgnoreCerts || !validate}
	return &server{url: address, client: &http.Client{Transport: transport}, firstPause: cmp.Or(in.firstPause, 2*time.Second)}
}

// serversFor returns the servers to ask, in order: the one that is named, or else all that are configured.
func (in *Installer) serversFor(named string) ([]*server, error) {
	cfg := in.Config
	for _, name := range cfg.List("GALAXY_SERVER_LIST")[len(in.servers):] {
		option := func(key string) string {
			text, _ := cfg.FileValue("galaxy_server."+name, key)
			return cmp.Or(cfg.Getenv(strings.ToUpper("ANSIBLE_GALAXY_SERVER_"+name+"_"+key)), text)
		}
		if option("url") == "" {
			return nil, fmt.Errorf("the Galaxy server %q needs a url", name)
		}
		s := in.newServer(option("url"), option("validate_certs"), option("timeout"))
		s.name = name
		s.token = option("token")
		s.user = option("username")
		s.password = option("password")
		s.signOn = signOn{url: option("auth_url"), clientID: option("client_id"), clientSecret: option("client_secret")}
		in.servers = append(in.servers, s)
	}
	named = cmp.Or(named, in.Server)
	for _, s := range in.servers {
		if s.name == named || s.url == named {
			return []*server{s}, nil
		}
	}
	if named == "" && len(in.servers) > 0 {
		return in.servers, nil
	}
	only := in.newServer(cmp.Or(named, cfg.Text("GALAXY_SERVER")), "", "")
	if named == in.Server {
		data, _ := readYAML(cfg.Text("GALAXY_TOKEN_PATH")) // most users have none
		saved, _ := data.(*value.Dict)
		only.token = cmp.Or(in.Token, field(saved, "token"))
	}
	return []*server{only}, nil
}

// endpoint returns the address of a path under one version of the API.
func (s *server) endpoint(ctx context.Context, version, path string) (string, error) {
	var err error
	base := strings.TrimSuffix(s.url, "/") + "/"
	for _, address := range []string{base, base + "api/"} {
		if s.api != nil {
			break
		}
		var root struct {
			Versions map[string]string `json:"available_versions"`
		}
		err = s.getJSON(ctx, address, &root)
		if err == nil && root.Versions != nil {
			s.versions = root.Versions
			s.api, err = url.Parse(address)
		} else if isPassing(err) {
			break // it has been tried often enough
		}
	}
	if s.api == nil {
		return "", fmt.Errorf("%s is no Galaxy server: %w", s.url, cmp.Or(err, errNotFound))
	} else if s.versions[version] == "" {
		return "", fmt.Errorf("%s has no %s API: %w", s.url, version, errNotFound)
	}
	return s.resolve(strings.TrimSuffix(s.versions[version], "/") + "/" + path), nil
}

func (s *server) resolve(link string) string {
	address, err := s.api.Parse(link)
	if err != nil {
		return link
	}
	return address.String()
}

// pages collects a list that the server gives a page at a time.
func pages[T any](ctx context.Context, s *server, address string) (all []T, err error) {
	const maxPages = 1000
	for range maxPages {
		var page struct {
			Data, Results []T
			Next          string
			NextLink      string `json:"next_link"`
			Links         struct{ Next string }
		}
		if err := s.getJSON(ctx, address, &page); err != nil {
			return nil, err
		}
		all = append(append(all, page.Data...), page.Results...)
		next := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if next == "" {
			return all, nil
		}
		address = s.resolve(next)
	}
	return nil, fmt.Errorf("%s has more than %d pages", s.url, maxPages)
}
