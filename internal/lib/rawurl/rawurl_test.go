package rawurl

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestAServerIsAskedForWhatWasWritten(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	defer server.Close()
	proxy, _ := url.Parse(server.URL)
	for _, target := range []string{"/", "//a", "/q/%2F/a|b?x=%2F|", "/%3Cl-{now%2Fd}%3E", "/a/../b;c?", "/%7e^"} {
		for _, proxied := range []bool{false, true} {
			address, err := Parse(server.URL + target + "#100%")
			if err != nil {
				t.Fatal(err)
			}
			transport, want := &http.Transport{DisableKeepAlives: true}, target
			if proxied {
				transport.Proxy, want = http.ProxyURL(proxy), server.URL+target
			}
			answer, err := transport.RoundTrip(&http.Request{URL: ForRequest(address, proxied), Header: http.Header{}})
			if err != nil {
				t.Fatal(err)
			}
			got, _ := io.ReadAll(answer.Body)
			answer.Body.Close()
			if string(got) != want {
				t.Errorf("asked for %s, want %s", got, want)
			}
		}
	}
}

func TestAReferenceKeepsItsSpelling(t *testing.T) {
	base, _ := Parse("http://u:p@h/%2F|/old")
	for reference, want := range map[string]string{
		"100%":          "http://h/%2F|/100%",
		"../a b/é?c d":  "http://h/a%20b/%C3%A9?c%20d",
		"//other/{%2f}": "http://other/{%2f}",
	} {
		next, err := Parse(reference)
		if err != nil || String(base.ResolveReference(next)) != want {
			t.Errorf("%s gave %v, %v, want %s", reference, base.ResolveReference(next), err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("http://h/a%2F|b c?d\r\n#e")
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := Parse(text); err == nil && strings.ContainsAny(Target(address), " \r\n") {
			t.Errorf("%q would break a request's line: %q", text, Target(address))
		}
	})
}
