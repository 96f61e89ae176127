// Package web holds the modules that speak HTTP, and the client that other modules download with.
package web

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/rawurl"
)

const (
	maxRedirects = 10
	maxSmall     = 16 << 20 // of keys and lists of checksums
)

// access holds the options that get_url and uri share.
type access struct {
	URL            string      `arg:"url,required" doc:"The address."`
	Password       string      `arg:"url_password,nolog" alias:"password" doc:"The password, for basic or digest authentication."`
	ForceBasicAuth bool        `arg:"force_basic_auth" default:"false" doc:"Send the login without being asked for it."`
	UseNetrc       bool        `arg:"use_netrc" default:"true" doc:"Take a login from ~/.netrc when none is given."`
	UseGSSAPI      bool        `arg:"use_gssapi" default:"false" doc:"Log in with Kerberos; runs through Python."`
	Headers        *value.Dict `arg:"headers" doc:"Headers to send."`
	Unredirected   []string    `arg:"unredirected_headers" default:"" doc:"Headers that are not sent again after a redirect."`
	Agent          string      `arg:"http_agent" default:"ansible-httpget" doc:"The User-Agent."`
	Force          bool        `arg:"force" default:"false" doc:"Ask for a fresh copy, however new dest is."`
	Decompress     bool        `arg:"decompress" default:"true" doc:"Undo a Content-Encoding of gzip."`
	UseProxy       bool        `arg:"use_proxy" default:"true" doc:"Heed http_proxy, https_proxy and no_proxy."`
	ValidateCerts  bool        `arg:"validate_certs" default:"true" doc:"Check the server's certificate."`
	ClientCert     string      `arg:"client_cert,path" doc:"A PEM file with our certificate, and perhaps its key."`
	ClientKey      string      `arg:"client_key,path" doc:"A PEM file with that key."`
	Ciphers        []string    `arg:"ciphers" doc:"OpenSSL's names of the ciphers to offer; runs through Python."`
}

func (a access) needsPython() bool {
	return a.UseGSSAPI || len(a.Ciphers) > 0 || strings.HasPrefix(a.URL, "ftp:")
}

// A request is followed through its redirects and its login.
type request struct {
	access
	method, user   string
	timeout        int // in seconds, for each wait on the socket
	body           *system.Content
	contentType    string
	since          time.Time
	stay           bool // follow no redirect
	asURLLib       bool // follow them as Python does, which describes no body after any
	caPath, socket string
}

type response struct {
	*http.Response
	url        *url.URL // after redirects
	cookies    *value.Dict
	redirected bool
}

// message is the msg that playbooks see.
func (r *response) message() string {
	if r.StatusCode >= 300 {
		return fmt.Sprintf("HTTP Error %d:%s", r.StatusCode, strings.TrimLeft(r.Status, "0123456789"))
	}
	return fmt.Sprintf("OK (%s bytes)", cmp.Or(r.Header.Get("Content-Length"), "unknown"))
}

func (r *response) location() (*url.URL, error) {
	if r.Header.Get("Location") == "" {
		return nil, http.ErrNoLocation
	}
	next, err := rawurl.Parse(r.Header.Get("Location"))
	if err != nil {
		return nil, err
	}
	return r.url.ResolveReference(next), nil
}

// keepCookies takes each value as it was sent. Go's parser drops its quotes, or the whole cookie if there are more.
func (r *response) keepCookies() {
	for _, line := range r.Header.Values("Set-Cookie") {
		pair, attributes, _ := strings.Cut(line, ";")
		name, text, _ := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		life, err := http.ParseSetCookie("name=;" + attributes)
		switch {
		case err != nil || name == "":
		case life.MaxAge < 0, life.MaxAge == 0 && !life.Expires.IsZero() && life.Expires.Before(time.Now()):
			r.cookies.Delete(name)
		default:
			r.cookies.Set(name, strings.TrimSpace(text))
		}
	}
}

// baseName returns the last part of an address, which is safe to use as a file's name.
func baseName(address *url.URL) string {
	if _, name := path.Split(address.Path); name != "" && name != "." && name != ".." {
		return name
	}
	return "index.html"
}

func (r request) send(c *module.Call) (*response, error) {
	first, err := rawurl.Parse(r.URL)
	if err != nil {
		return nil, fmt.Errorf("the url is not valid: %w", errors.Unwrap(err))
	}
	if first.Scheme == "file" {
		return openFile(c, first)
	}
	if first.User != nil && r.user == "" {
		r.user = first.User.Username()
		r.Password, _ = first.User.Password()
	}
	first.User = nil
	if r.user == "" && r.UseNetrc && !r.hasHeader("Authorization") {
		r.user, r.Password = netrcLogin(c, first.Hostname())
		r.ForceBasicAuth = true
	}
	jar, _ := cookiejar.New(nil)
	answer := &response{url: first, cookies: value.NewDict()}
	for hop := 0; ; hop++ {
		answer.Response, err = r.exchange(c, answer.url, jar, hop > 0, sameServer(first, answer.url))
		if err != nil {
			// A plan takes this for unknown while a command that may start the server is pending.
			return nil, system.Missing("Request failed: <urlopen error %s>", asPython(err))
		}
		answer.keepCookies()
		next, err := answer.location()
		if r.stays(answer.StatusCode) || err != nil || hop == maxRedirects || !slices.Contains([]int{301, 302, 303, 307, 308}, answer.StatusCode) {
			return answer, r.decode(answer)
		}
		answer.Body.Close()
		answer.url = next
		answer.redirected = true
		if answer.StatusCode < 307 || r.asURLLib {
			r.Unredirected = append(slices.Clip(r.Unredirected), "Content-Type", "Content-Length", "Transfer-Encoding")
		}
		if answer.StatusCode < 307 {
			r.body = nil
			becomesGet := answer.StatusCode != 301 || r.method == "POST"
			if r.method != "HEAD" && becomesGet {
				r.method = "GET"
			}
		}
	}
}

