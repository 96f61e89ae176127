package catalog

import (
	"archive/tar"
	"os"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// pack writes an archive of files that hold their own names, and of links written as "name>target".
func (b *bench) pack(name string, members ...string) {
	var archive strings.Builder
	writer := tar.NewWriter(&archive)
	for _, member := range members {
		header := &tar.Header{Name: member, Mode: 0o644, Size: int64(len(member)), ModTime: time.Unix(1e9, 0)}
		if link, target, ok := strings.Cut(member, ">"); ok {
			header = &tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeSymlink}
			member = ""
		}
		if err := writer.WriteHeader(header); err != nil {
			b.t.Fatal(err)
		}
		_, _ = writer.Write([]byte(member))
	}
	writer.Close()
	b.write(name, archive.String())
}

func TestArchiveStaysInDest(t *testing.T) {
	b := newBench(t, wire.Live)
	b.run("file", "path", "@/dest", "state", "directory")
	b.run("file", "path", "@/outside", "state", "directory")
	unpack := func(members []string, more ...value.Value) *value.Dict {
		b.pack("a.tar", members...)
		return b.try("unarchive", append(more, "src", "@/a.tar", "dest", "@/dest", "remote_src", true)...)
	}
	b.expect(unpack([]string{"good", "../outside/x"}).Get("failed"), true)
	b.expect(b.read("dest/good"), "")
	b.expect(unpack([]string{"door>" + b.root + "/outside", "door/x"}).Get("failed"), true)
	b.expect(unpack([]string{b.root + "/outside/x"}, "extra_opts", "-P").Get("failed"), true)
	b.expect(unpack([]string{"door>../outside"}).Get("changed"), true)
	b.expect(unpack([]string{"door/x"}).Get("failed"), true)
	if entries, _ := os.ReadDir(b.root + "/outside"); len(entries) > 0 {
		t.Errorf("an archive wrote %v", entries)
	}
	const keep = "--keep-directory-symlink"
	unpack([]string{"own>../outside", "own/y"}, "extra_opts", keep)
	b.expect(b.read("outside/y"), "")
	b.expect(unpack([]string{"door/x"}, "extra_opts", keep).Get("changed"), true)
	b.expect(b.read("outside/x"), "door/x")
}

func TestPlanSeesIntoAnArchive(t *testing.T) {
	b := newBench(t, wire.Plan)
	b.pack("a.tar", "app/conf")
	for _, mode := range []wire.Mode{wire.Plan, wire.Live} {
		b.expect(b.read("app/conf"), "")
		b.mode = mode
		for _, changed := range []bool{true, false} {
			b.expect(b.run("unarchive", "src", "@/a.tar", "dest", "@", "remote_src", true).Get("changed"), changed)
		}
		b.expect(b.run("find", "paths", "@/app", "contains", "app/").Get("matched"), 1)
	}
}
