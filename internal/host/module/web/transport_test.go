package web

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"
	"time"
)

func selfSigned(t *testing.T, commonName string, names ...string) *x509.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: commonName}, DNSNames: names, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return certificate
}

func TestVerifyServer(t *testing.T) {
	plain, listed, stranger := selfSigned(t, "shop"), selfSigned(t, "shop", "store"), selfSigned(t, "shop")
	roots := x509.NewCertPool()
	roots.AddCert(plain)
	roots.AddCert(listed)
	for name, c := range map[string]struct {
		certificate *x509.Certificate
		host        string
		trusted     bool
	}{
		"by its common name":           {plain, "shop", true},
		"for another host":             {plain, "bank", false},
		"for an address":               {plain, "127.0.0.1", false},
		"by a listed name":             {listed, "store", true},
		"by a common name beside them": {listed, "shop", false},
		"from an unknown authority":    {stranger, "shop", false},
	} {
		if err := verifyServer([]*x509.Certificate{c.certificate}, c.host, roots); (err == nil) != c.trusted {
			t.Errorf("%s: %v", name, err)
		}
	}
}
