package untar

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func pack(t testing.TB, headers ...tar.Header) *bytes.Buffer {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, header := range headers {
		if err := w.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write(make([]byte, header.Size)); err != nil {
			t.Fatal(err)
		}
	}
	w.Close()
	return &out
}

func link(name, target string) tar.Header {
	return tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
}

func TestUnpacks(t *testing.T) {
	dir := t.TempDir()
	if err := Extract(pack(t, tar.Header{Name: "./a/b", Size: 3, Mode: 0o4777}, link("a/c", "b")), dir, Options{}); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, "a/c")); err != nil || info.Size() != 3 || info.Mode()&^0o055 != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestRefuses(t *testing.T) {
	for _, c := range []struct {
		want    string
		options Options
		headers []tar.Header
	}{
		{"outside", Options{}, []tar.Header{{Name: "../escaped"}}},
		{"outside", Options{}, []tar.Header{{Name: "/escaped"}}},
		{"outside", Options{}, []tar.Header{link("a", ".."), {Name: "a/escaped"}}},
		{"outside", Options{}, []tar.Header{link("a", "."), link("a/b", "..")}},
		{"escapes", Options{}, []tar.Header{link("a", "."), link("a/b", ".."), {Name: "b/escaped"}}},
		{"escapes", Options{}, []tar.Header{{Name: "a", Linkname: "../x", Typeflag: tar.TypeLink}}},
		{"links are not allowed", Options{RefuseLinks: true}, []tar.Header{link("a", "b")}},
		{"only files", Options{}, []tar.Header{{Name: "a", Typeflag: tar.TypeFifo}}},
		{"more than 1 entries", Options{MaxEntries: 1}, []tar.Header{{Name: "a"}, {Name: "b"}}},
		{"unpacks to more", Options{MaxBytes: 5}, []tar.Header{{Name: "a", Size: 3}, {Name: "b", Size: 3}}},
	} {
		outer := t.TempDir()
		err := Extract(pack(t, c.headers...), filepath.Join(outer, "in"), c.options)
		if left, _ := os.ReadDir(outer); err == nil || !strings.Contains(err.Error(), c.want) || len(left) != 1 {
			t.Errorf("%v: got %v and %v, want %q", c.headers[0].Name, err, left, c.want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(pack(f, link("a", "."), tar.Header{Name: "a/b", Size: 1}).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		outer := t.TempDir()
		err := Extract(bytes.NewReader(data), filepath.Join(outer, "in"), Options{MaxBytes: 1 << 20})
		if left, _ := os.ReadDir(outer); len(left) > 1 {
			t.Errorf("%v got out (%v)", left, err)
		}
	})
}
