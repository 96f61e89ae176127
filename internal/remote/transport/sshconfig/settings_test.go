package sshconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func resolve(t *testing.T, config, host string, args ...string) (*Settings, error) {
	home := t.TempDir()
	path := filepath.Join(home, "config")
	for name, content := range map[string]string{path: config, filepath.Join(home, "more.conf"): "Host db\n  Port 2200\n"} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return (&Reader{Home: home, LocalUser: "me", Getenv: func(string) string { return "" }}).Resolve(host, append(args, "-F", path))
}

func TestResolve(t *testing.T) {
	const config = "Include ~/*.conf\r\nHost web? !web9\r\n\tHostName=%h.example # inner\r\n  User \"www\"\n" +
		"Match host *.example user www\n  ProxyJump gate\nHost token\n  PKCS11Provider /lib/p.so\n" +
		"Match originalhost odd exec true\nMatch final all\n  ForwardX11 no\nHost *\n  User anyone\n  ProxyCommand none\n"
	for command, want := range map[string]string{
		"web1":                               "www@web1.example:22 gate ",
		"web9":                               "anyone@web9:22  ",
		"db":                                 "anyone@db:2200  ",
		"root@db -p 1 -oPort=2 -J a,b":       "root@db:1 a,b ",
		"db -C -o ControlMaster=auto -lsven": "sven@db:2200  ",
		"token":                              "anyone@token:22  pkcs11provider",
		"odd":                                "anyone@odd:22  Match exec",
		"db -o LocalForward=1:x:2":           "anyone@db:2200  localforward",
	} {
		words := strings.Fields(command)
		s, err := resolve(t, config, words[0], words[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Expand("%r@%h:%p ") + s.Get("proxyjump") + " " + s.Beyond; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	if _, err := resolve(t, "\nHost\n", "x"); err == nil || !strings.Contains(err.Error(), "config:2:") {
		t.Errorf("a broken file gave %v", err)
	}
}

func TestAlgorithms(t *testing.T) {
	for setting, want := range map[string]string{"+old": "a1 a2 b old", "-a*": "b", "^b": "b a1 a2", "old,unknown,a2": "old a2"} {
		s, _ := resolve(t, "Ciphers "+setting, "x")
		if got := s.Algorithms("ciphers", []string{"a1", "a2", "b"}, []string{"a1", "a2", "b", "old"}); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v", setting, got)
		}
	}
}
