"""Runs Python modules on a host. It sits at the top of a tree that holds a module and its imports.

`serve` imports AnsibleModule once and forks for each task; `once` runs the task in a file.
A task is a line of JSON (name, tree, env, open_files), then the module's arguments as JSON.
A module that is run again gets a parent of its own, which has imported what it needs of the standard library.
"""

import array
import atexit
import contextlib
import gc
import importlib
import importlib.util
import io
import json
import locale
import os
import resource
import runpy
import site
import socket
import sys
import traceback
from typing import Any, Dict, List, Optional, Tuple

# The wrappers in signal make enums, and so copy some fifty pages for each task.
signal: Any = importlib.import_module("_signal")

CONTROL = 3  # the socket on which the agent passes each task's channel, stdout and stderr
OWN_TREE = os.path.dirname(os.path.abspath(__file__))
# Importing one of these takes note of the process or its terminal, so only the task may do it.
NOT_AHEAD = {"multiprocessing", "readline"}


def use_tree(tree: str) -> None:
    """Make the packages that are already imported look in the task's own tree."""
    sys.path[:] = [tree, *(entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(OWN_TREE))]
    for name, package in list(sys.modules.items()):
        if name.split(".")[0] in ("ansible", "ansible_collections") and vars(package).get("__path__"):
            package.__path__ = [os.path.join(tree, *name.split("."))]


def limit_open_files(soft: int) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(ValueError):  # macOS allows less than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))


def run(message: bytes) -> int:
    header, _, arguments = message.partition(b"\n")
    task = json.loads(header.decode())
    os.environ.update(task["env"] or {})
    if task["open_files"]:
        limit_open_files(task["open_files"])
    tree = task["tree"] or OWN_TREE
    if tree != sys.path[0]:
        use_tree(tree)
    del sys.argv[1:]
    try:
        basic: Any = importlib.import_module("ansible.module_utils.basic")
        basic._ANSIBLE_ARGS, basic._ANSIBLE_PROFILE = arguments, "legacy"
        # These two let a module start itself again under another interpreter.
        names = {"_module_fqn": task["name"], "_modlib_path": tree}
        runpy.run_module(task["name"], init_globals=names, run_name="__main__", alter_sys=True)
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException as error:
        text = "Task failed: Module failed: " + (str(error) or type(error).__name__)
        print("\n" + json.dumps({"failed": True, "msg": text, "exception": traceback.format_exc()}))
        return 1
    return 0


def shut_down() -> None:
    """Do what a module can notice of Python's own shutdown, which takes longer than most tasks."""
    with contextlib.suppress(Exception):
        if "threading" in sys.modules:
            sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    files = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    for stream in [item for item in gc.get_objects() if type(item) in files] + [sys.stdout, sys.stderr]:
        with contextlib.suppress(Exception):
            stream.flush()


def standard_imports(earlier: List[str]) -> List[str]:
    """Return the modules of the standard library that have been imported, other than the earlier ones."""
    library = os.path.dirname(os.__file__) + os.sep
    names = []
    for name in sys.modules.keys() - earlier:
        spec = sys.modules[name].__spec__ if type(sys.modules[name]) is type(sys) else None
        origin = spec.origin or "" if spec and spec.name == name else ""
        if origin in ("built-in", "frozen") or origin.startswith(library) and "-packages" not in origin[len(library) :]:
            names.append(name)
    return sorted(names) if NOT_AHEAD.isdisjoint(names) else []


def become_task(channel: int, stdout: int, stderr: int, imported: Optional[List[str]]) -> None:
    """Run a task. If the modules that are imported already are given, report the others."""
    status, pid, identity = 1, os.getpid(), os.fstat(channel)
    try:
        os.setsid()
        os.set_inheritable(channel, False)
        os.write(channel, b"%d\n" % pid)
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        message = b"".join(iter(lambda: os.read(channel, 1 << 16), b""))
        for descriptor in (stdout, stderr):
            os.close(descriptor)
        if sys.version_info < (3, 7) and "random" in sys.modules:
            sys.modules["random"].seed()
        if "platform" in sys.modules:
            vars(sys.modules["platform"])["_uname_cache"] = None  # the host may have been renamed
        status = run(message)
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(BaseException):
            shut_down()
            # Reporting now lets the next task start while the kernel takes this process apart.
            # The module may have forked, or closed the channel.
            if os.getpid() == pid and os.path.samestat(os.fstat(channel), identity):
                os.closerange(1, 3)
                report = "" if imported is None else " " + " ".join(standard_imports(imported))
                os.write(channel, f"{status & 0xFF}{report}\n".encode())
        os._exit(status & 0xFF)


