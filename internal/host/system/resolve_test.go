package system

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestDialAsksTheNameServiceSwitch(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	folder := t.TempDir()
	const getent = "#!/bin/sh\n[ \"$2\" = only.nss ] && printf '127.0.0.9       STREAM only.nss\\n127.0.0.1       STREAM\\n'\n"
	if err := os.WriteFile(filepath.Join(folder, "getent"), []byte(getent), 0o700); err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	sys := New(t.Context(), Options{Env: map[string]string{"PATH": folder}})
	for _, name := range []string{"only.nss", "localhost", "127.0.0.1"} {
		conn, err := sys.Dial(t.Context(), "tcp", net.JoinHostPort(name, port), time.Second)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		conn.Close()
	}
}
