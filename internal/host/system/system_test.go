package system

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fixpoint/internal/core/change"
)

func TestParseMode(t *testing.T) {
	for _, c := range []struct {
		mode          any
		current, want uint32
	}{
		{0o640, 0, 0o640}, {"644", 0, 0o644}, {"02750", 0, 0o2750}, {"u+x,g=w,o-r", 0o644, 0o720}, {"g=u,o=", 0o644, 0o660},
		{"a+X", 0o644, 0o644}, {"a+X", 0o744, 0o755}, {"u+s-w,g+s,o+t", 0o755, 0o7555}, {"u=rw", 0o4755, 0o655},
	} {
		if got, err := ParseMode(c.mode, c.current, false); got != c.want || err != nil {
			t.Errorf("%v on %o: got %o, %v", c.mode, c.current, got, err)
		}
	}
	for _, mode := range []any{"u=banana", "z+r", "999", 0o10000} {
		if _, err := ParseMode(mode, 0, false); err == nil {
			t.Errorf("%v was accepted", mode)
		}
	}
}

func TestCompareDebVersions(t *testing.T) {
	rising := []string{"1.0~rc1", "1.0", "1.0-1", "1.0-1+b1", "1.0a", "1.0+dfsg", "1.2", "1.010", "1:0.1"}
	for i, a := range rising {
		for j, b := range rising {
			if order := CompareDebVersions(a, b); order < 0 != (i < j) || order > 0 != (i > j) {
				t.Errorf("%s against %s: %d", a, b, order)
			}
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("Package: a\nStatus: install ok installed\n x\n\n", "u+x,g=u")
	f.Add("ExecStart={ a\n} \nB=", "1:1~a-0")
	f.Fuzz(func(t *testing.T, text, word string) {
		parseStatus(text)
		parseProperties(text)
		if mode, err := ParseMode(word, 0o644, true); err == nil && mode > 0o7777 {
			t.Errorf("mode %o", mode)
		}
		if CompareDebVersions(text, word) != -CompareDebVersions(word, text) {
			t.Error("the order is not symmetric")
		}
	})
}

func TestCacheSeesEveryEdit(t *testing.T) {
	s, path := New(t.Context(), Options{}), filepath.Join(t.TempDir(), "settings")
	for _, want := range []string{"1", "2", "3"} {
		if err := os.WriteFile(path, []byte("KEY="+want), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := s.Settings(path)["KEY"]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPendingAccountsAreSeen(t *testing.T) {
	s := New(t.Context(), Options{Pending: NewOverlay()})
	s.Record(groupChange(change.GroupState{}, change.GroupState{Name: "pending-crew", GID: 54321}))
	s.Record(userChange(change.UserState{}, change.UserState{Name: "pending", UID: 54320, Home: "/srv/p", Groups: []string{"pending-crew"}}))
	if s.UserName(54320) != "pending" || s.GroupName(54321) != "pending-crew" || s.Expand("~pending/x") != "/srv/p/x" {
		t.Error("a pending account is missing")
	}
	s.Record(groupChange(change.GroupState{Name: "pending-crew"}, change.GroupState{}))
	if user, _ := s.Account("pending"); slices.Contains(user.Groups, "pending-crew") {
		t.Error("a removed group is still listed")
	}
}
