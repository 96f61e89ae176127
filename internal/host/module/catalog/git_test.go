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

func TestGitLeavesTheBranchOfASingleBranchClone(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	origin := t.TempDir()
	seed := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q
		for branch in side main; do
			git checkout -qB $branch; echo $branch >file; git add file
			git -c user.name=lab -c user.email=lab@example.org commit -qm $branch
		done`)
	seed.Dir = origin
	if output, err := seed.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	b := newBench(t, wire.Live)
	b.run("git", "repo", origin, "dest", "@/checkout", "single_branch", true)
	b.expect(b.read("checkout/file"), "main\n")
	for _, changed := range []bool{true, false} {
		b.expect(b.run("git", "repo", origin, "dest", "@/checkout", "version", "side").Get("changed"), changed)
		b.expect(b.read("checkout/file"), "side\n")
	}
}
