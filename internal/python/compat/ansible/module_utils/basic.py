"""AnsibleModule, for projects that run without Ansible installed.

Old modules import * from here and count on getting the standard modules too.
"""

import atexit
import datetime
import errno
import glob
import grp
import json
import locale
import os
import platform
import pwd
import re
import select
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import syslog
import tempfile
import time
import traceback
import types
from typing import Any, Dict, List, Optional, Tuple

from ansible.module_utils.common.file import FILE_COMMON_ARGUMENTS, FileMethods, is_executable
from ansible.module_utils.common.parameters import (
    AnsibleFallbackNotFound,
    Checker,
    Invalid,
    env_fallback,
    remove_values,
    sanitize_keys,
)
from ansible.module_utils.common.process import get_bin_path
from ansible.module_utils.common.text.converters import jsonify, to_bytes, to_native, to_text
from ansible.module_utils.common.text.formatters import bytes_to_human, human_to_bytes
from ansible.module_utils.parsing.convert_bool import BOOLEANS, BOOLEANS_FALSE, BOOLEANS_TRUE, boolean

Options = Dict[str, Any]

_ANSIBLE_ARGS: Optional[bytes] = None


def _load_params() -> Options:
    text = _ANSIBLE_ARGS
    if text is None and len(sys.argv) > 1:  # run by hand
        with open(sys.argv[1], "rb") as source:
            text = source.read()
    return dict(json.loads(to_text(text or sys.stdin.read()))["ANSIBLE_MODULE_ARGS"])


def missing_required_lib(library: str, reason: Optional[str] = None, url: Optional[str] = None) -> str:
    text = f"Failed to import the required Python library ({library}) on {platform.node()}'s Python {sys.executable}."
    text += f" This is required {reason}." if reason else ""
    text += f" See {url} for more info." if url else ""
    return text + " Install it there, or set ansible_python_interpreter to a Python that has it."


def get_platform() -> str:
    return platform.system()


def get_exception() -> Optional[BaseException]:
    return sys.exc_info()[1]


def heuristic_log_sanitize(data: str, no_log_values: Any = None) -> Any:
    return remove_values(re.sub(r"(://[^/:@\s]*:)[^\s]*@", r"\1********@", data), no_log_values or ())


