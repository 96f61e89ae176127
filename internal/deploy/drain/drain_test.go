package drain_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/deploy/drain"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/load/config"
)

// A dataPlane stands in for the Data Plane API of one HAProxy, whose backend is shop.
type dataPlane struct {
	sync.Mutex
	status   map[string]string
	sessions int
	sick     bool // what is put back is down
}

func (d *dataPlane) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.Lock()
	defer d.Unlock()
	name := path.Base(r.URL.Path)
	var body struct {
		State string `json:"admin_state"`
	}
	user, password, _ := r.BasicAuth()
	switch request := r.Method + " " + r.URL.String(); {
	case user != "admin" || password != "a:b":
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasSuffix(request, "/services/haproxy/stats/native?type=server&parent=shop"):
		var servers []string
		for name, status := range d.status {
			servers = append(servers, fmt.Sprintf(`{"name":%q,"stats":{"status":%q,"scur":%d}}`, name, status, d.sessions))
		}
		answer := `{"stats":[` + strings.Join(servers, ",") + `]}`
		if strings.HasPrefix(r.URL.Path, "/v2") {
			answer = "[" + answer + "]"
		}
		fmt.Fprint(w, answer)
	case request == "PUT /v3/services/haproxy/runtime/backends/shop/servers/"+name, request == "PUT /v2/services/haproxy/runtime/servers/"+name+"?backend=shop":
		_ = json.NewDecoder(r.Body).Decode(&body)
		d.status[name] = map[string]string{"drain": "DRAIN", "ready": "UP"}[body.State]
		if d.sick && body.State == "ready" {
			d.status[name] = "DOWN"
		}
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestDrainAndRestore(t *testing.T) {
	for name, c := range map[string]struct {
		a, b, version, onTimeout string
		sessions                 int
		sick                     bool
		want                     string
	}{
		"as usual":             {a: "UP", b: "UP", want: "DRAIN <nil> UP <nil>"},
		"with version 2":       {a: "UP", b: "UP", version: "v2", want: "DRAIN <nil> UP <nil>"},
		"the other is failing": {a: "UP", b: "UP 1/3", want: "UP without a, 0 of the pool's 2 members would serve"},
		"all are down":         {a: "DOWN", b: "DOWN", want: "DRAIN <nil> UP <nil>"},
		"after a kill":         {a: "DRAIN", b: "DOWN", want: "DRAIN <nil> UP <nil>"},
		"in maintenance":       {a: "MAINT", b: "UP", want: "MAINT <nil> MAINT <nil>"},
		"connections stay":     {a: "UP", b: "UP", sessions: 1, want: "DRAIN <nil> UP <nil>"},
		"and that is an error": {a: "UP", b: "UP", sessions: 1, onTimeout: "fail", want: "UP a still has connections"},
		"it comes back sick":   {a: "UP", b: "UP", sick: true, want: "DRAIN <nil> DRAIN the balancer does not find a healthy"},
	} {
		balancer := &dataPlane{status: map[string]string{"a": c.a, "b": c.b}, sessions: c.sessions, sick: c.sick}
		server := httptest.NewServer(balancer)
		defer server.Close()
		s, err := settings.Load(config.World{WorkDir: t.TempDir(), Environ: []string{"LOGIN=admin:a:b"}})
		if err != nil {
			t.Fatal(err)
		}
		job := &spec.Job{Secrets: map[string]string{"login": "env:LOGIN"}, Pool: &spec.Pool{
			Provider: spec.HAProxy, DrainTimeout: time.Millisecond, RestoreTimeout: time.Millisecond, PollInterval: time.Millisecond, OnTimeout: c.onTimeout,
			Settings: spec.PoolSettings{Backend: "shop", DataplaneURLs: server.URL, APIVersion: c.version, CredentialsSecret: "login"},
		}}
		batch, err := drain.New(t.Context(), s, job, []spec.Target{{Host: "a"}})
		if err != nil {
			t.Fatal(err)
		}
		err = batch.Drain(t.Context())
		got := fmt.Sprint(balancer.status["a"], " ", err)
		if err == nil {
			err = batch.Restore(t.Context())
			got += fmt.Sprint(" ", balancer.status["a"], " ", err)
		}
		if !strings.HasPrefix(got, c.want) || balancer.status["b"] != c.b {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
