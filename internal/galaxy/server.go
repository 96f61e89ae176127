package galaxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"fixpoint/internal/core/value"
)

const maxAnswerSize = 32 << 20

var errNotFound = errors.New("not found")

// A server is a Galaxy API.
type server struct {
	name, url             string
	token, user, password string
	client                *http.Client
	api                   *url.URL
	versions              map[string]string
}

// httpClient checks certificates as the flag says, or else a server's validate_certs, or else ignore_certs.
func (in *Installer) httpClient(validateCerts string) *http.Client {
	cfg := in.Config
	validate, given := value.Bool(validateCerts)
	if !given {
		validate = !cfg.Bool("GALAXY_IGNORE_CERTS")
	}
	either := func(name string) string { return cmp.Or(cfg.Getenv(name), cfg.Getenv(strings.ToUpper(name))) }
	proxy := (&httpproxy.Config{HTTPProxy: either("http_proxy"), HTTPSProxy: either("https_proxy"), NoProxy: either("no_proxy")}).ProxyFunc()
	seconds, _ := strconv.Atoi(cfg.Text("GALAXY_SERVER_TIMEOUT"))
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	transport.ResponseHeaderTimeout = time.Duration(seconds) * time.Second
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: in.IgnoreCerts || !validate}
	return &http.Client{Transport: transport}
}

// serversFor returns the servers to ask, in order: the one that is named, or else all that are configured.
func (in *Installer) serversFor(named string) ([]*server, error) {
	cfg := in.Config
	for _, name := range cfg.List("GALAXY_SERVER_LIST")[len(in.servers):] {
		option := func(key string) string {
			text, _ := cfg.FileValue("galaxy_server."+name, key)
			return cmp.Or(cfg.Getenv(strings.ToUpper("ANSIBLE_GALAXY_SERVER_"+name+"_"+key)), text)
		}
		if option("url") == "" || option("auth_url") != "" {
			return nil, fmt.Errorf("the Galaxy server %q needs a url, and cannot use auth_url", name)
		}
		in.servers = append(in.servers, &server{
			name: name, url: option("url"), token: option("token"), user: option("username"), password: option("password"),
			client: in.httpClient(option("validate_certs")),
		})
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
	only := &server{url: cmp.Or(named, cfg.Text("GALAXY_SERVER")), client: in.httpClient("")}
	if named == in.Server {
		only.token = in.Token
	}
	return []*server{only}, nil
}

// open starts a download. Credentials go only to the server's own host.
func (s *server) open(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if home, err := url.Parse(s.url); err == nil && home.Host == request.URL.Host && home.Scheme == request.URL.Scheme {
		if s.token != "" {
			request.Header.Set("Authorization", "Token "+s.token)
		} else if s.user != "" {
			request.SetBasicAuth(s.user, s.password)
		}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	} else if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s: %w", request.URL.Redacted(), errNotFound)
	}
	return nil, fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
}

func (s *server) getJSON(ctx context.Context, address string, into any) error {
	body, err := s.open(ctx, address)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxAnswerSize)).Decode(into); err != nil {
		return fmt.Errorf("%s did not answer with the JSON expected: %w", address, err)
	}
	return nil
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
		if err = s.getJSON(ctx, address, &root); err == nil && root.Versions != nil {
			s.versions = root.Versions
			s.api, err = url.Parse(address)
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
