package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"fixpoint/internal/host/module"
)

// transport is made anew for each address. Go's default one would keep the proxy and the
// authorities that it first saw, for as long as the agent lives.
func (r request) transport(c *module.Call, address *url.URL) (*http.Transport, error) {
	if address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("unknown url type: %q", address.Scheme)
	}
	timeout := time.Duration(r.timeout) * time.Second
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	transport.DialContext = func(ctx context.Context, network, to string) (net.Conn, error) {
		if r.socket != "" {
			network, to = "unix", r.socket
		}
		conn, err := c.Dial(ctx, network, to, timeout)
		if err != nil || timeout <= 0 {
			return conn, err
		}
		return idleTimeoutConn{conn, timeout}, nil
	}
	proxy := proxyFor(c, address)
	if proxy != "" && r.UseProxy && r.socket == "" {
		parsed, err := url.Parse(proxy)
		if err != nil {
			return nil, fmt.Errorf("%s_proxy is not a valid address", address.Scheme)
		}
		transport.Proxy = http.ProxyURL(parsed)
	}
	var err error
	if address.Scheme == "https" || strings.HasPrefix(proxy, "https:") {
		transport.TLSClientConfig, err = r.tlsConfig(c, address.Hostname())
	}
	return transport, err
}

// An idleTimeoutConn fails once nothing has moved either way for a while.
type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}

// proxyFor follows Python, which unlike Go makes no exception for loopback.
func proxyFor(c *module.Call, address *url.URL) string {
	setting := func(name string) string {
		if text, ok := c.LookupEnv(name); ok {
			return text
		}
		return c.Getenv(strings.ToUpper(name))
	}
	for exception := range strings.SplitSeq(strings.ToLower(setting("no_proxy")), ",") {
		exception = strings.TrimLeft(strings.TrimSpace(exception), ".")
		for _, host := range []string{address.Hostname(), address.Host} {
			inDomain := exception != "" && strings.HasSuffix("."+strings.ToLower(host), "."+exception)
			if exception == "*" || inDomain {
				return ""
			}
		}
	}
	proxy := setting(address.Scheme + "_proxy")
	if proxy != "" && !strings.Contains(proxy, "://") {
		return "http://" + proxy
	}
	return proxy
}

func (r request) tlsConfig(c *module.Call, host string) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: !r.ValidateCerts, RootCAs: x509.NewCertPool(), Renegotiation: tls.RenegotiateOnceAsClient}
	if r.ClientCert != "" {
		certificate, err := c.ReadFile(r.ClientCert)
		key, keyErr := c.ReadFile(cmp.Or(r.ClientKey, r.ClientCert))
		pair, pairErr := tls.X509KeyPair(certificate, key)
		if err := cmp.Or(err, keyErr, pairErr); err != nil {
			return nil, fmt.Errorf("client_cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	switch {
	case !r.ValidateCerts:
	case r.caPath != "":
		if data, _ := c.ReadFile(r.caPath); !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("ca_path: found no certificate in %s", r.caPath)
		}
	default:
		for _, path := range authorityFiles(c) {
			data, _ := c.ReadFile(path)
			config.RootCAs.AppendCertsFromPEM(data)
		}
	}
	if r.ValidateCerts {
		config.InsecureSkipVerify = true // verifyServer takes its place
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyServer(state.PeerCertificates, cmp.Or(state.ServerName, host), config.RootCAs)
		}
	}
	return config, nil
}

// verifyServer is Go's own check, except that, as with OpenSSL, a certificate that lists no DNS
// name may have the host as its common name. Many that are made by hand do.
func verifyServer(chain []*x509.Certificate, host string, roots *x509.CertPool) error {
	options := x509.VerifyOptions{DNSName: host, Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	leaf := *chain[0]
	if len(leaf.DNSNames) == 0 && net.ParseIP(host) == nil {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	_, err := leaf.Verify(options)
	return err
}

func authorityFiles(c *module.Call) []string {
	files := []string{c.Getenv("SSL_CERT_FILE")}
	bundles := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	for _, bundle := range bundles {
		if c.Exists(bundle) {
			files = append(files, bundle)
			break
		}
	}
	for folder := range strings.SplitSeq(c.Getenv("SSL_CERT_DIR"), ":") {
		if folder != "" {
			files = append(files, c.Glob(folder+"/*")...)
		}
	}
	return files
}
