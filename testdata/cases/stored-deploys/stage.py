"""A working folder at the fixed path that the stored states name, on SQLite or on a private PostgreSQL."""
import fcntl
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = Path("/tmp/fixpoint-stored-deploys")
ENV = os.environ | {"AUDIT_KEY": "sample-key", "PASSWORD_KEY": "sample-password-key", "PGUSER": "fixpoint", "PGHOST": "127.0.0.1", "PGDATABASE": "postgres"}


def start(*args: str) -> subprocess.Popen[str]:
    return subprocess.Popen(["fixpoint", *args], cwd=HOME, env=ENV, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def fixpoint(*args: str, status: int = 0) -> str:
    done = subprocess.run(["fixpoint", *args], cwd=HOME, env=ENV, capture_output=True, text=True, timeout=120)
    if done.returncode != status:
        raise SystemExit(f"fixpoint {' '.join(args)} exits {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")
    return done.stdout


def postgres(tool: str, *args: str, text: str | None = None) -> str:
    program = max(Path("/usr/lib/postgresql").glob(f"*/bin/{tool}"))
    user = 65534 if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    return subprocess.run([program, *args], cwd=HOME / "postgres", env=ENV, user=user, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def site(shared: bool, stored: Path | None = None) -> Iterator[None]:
    """Lay out the project, and over it what was stored."""
    with open(f"{HOME}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(HOME, ignore_errors=True)
        shutil.copytree(HERE / "project", HOME)
        (HOME / "hosts").mkdir()
        if stored:
            shutil.copytree(stored, HOME, dirs_exist_ok=True)
            (HOME / "state").rename(HOME / ".fixpoint")
        try:
            if shared:
                start_postgres()
            yield
        finally:
            if shared:
                postgres("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")
            shutil.rmtree(HOME, ignore_errors=True)


def start_postgres() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        ENV["PGPORT"] = str(free.getsockname()[1])
    (HOME / "postgres").mkdir()
    (HOME / "postgres").chmod(0o777)
    postgres("initdb", "-D", "data", "-U", "fixpoint", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
    postgres("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off")
    if (HOME / "dump.sql").exists():
        postgres("psql", "-q", "-v", "ON_ERROR_STOP=1", text=(HOME / "dump.sql").read_text())
    else:
        with open(HOME / "fixpoint.yml", "a") as settings:
            settings.write("state: postgres:///postgres?sslmode=disable\nworker_timeout: 3s\n")


@contextmanager
def worker(shared: bool) -> Iterator[None]:
    """Run a worker where the state needs one, and end it with SIGKILL."""
    process = start("worker") if shared else None
    try:
        yield
    finally:
        if process:
            process.kill()
            process.wait()
