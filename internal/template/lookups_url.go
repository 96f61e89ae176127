package template

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/rawurl"
	"fixpoint/internal/template/jinja"
)

// A download is the url lookup with its options.
type download struct {
	*Renderer
	options *jinja.Dict
}

func urlLookup(c *jinja.Call) value.Value {
	d := download{world(c), c.Keywords()}
	d.addSettings()
	if flag(d.options.Field("use_gssapi"), false) || jinja.Truth(d.options.Field("ciphers")) {
		return giveWay(c, LookupPlugin, "url", "use_gssapi or ciphers")
	}
	client := &http.Client{Transport: d.transport(), CheckRedirect: d.redirect}
	defer client.CloseIdleConnections()
	var items []string
	for _, term := range c.Args {
		body, lacking := d.fetch(client, jinja.AsText(term))
		switch {
		case lacking != "":
			return giveWay(c, LookupPlugin, "url", lacking)
		case flag(d.options.Field("split_lines"), true):
			items = append(items, jinja.SplitLines(body, false)...)
		default:
			items = append(items, body)
		}
	}
	return jinja.Strings(items)
}

// addSettings takes the options that were not given from variables and settings.
func (d download) addSettings() {
	for _, setting := range []string{
		"url.ca_path", "url.ciphers", "url.follow_redirects", "url.force", "url.force_basic_auth", "url.http_agent",
		"url.timeout", "url.unix_socket", "url.unredirected_headers", "url.use_gssapi", "url.use_netrc",
	} {
		name := strings.TrimPrefix(setting, "url.")
		if d.options.Has(name) {
			continue
		}
		if v, _, found := d.setting(setting); found && v != nil {
			d.options.Set(name, d.adopt(v))
		}
	}
}

// A patientConn gives up only when the server has been silent for the timeout.
type patientConn struct {
	net.Conn
	timeout time.Duration
}

func (c patientConn) Read(data []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(data)
}

func (d download) transport() *http.Transport {
	seconds, ok := jinja.ToFloat(orElse(d.options.Field("timeout"), 10))
	if !ok {
		jinja.Fail("timeout must be a number")
	}
	dialer, socket := net.Dialer{Timeout: time.Duration(seconds * float64(time.Second))}, option(d.options, "unix_socket", "")
	t := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: !flag(d.options.Field("validate_certs"), true)}}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if socket != "" {
			network, address = "unix", d.engine.absolute(socket)
		}
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return patientConn{conn, dialer.Timeout}, nil
	}
	if path := option(d.options, "ca_path", ""); path != "" {
		t.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !t.TLSClientConfig.RootCAs.AppendCertsFromPEM(jinja.Must(os.ReadFile(d.engine.absolute(path)))) {
			jinja.Fail("%s holds no certificate", path)
		}
	}
	if flag(d.options.Field("use_proxy"), true) && socket == "" {
		get := func(name string) string {
			lower, _ := d.engine.getenv(name)
			upper, _ := d.engine.getenv(strings.ToUpper(name))
			return cmp.Or(lower, upper)
		}
		proxy := (&httpproxy.Config{HTTPProxy: get("http_proxy"), HTTPSProxy: get("https_proxy"), NoProxy: get("no_proxy")}).ProxyFunc()
		t.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	}
	return t
}

func (d download) redirect(request *http.Request, before []*http.Request) error {
	const maxRedirects = 10
	if slices.Contains([]string{"none", "no", "False"}, option(d.options, "follow_redirects", "")) {
		return http.ErrUseLastResponse
	}
	if len(before) > maxRedirects {
		return errors.New("too many redirects")
	}
	for _, name := range splitNames(d.options.Field("unredirected_headers"), ",", 0) {
		request.Header.Del(name)
	}
	return nil
}

// fetch returns what an address serves, or else what it would take to get that.
func (d download) fetch(client *http.Client, address string) (text, lacking string) {
	if path, ok := strings.CutPrefix(address, "file://"); ok {
		return string(jinja.Must(os.ReadFile(path))), ""
	}
	written := jinja.Must(rawurl.Parse(address))
	request := jinja.Must(http.NewRequestWithContext(d.budget.Context, http.MethodGet, "", nil))
	request.URL = rawurl.ForRequest(written, usesProxy(client, written))
	if request.URL.Scheme == "ftp" || request.URL.Scheme == "data" {
		return "", "the scheme " + request.URL.Scheme
	}
	request.Header.Set("User-Agent", option(d.options, "http_agent", "ansible-httpget"))
	if flag(d.options.Field("force"), false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	for name, v := range jinja.AsDict(orElse(d.options.Field("headers"), jinja.NewDict())).All() {
		request.Header.Set(jinja.Str(name), jinja.Str(v))
	}
	request.Host = request.Header.Get("Host")
	user, password := option(d.options, "username", ""), option(d.options, "password", "")
	if user == "" && flag(d.options.Field("use_netrc"), true) {
		d.useNetrc(request)
	} else if user != "" && flag(d.options.Field("force_basic_auth"), false) {
		request.SetBasicAuth(user, password)
	}
	response := jinja.Must(client.Do(request))
	// A challenge from a server that we were sent on to gets no password.
	if response.StatusCode == http.StatusUnauthorized && user != "" && response.Request.URL.Host == request.URL.Host {
		response.Body.Close()
		if scheme, _, _ := strings.Cut(response.Header.Get("WWW-Authenticate"), " "); strings.EqualFold(scheme, "digest") {
			return "", "digest authentication"
		}
		request.SetBasicAuth(user, password)
		response = jinja.Must(client.Do(request))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		jinja.Fail("Received HTTP error for %s : HTTP Error %s", rawurl.String(written), response.Status)
	}
	var body limitedText
	jinja.Must(io.Copy(&body, response.Body))
	return body.text.String(), ""
}

func usesProxy(client *http.Client, address *url.URL) bool {
	choose := client.Transport.(*http.Transport).Proxy
	return choose != nil && jinja.Must(choose(&http.Request{URL: address})) != nil
}

func (d download) useNetrc(request *http.Request) {
	path, _ := d.engine.getenv("NETRC")
	data, _ := os.ReadFile(d.engine.ExpandUser(cmp.Or(path, "~/.netrc"))) // having none is usual
	words := strings.Fields(string(data))
	start := slices.Index(words, "default")
	for i := len(words) - 1; i > 0; i-- {
		if words[i-1] == "machine" && words[i] == request.URL.Hostname() {
			start = i
		}
	}
	entry := map[string]string{}
	for i := start + 1; start >= 0 && i+1 < len(words) && words[i] != "machine" && words[i] != "default"; i += 2 {
		entry[words[i]] = strings.Trim(words[i+1], `"`)
	}
	if entry["login"] != "" && entry["password"] != "" {
		request.SetBasicAuth(entry["login"], entry["password"])
	}
}