def rehearse() -> None:
    """Do what each task does with Ansible's own module_utils, as far as that has no effect."""
    utils = "ansible.module_utils."
    if utils + "common.json" not in sys.modules:
        return
    with contextlib.suppress(Exception):
        checker = sys.modules[utils + "common.arg_spec"].ArgumentSpecValidator({"a": {}, "b": {"type": "list"}})
        codec = sys.modules[utils + "common.json"]
        sample = checker.validate({"a": "x", "b": [1, True, None, {}]}).validated_parameters
        sample = sys.modules[utils + "common.parameters"].remove_values(sample, set())
        text = json.dumps(sample, cls=codec.get_module_encoder("legacy", codec.Direction.MODULE_TO_CONTROLLER))
        json.loads(text, cls=codec.get_module_decoder("legacy", codec.Direction.CONTROLLER_TO_MODULE))


def warm_up() -> None:
    """Import what every task needs. A failure shows, in full, when a task tries again."""
    gc.disable()
    use_tree(OWN_TREE)
    with contextlib.suppress(locale.Error):  # each task sets the locale, whose files the C library reads only once
        initial = locale.setlocale(locale.LC_ALL)
        locale.setlocale(locale.LC_ALL, "")
        locale.setlocale(locale.LC_ALL, initial)
    with contextlib.suppress(BaseException), contextlib.redirect_stdout(io.StringIO()):
        importlib.import_module("pkgutil")
        importlib.import_module("ansible.module_utils.basic")
    rehearse()
    freeze()


def become_module_parent(control: socket.socket) -> None:
    """Import ahead for one module, and serve its tasks. None of its own code runs, nor its module_utils."""
    gc.disable()
    with control.makefile("rb") as source:
        order = json.loads(source.readline().decode())
    use_tree(order["tree"])
    for name in order["imports"]:
        importlib.import_module(name)
    importlib.util.find_spec(order["name"])  # the packages above a module are empty
    freeze()
    control.sendall(b"ready\n")
    serve(control, imported=None)


def freeze() -> None:
    if hasattr(gc, "freeze"):
        gc.freeze()  # keeps the collector from touching, and so copying, the parent's pages
    gc.enable()


def receive(link: socket.socket) -> List[int]:
    """Return a task's channel, stdout and stderr, or a module parent's socket, or nothing when the link has closed."""
    descriptors = array.array("i")
    for _, _, data in link.recvmsg(1, socket.CMSG_LEN(3 * descriptors.itemsize))[1]:
        descriptors.frombytes(data)
    return list(descriptors)


def fork_spare(inherited: List[int], imported: Optional[List[str]]) -> Tuple[int, socket.socket]:
    """Fork the next task's process ahead of time, and return its pid and the link to it."""
    ours, theirs = socket.socketpair()
    pid = os.fork()
    if pid:
        theirs.close()
        return pid, ours
    try:
        ours.close()
        for descriptor in inherited:
            os.close(descriptor)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        rehearse()  # most of a short task's time goes in copying the pages that this touches
        descriptors = receive(theirs)
        theirs.close()
        if len(descriptors) == 1:
            become_module_parent(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, fileno=descriptors[0]))
        elif descriptors:
            channel, stdout, stderr = descriptors
            become_task(channel, stdout, stderr, imported)
    finally:
        os._exit(0)


def become_shared_parent() -> None:
    warm_up()
    # The agent starts a new interpreter when one of these changes, as when pip installs a package.
    watched = [sys.executable, *sys.path[1:], "/etc/ld.so.cache", "/etc/ssl/openssl.cnf", "/etc/crypto-policies/back-ends"]
    watched.append(os.path.join(sys.prefix, "pyvenv.cfg"))
    watched += [getattr(sys.modules.get(name), "__file__", None) or "" for name in ("sitecustomize", "usercustomize")]
    with contextlib.suppress(AttributeError):
        for folder in (site.getusersitepackages(), *site.getsitepackages()):
            names = os.listdir(folder) if os.access(folder, os.R_OK) else []
            watched += [folder, *(os.path.join(folder, name) for name in names if name.endswith(".pth"))]
    control = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, fileno=CONTROL)
    control.sendall(os.fsencode("\0".join(watched)) + b"\n")
    serve(control, imported=list(sys.modules))


def serve(control: socket.socket, imported: Optional[List[str]]) -> None:
    channels: Dict[int, int] = {}

    def reap(*_: object, options: int = os.WNOHANG) -> None:
        with contextlib.suppress(ChildProcessError):
            for pid, status in iter(lambda: os.waitpid(-1, options), (0, 0)):
                code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
                if pid in channels:
                    with contextlib.suppress(OSError):
                        os.write(channels[pid], b"%d\n" % code)
                    os.close(channels.pop(pid))

    signal.signal(signal.SIGCHLD, reap)
    while True:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        pid, spare = fork_spare([control.fileno(), *channels.values()], imported)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        descriptors = receive(control)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if not descriptors:
            spare.close()
            reap(options=0)
            os._exit(0)
        channels[pid] = descriptors[0]
        with spare:
            spare.sendmsg([b"\0"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))])
        for descriptor in descriptors[1:]:
            os.close(descriptor)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        become_shared_parent()
    with open(sys.argv[2], "rb") as source:
        content = source.read()
    sys.exit(run(content))
