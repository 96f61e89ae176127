package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// before puts a server in front of the installer's. It passes on the requests that answer leaves.
func before(t *testing.T, in *Installer, answer func(http.ResponseWriter, *http.Request) bool) string {
	behind, _ := url.Parse(in.Server)
	proxy := httputil.NewSingleHostReverseProxy(behind)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answer(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func TestWhichFailuresAreTriedAgain(t *testing.T) {
	const brokenOff = 200
	for _, c := range []struct {
		status, times, wantTries int
		want                     string
	}{
		{520, 2, 3, "acme.base=1.0.0"}, {brokenOff, 1, 2, "acme.base=1.0.0"}, {429, 99, 1 + maxRetries, ""}, {403, 1, 1, ""},
	} {
		in := installer(t)
		in.firstPause = time.Microsecond
		var tries atomic.Int64
		in.Server = before(t, in, func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasPrefix(r.URL.Path, "/files/") || int(tries.Add(1)) > c.times {
				return false
			}
			w.Header().Set("Content-Length", "5000")
			w.WriteHeader(c.status)
			fmt.Fprint(w, "x")
			return true
		})
		if got, err := install(t, in, "collections: [acme.base]"); got != c.want || int(tries.Load()) != c.wantTries {
			t.Errorf("%+v: got %q after %d tries, %v", c, got, tries.Load(), err)
		}
	}
}

func TestADeadServerIsPassedOverAndASignOnIsUsed(t *testing.T) {
	dead := httptest.NewServer(nil)
	dead.Close()
	hub := before(t, installer(t), func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && r.FormValue("refresh_token") == "long-lived" {
			fmt.Fprint(w, `{"access_token": "brief", "expires_in": 300}`)
			return true
		}
		r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), "Bearer brief", "Token sesame", 1))
		return false
	})
	in := installer(t, "ANSIBLE_GALAXY_SERVER_LIST=dead,hub", "ANSIBLE_GALAXY_SERVER_DEAD_URL="+dead.URL,
		"ANSIBLE_GALAXY_SERVER_HUB_URL="+hub, "ANSIBLE_GALAXY_SERVER_HUB_AUTH_URL="+hub, "ANSIBLE_GALAXY_SERVER_HUB_TOKEN=long-lived")
	in.Server = ""
	if got, err := install(t, in, "{roles: [acme.app], collections: [acme.base]}"); got != "acme.app=1.10.0 acme.base=1.0.0" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheTokenFileAndOffline(t *testing.T) {
	in := installer(t, "ANSIBLE_GALAXY_TOKEN_PATH=token")
	in.Token = ""
	if err := os.WriteFile(in.Config.Abs("token"), []byte("token: sesame\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"", "acme.base=1.0.0"} {
		in.Offline = want == ""
		if got, err := install(t, in, "collections: [acme.base]"); got != want {
			t.Errorf("offline %v: got %q, %v", in.Offline, got, err)
		}
	}
}

func TestTheOrderOfARolesReleases(t *testing.T) {
	want := []string{"0.9", "1.2", "v1.9.0", "1.10", "1.10.0.1", "1.10.1", "1.10.1a", "2023.9.1", "2024.01.15", "20240201000000000000000"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, compareTags)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
