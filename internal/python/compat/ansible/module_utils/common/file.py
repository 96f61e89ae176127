"""The methods of AnsibleModule that deal with files."""

import contextlib
import errno
import grp
import hashlib
import os
import pwd
import re
import shutil
import stat
import tempfile
import time
from typing import Any, Dict, Optional

from ansible.module_utils.common.text.converters import to_text

Options = Dict[str, Any]
Diff = Optional[Options]

FILE_COMMON_ARGUMENTS: Options = {
    "mode": {"type": "raw"},
    **{name: {"type": "str"} for name in ("owner", "group", "seuser", "serole", "selevel", "setype")},
    "attributes": {"type": "str", "aliases": ["attr"]},
    "unsafe_writes": {"type": "bool", "default": False},
}


def is_executable(path: str) -> bool:
    return bool(os.stat(path).st_mode & 0o111)


def _umask() -> int:
    mask = os.umask(0)
    os.umask(mask)
    return mask


def _symbolic_mode(text: str, info: os.stat_result) -> int:
    mode = stat.S_IMODE(info.st_mode)
    classes = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
    for clause in text.split(","):
        parsed = re.fullmatch(r"([ugoa]*)((?:[-+=][rwxXstugo]*)+)", clause)
        if not parsed:
            raise ValueError(f"bad symbolic permission for mode: {clause}")
        scope = 0
        for who in parsed.group(1) or "a":
            scope |= classes[who]
        for operator, letters in re.findall(r"([-+=])(\w*)", parsed.group(2)):
            meaning = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}
            meaning["X"] = 0o111 if stat.S_ISDIR(info.st_mode) or mode & 0o111 else 0
            meaning.update({who: (mode >> shift & 7) * 0o111 for who, shift in (("u", 6), ("g", 3), ("o", 0))})
            bits = 0
            for letter in letters:
                bits |= meaning[letter] & scope & (~0 if parsed.group(1) else ~_umask())
            mode = {"+": mode | bits, "-": mode & ~bits, "=": mode & ~scope | bits}[operator]
    return mode


def _name(lookup: Any, number: int) -> Any:
    try:
        return lookup(number)[0]
    except KeyError:
        return str(number)


