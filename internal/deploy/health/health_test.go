package health_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fixpoint/internal/deploy/health"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/load/config"
)

// read takes a reading from a server that has one answer, at one address.
func read(t *testing.T, checks spec.Health, request, answer string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path+r.URL.Query().Get("query") != request {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, answer)
	}))
	defer server.Close()
	s, err := settings.Load(config.World{WorkDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	s.Rollout.PrometheusURL = server.URL
	if strings.Contains(request, "v2") {
		s.Rollout.AlertmanagerURL = server.URL
	}
	checker, err := health.New(s, "")
	if err != nil {
		t.Fatal(err)
	}
	job := &spec.Job{Application: "shop", Rollout: &spec.Rollout{Health: checks}, Targets: []spec.Target{{Host: "a", Labels: map[string]string{"az": `x"y`}}}}
	return fmt.Sprint(checker.Read(t.Context(), job, rollout.Lay(job, &strict.Mistakes{})[0]))
}

func TestMetrics(t *testing.T) {
	checks := spec.Health{Metrics: []spec.Metric{{Name: "errors", Query: `e{app="{application}",az="{az}"}`, Min: new(0.0), Max: new(0.5)}}}
	for data, want := range map[string]string{
		`"vector","result":[{"value":[1,"0.5"]}]`:                             "<nil>",
		`"scalar","result":[1,"0"]`:                                           "<nil>",
		`"vector","result":[{"value":[1,"0"]},{"value":[1,"+Inf"]}]`:          "+Inf is above 0.5",
		`"scalar","result":[1,"-1"]`:                                          "-1 is below 0",
		`"vector","result":[]`:                                                "no data",
		`"vector","result":[{"value":[1,"NaN"]}]`:                             "no data",
		`"scalar","result":[1,"0"]},"warnings":["a store is down"],"stats":{`: "may be partial",
		`"scalar","result":[1,"0"]},"isPartial":true,"stats":{`:               "is partial",
		`"matrix","result":[]`:                                                "not a vector",
	} {
		if got := read(t, checks, `/api/v1/querye{app="shop",az="x\"y"}`, `{"status":"success","data":{"resultType":`+data+`}}`); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", data, got, want)
		}
	}
}

func TestAlerts(t *testing.T) {
	var checks spec.Health
	checks.Alerts.BlockOn = []string{"severity=critical"}
	for _, c := range [][3]string{
		{"/api/v2/alerts", `[{"labels":{"alertname":"Down","severity":"critical"}}]`, `"Down" is firing`},
		{"/api/v2/alerts", `[{"labels":{"severity":"critical","app":"blog"}},{"labels":{"severity":"critical","az":"z"}},{"labels":{"severity":"low"}}]`, "<nil>"},
		{"/api/v1/alerts", `{"data":{"alerts":[{"labels":{"severity":"critical"},"state":"pending"}]}}`, "<nil>"},
		{"/api/v1/alerts", `{"data":{"alerts":[{"labels":{"severity":"critical"},"state":"firing"}]}}`, "is firing"},
		{"/api/v1/alerts", `{"data":{"alerts":[]}}`, "<nil>"},
		{"/api/v1/alerts", `{}`, "no list of alerts"},
		{"/api/v1/alerts", `{"status":"error","data":{"alerts":[]}}`, "is an error"},
		{"/api/v1/alerts", `{"warnings":["a ruler is down"],"data":{"alerts":[]}}`, "may be partial"},
		{"/api/v2/alerts", `null`, "no list of alerts"},
		{"/elsewhere", `{}`, "answered 404"},
	} {
		if got := read(t, checks, c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s: %s, want %s", c[1], got, c[2])
		}
	}
}

func TestBlockOnThatOnlyOthersMeetIsRefused(t *testing.T) {
	job := &spec.Job{Application: "shop", Rollout: &spec.Rollout{}, Targets: []spec.Target{{Labels: map[string]string{"region": "eu"}}}}
	for blockOn, refused := range map[string]bool{
		"app=shop": false, "application=shop, app=db": false, "app!=db": false, "region=~eu|us": false, "az=any": false,
		"app=db": true, "application=~db|cache": true, "region=us": true,
	} {
		job.Rollout.Health.Alerts.BlockOn = []string{blockOn}
		if err := health.CheckAlerts(job); (err != nil) != refused {
			t.Errorf("%s: %v", blockOn, err)
		}
	}
}
