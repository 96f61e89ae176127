package galaxy

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/load/config"
	"fixpoint/test/lab"
)

func tarOf(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for name, text := range files {
		if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644}); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, text)
	}
	w.Close()
	return out.Bytes()
}

// galaxyServer has acme.web, whose newest version needs an acme.base that does not exist, and the role acme.app.
func galaxyServer(t *testing.T) string {
	mux := http.NewServeMux()
	answer := func(path, text string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Token sesame" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, text)
		})
	}
	answer("/api/{$}", `{"available_versions": {"v1": "v1/", "v3": "v3/"}}`)
	collection := func(name, version, needs, wrongSum string) {
		content := tarOf(t, map[string]string{"MANIFEST.json": fmt.Sprintf(`{"collection_info": {"namespace": "acme", "name": %q, "version": %q, "dependencies": {%s}}}`, name, version, needs)})
		answer("/files/"+name+version, string(content))
		answer("/api/v3/collections/acme/"+name+"/versions/"+version+"/", fmt.Sprintf(
			`{"signatures": [{}], "download_url": "/files/%s%s", "artifact": {"sha256": "%s%x"}, "metadata": {"dependencies": {%s}}}`, name, version, wrongSum, sha256.Sum256(content), needs))
	}
	answer("/api/v3/collections/acme/web/versions/{$}", `{"data": [{"version": "3.0.0-rc1"}, {"version": "1.9.0"}], "links": {"next": "/api/page2"}}`)
	answer("/api/page2", `{"data": [{"version": "2.0.0"}, {"version": "1.10.0"}], "links": {"next": null}}`)
	answer("/api/v3/collections/acme/base/versions/{$}", `{"data": [{"version": "1.0.0"}]}`)
	collection("web", "2.0.0", `"acme.base": ">=2"`, "")
	collection("web", "1.10.0", `"acme.base": ">=1,<2"`, "")
	collection("web", "1.9.0", "", "00")
	collection("base", "1.0.0", "", "")
	answer("/api/v1/roles/{$}", `{"results": [{"id": 7}]}`)
	answer("/api/v1/roles/7/versions/", `{"results": [{"name": "1.2.0"}, {"name": "1.10.0", "download_url": "/files/app"}]}`)
	answer("/files/app", string(tarOf(t, map[string]string{"app-1.10.0/meta/main.yml": "dependencies: [local]\n"})))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func installer(t *testing.T, environ ...string) *Installer {
	dir := t.TempDir()
	cfg, err := config.LoadFile(config.World{WorkDir: dir, Environ: append(environ, "HOME="+dir, "PATH="+os.Getenv("PATH"))}, "")
	if err != nil {
		t.Fatal(err)
	}
	return &Installer{Config: cfg, RolesDir: dir + "/roles", CollectionsDir: dir + "/collections", Server: galaxyServer(t), Token: "sesame", Say: func(string) {}}
}

func install(t *testing.T, in *Installer, requirements string) (listing string, err error) {
	path := filepath.Join(in.Config.WorkDir, "requirements.yml")
	if err := os.WriteFile(path, []byte(requirements), 0o644); err != nil {
		t.Fatal(err)
	}
	err = InstallRequirements(t.Context(), in, path)
	for _, found := range append(Roles(in.RolesDir), Collections(in.CollectionsDir)...) {
		listing += found.Name + "=" + found.Version + " "
	}
	return strings.TrimSpace(listing), err
}

func TestFromAServer(t *testing.T) {
	in := installer(t)
	const want = "acme.app=1.10.0 acme.base=1.0.0 acme.web=1.10.0"
	for range 2 {
		if got, err := install(t, in, "\uFEFFroles: [acme.app]\r\ncollections:\r\n- name: acme.web\r\n"); got != want || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
		in.Token = "wrong" // the second time needs no server
	}
	in.Token = "sesame"
	for requirements, problem := range map[string]string{
		"collections: ['acme.web:1.9.0']":               "checksum",
		"collections: ['acme.web:>=2']":                 "acme.base:>=2 (dependency of acme.web:2.0.0)",
		"collections: [acme.absent]":                    "could not satisfy",
		"roles:\n- {src: acme.app, name: ../out}":       "requirements.yml:2:3",
		"roles: [{src: acme.app, name: b, version: 9}]": "no version 9",
	} {
		if got, err := install(t, in, requirements); got != want || err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%s: got %q, %v", requirements, got, err)
		}
	}
}

func TestSignaturesThatCannotBeCheckedStopAnInstall(t *testing.T) {
	for environ, want := range map[string]string{
		"ANSIBLE_GALAXY_GPG_KEYRING=ring":                                     "",
		"ANSIBLE_GALAXY_REQUIRED_VALID_SIGNATURE_COUNT=+1":                    "",
		"ANSIBLE_GALAXY_GPG_KEYRING=ring ANSIBLE_GALAXY_DISABLE_GPG_VERIFY=1": "acme.base=1.0.0",
	} {
		got, err := install(t, installer(t, strings.Fields(environ)...), "collections: [acme.base]")
		if got != want || strings.Contains(fmt.Sprint(err), "signatures") != (want == "") {
			t.Errorf("%s: got %q, %v", environ, got, err)
		}
	}
}

func TestAServerMayInsistOnItsCertificate(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	for validate, want := range map[string]bool{"true": true, "": false} {
		in := installer(t, "ANSIBLE_GALAXY_IGNORE=1", "ANSIBLE_GALAXY_SERVER_LIST=own",
			"ANSIBLE_GALAXY_SERVER_OWN_URL="+server.URL, "ANSIBLE_GALAXY_SERVER_OWN_VALIDATE_CERTS="+validate)
		in.Server = ""
		if _, err := install(t, in, "collections: [acme.base]"); strings.Contains(fmt.Sprint(err), "certificate") != want {
			t.Errorf("validate_certs=%s: %v", validate, err)
		}
	}
}

func TestFromGit(t *testing.T) {
	lab.Need(t, "git")
	in, repository := installer(t), t.TempDir()
	script := exec.Command("sh", "-ec", `git init -q; mkdir meta; echo '{}' >meta/main.yml; printf 'namespace: acme\nname: git\nversion: 1.0.0\n' >galaxy.yml
commit() { git add -A; git -c user.name=t -c user.email=t@localhost commit -qm x; }; commit; git tag v1; touch later; commit`)
	script.Dir = repository
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	got, err := install(t, in, fmt.Sprintf("roles: [{src: %q, scm: git, version: v1, name: pinned}]\ncollections: ['git+file://%s']", repository, repository))
	if got != "pinned=v1 acme.git=1.0.0" || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	if _, err := os.Stat(in.RolesDir + "/pinned/later"); err == nil {
		t.Error("the role is not at its tag")
	}
}