class FileMethods:
    check_mode: bool
    fail_json: Any
    run_command: Any

    def digest_from_file(self, filename: str, algorithm: Any) -> Optional[str]:
        if not os.path.exists(filename):
            return None
        if os.path.isdir(filename):
            self.fail_json(msg=f"attempted to take checksum of directory: {filename}")
        digest = hashlib.new(algorithm) if isinstance(algorithm, str) else algorithm
        with open(filename, "rb") as source:
            for block in iter(lambda: source.read(1 << 16), b""):
                digest.update(block)
        return str(digest.hexdigest())

    def md5(self, filename: str) -> Optional[str]:
        return self.digest_from_file(filename, "md5")

    def sha1(self, filename: str) -> Optional[str]:
        return self.digest_from_file(filename, "sha1")

    def sha256(self, filename: str) -> Optional[str]:
        return self.digest_from_file(filename, "sha256")

    is_executable = staticmethod(is_executable)

    def preserved_copy(self, src: str, dest: str) -> None:
        shutil.copy2(src, dest)
        with contextlib.suppress(PermissionError):
            os.chown(dest, os.stat(src).st_uid, os.stat(src).st_gid)

    def backup_local(self, fn: str) -> str:
        if not os.path.exists(fn):
            return ""
        backup = f"{to_text(fn)}.{os.getpid()}.{time.strftime('%Y-%m-%d@%H:%M:%S~')}"
        self.preserved_copy(fn, backup)
        return backup

    def append_to_file(self, filename: str, text: str) -> None:
        with open(os.path.expandvars(os.path.expanduser(filename)), "a") as target:
            target.write(text)

    def cleanup(self, tmpfile: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(tmpfile)

    def atomic_move(self, src: str, dest: str, unsafe_writes: bool = False, keep_dest_attrs: bool = True) -> None:
        src, dest, staged = to_text(src), to_text(dest), ""
        try:
            # A file made beside dest gets the folder's group, default ACL and SELinux label.
            descriptor, staged = tempfile.mkstemp(prefix=".ansible_tmp", dir=os.path.dirname(dest) or ".")
            os.close(descriptor)
            shutil.copyfile(src, staged)
            if os.path.exists(dest):
                model = dest if keep_dest_attrs else src
                with contextlib.suppress(PermissionError):
                    os.chown(staged, os.stat(model).st_uid, os.stat(model).st_gid)
                shutil.copystat(model, staged)
                os.utime(staged)
            else:
                os.chmod(staged, 0o666 & ~_umask())
            os.rename(staged, dest)
        except OSError as error:
            self.cleanup(staged)
            if not unsafe_writes or error.errno not in (errno.EBUSY, errno.EACCES, errno.EPERM, errno.EROFS):
                self.fail_json(msg=f"Could not replace file: {src} to {dest}: {error}")
            shutil.copyfile(src, dest)
        os.unlink(src)

    def load_file_common_arguments(self, params: Options, path: Optional[str] = None) -> Options:
        path = path or params.get("path") or params.get("dest")
        if path is None:
            return {}
        path = os.path.expanduser(os.path.expandvars(path))
        if params.get("follow") and os.path.islink(path):
            path = os.path.realpath(path)
        arguments = {name: params.get(name) for name in FILE_COMMON_ARGUMENTS if name != "unsafe_writes"}
        return dict(arguments, path=path, secontext=[params.get(n) for n in ("seuser", "serole", "setype", "selevel")])

    def _note(self, diff: Diff, name: str, before: Any, after: Any) -> bool:
        """Record a difference, and say whether to act on it."""
        if diff is not None:
            diff.setdefault("before", {})[name] = before
            diff.setdefault("after", {})[name] = after
        return not self.check_mode

    def _set_id(self, kind: str, path: str, wanted: Any, changed: bool, diff: Diff) -> bool:
        if wanted is None:
            return changed
        if self.check_mode and not os.path.lexists(path):
            return True
        verb, noun, lookup = ("chown", "user", pwd.getpwnam) if kind == "owner" else ("chgrp", "group", grp.getgrnam)
        current = os.lstat(path).st_uid if kind == "owner" else os.lstat(path).st_gid
        try:
            number = int(wanted if str(wanted).isdigit() else lookup(wanted)[2])
            if number != current and self._note(diff, kind, current, number):
                os.lchown(path, *((number, -1) if kind == "owner" else (-1, number)))
        except KeyError:
            self.fail_json(path=to_text(path), msg=f"{verb} failed: failed to look up {noun} {wanted}")
        except OSError as error:
            self.fail_json(path=to_text(path), msg=f"{verb} failed: {error}")
        return changed or number != current

    def set_owner_if_different(self, path: str, owner: Any, changed: bool, diff: Diff = None, expand: bool = True) -> bool:
        return self._set_id("owner", path, owner, changed, diff)

    def set_group_if_different(self, path: str, group: Any, changed: bool, diff: Diff = None, expand: bool = True) -> bool:
        return self._set_id("group", path, group, changed, diff)

    def set_mode_if_different(self, path: str, mode: Any, changed: bool, diff: Diff = None, expand: bool = True) -> bool:
        if mode is None or os.path.islink(path):
            return changed
        if self.check_mode and not os.path.lexists(path):
            return True
        info = os.lstat(path)
        try:
            if not isinstance(mode, int):
                mode = int(mode, 8) if re.fullmatch(r"(0o)?[0-7]+", mode) else _symbolic_mode(mode, info)
        except ValueError as error:
            self.fail_json(path=to_text(path), msg="mode must be in octal or symbolic form", details=str(error))
        current = stat.S_IMODE(info.st_mode)
        if mode != current and self._note(diff, "mode", f"0{current:03o}", f"0{mode:03o}"):
            os.chmod(path, mode)
        return bool(changed or mode != current)

    def selinux_enabled(self) -> bool:
        return os.path.exists("/sys/fs/selinux/enforce")

    def set_context_if_different(self, path: str, context: Any, changed: bool, diff: Diff = None) -> bool:
        if not any(context or []) or not self.selinux_enabled():
            return changed
        if self.check_mode and not os.path.lexists(path):
            return True
        current = os.getxattr(path, "security.selinux", follow_symlinks=False).decode().rstrip("\0").split(":", 3)
        wanted = [new or old for new, old in zip(context, current)]
        if wanted != current and self._note(diff, "secontext", current, wanted):
            self.run_command(["chcon", "-h", ":".join(wanted), path], check_rc=True)
        return changed or wanted != current

    def set_attributes_if_different(self, path: str, attributes: Any, changed: bool, diff: Diff = None, expand: bool = True) -> bool:
        if attributes is None:
            return changed
        if self.check_mode and not os.path.lexists(path):
            return True
        operator, letters = (attributes[0], attributes[1:]) if attributes[:1] in ("+", "-", "=") else ("=", attributes)
        current = set(self.run_command(["lsattr", "-d", path], check_rc=True)[1].split()[0]) - {"-"}
        wanted = {"+": current | set(letters), "-": current - set(letters), "=": set(letters)}[operator]
        if wanted != current and self._note(diff, "attributes", "".join(sorted(current)), attributes):
            self.run_command(["chattr", operator + letters, path], check_rc=True)
        return changed or wanted != current

    def set_fs_attributes_if_different(self, file_args: Options, changed: bool, diff: Diff = None, expand: bool = True) -> bool:
        path = file_args["path"]
        changed = self.set_context_if_different(path, file_args.get("secontext"), changed, diff)
        changed = self.set_owner_if_different(path, file_args.get("owner"), changed, diff)
        changed = self.set_group_if_different(path, file_args.get("group"), changed, diff)
        changed = self.set_mode_if_different(path, file_args.get("mode"), changed, diff)
        return self.set_attributes_if_different(path, file_args.get("attributes"), changed, diff)

    set_file_attributes_if_different = set_directory_attributes_if_different = set_fs_attributes_if_different

    def add_path_info(self, kwargs: Options) -> Options:
        path = kwargs.get("path", kwargs.get("dest"))
        if not isinstance(path, (str, bytes)) or not os.path.exists(path):
            return kwargs
        info = os.lstat(path)
        kinds = {stat.S_IFLNK: "link", stat.S_IFDIR: "directory"}
        kwargs.update(
            uid=info.st_uid,
            gid=info.st_gid,
            owner=_name(pwd.getpwuid, info.st_uid),
            group=_name(grp.getgrgid, info.st_gid),
            mode=f"0{stat.S_IMODE(info.st_mode):03o}",
            state=kinds.get(stat.S_IFMT(info.st_mode), "hard" if info.st_nlink > 1 else "file"),
            size=info.st_size,
        )
        return kwargs
