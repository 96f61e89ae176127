package system

import (
	"os"
	"testing"
)

func TestHomeFollowsAPendingMove(t *testing.T) {
	pending := NewOverlay()
	s := New(t.Context(), Options{Pending: pending})
	own, err := s.UserByID(os.Getuid())
	if err != nil || !own.Exists() {
		t.Fatalf("this user has no account: %v", err)
	}
	moved := own
	moved.Home = "/srv/moved"
	pending.users[own.Name] = moved
	for home, want := range map[string]string{own.Home: "/srv/moved/file", "/kept/by/sudo": "/kept/by/sudo/file"} {
		t.Setenv("HOME", home)
		if got := s.Expand("~/file"); got != want {
			t.Errorf("with HOME=%s: got %s, want %s", home, got, want)
		}
	}
}