// stays reports whether a redirect is not to be followed. Python follows one only if no body would be sent again.
func (r request) stays(status int) bool {
	becomesGet := r.method == "POST" && status < 307
	return r.stay || r.asURLLib && !r.onlyReads() && !becomesGet
}

func (r request) hasHeader(name string) bool {
	return slices.ContainsFunc(r.Headers.Names(), func(given string) bool { return strings.EqualFold(given, name) })
}

func (r request) decode(answer *response) error {
	if !r.Decompress || !strings.EqualFold(answer.Header.Get("Content-Encoding"), "gzip") {
		return nil
	}
	plain, err := gzip.NewReader(answer.Body)
	switch {
	case errors.Is(err, io.EOF): // no body
		return nil
	case err != nil:
		answer.Body.Close()
		return err
	}
	answer.Body = struct {
		io.Reader
		io.Closer
	}{plain, answer.Body}
	return nil
}

// exchange asks one address, and again if it wants a login that it may be given.
func (r request) exchange(c *module.Call, address *url.URL, jar http.CookieJar, redirected, trusted bool) (*http.Response, error) {
	transport, err := r.transport(c, address)
	if err != nil {
		return nil, err
	}
	ask := func(authorization string) (*http.Response, error) {
		message, err := http.NewRequestWithContext(c.Context(), r.method, "", nil)
		if err != nil {
			return nil, err
		}
		message.URL = rawurl.ForRequest(address, transport.Proxy != nil)
		message.Header = r.header(redirected, trusted)
		message.Host = message.Header.Get("Host")
		if authorization != "" {
			message.Header.Set("Authorization", authorization)
		}
		for _, cookie := range jar.Cookies(address) {
			message.AddCookie(cookie)
		}
		if r.body != nil && r.body.Size > 0 {
			message.ContentLength = r.body.Size
			message.Body, err = r.body.Open()
			if err != nil {
				return nil, err
			}
		}
		answer, err := transport.RoundTrip(message)
		if err == nil {
			jar.SetCookies(address, answer.Cookies())
		}
		return answer, err
	}
	if r.user == "" || !r.maySend("Authorization", redirected, trusted) {
		return ask("")
	}
	if r.ForceBasicAuth {
		return ask(r.basic())
	}
	answer, err := ask("")
	if err == nil && answer.StatusCode == http.StatusUnauthorized {
		if authorization := r.answerChallenge(answer.Header.Values("WWW-Authenticate"), address); authorization != "" {
			answer.Body.Close()
			return ask(authorization)
		}
	}
	return answer, err
}

// maySend reports whether a header may go to an address. A trusted one is on the server that the task names.
func (r request) maySend(header string, redirected, trusted bool) bool {
	if redirected && slices.ContainsFunc(r.Unredirected, func(name string) bool { return strings.EqualFold(name, header) }) {
		return false
	}
	return trusted || !isPrivate(header)
}

func (r request) header(redirected, trusted bool) http.Header {
	header := http.Header{"User-Agent": {r.Agent}, "Accept-Encoding": {"identity"}}
	if r.Force {
		header.Set("Cache-Control", "no-cache")
	} else if !r.since.IsZero() {
		header.Set("If-Modified-Since", r.since.UTC().Format(http.TimeFormat))
	}
	if r.body != nil {
		header.Set("Content-Type", cmp.Or(r.contentType, "application/x-www-form-urlencoded"))
	}
	for name, v := range r.Headers.Named() {
		if r.maySend(name, redirected, trusted) {
			header.Set(name, value.Str(v))
		}
	}
	if r.body != nil && strings.HasPrefix(r.contentType, "multipart/") { // only ours names the boundary
		header.Set("Content-Type", r.contentType)
	}
	return header
}

// asPython words a network's error as Python does, since playbooks look for "Connection refused".
func asPython(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		text := errno.Error()
		return fmt.Sprintf("[Errno %d] %s", int(errno), strings.ToUpper(text[:1])+text[1:])
	}
	return err.Error()
}

func openFile(c *module.Call, address *url.URL) (*response, error) {
	name := rawurl.Unescape(address.Path)
	state, _ := c.Stat(name)
	file, err := c.Open(name)
	if err != nil {
		return nil, module.Failf("Request failed: <urlopen error %w>", err)
	}
	header := http.Header{"Content-Length": {fmt.Sprint(state.Size)}}
	return &response{Response: &http.Response{StatusCode: http.StatusOK, Header: header, Body: file}, url: address, cookies: value.NewDict()}, nil
}
