"""Runs trials on two lab hosts, one for each tool, and collects what happened."""

import io
import json
import os
import re
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trial import DIR, GENERATORS, Trial

LAB = Path(__file__).resolve().parent.parent / "lab"
SCRIPTS = "/srv/twins"
TOOLS = {"ansible": ["ansible-playbook"], "fixpoint": ["fixpoint", "play"]}

SHARE_FOLDERS = f"find {DIR} -xdev -type d -exec chgrp adm {{}} + -exec chmod g+s {{}} +"

# A time from the run itself shows as "now". The trial's own files are given an older one.
LIST_STATE = f"""
find {DIR} | sort | while IFS= read -r path; do
  time=$(stat -c %Y "$path"); [ "$time" -lt 1700000000 ] || time=now
  if [ -d "$path" ]; then stat -c '%N %A %u:%g' "$path"; else stat -c "%N %A %u:%g links=%h $time" "$path"; fi
  if [ -f "$path" ] && [ ! -L "$path" ]; then cat -A "$path" | head -c 2000; echo; fi
done
"""


@dataclass
class Outcome:
    results: list[dict[str, Any]]
    state: str


def scripts(trials: list[Trial]) -> dict[str, str]:
    """Return a script to run before each trial and one after the last. Each first lists the state that the last trial left."""
    steps = ["" for _ in range(len(trials) + 1)]
    for i, trial in enumerate(trials):
        setup = "\n".join([*trial.setup, SHARE_FOLDERS if trial.setgid else ""])
        steps[i] += f"cd /; rm -rf {DIR}; mkdir {DIR}; cd {DIR}\n{{ :\n{setup}\n}} >/dev/null 2>&1\n"
        steps[i] += f"find {DIR} -xdev -exec touch -h -d @1600000000 {{}} +\n"
        probes = "".join(f"({probe})\n" for probe in trial.probes)
        steps[i + 1] += f"{{ {probes}{LIST_STATE}}} >{SCRIPTS}/{trial.name}.state 2>/dev/null\n"
    return {f"step{i}": "export LC_ALL=C\n" + step + "true\n" for i, step in enumerate(steps)}


def playbook(trials: list[Trial]) -> list[dict[str, Any]]:
    tasks: list[dict[str, Any]] = []
    for i, trial in enumerate(trials):
        tasks.append({"raw": f"sh {SCRIPTS}/step{i} </dev/null"})
        for run in range(trial.runs):
            keywords = {"name": trial.name, "register": f"result_{trial.name}_{run}", "check_mode": trial.check, "diff": trial.diff}
            tasks.append({trial.module: trial.args, "ignore_errors": True, **keywords, **trial.keywords})
    tasks.append({"raw": f"sh {SCRIPTS}/step{len(trials)} </dev/null"})
    results = "{{ dict(names | zip(query('vars', *names))) | to_json }}"
    save = {"copy": {"content": results, "dest": "{{ fetched }}.json"}, "delegate_to": "localhost"}
    tasks.append(save | {"vars": {"names": [task["register"] for task in tasks if "register" in task]}})
    return [{"hosts": "host", "gather_facts": False, "tasks": tasks}]


def archive(files: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


@dataclass
class Host:
    tool: str
    name: str
    inventory: Path
    work: Path

    def sh(self, script: str, data: bytes = b"") -> bytes:
        ssh = ["ssh", "-F", str(self.inventory.with_name("ssh_config")), self.name, script]
        done = subprocess.run(ssh, input=data, capture_output=True)
        if done.returncode:
            raise SystemExit(f"twins: on {self.name}: {done.stderr.decode()}\n{script}")
        return done.stdout

    def prepare(self, packages: list[str], preparations: list[str]) -> None:
        if packages:
            self.sh(f"apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {' '.join(packages)}")
        self.sh("hostname host; echo host >/etc/hostname; printf '127.0.0.1 localhost\\n127.0.1.1 host\\n' >/etc/hosts")
        for script in preparations:
            self.sh("set -e\n" + script)

    def play(self, trials: list[Trial]) -> dict[str, Outcome]:
        self.sh(f"mkdir {SCRIPTS} && tar -x -C {SCRIPTS}", archive(scripts(trials)))
        inventory, fetched = self.work / f"{self.tool}.ini", self.work / self.tool
        inventory.write_text(re.sub(rf"(?m)^{self.name} ", "host ", self.inventory.read_text()).replace("user=deploy", "user=root"))
        env = os.environ | {"ANSIBLE_PIPELINING": "1", "ANSIBLE_SSH_CONTROL_PATH_DIR": f"{self.work}/ssh", "LC_ALL": "C.UTF-8"}
        (self.work / f"{self.tool}.yml").write_text(json.dumps(playbook(trials), indent=1, ensure_ascii=False))
        command = [*TOOLS[self.tool], "-i", str(inventory), "-e", f"fetched={fetched}", f"{self.tool}.yml"]
        # A diff may show bytes that are not UTF-8.
        done = subprocess.run(command, cwd=self.work, env=env, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", umask=0o022)
        if done.returncode:
            raise SystemExit(f"twins: {self.tool} ended with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        results = json.loads(
            fetched.with_suffix(".json").read_text().replace(str(fetched), "<fetched>").replace(str(self.work), "<project>")
        )
        with tarfile.open(fileobj=io.BytesIO(self.sh(f"cd {SCRIPTS} && tar -c *.state"))) as tar:
            states = {entry.name: file.read().decode(errors="replace") for entry in tar if (file := tar.extractfile(entry))}
        outcomes = {}
        for trial in trials:
            arrived = [path for path in [fetched / trial.name, *sorted((fetched / trial.name).rglob("*"))] if path.is_file()]
            state = states[f"{trial.name}.state"] + "".join(f"{path.relative_to(fetched)} {path.read_bytes()!r}\n" for path in arrived)
            outcomes[trial.name] = Outcome([results[f"result_{trial.name}_{run}"] for run in range(trial.runs)], state)
        return outcomes


def run(trials: list[Trial], work: Path) -> list[dict[str, Outcome]]:
    """Return the outcomes under Ansible, then those under fixpoint."""
    for trial in trials:
        for name, content in trial.project_files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(content)
    generators = [GENERATORS[trial.module] for trial in trials]
    packages = sorted({name for generator in generators for name in generator.packages.split()})
    preparations = list(dict.fromkeys(generator.prepare for generator in generators if generator.prepare))
    if packages:
        subprocess.run([LAB, "stock", *packages], check=True, stdout=subprocess.DEVNULL)
    lab = os.environ.get("LAB_NAME", "twins")

    def on_host(host: Host) -> dict[str, Outcome]:
        host.prepare(packages, preparations)
        return host.play(trials)

    try:
        inventory = Path(subprocess.run([LAB, "up", lab, "2"], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1])
        with ThreadPoolExecutor() as pool:
            return list(pool.map(on_host, [Host(tool, f"{lab}{n}", inventory, work) for n, tool in enumerate(TOOLS, 1)]))
    finally:
        subprocess.run([LAB, "down", lab], check=True)
