package catalog

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func TestEditsSettle(t *testing.T) {
	const begin, end = "# BEGIN ANSIBLE MANAGED BLOCK\n", "# END ANSIBLE MANAGED BLOCK\n"
	for _, c := range []struct {
		module, before, after string
		args                  []value.Value
	}{
		{"lineinfile", "a=1\na=2\n", "a=1\na=3\n", []value.Value{"regexp", "^a=", "line", "a=3"}},
		{"lineinfile", "a\nb", "a\nb\nc\n", []value.Value{"insertafter", "^b$", "line", "c"}},
		{"lineinfile", "a\r\nb\r\n", "c\na\nb\n", []value.Value{"insertbefore", "BOF", "line", "c"}},
		{"lineinfile", "\xe9\nk v\n", "\xe9\nk=v\n", []value.Value{"regexp", `^(k) (\w)`, "line", `\1=\2`, "backrefs", true}},
		{"lineinfile", "\xe9\n", "\xe9\n\xe8\n", []value.Value{"line", "è", "encoding", "latin-1"}},
		{"lineinfile", "x1\ny\nx2\n", "y\n", []value.Value{"search_string", "x", "state", "absent"}},
		{"blockinfile", "a\nb\n", "a\n\n" + begin + "x\n" + end + "b\n", []value.Value{"block", "x", "insertbefore", "b", "prepend_newline", true}},
		{"blockinfile", "a\nb\nc\n", "a\nb\n" + begin + "x\n" + end + "c\n", []value.Value{"block", "x", "insertafter", `(?m)^a\nb`}},
		{"blockinfile", "a\n" + begin + "x\n" + end, "a\n", []value.Value{"state", "absent"}},
		{"cron", "0 * * * * me x\n", "#Ansible: n\n0 * * * * me x\n", []value.Value{"name", "n", "job", "x", "minute", 0, "user", "me"}},
		{"cron", "A=1\n#x", "A=1\nB=\"2\"\n#x\n", []value.Value{"name", "B", "job", 2, "env", true, "insertafter", "A", "user", "me"}},
	} {
		b := newBench(t, wire.Check)
		b.write("file", c.before)
		args := append([]value.Value{"path", "@/file"}, c.args...)
		if c.module == "cron" {
			args[0] = "cron_file"
		}
		b.expect(b.run(c.module, args...).Get("changed"), true)
		b.expect(b.read("file"), c.before)
		b.mode = wire.Live
		b.expect(b.run(c.module, args...).Get("changed"), true)
		b.expect(b.run(c.module, args...).Get("changed"), false)
		b.expect(b.read("file"), c.after)
	}
}

func TestReplacingKeepsWhatTheFileHad(t *testing.T) {
	b := newBench(t, wire.Live)
	b.run("copy", "dest", "@/file", "content", "old", "mode", "0604")
	path := filepath.Join(b.root, "file")
	hasXattrs := unix.Setxattr(path, "user.note", []byte("kept"), 0) == nil
	result := b.run("copy", "dest", "@/file", "content", "new", "backup", true, "validate", "grep -q new %s")
	b.expect(value.Tuple{result.Get("mode"), b.read("file"), b.read(filepath.Base(result.Text("backup_file")))}, value.Tuple{"0604", "new", "old"})
	if size, _ := unix.Getxattr(path, "user.note", nil); hasXattrs && size != len("kept") {
		t.Error("the extended attribute was lost")
	}
}

func TestAFailedWriteLeavesNoTrace(t *testing.T) {
	b := newBench(t, wire.Live)
	b.write("file", "old")
	for _, bad := range [][]value.Value{{"validate", "false %s"}, {"owner", "no-such-user"}, {"mode", "u=banana"}, {"checksum", "0"}} {
		b.expect(b.try("copy", append(bad, "dest", "@/file", "content", "new")...).Get("failed"), true)
	}
	entries, _ := os.ReadDir(b.root)
	b.expect(value.Tuple{b.read("file"), len(entries)}, value.Tuple{"old", 1})
}

func TestCheckModeForgets(t *testing.T) {
	b := newBench(t, wire.Check)
	result := b.run("copy", "dest", "@/missing/file", "content", "x", "owner", "no-such-user")
	b.expect(result.Get("changed"), true)
	result = b.run("file", "path", "@/missing", "state", "directory", "owner", "no-such-user")
	b.expect(value.Tuple{result.Get("changed"), result.List("warnings").Len()}, value.Tuple{true, 1})
	b.expect(b.run("stat", "path", "@/missing/file").Dict("stat").Get("exists"), false)
	b.expect(b.run("command", "cmd", "false").Get("skipped"), true)
}

func TestCheckModeNeedsTheOwnerOfWhatExists(t *testing.T) {
	b := newBench(t, wire.Check)
	b.write("file", "old\n")
	for _, c := range []struct {
		fails  bool
		module string
		args   []value.Value
	}{
		{true, "file", []value.Value{"path", "@", "state", "directory"}},
		{true, "copy", []value.Value{"dest", "@/file", "content", "old\n"}},
		{true, "lineinfile", []value.Value{"path", "@/file", "line", "new"}},
		{false, "copy", []value.Value{"dest", "@/file", "content", "new\n"}},
		{false, "lineinfile", []value.Value{"path", "@/new", "line", "new", "create", true}},
		{false, "ini_file", []value.Value{"path", "@/new", "option", "a", "value", "b"}},
		{false, "file", []value.Value{"path", "@/new/deep", "state", "directory"}},
	} {
		if result := b.try(c.module, append(c.args, "owner", "no-such-user")...); result.Is("failed") != c.fails {
			t.Errorf("%s %v: %s", c.module, c.args, value.Repr(result))
		}
	}
}

func TestARemoteCopyDescribesItsSource(t *testing.T) {
	b := newBench(t, wire.Check)
	b.write("file", "")
	for _, b.mode = range []wire.Mode{wire.Check, wire.Live, wire.Live} {
		result := b.run("copy", "src", "@/file", "dest", "@/twin", "remote_src", true)
		b.expect(value.Tuple{result.Get("src"), result.Get("dest"), result.Get("md5sum")},
			value.Tuple{b.root + "/file", b.root + "/twin", "d41d8cd98f00b204e9800998ecf8427e"})
	}
}
