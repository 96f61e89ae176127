package deploy_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/deploy/access"
)

const (
	everyRole = "viewer tester deployer operator approver release-manager admin"
	testers   = "tester deployer operator admin"
	deployers = "deployer operator admin"
)

// teamSite has each role for shop alone, an admin of all, one of another application, and someone with no role.
func teamSite(t testing.TB, more string) *site {
	s := newSite(t)
	bindings := "rbac:\n  bindings:\n    - {subjects: ['token:root'], role: admin}\n    - {groups: [outsider], role: admin, applications: [other]}\n"
	for role := range strings.FieldsSeq(everyRole) {
		bindings += fmt.Sprintf("    - {groups: [%s], role: %[1]s, applications: [shop]}\n", role)
	}
	s.settings("auth:\n" + tokens(strings.Fields(everyRole+" root outsider stranger")...) + bindings + more)
	s.project("shop", "    - debug: {msg: '<b>{{ manent_version }}</b>'}")
	for _, name := range []string{"shop/site/test", "shop/site/prod", "other/site/test"} {
		s.write("envconfig/"+name+".yml", "targets: [host: localhost]")
	}
	return s
}

const approvalInProd = "governance: {rules: [{name: prod, environments: [prod], approvals: {required: 1, approvers: {groups: [approver, admin], subjects: ['token:root']}}}]}\n"

// A route is tried on something that has ended, or with a body that changes nothing, so that each role meets the same state.
type route struct {
	request, body string
	roles         string
	status        int  // for those
	anywhere      bool // a role for any application will do
}

func routesOf(descriptor string) map[string]route {
	const place, freeze = `{"application": "shop", "environment": "prod"}`, `{"name": "standing", "applications": ["shop"], "from": "2020-01-01", "to": "2020-01-02"}`
	routes := map[string]route{
		"POST /deployments":              {"", descriptor, deployers, 202, false},
		"POST /deployments/validate":     {"", descriptor, testers, 200, false},
		"POST /deployments/{id}/approve": {"", "", "approver admin", 422, false},
		"POST /deployments/{id}/reject":  {"", "", "approver admin", 422, false},
		"POST /deployments/{id}/cancel":  {"", "", deployers, 422, false},
		"POST /deployments/{id}/retry":   {"", "", deployers, 422, false},
		"POST /promotions":               {"", `{"application": "shop", "from": "prod", "to": "test"}`, testers, 422, false},
		"POST /rollbacks":                {"", place, deployers, 422, false},
		"POST /reconciliations":          {"", place, testers, 422, false},
		"POST /releases":                 {"", releaseOf(descriptor), deployers, 202, false},
		"GET /releases/{id}":             {"GET /releases/both", "", everyRole, 200, false},
		"POST /releases/{id}/cancel":     {"POST /releases/both/cancel", "", deployers, 422, false},
		"PUT /artifacts/{sha256}":        {"PUT /artifacts/" + access.Hash("x"), "x", testers, 201, true},
		"GET /workers":                   {"", "", "operator admin", 200, true},
		"POST /freezes":                  {"", freeze, "release-manager admin", 422, false},
		"DELETE /freezes/{name}":         {"DELETE /freezes/standing", "", "release-manager admin", 422, false},
		"POST /schedules/{name}/pause":   {"POST /schedules/yearly/pause", "", "operator admin", 204, false},
		"POST /schedules/{name}/resume":  {"POST /schedules/yearly/resume", "", "operator admin", 204, false},
		"DELETE /schedules/{name}":       {"DELETE /schedules/none", "", "operator admin", 404, true},
		"GET /me":                        {"", "", everyRole + " stranger", 200, true},
		"GET /login":                     {"", "", everyRole + " stranger nobody", 404, true},
		"GET /openapi.json":              {"", "", everyRole + " stranger nobody", 200, true},
	}
	for _, path := range []string{"", "/steps", "/logs", "/events"} {
		routes["GET /deployments/{id}"+path] = route{"", "", everyRole, 200, false}
	}
	for _, path := range strings.Fields("deployments releases approvals activity inventory freezes schedules audit audit/verify") {
		routes["GET /"+path] = route{"", "", everyRole, 200, true}
	}
	return routes
}

