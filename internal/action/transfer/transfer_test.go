package transfer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/template"
)

// project finds files by their own path, opens those named *.vault and renders by shouting.
type project struct{ action.Project }

func (project) Find(_, name string) (string, error) { return name, nil }

func (project) Decrypt(path string) ([]byte, error) {
	if strings.HasSuffix(path, ".vault") {
		return []byte("opened"), nil
	}
	return nil, nil
}

func (project) RenderFile(path string, _ template.FileOptions) (string, error) {
	data, err := os.ReadFile(path)
	return strings.ToUpper(string(data)), err
}

// settle runs a task twice, and wants a change only the first time.
func settle(t *testing.T, run action.Action, pairs ...value.Value) {
	t.Helper()
	for _, changed := range []bool{true, false} {
		outcome, err := run(t.Context(), &action.Call{Args: value.NewDict(pairs...), Project: project{}})
		if err != nil {
			t.Fatal(err)
		}
		if result := catalog.NewRunner().Run(t.Context(), outcome.Request).Result; result.Is("failed") || result.Is("changed") != changed {
			t.Fatal(value.Repr(result))
		}
	}
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestCopyTree(t *testing.T) {
	source := t.TempDir() + "/site"
	dest := t.TempDir()
	if err := errors.Join(
		os.MkdirAll(source+"/sub/empty", 0o755), os.WriteFile(source+"/sub/page", []byte("page"), 0o700),
		os.WriteFile(source+"/key.vault", nil, 0o600), os.Symlink("sub/page", source+"/alias"), os.Symlink("..", source+"/sub/loop"),
	); err != nil {
		t.Fatal(err)
	}
	settle(t, Copy, "src", source, "dest", dest, "mode", "preserve")
	settle(t, Copy, "src", source+"/", "dest", dest+"/flat", "local_follow", false)
	expectFile(t, dest+"/site/key.vault", "opened")
	expectFile(t, dest+"/flat/sub/page", "page")
	for path, want := range map[string]string{"site/alias": "-rwx", "flat/alias": "Lrwx", "site/sub/loop": "Lrwx", "site/sub/empty": "drwx"} {
		if info, err := os.Lstat(filepath.Join(dest, path)); err != nil || !strings.HasPrefix(info.Mode().String(), want) {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestContentAndTemplate(t *testing.T) {
	folder := t.TempDir()
	settle(t, Copy, "content", value.NewDict("a", value.NewList(true, "é")), "dest", folder+"/data")
	expectFile(t, folder+"/data", `{"a": [true, "\u00e9"]}`)
	settle(t, Copy, "content", "café", "dest", folder+"/page")
	settle(t, Template, "src", folder+"/page", "dest", folder+"/new/", "output_encoding", "iso-8859-1", "trim_blocks", "no")
	expectFile(t, folder+"/new/page", "CAF\xc9")
}
