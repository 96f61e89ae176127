package transfer

import (
	"context"
	"errors"
	"os"
	"testing"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
)

func (project) Abs(path string) string { return path }

func (project) Var(string) (value.Value, bool, error) { return "web1", true, nil }

// claiming is this machine, except that it names a file of its own choice.
type claiming string

func (file claiming) Run(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	result := catalog.NewRunner().Run(ctx, request).Result
	result.Set("file", string(file))
	return result, nil
}

func (claiming) RunNamed(context.Context, string, *value.Dict) (*value.Dict, error) {
	return nil, errors.ErrUnsupported
}

func TestFetchWritesOnlyWhereTheTaskSays(t *testing.T) {
	home, dest := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	if err := os.WriteFile(home+"/note", []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	fetch := func(mode wire.Mode, source string) error {
		_, err := Fetch(t.Context(), &action.Call{Args: value.NewDict("src", source, "dest", dest), Mode: mode, Project: project{}, Host: claiming("/../web2/note")})
		return err
	}
	for _, mode := range []wire.Mode{wire.Check, wire.Plan} {
		if err := fetch(mode, home+"/note"); err != nil {
			t.Error(err)
		}
	}
	for _, source := range []string{"~/note", "/.." + home + "/note"} {
		if fetch(wire.Live, source) == nil {
			t.Errorf("%s was fetched out of the host's folder", source)
		}
	}
	if entries, _ := os.ReadDir(dest); len(entries) > 0 {
		t.Errorf("fetch wrote %v", entries)
	}
	if err := fetch(wire.Live, home+"/note"); err != nil {
		t.Fatal(err)
	}
	expectFile(t, dest+"/web1"+home+"/note", "text")
}