class AnsibleModule(FileMethods):
    def __init__(
        self,
        argument_spec: Options,
        bypass_checks: bool = False,
        no_log: bool = False,
        mutually_exclusive: Any = None,
        required_together: Any = None,
        required_one_of: Any = None,
        add_file_common_args: bool = False,
        supports_check_mode: bool = False,
        required_if: Any = None,
        required_by: Any = None,
    ) -> None:
        self.params = _load_params()
        told = {name[len("_ansible_") :]: self.params.pop(name) for name in list(self.params) if name.startswith("_ansible_")}
        self._name: str = told.get("module_name") or os.path.basename(sys.argv[0])
        self.check_mode = bool(told.get("check_mode"))
        self.no_log = no_log or bool(told.get("no_log"))
        self._diff, self._debug = bool(told.get("diff")), bool(told.get("debug"))
        self._verbosity: int = told.get("verbosity", 0)
        self._shell: str = told.get("shell_executable", "/bin/sh")
        self._remote_tmp: Optional[str] = told.get("remote_tmp")
        self._syslog_facility: str = told.get("syslog_facility", "LOG_USER")
        self._target_log_info: str = told.get("target_log_info") or ""
        self._socket_path = told.get("socket")
        self._tmpdir: Optional[str] = None
        self.ansible_version: str = told.get("version", "")
        self.supports_check_mode = supports_check_mode
        self.argument_spec = {**(FILE_COMMON_ARGUMENTS if add_file_common_args else {}), **argument_spec}
        self.run_command_environ_update: Dict[str, str] = {}
        self.cleanup_files: List[str] = []
        self._checker = Checker(self._name)
        self.no_log_values = self._checker.secrets
        rules = {
            "mutually_exclusive": mutually_exclusive,
            "required_together": required_together,
            "required_one_of": required_one_of,
            "required_if": required_if,
            "required_by": required_by,
        }
        try:
            self._checker.check(self.argument_spec, rules, self.params, [])
        except Invalid as error:
            self.fail_json(msg=str(error))
        if self.check_mode and not supports_check_mode:
            self.exit_json(skipped=True, msg=f"remote module ({self._name}) does not support check mode")
        self._log_invocation()

    def _log_invocation(self) -> None:
        words = ["Invoked with" if self.params else "Invoked"]
        hidden = {name for option, spec in self.argument_spec.items() if spec.get("no_log") for name in [option, *spec.get("aliases", [])]}
        for name, given in self.params.items():
            if name in hidden:
                given = "NOT_LOGGING_PARAMETER"
            elif re.search(r"(^|[-_])pass(word|phrase|wd)?($|[-_])", name.lower()):
                given = "NOT_LOGGING_PASSWORD"
            words.append(name + "=" + heuristic_log_sanitize(str(given)))
        self.log(" ".join(words))

    @property
    def tmpdir(self) -> str:
        if self._tmpdir is None:
            base: Optional[str] = os.path.expanduser(os.path.expandvars(self._remote_tmp or ""))
            try:
                os.makedirs(base or "", mode=0o700, exist_ok=True)
                self._tmpdir = tempfile.mkdtemp(prefix="ansible-moduletmp-", dir=base)
            except OSError:
                self._tmpdir = tempfile.mkdtemp(prefix="ansible-moduletmp-")
            atexit.register(shutil.rmtree, self._tmpdir, True)
        return self._tmpdir

    def warn(self, warning: str, **_: Any) -> None:
        self._checker.warnings.append(warning)

    def deprecate(self, msg: str, version: Optional[str] = None, date: Optional[str] = None, **_: Any) -> None:
        self._checker.deprecations.append({"msg": msg, "version": version, "date": date})

    def log(self, msg: str, log_args: Any = None) -> None:
        if not self.no_log:
            syslog.openlog("ansible-" + self._name, 0, getattr(syslog, self._syslog_facility, syslog.LOG_USER))
            msg = (self._target_log_info + " " + to_text(msg)).strip()
            syslog.syslog(syslog.LOG_INFO, ascii(remove_values(msg, self.no_log_values))[1:-1])

    def debug(self, msg: str) -> None:
        if self._debug:
            self.log("[debug] " + msg)

    def add_cleanup_file(self, path: str) -> None:
        self.cleanup_files.append(path)

    def _answer(self, result: Options, status: int) -> Any:
        for path in self.cleanup_files:
            self.cleanup(path)
        self.add_path_info(result)
        result.setdefault("invocation", {"module_args": self.params})
        for key, gathered in (("warnings", self._checker.warnings), ("deprecations", self._checker.deprecations)):
            given = result.pop(key, None) or []
            if gathered or given:
                result[key] = [*gathered, *(given if isinstance(given, list) else [given])]
        print("\n" + jsonify(remove_values(result, self.no_log_values)))
        sys.exit(status)

    def exit_json(self, **result: Any) -> Any:
        self._answer(result, 0)

    def fail_json(self, msg: Any, **result: Any) -> Any:
        error = result.get("exception")
        if isinstance(error, BaseException):
            result["exception"] = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        self._answer(dict(result, failed=True, msg=str(msg) if isinstance(msg, BaseException) else msg), 1)

    def fail_on_missing_params(self, required_params: Optional[List[str]] = None) -> None:
        missing = [name for name in required_params or [] if not self.params.get(name)]
        if missing:
            self.fail_json(msg="missing required arguments: " + ", ".join(missing))

    def boolean(self, arg: Any) -> Any:
        try:
            return None if arg is None else boolean(arg)
        except TypeError as error:
            return self.fail_json(msg=str(error))

    jsonify = staticmethod(jsonify)
    from_json = staticmethod(json.loads)
    bytes_to_human = pretty_bytes = staticmethod(bytes_to_human)

    def human_to_bytes(self, number: Any, isbits: bool = False) -> int:
        return human_to_bytes(number, isbits=isbits)

    def get_bin_path(self, arg: str, required: bool = False, opt_dirs: Optional[List[str]] = None) -> Any:
        try:
            return get_bin_path(arg, opt_dirs)
        except ValueError as error:
            return self.fail_json(msg=str(error)) if required else None

    def run_command(
        self,
        args: Any,
        check_rc: bool = False,
        close_fds: bool = True,
        executable: Optional[str] = None,
        data: Any = None,
        binary_data: bool = False,
        path_prefix: Optional[str] = None,
        cwd: Optional[str] = None,
        use_unsafe_shell: bool = False,
        prompt_regex: Optional[str] = None,
        environ_update: Optional[Dict[str, str]] = None,
        umask: Optional[int] = None,
        encoding: Optional[str] = "utf-8",
        errors: str = "surrogate_or_strict",
        expand_user_and_vars: bool = True,
        pass_fds: Any = None,
        before_communicate_callback: Any = None,
        ignore_invalid_cwd: bool = True,
        handle_exceptions: bool = True,
    ) -> Tuple[int, Any, Any]:
        is_line = isinstance(args, (str, bytes))
        words = [] if is_line else [to_text(word) for word in args if word is not None]
        line = to_text(args) if is_line else " ".join(map(shlex.quote, words))
        if use_unsafe_shell:
            words, executable = [executable or self._shell, "-c", line], None
        else:
            words = shlex.split(line) if is_line else words
            words = [os.path.expanduser(os.path.expandvars(word)) for word in words] if expand_user_and_vars else words
        env = {**os.environ, **self.run_command_environ_update, **(environ_update or {})}
        if path_prefix:
            env["PATH"] = os.pathsep.join(filter(None, [path_prefix, env.get("PATH")]))
        cwd = os.path.expanduser(cwd) if cwd else None
        if cwd and not os.path.isdir(cwd):
            if not ignore_invalid_cwd:
                self.fail_json(msg=f"Provided cwd is not a valid directory: {cwd}")
            cwd = None
        shown = heuristic_log_sanitize(line, self.no_log_values)
        try:
            process = subprocess.Popen(
                words,
                executable=executable,
                stdin=subprocess.PIPE if data else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                close_fds=close_fds,
                pass_fds=pass_fds or (),
                cwd=cwd,
                env=env,
                preexec_fn=None if umask is None else lambda: os.umask(umask),
            )
        except OSError as error:
            if not handle_exceptions:
                raise
            self.fail_json(rc=error.errno, stdout="", stderr="", msg=str(error), cmd=shown)
        if before_communicate_callback:
            before_communicate_callback(process)
        out, err = _communicate(process, to_bytes(data) + (b"" if binary_data else b"\n") if data else b"")
        status = process.returncode
        if prompt_regex and not data and re.search(to_bytes(prompt_regex), out, re.MULTILINE):
            status, err = 257, b"A prompt was encountered while running a command, but no input data was specified"
        if status != 0 and check_rc:
            self.fail_json(cmd=shown, rc=status, stdout=out, stderr=err, msg=to_text(err).rstrip())
        if encoding is None:
            return status, out, err
        return status, to_text(out, encoding, errors), to_text(err, encoding, errors)


def _communicate(process: Any, data: bytes) -> Tuple[bytes, bytes]:
    """Like process.communicate, but not held up by a daemon that keeps the pipes open."""
    heard: Dict[Any, List[bytes]] = {process.stdout: [], process.stderr: []}
    readers, unsent = list(heard), memoryview(data)
    while readers or unsent:
        ended = process.poll() is not None
        readable, writable, _ = select.select(readers, [process.stdin] if unsent else [], [], 0 if ended else 1)
        if ended and not readable:
            break
        for pipe in readable:
            heard[pipe].append(os.read(pipe.fileno(), 1 << 16))
            if not heard[pipe][-1]:
                readers.remove(pipe)
        for pipe in writable:
            try:
                unsent = unsent[os.write(pipe.fileno(), unsent[: select.PIPE_BUF]) :]
            except BrokenPipeError:
                unsent = unsent[:0]
            if not unsent:
                pipe.close()
    process.wait()
    return b"".join(heard[process.stdout]), b"".join(heard[process.stderr])
