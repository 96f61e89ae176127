package transfer

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/wholefile"
)

// Fetch is the fetch module.
func Fetch(ctx context.Context, call *action.Call) (action.Outcome, error) {
	if call.Mode == wire.Check {
		const message = "check mode not (yet) supported for this module"
		return action.Outcome{Result: value.NewDict("changed", false, "skipped", true, "msg", message)}, nil
	}
	found, err := call.Host.Run(ctx, &wire.Request{Module: "fetch", Args: call.Args})
	if err != nil || found.Is("failed") || !found.Has("checksum") {
		return action.Outcome{Result: found}, err
	}
	dest, err := fetchTarget(call, found.Text("file"))
	if err != nil {
		return action.Outcome{}, err
	}
	wanted := found.Text("checksum")
	sum, md5sum := digests(dest)
	result := value.NewDict("changed", sum != wanted, "file", found.Get("file"), "dest", dest, "checksum", wanted, "md5sum", md5sum)
	if sum == wanted || call.Mode != wire.Live {
		return action.Outcome{Result: result}, nil
	}
	if err := download(ctx, call, dest, wanted); err != nil {
		return action.Outcome{}, err
	}
	sum, md5sum = digests(dest)
	result.Update(value.NewDict("checksum", sum, "md5sum", md5sum, "remote_checksum", wanted, "remote_md5sum", nil))
	return action.Outcome{Result: result}, nil
}

// fetchTarget returns where a file goes on the controller. The host only says what ~ stands for, and
// that cannot lead out of the folder named after the host.
func fetchTarget(call *action.Call, expanded string) (string, error) {
	source, given := text(call.Args, "src"), text(call.Args, "dest")
	dest := filepath.Clean(call.Project.Abs(given))
	if flag(call.Args, "flat", false) {
		if strings.HasSuffix(given, "/") {
			return inside(dest, filepath.Base(source))
		}
		if info, err := os.Stat(dest); err == nil && info.IsDir() {
			return "", errors.New("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
		}
		return dest, nil
	}
	if _, rest, _ := strings.Cut(source, "/"); strings.HasPrefix(source, "~") && strings.HasSuffix(expanded, "/"+rest) {
		source = expanded
	}
	name, _, err := call.Project.Var("inventory_hostname")
	if err != nil {
		return "", err
	}
	dest, err = inside(dest, value.Str(name))
	if err != nil {
		return "", err
	}
	return inside(dest, source)
}

func inside(folder, name string) (string, error) {
	relative := filepath.Clean(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(relative) || relative == "." {
		return "", fmt.Errorf("refusing to fetch to %q, which leads out of %s", name, folder)
	}
	return filepath.Join(folder, relative), nil
}

// isSpecial reports whether path leads to something other than a plain file, such as a device or a pipe.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// digests returns a plain file's SHA-1 and MD5, or nothing if it cannot be read.
func digests(path string) (sha1sum, md5sum string) {
	if isSpecial(path) {
		return "", ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	first := sha1.New()
	second := md5.New()
	if _, err := io.Copy(io.MultiWriter(first, second), file); err != nil {
		return "", ""
	}
	return hex.EncodeToString(first.Sum(nil)), hex.EncodeToString(second.Sum(nil))
}

// download replaces the file that dest leads to, once the whole of the new one has arrived.
func download(ctx context.Context, call *action.Call, dest, wanted string) error {
	fill := func(file io.Writer) error { return receive(ctx, call, file, wanted) }
	if isSpecial(dest) {
		return writeInto(dest, fill)
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return err
	}
	dest, err := wholefile.Destination(dest)
	if err != nil {
		return err
	}
	old, err := os.Stat(dest)
	if err == nil {
		return writeOver(dest, old, fill)
	}
	mode, err := newFileMode(ctx, call)
	if err != nil {
		return err
	}
	return withDraft(dest, mode, fill, func(draft string) error { return os.Rename(draft, dest) })
}

// writeOver keeps all that belongs to the old file. One with other names must be written in place.
func writeOver(dest string, old fs.FileInfo, fill func(io.Writer) error) error {
	const private = 0o600
	return withDraft(dest, private, fill, func(draft string) error {
		if stat, ok := old.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
			return writeInto(dest, func(file io.Writer) error { return wholefile.CopyTo(file, draft) })
		}
		if err := errors.Join(wholefile.CopyAccess(dest, draft), os.Chmod(draft, old.Mode().Perm())); err != nil {
			return err
		}
		return os.Rename(draft, dest)
	})
}

func withDraft(dest string, mode fs.FileMode, fill func(io.Writer) error, use func(draft string) error) error {
	draft := wholefile.Beside(dest)
	defer os.Remove(draft)
	err := wholefile.Draft(draft, mode, fill)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == draft {
		return fmt.Errorf("could not write %s on the controller: %w", dest, failed.Err)
	}
	if err != nil {
		return err
	}
	return use(draft)
}

func writeInto(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	err = fill(file)
	return errors.Join(err, file.Close())
}

// newFileMode returns the mode of a file that is new to the controller, before the umask. Over SSH
// without become Ansible fetches with sftp, which keeps a private file private.
func newFileMode(ctx context.Context, call *action.Call) (fs.FileMode, error) {
	target, become, err := call.Connection.Target()
	if err != nil || target.Connection != "ssh" || become.Method != "" {
		return 0o666, err
	}
	args := value.NewDict("path", call.Args.Get("src"), "follow", true, "get_checksum", false, "get_mime", false, "get_attributes", false)
	found, err := call.Host.Run(ctx, &wire.Request{Module: "stat", Args: args})
	if err != nil {
		return 0, err
	}
	const private = 0o600
	mode, err := strconv.ParseUint(found.Dict("stat").Text("mode"), 8, 32)
	if err != nil {
		return 0, fmt.Errorf("could not read the mode of %s: %s", text(call.Args, "src"), cmp.Or(found.Text("msg"), "it is gone"))
	}
	return fs.FileMode(mode).Perm() | private, nil
}

func receive(ctx context.Context, call *action.Call, file io.Writer, wanted string) error {
	digest := sha1.New()
	args := call.Args.Copy()
	args.Set("fail_on_missing", true)
	sent, err := call.Host.Run(ctx, &wire.Request{Module: "fetch", Args: args, Download: io.MultiWriter(file, digest)})
	switch got := hex.EncodeToString(digest.Sum(nil)); {
	case err != nil:
		return err
	case sent.Is("failed"):
		return errors.New(sent.Text("msg"))
	case got != wanted && flag(call.Args, "validate_checksum", true):
		return fmt.Errorf("checksum mismatch: the file changed on its way, from %s to %s", wanted, got)
	}
	return nil
}
