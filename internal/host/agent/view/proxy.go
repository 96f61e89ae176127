package view

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"
)

// refusal is in the answer to whatever the proxy does not pass on.
const refusal = "held back by the rehearsal"

// A proxy fetches files for those in the view. It ends TLS itself, with an authority that lasts as
// long as the view, since a tunnel would hide what is asked.
type proxy struct {
	url         string
	certificate []byte // of the authority, as PEM

	authority *x509.Certificate
	key       *ecdsa.PrivateKey
	server    *http.Server
	forward   *httputil.ReverseProxy
}

// startProxy listens in the network of the calling thread, and fetches in that of the process.
func startProxy() (*proxy, error) {
	p := &proxy{}
	var err error
	p.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	p.authority = certificateFor("fixpoint rehearsal")
	p.authority.IsCA = true
	p.authority.KeyUsage = x509.KeyUsageCertSign
	signed, err := x509.CreateCertificate(rand.Reader, p.authority, p.authority, &p.key.PublicKey, p.key)
	if err != nil {
		return nil, err
	}
	p.authority, err = x509.ParseCertificate(signed)
	if err != nil {
		return nil, err
	}
	p.certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	p.url = "http://" + listener.Addr().String()
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	p.forward = &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, ErrorLog: quiet,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, DialContext: dialer.DialContext},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	p.server = &http.Server{Handler: p, ErrorLog: quiet}
	go func() { _ = p.server.Serve(listener) }() // until close
	return p, nil
}

func (p *proxy) close() { p.server.Close() }

func certificateFor(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 0, 7),
	}
}

// onlyReads reports whether a request fetches something. git asks for a repository's objects by POST.
func onlyReads(r *http.Request) bool {
	if r.Header.Get("Upgrade") != "" {
		return false
	}
	gitFetch := r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/git-upload-pack")
	return r.Method == http.MethodGet || r.Method == http.MethodHead || gitFetch
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.intercept(w, r)
	case onlyReads(r):
		p.forward.ServeHTTP(w, r)
	default:
		http.Error(w, r.Method+" is "+refusal, http.StatusForbidden)
	}
}

// intercept answers in the name of the server to which a tunnel was asked for.
func (p *proxy) intercept(w http.ResponseWriter, tunnel *http.Request) {
	name := tunnel.URL.Hostname()
	leaf := certificateFor("download")
	leaf.KeyUsage = x509.KeyUsageDigitalSignature
	leaf.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if address := net.ParseIP(name); address != nil {
		leaf.IPAddresses = []net.IP{address}
	} else {
		leaf.DNSNames = []string{name}
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, p.authority, &p.key.PublicKey, p.key)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a dead connection fails the handshake
	secured := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: p.key}}})
	server := &http.Server{ErrorLog: p.server.ErrorLog, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme = "https"
		r.URL.Host = tunnel.URL.Host
		p.ServeHTTP(w, r)
	})}
	_ = server.Serve(&oneConnection{Conn: secured}) // it returns at once, and the connection is served on
}

// oneConnection is a listener that has a single connection to give.
type oneConnection struct {
	net.Conn
	once sync.Once
}

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	err = net.ErrClosed
	l.once.Do(func() { conn, err = l.Conn, nil })
	return conn, err
}

func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }
func (*oneConnection) Close() error     { return nil }
