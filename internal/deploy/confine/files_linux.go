package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// systemPaths are what programs need to run. Of /etc that is a short list, since the rest holds this machine's own settings.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime /etc/os-release /etc/debian_version
	/etc/redhat-release /etc/protocols /etc/services /etc/mime.types /etc/python3* /etc/ssl/certs /etc/ssl/openssl.cnf
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/crypto-policies`

// A tree is a new root, which is being filled. It keeps its first error.
type tree struct {
	root string
	err  error
}

func (t *tree) note(path string, err error) {
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("%s: %w", path, err)
	}
}

func (t *tree) mount(kind, path, options string) {
	t.note(path, os.MkdirAll(t.root+path, 0o755))
	t.note(path, unix.Mount(kind, t.root+path, kind, unix.MS_NOSUID, options))
}

// bind shows what is at from, and all that is mounted below it.
func (t *tree) bind(from, path string, attributes uint64) {
	info, err := os.Stat(from)
	t.note(from, err)
	if t.err != nil {
		return
	}
	at := t.root + path
	if _, missing := os.Stat(at); missing != nil && info.IsDir() {
		t.note(path, os.MkdirAll(at, 0o755))
	} else if missing != nil {
		t.note(path, errors.Join(os.MkdirAll(filepath.Dir(at), 0o755), os.WriteFile(at, nil, 0o644)))
	}
	t.note(path, unix.Mount(from, at, "", unix.MS_BIND|unix.MS_REC, ""))
	t.note(path, unix.MountSetattr(unix.AT_FDCWD, at, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID}))
}

func (t *tree) link(target, path string) {
	t.note(path, errors.Join(os.MkdirAll(filepath.Dir(t.root+path), 0o755), os.Symlink(target, t.root+path)))
}

// buildFiles replaces the root with one that has only what the layout names.
func buildFiles(l layout) error {
	t := &tree{root: filepath.Join(l.Box, "root")}
	t.note("/", unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	if t.err != nil {
		return t.err
	}
	t.mount("tmpfs", "", "size=1m,mode=755")
	t.addSystem()
	t.bind(filepath.Join(l.Box, "tmp"), "/tmp", 0)
	t.link("../tmp", "/var/tmp")
	for _, name := range []string{"hosts", "passwd", "group", "nsswitch.conf"} {
		t.bind(filepath.Join(l.Box, "etc", name), "/etc/"+name, unix.MOUNT_ATTR_RDONLY)
	}
	t.addShared(l)
	t.bind(filepath.Join(l.Box, "work"), insideWork, 0)
	t.bind(l.Program, insideProgram, unix.MOUNT_ATTR_RDONLY)
	if t.err != nil {
		return t.err
	}
	if err := cmp.Or(unix.Chdir(t.root), unix.PivotRoot(".", ".")); err != nil {
		return err
	}
	return cmp.Or(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir(insideWork))
}

func (t *tree) addSystem() {
	for pattern := range strings.FieldsSeq(systemPaths) {
		paths, _ := filepath.Glob(pattern) // the patterns are fixed
		for _, path := range paths {
			if target, err := os.Readlink(path); err == nil {
				t.link(target, path)
			} else {
				t.bind(path, path, unix.MOUNT_ATTR_RDONLY)
			}
		}
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		t.bind("/dev/"+name, "/dev/"+name, 0)
	}
	for name, target := range map[string]string{"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx"} {
		t.link(target, "/dev/"+name)
	}
	t.mount("devpts", "/dev/pts", "newinstance,ptmxmode=666")
	t.mount("tmpfs", "/dev/shm", "size=64m,mode=1777")
	t.mount("proc", "/proc", "")
}

// addShared goes from the outside in, so that a folder can be hidden within a shared one, and shared within a hidden one.
func (t *tree) addShared(l layout) {
	paths := slices.Concat(l.ReadOnly, l.Hidden)
	slices.SortStableFunc(paths, func(a, b string) int { return len(filepath.Clean(a)) - len(filepath.Clean(b)) })
	for _, path := range paths {
		_, hostLacks := os.Stat(path)
		entries, _ := os.ReadDir(t.root + path)
		isHidden := slices.Contains(l.Hidden, filepath.Clean(path))
		switch {
		case isHidden && len(entries) > 0:
			t.mount("tmpfs", path, "size=1m,mode=755")
		case !isHidden && !errors.Is(hostLacks, fs.ErrNotExist):
			t.bind(path, path, unix.MOUNT_ATTR_RDONLY)
		}
	}
}
