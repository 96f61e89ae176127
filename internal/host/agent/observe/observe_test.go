package observe

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/core/wire"
)

func sh(t *testing.T, dir, script string) {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func look(t *testing.T, o *Observer, options wire.Observe) string {
	t.Helper()
	seen, err := o.Look(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, c := range seen.Changes {
		if c.Aside != "" {
			lines = append(lines, fmt.Sprintf("%s (%s)", c.Name, c.Aside))
			continue
		}
		lines = append(lines, fmt.Sprintf("%s %s>%s", c.Name, c.File.Before.Content, c.File.After.Content))
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), "\n", "|")
}

func TestLook(t *testing.T) {
	root := t.TempDir()
	sh(t, root, "umask 022; mkdir -p etc/old var/log srv; echo a >etc/a; echo s >etc/secret; chmod 600 etc/secret; touch etc/old/x; ln -s a etc/link")
	o := New(Tree{Root: root})
	for _, step := range [][2]string{
		{":", ""},
		{"echo b >>etc/a", "/etc/a a|>a|b|"},
		{"touch etc/a; cp -p etc/a t; mv t etc/a; ln -sfn a etc/link", ""},
		{"ln -sfn b etc/link; chmod 700 srv", "/etc/link >; /srv >"},
		{"echo more >>etc/secret", "/etc/secret >"},
		{"rm -r etc/old; echo l >var/log/x; echo l >srv/x.log; echo i >srv/ignored", "/etc/old >; /srv/x.log (log); /var/log/x (log)"},
		{"printf '# 1\\nx\\n' >etc/table", "/etc/table ># 1|x|"},
		{"printf '# 22\\nx\\n' >etc/table", "/etc/table (bookkeeping)"},
	} {
		sh(t, root, "umask 022; "+step[0])
		if got := look(t, o, wire.Observe{Ignore: []string{"/srv/ign*"}}); got != step[1] {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestWhatGoesOnChangingIsNoise(t *testing.T) {
	root := t.TempDir()
	sh(t, root, "umask 022; mkdir etc; touch etc/busy etc/once")
	o := New(Tree{Root: root})
	look(t, o, wire.Observe{})
	sh(t, root, "echo 1 >etc/once; echo 1 >etc/busy")
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 40 {
			time.Sleep(10 * time.Millisecond)
			_ = os.WriteFile(root+"/etc/busy", fmt.Append(nil, i), 0o644)
		}
	}()
	if got := look(t, o, wire.Observe{Confirm: true}); got != "/etc/once >1|" {
		t.Errorf("got %q", got)
	}
	<-done
}

func TestIdleMounts(t *testing.T) {
	got := idleMounts("a / ext4 ro 0 0\nb /repo ext4 ro,x 0 0\nc /usr ext4 ro 0 0\nd /usr/local ext4 rw 0 0\ne /share nfs4 rw 0 0\n")
	if fmt.Sprint(got) != "[/share /repo]" {
		t.Errorf("got %v", got)
	}
}

// BenchmarkLook walks the tree that FIXPOINT_BENCH_TREE names.
func BenchmarkLook(b *testing.B) {
	root := os.Getenv("FIXPOINT_BENCH_TREE")
	if root == "" {
		b.Skip("FIXPOINT_BENCH_TREE is not set")
	}
	o := New(Tree{Root: root})
	for b.Loop() {
		if _, err := o.Look(b.Context(), wire.Observe{}); err != nil {
			b.Fatal(err)
		}
	}
}