func releaseOf(descriptor string) string {
	member := strings.ReplaceAll(strings.Replace(descriptor, "id: one", "id: member", 1), "\n", "\n      ")
	return "apiVersion: manent/v1\nkind: Release\nid: both\ndeploys:\n  - name: shop\n    descriptor:\n      " + member
}

func pageRoutes() map[string]route {
	const place = "application=shop&environment=prod"
	routes := map[string]route{
		"POST /promote":                {"", place + "&to=test", testers, 422, false},
		"POST /rollback":               {"", place, testers, 422, false},
		"POST /new":                    {"", "", testers, 400, true}, // it names no place
		"GET /deploys/one":             {"", "", everyRole, 200, false},
		"GET /deploys/one/approval":    {"", "", everyRole, 200, false},
		"POST /deploys/one/approval":   {"", "decision=approve", "approver admin", 422, false},
		"POST /deploys/one/cancel":     {"", "", deployers, 422, false},
		"POST /deploys/one/retry":      {"", "", deployers, 422, false},
		"POST /deploys/one/submit":     {"", "", deployers, 422, false},
		"POST /drift":                  {"", place + "&artifact=site", testers, 422, false},
		"POST /freezes":                {"", "name=standing&applications=shop&from=2020-01-01&to=2020-01-02", "release-manager admin", 422, false},
		"POST /freezes/standing/end":   {"", "", "release-manager admin", 422, false},
		"POST /schedules/yearly/pause": {"", "", "operator admin", 200, false},
		"GET /new":                     {"", "", everyRole + " stranger", 200, true},
	}
	for _, path := range []string{"", "deploys", "drift", "freezes", "schedules", "audit?verify"} {
		routes["GET /"+path] = route{"", "", everyRole, 200, true}
	}
	return routes
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	t.Parallel()
	s := teamSite(t, "governance: {freezes: [{name: standing, applications: [shop], from: 2020-01-01, to: 2020-01-02}]}").serve("127.0.0.1:0")
	s.needConfinement()
	root := s.as("root")
	descriptor := root.upload("shop", "one", "shop", "test")
	root.api("POST /deployments", descriptor, 202)
	root.api("POST /releases", releaseOf(descriptor), 202)
	root.api("POST /deployments", strings.Replace(descriptor, "id: one", "schedule: {cron: '0 0 29 2 *', name: yearly}", 1), 202)
	root.reaches("one", "SUCCESS")
	root.reaches("both", "SUCCESS")
	document, _ := openAPI()
	routes := routesOf(descriptor)
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			if _, ok := routes[method+" "+path]; !ok {
				t.Errorf("%s %s is not tried", method, path)
			}
		}
	}
	for prefix, routes := range map[string]map[string]route{" /api/v1": routes, " ": pageRoutes()} {
		for _, pattern := range slices.Sorted(maps.Keys(routes)) {
			s.tryWithEveryRole(prefix, pattern, routes[pattern])
		}
	}
	root.api("GET /audit?q=outsider", "", 200, `"action":"approve","outcome":"denied"`, `"action":"submit","outcome":"denied"`)
	root.api("GET /audit/verify", "", 200, `"valid":true`)
}

func (s *server) tryWithEveryRole(prefix, pattern string, r route) {
	s.Helper()
	if r.request == "" {
		r.request = strings.Replace(pattern, "{id}", "one", 1)
	}
	for name := range strings.FieldsSeq(everyRole + " outsider stranger nobody") {
		want := http.StatusForbidden
		if slices.Contains(strings.Fields(r.roles), name) || name == "outsider" && r.anywhere {
			want = r.status
		} else if name == "nobody" {
			want = http.StatusUnauthorized
		}
		got, text := s.as(name).send(strings.Replace(r.request, " ", prefix, 1), r.body, "Content-Type", "application/x-www-form-urlencoded")
		if got != want {
			s.Errorf("%s as %s: status %d, not %d: %.300s", r.request, name, got, want, text)
		}
		isList := strings.HasPrefix(r.request, "GET") && got == http.StatusOK && !strings.HasSuffix(r.request, "json")
		if isList && (name == "outsider" || name == "stranger") && strings.Contains(strings.ReplaceAll(text, "envconfig/shop", ""), "shop") && !strings.Contains(r.request, "audit") {
			s.Errorf("%s shows shop to %s: %s", r.request, name, text)
		}
	}
}
