package catalog

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func TestGitHidesALoginFromTheEnvironment(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("TOKEN", "sesame")
	t.Setenv("no_proxy", "*")
	b := newBench(t, wire.Live)
	for _, login := range []string{"$TOKEN", "me:${TOKEN}"} {
		request := b.request("git", "dest", "@/checkout")
		request.Args.Set("repo", strings.Replace(server.URL, "//", "//"+login+"@", 1))
		result := b.runner.Run(t.Context(), request).Result
		b.expect(result.Get("failed"), true)
		b.expect(strings.Contains(result.Text("cmd"), "********@"), true)
		if strings.Contains(value.Repr(result), "sesame") {
			t.Errorf("the token is in %s", value.Repr(result))
		}
	}
}
