//go:build lab

package deploy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"fixpoint/test/lab"
)

// get returns the body of a good answer, and otherwise "".
func get(address string) string {
	response, err := http.Get(address)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

// startMonitoring starts a Prometheus with one alert that always fires, and the Alertmanager that it tells.
func startMonitoring(t *testing.T) (prometheus, alertmanager string) {
	lab.NeedRoot(t)
	lab.Need(t, "prometheus")
	lab.Need(t, "prometheus-alertmanager")
	prometheus, alertmanager = "127.0.0.1:"+freePort(t), "127.0.0.1:"+freePort(t)
	s := newSite(t)
	s.write("alertmanager.yml", "{route: {receiver: none}, receivers: [name: none]}")
	s.write("prometheus.yml", fmt.Sprintf(`{global: {evaluation_interval: 200ms}, rule_files: [rules.yml],
alerting: {alertmanagers: [static_configs: [targets: ['%s']]]}}`, alertmanager))
	s.write("rules.yml", `groups: [{name: g, rules: [
{alert: Down, expr: vector(1), labels: {severity: critical, team: 'a,b "c"', path: 'x\y', code: "503"}},
{alert: Pending, expr: vector(1), for: 1h, labels: {severity: pending}}]}]`)

	// Debian's build reads its templates from /usr/share, wherever the package was unpacked.
	program, _ := exec.LookPath("prometheus-alertmanager")
	s.binary = "unshare"
	s.start("--mount", "sh", "-c", `mount --bind "$0" /usr/share && exec "$@"`, filepath.Join(filepath.Dir(program), "../share"),
		program, "--config.file=alertmanager.yml", "--storage.path=silences", "--cluster.listen-address=", "--web.listen-address="+alertmanager)
	s.binary = "prometheus"
	s.start("--config.file=prometheus.yml", "--storage.tsdb.path=series", "--web.listen-address="+prometheus, "--rules.alert.resend-delay=200ms")
	prometheus, alertmanager = "http://"+prometheus, "http://"+alertmanager
	s.eventually("the alert has arrived", func() bool { return strings.Contains(get(alertmanager+"/api/v2/alerts"), "Down") })
	return prometheus, alertmanager
}

func TestGatesOnRealMonitoring(t *testing.T) {
	prometheus, alertmanager := startMonitoring(t)
	s := newSite(t)
	s.project("shop", "    - debug:")
	deploys := 0
	deploy := func(health string, status int, phrases ...string) {
		t.Helper()
		deploys++
		s.run("deploy "+s.descriptor("shop", "prod", fmt.Sprint(deploys), "deploy: {targets: [host: a]}\nrollout: {health: "+health+"}"), status, phrases...)
	}
	blockOn := func(matchers ...string) string {
		list, _ := json.Marshal(matchers)
		return "{alerts: {blockOn: " + string(list) + "}}"
	}

	// Alertmanager's own filter says which matchers must block.
	for _, setting := range []string{"prometheus_url: " + prometheus, "alertmanager_url: " + alertmanager} {
		s.settings("rollout:\n  " + setting)
		for _, matcher := range []string{
			`severity=critical`, `severity = "critical"`, `severity=page`, `severity!=critical`, `severity=pending`, `severity=critical|page`,
			`severity=~critical|page`, `severity=~"crit"`, `severity=~rit.*|x`, `severity=~(?i)CRITICAL`, `severity!~info|warn`, `severity!~"crit.*"`,
			`absent=`, `absent=""`, `absent!=""`, `absent!=x`, `absent=~.*`, `absent=~.+`, `absent!~.+`,
			`team="a,b \"c\""`, `path=x\y`, `path="x\\y"`, `code=~"5\d{2}"`, `code=~5\\d\\d`,
		} {
			answer := get(alertmanager + "/api/v2/alerts?filter=" + url.QueryEscape(matcher))
			if answer == "" {
				t.Fatalf("Alertmanager refuses %s", matcher)
			}
			if strings.Contains(answer, "Down") {
				deploy(blockOn(matcher), 2, `"Down" is firing`)
			} else {
				deploy(blockOn(matcher), 0)
			}
		}
	}
	deploy(blockOn(`{severity=~"critical|page", code=503,}`, "alertname=Down"), 2, `"Down" is firing`)
	deploy(blockOn(`{severity=critical, code=404}`), 0)

	silence := `{"matchers": [{"name": "alertname", "value": "Down", "isRegex": false}], "createdBy": "test", "comment": "test",
"startsAt": "2020-01-01T00:00:00Z", "endsAt": "2200-01-01T00:00:00Z"}`
	response, err := http.Post(alertmanager+"/api/v2/silences", "application/json", strings.NewReader(silence))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	deploy(blockOn("severity=critical"), 0)

	s.settings("rollout:\n  prometheus_url: " + prometheus)
	deploy("{metrics: [{name: m, query: vector(1), max: 1}, {name: n, query: '2', min: 2}]}", 0)
	deploy("{metrics: [{name: m, query: vector(1), max: 0.5}]}", 2, "1 is above 0.5")
	deploy("{metrics: [{name: m, query: nothing, max: 1}]}", 2, "no data")
	deploy("{metrics: [{name: m, query: 0/0, max: 1}]}", 2, "no data")
	deploy("{metrics: [{name: m, query: 'sum(', max: 1}]}", 2, "answered 400")
}

// The server wants a password, lies behind a proxy, and cannot reach the store that has one job's series.
func TestGateBehindALoginAndAProxy(t *testing.T) {
	lab.Need(t, "prometheus")
	address := "127.0.0.1:" + freePort(t)
	hash, err := bcrypt.GenerateFromPassword([]byte("pr0m-password"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	server := newSite(t)
	server.binary = "prometheus"
	server.write("web.yml", "basic_auth_users: {ann: '"+string(hash)+"'}")
	server.write("prometheus.yml", "remote_read: [{url: 'http://127.0.0.1:"+freePort(t)+"/read', read_recent: true, required_matchers: {job: far}}]")
	server.start("--config.file=prometheus.yml", "--web.config.file=web.yml", "--storage.tsdb.path=series", "--web.listen-address="+address).says("Server is ready")
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = address }})
	defer proxy.Close()

	s := newSite(t).with("HTTP_PROXY="+proxy.URL, "PASSWORD=pr0m-password")
	s.project("shop", "    - ping:")
	deploy := func(version, query string, status int, phrases ...string) {
		t.Helper()
		s.run("deploy "+s.descriptor("shop", "prod", version, "deploy: {targets: [host: a]}\nrollout: {health: {alerts: {blockOn: [severity=page]}, "+
			"metrics: [{name: m, max: 1, query: '"+query+"'}]}}"), status, phrases...)
	}
	s.settings("rollout:\n  prometheus_url: http://prometheus.invalid")
	deploy("1", "vector(0)", 2, "answered 401")
	s.settings("rollout:\n  prometheus_url: http://prometheus.invalid\n  prometheus_auth: {type: basic, username: ann, secret_ref: 'env:PASSWORD'}")
	deploy("2", "vector(0)", 0)
	deploy("3", `sum(errors{job="far"}) or vector(0)`, 2, "may be partial")
	s.hasNowhere("pr0m-password")
}
