package artifact_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCache(t *testing.T) *artifact.Cache {
	return &artifact.Cache{Dir: t.TempDir(), Sources: artifact.Sources{AllowUnlisted: true}}
}

func fetch(t *testing.T, cache *artifact.Cache, source, wanted string) (sum string, err error) {
	a := spec.Artifact{Source: source, SHA256: wanted}
	err = cache.Fetch(t.Context(), &a)
	return a.SHA256, err
}

func TestPackIsReproducible(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	cache, dir := newCache(t), t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{"shop/site.yml": {Data: []byte("[]")}, "shop/run": {Mode: 0o700}}))
	sum, err := fetch(t, cache, dir, "")
	must(t, err)
	site := filepath.Join(dir, "shop", "site.yml")
	must(t, errors.Join(os.Chtimes(site, time.Unix(9, 0), time.Unix(9, 0)), os.Chmod(site, 0o664), os.CopyFS(dir, fstest.MapFS{".git/HEAD": {}})))
	_, err = fetch(t, cache, dir, sum)
	must(t, err)

	// A damaged copy is fetched again.
	must(t, os.WriteFile(filepath.Join(cache.Dir, sum+".tgz"), []byte("damaged"), 0o600))
	out := t.TempDir()
	must(t, cache.Unpack(t.Context(), spec.Artifact{Source: dir, SHA256: sum}, out))
	root, err := artifact.Root(out, "site.yml")
	must(t, err)
	if info, err := os.Stat(filepath.Join(root, "run")); err != nil || info.Mode()&0o100 == 0 {
		t.Error(info, err)
	}

}

func TestLinks(t *testing.T) {
	for target, allowed := range map[string]bool{"../site.yml": true, "..": true, "absent": true, "../..": false, "/etc/passwd": false, "up/..": false} {
		cache, dir, out := newCache(t), t.TempDir(), t.TempDir()
		must(t, os.CopyFS(dir, fstest.MapFS{"site.yml": {Data: []byte("[]")}, "roles/x": {}}))
		must(t, errors.Join(os.Symlink("..", filepath.Join(dir, "roles", "up")), os.Symlink(target, filepath.Join(dir, "roles", "link"))))
		sum, err := fetch(t, cache, dir, "")
		if (err == nil) != allowed {
			t.Errorf("%s: %v", target, err)
		} else if allowed {
			must(t, cache.Unpack(t.Context(), spec.Artifact{Source: dir, SHA256: sum}, out))
			if got, err := os.Readlink(filepath.Join(out, "roles", "link")); got != target {
				t.Errorf("%s is unpacked as %s: %v", target, got, err)
			}
		}
	}
}

func TestUnpackedFilesAreAsPrivateAsTheyWere(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	modes := map[string][2]os.FileMode{
		"key": {0o600, 0o600}, "read-only": {0o400, 0o600}, "group": {0o660, 0o640}, "script": {0o700, 0o700},
		"open": {0o666, 0o644}, "folder": {0o700, 0o700}, "folder/inner": {0o600, 0o600},
	}
	cache, dir, out := newCache(t), t.TempDir(), t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	for name, mode := range modes {
		if name != "folder" {
			must(t, os.WriteFile(filepath.Join(dir, name), nil, mode[0]))
		}
	}
	sum, err := fetch(t, cache, dir, "")
	must(t, err)
	must(t, cache.Unpack(t.Context(), spec.Artifact{Source: dir, SHA256: sum}, out))
	for name, mode := range modes {
		info, err := os.Stat(filepath.Join(out, name))
		must(t, err)
		if info.Mode().Perm() != mode[1] {
			t.Errorf("%s was %o, and is %o", name, mode[0], info.Mode().Perm())
		}
	}
	folder, err := artifact.ReadFolder(dir, "", nil)
	must(t, err)
	if got := strings.Join(folder.Private, " "); got != "folder/ group key read-only script" {
		t.Error(got)
	}
}

func TestRefusedArtifacts(t *testing.T) {
	var many []tar.Header
	for range 20_001 {
		many = append(many, tar.Header{Name: "d/", Typeflag: tar.TypeDir, Mode: 0o755})
	}
	for name, headers := range map[string][]tar.Header{
		"link":     {{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "../b"}},
		"escaping": {{Name: "../a", Typeflag: tar.TypeReg}},
		"large":    {{Name: "a", Typeflag: tar.TypeReg, Size: 513 << 20}},
		"many":     many,
	} {
		var packed bytes.Buffer
		out := tar.NewWriter(&packed)
		for _, header := range headers {
			must(t, out.WriteHeader(&header))
		}
		cache, source := newCache(t), filepath.Join(t.TempDir(), "a.tar")
		must(t, os.WriteFile(source, packed.Bytes(), 0o600))
		sum, err := fetch(t, cache, source, "")
		must(t, err)
		if err := cache.Unpack(t.Context(), spec.Artifact{Source: source, SHA256: sum}, t.TempDir()); err == nil || !strings.Contains(err.Error(), "is refused") || strings.Contains(err.Error(), "EOF") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDownload(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(map[string]int{"/ok": 200, "/busy": 503, "/absent": 404}[r.URL.Path])
		fmt.Fprint(w, "abc")
	}))
	defer server.Close()
	cache := newCache(t)
	_, err := fetch(t, cache, server.URL+"/ok", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
	must(t, err)
	for path, passing := range map[string]bool{"/busy": true, "/absent": false, "/ok": false} {
		if _, err := fetch(t, cache, server.URL+path, "wrong"); err == nil || errors.Is(err, artifact.ErrPassing) != passing {
			t.Errorf("%s: %v", path, err)
		}
	}
}
