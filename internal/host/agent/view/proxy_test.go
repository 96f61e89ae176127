package view

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func TestProxyPassesOnOnlyReads(t *testing.T) {
	var reached atomic.Int32
	origin := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer origin.Close()
	p, err := startProxy()
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	address, _ := url.Parse(p.url)
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(address)}}
	for line, passes := range map[string]bool{"GET /a": true, "HEAD /a": true, "POST /r/git-upload-pack": true, "POST /r/git-receive-pack": false, "POST /a": false, "PUT /a": false, "DELETE /a": false} {
		method, path, _ := strings.Cut(line, " ")
		request, _ := http.NewRequest(method, origin.URL+path, nil)
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if got := reached.Swap(0) == 1; got != passes || (response.StatusCode == http.StatusOK) != passes {
			t.Errorf("%s: reached the server: %v, status %d", line, got, response.StatusCode)
		}
	}
}
